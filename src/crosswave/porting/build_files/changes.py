"""Collects the edits and remarks for one file, and closes the gaps that removed words leave.

The file is read as Latin-1, so that a character is a byte whatever its real encoding.
"""

import re
from typing import NamedTuple

from crosswave.diagnostics import Severity
from crosswave.porting.edits import Edit, Remark, apply_edits

_BLANKS = re.compile(r"[ \t]*")
_LINE_END = re.compile(r"[ \t]*(\\)?(?:\r?\n|\Z)")
_BLANK_LINES = re.compile(r"[ \t\r\n]*")
_LINE_COMMENT = re.compile(r"#(?!\[=*\[|\]=*\])")
_GAP = re.compile(r"(?:[ \t]|\\\r?\n)*")


class Word(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Word":
        return Word(self.start + start, self.text[start:end])


class Change(NamedTuple):
    start: int
    end: int
    text: str


class Changes:
    def __init__(self, text: str) -> None:
        self.text = text
        self.remarks: list[Remark] = []
        self._changes: list[Change] = []
        self._removed: list[tuple[int, int]] = []
        self._statements: list[tuple[int, int]] = []
        self._said: set[str] = set()

    def replace(self, start: int, end: int, text: str) -> None:
        if self.text[start:end] != text:
            self._changes.append(Change(start, end, text))

    def rewrite(self, word: Word, text: str) -> None:
        self.replace(word.start, word.end, text)

    def insert(self, position: int, text: str) -> None:
        self.replace(position, position, text)

    def remove(self, start: int, end: int) -> None:
        """Takes whole words away, with the space or the line that only they needed."""
        self._removed.append((start, end))

    def remove_statement(self, start: int, end: int) -> None:
        """As `remove`, but a paragraph that goes takes its comment and a blank line with it."""
        self._statements.append((start, end))

    def remark(
        self, word: Word, code: str, message: str, hint: str, severity: Severity = "warning"
    ) -> None:
        """Each message is given once a file, at its first place."""
        if message not in self._said:
            self._said.add(message)
            message = message.encode("latin-1").decode(errors="replace")
            self.remarks.append(Remark(word.start, word.end, code, message, hint, severity))

    def adopt(self, part: "Changes", offset: int) -> None:
        """Takes over what was found in a part of the text."""
        self._changes += [Change(s + offset, e + offset, text) for s, e, text in part._changes]
        self._removed += [(start + offset, end + offset) for start, end in part._removed]
        for remark in part.remarks:
            if remark.message not in self._said:
                self._said.add(remark.message)
                start, end = remark.start + offset, remark.end + offset
                self.remarks.append(remark._replace(start=start, end=end))

    def repeat_remarks(self, other: "Changes", word: Word) -> None:
        """Takes over the remarks on a text that was made from the word."""
        moved = Changes("")
        moved.remarks = [each._replace(start=word.start, end=word.end) for each in other.remarks]
        self.adopt(moved, 0)

    def edits(self) -> list[Edit]:
        """In order and apart. Of two changes that overlap, the outer one counts."""
        gaps = [self._widened(*run) for run in self._runs(self._removed, _GAP)]
        gaps += [self._paragraph(*run) for run in self._runs(self._statements, _BLANK_LINES)]
        changes = self._changes + [Change(start, end, "") for start, end in gaps]
        changes.sort(key=lambda change: (change.start, change.start != change.end, -change.end))
        edits: list[Edit] = []
        position = 0
        for start, end, text in changes:
            if start >= position or (not text and end > position):
                edits.append(Edit(max(start, position), end, text.encode("latin-1")))
                position = end
        return edits

    def added(self) -> str:
        return " ".join(change.text for change in self._changes)

    def result(self) -> str:
        return apply_edits(self.text.encode("latin-1"), self.edits()).decode("latin-1")

    def _runs(self, spans: list[tuple[int, int]], gap: re.Pattern[str]) -> list[tuple[int, int]]:
        runs: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if runs and (start <= runs[-1][1] or gap.fullmatch(self.text, runs[-1][1], start)):
                runs[-1] = (runs[-1][0], max(end, runs[-1][1]))
            else:
                runs.append((start, end))
        return runs

    def _paragraph(self, start: int, end: int) -> tuple[int, int]:
        start, end = self._widened(start, end)
        above = start
        while above and self.text[above - 1] == "\n" and _LINE_END.match(self.text, end):
            line = self.text.rfind("\n", 0, above - 1) + 1
            content = self.text[line:above].strip(" \t\r\n")
            if not content:
                return line, end
            if not _LINE_COMMENT.match(content):
                break
            above = line
        return start, end

    def _widened(self, start: int, end: int) -> tuple[int, int]:
        left = self._before_blanks(start)
        if left and self.text[left - 1] != "\n":
            return (left, end) if left < start else (start, self._after_blanks(end))
        line_end = _LINE_END.match(self.text, end)
        if not line_end:
            return start, self._after_blanks(end)
        if not line_end[1] and self.text.endswith(("\\\n", "\\\r\n"), 0, left):
            return self._before_blanks(self.text.rindex("\\", 0, left)), end
        return left, line_end.end()

    def _before_blanks(self, position: int) -> int:
        while position and self.text[position - 1] in " \t":
            position -= 1
        return position

    def _after_blanks(self, position: int) -> int:
        blanks = _BLANKS.match(self.text, position)
        return blanks.end() if blanks else position


def reachable(names: set[str], edges: dict[str, list[str]]) -> set[str]:
    reached, waiting = set(names), list(names)
    while waiting:
        fresh = set(edges.get(waiting.pop(), ())) - reached
        reached |= fresh
        waiting += fresh
    return reached
