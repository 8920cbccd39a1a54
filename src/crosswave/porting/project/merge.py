"""Merges two texts that came from one, line by line, and marks conflicts as git does.

Unlike git, it sees no conflict where one side rewrites lines next to the other's change.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from crosswave.porting.project.differences import Change, Lines, changes

_OURS, _BETWEEN, _THEIRS = b"<<<<<<< edited", b"=======", b">>>>>>> upstream"
_CONFLICT = re.compile(rb"(?<![^\r\n\xbf])%b\b" % _OURS)


class _Form(NamedTuple):
    """What an editor or a checkout may change in every line of a file without meaning to."""

    mark: bytes
    line_end: bytes


def conflict_starts(text: bytes) -> list[int]:
    return [match.start() for match in _CONFLICT.finditer(text)]


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    forms = [_form(text) for text in (base, ours, theirs)]
    mark, line_end = _Form(*(o if o != b else t for b, o, t in zip(*forms, strict=True)))
    texts = []
    for text, form in zip((base, ours, theirs), forms, strict=True):
        text = text.removeprefix(form.mark)
        texts.append(text if form.line_end == line_end else text.replace(form.line_end, line_end))
    return mark + b"".join(
        _merged(*(text.splitlines(keepends=True) for text in texts), line_end=line_end)
    )


def _form(text: bytes) -> _Form:
    mark = codecs.BOM_UTF8 if text.startswith(codecs.BOM_UTF8) else b""
    return _Form(mark, b"\r\n" if 2 * text.count(b"\r\n") > text.count(b"\n") else b"\n")


def _merged(base: Lines, ours: Lines, theirs: Lines, *, line_end: bytes) -> Iterator[bytes]:
    sides, position = (ours, theirs), 0
    for group in _overlapping(changes(base, ours), changes(base, theirs)):
        start, end = min(c.start for c, _ in group), max(c.end for c, _ in group)
        yield from base[position:start]
        position = end
        versions = []
        for side, lines in enumerate(sides):
            if own := [change for change, owner in group if owner == side]:
                first, last = own[0], own[-1]
                versions.append(
                    lines[first.new_start - (first.start - start) : last.new_end + (end - last.end)]
                )
        if versions[0] == versions[-1]:
            yield from versions[0]
        else:
            yield from _conflict(versions[0], versions[1], line_end)
    yield from base[position:]


def _overlapping(*sides: list[Change]) -> Iterator[list[tuple[Change, int]]]:
    group: list[tuple[Change, int]] = []
    furthest = None
    for change, side in sorted((c, side) for side, found in enumerate(sides) for c in found):
        if furthest and not _collide(furthest, change):
            yield group
            group, furthest = [], None
        group.append((change, side))
        furthest = change if not furthest or change.end >= furthest.end else furthest
    if group:
        yield group


def _collide(first: Change, second: Change) -> bool:
    """Changes that only touch are independent if one of them rewrites lines one for one."""
    if first.end != second.start:
        return first.end > second.start
    return not any(0 < c.end - c.start == c.new_end - c.new_start for c in (first, second))


def _conflict(ours: Lines, theirs: Lines, line_end: bytes) -> Iterator[bytes]:
    """Lines that both sides agree on at either end stay outside the marks."""
    differing = changes(ours, theirs)
    first, last = differing[0], differing[-1]
    yield from ours[: first.start]
    for mark, lines in (
        (_OURS, ours[first.start : last.end]),
        (_BETWEEN, theirs[first.new_start : last.new_end]),
    ):
        yield mark + line_end
        yield from (line if line.endswith((b"\n", b"\r")) else line + line_end for line in lines)
    yield _THEIRS + line_end
    yield from ours[last.end :]
