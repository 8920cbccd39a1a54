"""Removes a Makefile's statements that porting emptied, and what stood there only for them."""

from collections import Counter
from collections.abc import Sequence

from crosswave.porting.build_files.changes import Changes
from crosswave.porting.build_files.make_syntax import ASSIGNMENT, CONDITIONAL, REFERENCE

# A conditional that is longer than this is there for more than a list of architectures.
_LONGEST_BLOCK = 40


def remove_statements(
    emptied: Sequence[int], lines: Sequence[str], starts: Sequence[int], changes: Changes
) -> None:
    gone = set(emptied)
    for index in emptied:
        block = _enclosing(range(index, index + 1), lines)
        while block and _is_idle(block, gone, lines, changes.text):
            gone.update(block)
            block = _enclosing(block, lines)
    for index in gone:
        changes.remove_statement(starts[index], starts[index] + len(lines[index].rstrip("\r\n")))


def _enclosing(inner: range, lines: Sequence[str]) -> range | None:
    opening = _partner(range(inner.start - 1, -1, -1), "if", lines)
    closing = _partner(range(inner.stop, len(lines)), "endif", lines)
    return None if opening is None or closing is None else range(opening, closing + 1)


def _partner(indices: range, wanted: str, lines: Sequence[str]) -> int | None:
    depth = 0
    for index in indices[:_LONGEST_BLOCK]:
        if (found := CONDITIONAL.match(lines[index])) and found[1] != "else":
            depth += -1 if found[1].startswith(wanted) else 1
            if depth < 0:
                return index
    return None


def _is_idle(block: range, gone: set[int], lines: Sequence[str], text: str) -> bool:
    """Whether it only sets variables for the statements in it that go."""
    uses = Counter(name for index in block for name in REFERENCE.findall(lines[index]))
    needed = {name for index in block if index in gone for name in REFERENCE.findall(lines[index])}
    for index in block:
        line = lines[index]
        if index in gone or CONDITIONAL.match(line) or line.lstrip()[:1] in ("", "#"):
            continue
        found = ASSIGNMENT.match(line)
        if not found or found[1] not in needed or "export" in found[0]:
            return False
        if text.count(f"({found[1]})") + text.count(f"{{{found[1]}}}") > uses[found[1]]:
            return False
    return True
