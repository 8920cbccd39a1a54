"""Gives remarks their places, and drops those that a comment silences."""

import re
from collections.abc import Iterable

from crosswave.diagnostics import Diagnostic, Excerpt, Place
from crosswave.porting.edits import Remark
from crosswave.porting.lines import Lines

MOST_FINDINGS_A_FILE = 1000

_EXCERPT_MARGIN = 120
_SILENCER = re.compile(rb"crosswave:\s*+ignore\b(?:\s*+\[([\w\s,-]*+)\])?", re.IGNORECASE)
_COMMENT_LINE = re.compile(rb"\s*+(?://|/\*|\*|#(?!\s*+(?:if|el|de|in|pr)))")


def silenced_lines(source: Lines) -> dict[int, frozenset[str]]:
    """The codes that are silenced at each line, where none means all.

    A comment on a line of its own speaks of the next one.
    """
    lines = {}
    for match in _SILENCER.finditer(source.content):
        line = source.line_of(match.start())
        alone = _COMMENT_LINE.match(source.content, source.line_span(line)[0], match.start())
        lines[line + bool(alone)] = frozenset((match[1] or b"").decode().replace(",", " ").split())
    return lines


def is_silenced(code: str, line: int, silenced: dict[int, frozenset[str]]) -> bool:
    return line in silenced and (not silenced[line] or code in silenced[line])


def locate(path: str, source: Lines, remarks: Iterable[Remark]) -> list[Diagnostic]:
    silenced = silenced_lines(source)
    kept = [r for r in set(remarks) if not is_silenced(r.code, source.line_of(r.start), silenced)]
    kept.sort(key=lambda remark: (remark.severity == "note", remark))
    findings = [_finding(path, source, remark) for remark in sorted(kept[:MOST_FINDINGS_A_FILE])]
    if rest := kept[MOST_FINDINGS_A_FILE:]:
        message, hint = f"{len(rest)} more findings are not listed", "mend these, and port again"
        findings.append(Diagnostic(message, hint, Place(path), "", "too-many", rest[0].severity))
    return findings


def _finding(path: str, source: Lines, remark: Remark) -> Diagnostic:
    line = source.line_of(remark.start)
    line_start, line_end = source.line_span(line)
    start = max(remark.start, line_start)
    end = min(remark.end, line_end, start + _EXCERPT_MARGIN)

    def text(first: int, last: int) -> str:
        return source.content[first:last].decode(errors="replace").rstrip("\r\n")

    lead, marked = text(max(line_start, start - _EXCERPT_MARGIN), start), text(start, end)
    shown = lead + marked + text(end, min(line_end, end + _EXCERPT_MARGIN))
    return Diagnostic(
        remark.message,
        remark.hint,
        Place(path, line, len(text(line_start, start)) + 1),
        code=remark.code,
        severity=remark.severity,
        excerpt=Excerpt(shown, len(lead), max(1, len(marked))),
    )
