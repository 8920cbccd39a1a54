"""What a rewrite yields: spans of bytes to replace, and spans that need a person."""

from collections.abc import Iterable
from typing import NamedTuple

from crosswave.diagnostics import Severity


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class Remark(NamedTuple):
    """A finding that knows its bytes but not yet its file or line. `code` names its kind."""

    start: int
    end: int
    code: str
    message: str
    hint: str
    severity: Severity = "warning"


def apply_edits(source: bytes, edits: Iterable[Edit]) -> bytes:
    """Of edits that overlap, the first to start wins, and then the longest."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.start != edit.end, -edit.end)):
        if edit.start >= position:
            pieces += [source[position : edit.start], edit.text]
            position = edit.end
    return b"".join([*pieces, source[position:]])
