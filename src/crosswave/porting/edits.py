"""What a rewrite yields: spans of bytes to replace, and spans that need a person."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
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


def without_overlaps(edits: Iterable[Edit]) -> list[Edit]:
    """In order. Of edits that overlap, the first to start wins, and then the longest."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.start != edit.end, -edit.end)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def apply_edits(source: bytes, edits: Iterable[Edit]) -> bytes:
    pieces, position = [], 0
    for edit in without_overlaps(edits):
        pieces += [source[position : edit.start], edit.text]
        position = edit.end
    return b"".join([*pieces, source[position:]])


def move_remarks(remarks: Iterable[Remark], edits: Iterable[Edit]) -> list[Remark]:
    """The same remarks, on the text that the edits make."""
    applied = without_overlaps(edits)
    growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in applied)]

    def moved(position: int) -> int:
        passed = bisect_right(applied, position, key=lambda edit: edit.end)
        inside = passed < len(applied) and applied[passed].start < position
        return (applied[passed].start if inside else position) + growth[passed]

    return [remark._replace(start=moved(remark.start), end=moved(remark.end)) for remark in remarks]
