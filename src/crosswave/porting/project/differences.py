"""Compares lists of lines, in time that grows with their length.

Lines that occur once on each side anchor the comparison, as in patience diff. difflib, which is
quadratic, sees only the short stretches that have none.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

Lines = Sequence[bytes]

_LARGEST_UNANCHORED = 4_000_000  # Pairs of lines. A larger stretch counts as one change.
_MOST_ROUNDS = 16
_CONTEXT = 3


class Change(NamedTuple):
    """The old lines from `start` to `end` became the new ones from `new_start` to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def changes(old: Lines, new: Lines) -> list[Change]:
    found, waiting = [], [(Change(0, len(old), 0, len(new)), 0)]
    while waiting:
        stretch, rounds = waiting.pop()
        start, end, new_start, new_end = stretch = _trimmed(old, new, stretch)
        if start == end and new_start == new_end:
            continue
        anchors = _anchors(old, new, stretch) if rounds < _MOST_ROUNDS else []
        if not anchors:
            found += _unanchored(old, new, stretch)
            continue
        for line, new_line in [*anchors, (end, new_end)]:
            if (line, new_line) != (start, new_start):
                waiting.append((Change(start, line, new_start, new_line), rounds + 1))
            start, new_start = line + 1, new_line + 1
    return sorted(found)


def _trimmed(old: Lines, new: Lines, stretch: Change) -> Change:
    start, end, new_start, new_end = stretch
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    return Change(start, end, new_start, new_end)


def _anchors(old: Lines, new: Lines, stretch: Change) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of the lines that each side has once."""
    start, end, new_start, new_end = stretch
    counts, new_counts = Counter(old[start:end]), Counter(new[new_start:new_end])
    places = {new[n]: n for n in range(new_start, new_end) if new_counts[new[n]] == 1}
    pairs = [
        (n, places[old[n]]) for n in range(start, end) if counts[old[n]] == 1 and old[n] in places
    ]
    tails: list[int] = []  # For each length, the pair that ends the best run of it.
    previous = []
    for index, (_, place) in enumerate(pairs):
        length = bisect_left(tails, place, key=lambda tail: pairs[tail][1])
        previous.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    run, index = [], tails[-1] if tails else -1
    while index >= 0:
        run.append(pairs[index])
        index = previous[index]
    return run[::-1]


def _unanchored(old: Lines, new: Lines, stretch: Change) -> list[Change]:
    start, end, new_start, new_end = stretch
    if (end - start) * (new_end - new_start) > _LARGEST_UNANCHORED:
        return [stretch]
    matcher = SequenceMatcher(None, old[start:end], new[new_start:new_end])
    return [
        Change(start + a, start + b, new_start + c, new_start + d)
        for tag, a, b, c, d in matcher.get_opcodes()
        if tag != "equal"
    ]


def unified_diff(old: bytes, new: bytes) -> Iterator[bytes]:
    """The hunks, as `patch` and `git apply` read them."""
    before, after = _patch_lines(old), _patch_lines(new)
    hunks: list[list[Change]] = []
    for change in changes(before, after):
        if hunks and change.start - hunks[-1][-1].end <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    for hunk in hunks:
        lead, tail = min(_CONTEXT, hunk[0].start), min(_CONTEXT, len(before) - hunk[-1].end)
        position = hunk[0].start - lead
        old_range = _range(position, hunk[-1].end + tail)
        yield b"@@ -%b +%b @@\n" % (
            old_range,
            _range(hunk[0].new_start - lead, hunk[-1].new_end + tail),
        )
        for change in hunk:
            yield from (b" " + line for line in before[position : change.start])
            yield from (b"-" + line for line in before[change.start : change.end])
            yield from (b"+" + line for line in after[change.new_start : change.new_end])
            position = change.end
        yield from (b" " + line for line in before[position : position + tail])


def _patch_lines(text: bytes) -> list[bytes]:
    *whole, last = text.split(b"\n")
    return [line + b"\n" for line in whole] + [last + b"\n\\ No newline at end of file\n"] * bool(
        last
    )


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)
