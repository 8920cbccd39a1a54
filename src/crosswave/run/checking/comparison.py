"""Finds the first launch and buffer in which runs of one program differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosswave.diagnostics import Diagnostic
from crosswave.run.checking.findings import allocation_details, located, name_of, short_name
from crosswave.run.checking.places import Places
from crosswave.run.checking.snapshots import WORD, Launch, Run, Snapshot

_DTYPES = {"half": "f2", "float": "f4", "double": "f8", "i8": "u1", "i16": "i2", "i64": "i8"}
# Where Linux puts a process's mappings, and the tokens that stand for device functions in IR.
_POINTERS = (1 << 46, 1 << 47), (1 << 56, 1 << 56 | 1 << 52)
_STRETCH = 1 << 24  # The bytes that are compared at a time.
_HINT = (
    "look for a warp size of 32 taken for granted, or a lane mask kept in 32 bits; "
    "'crosswave run --check' finds races and unwritten reads, which differ too"
)
_HINT_FOR_ONE_GPU = (
    "machine code rounds some float operations otherwise than IR, which --rtol allows for; "
    "'crosswave run --check' finds races and unwritten reads, which differ too"
)

Offsets = NDArray[np.intp]


@dataclass(frozen=True)
class Tolerance:
    """Two floats agree if they differ by at most `absolute + relative * the larger`."""

    relative: float
    absolute: float


@dataclass(frozen=True)
class Comparison:
    launches: int  # How many were compared, up to the difference.
    difference: Diagnostic | None


@dataclass(frozen=True)
class _Side:
    run: Run
    launch: Launch
    snapshot: Snapshot


def compare_runs(runs: Sequence[Run], tolerance: Tolerance) -> Comparison:
    """Each run is held against the first."""
    first, compared = runs[0], 0
    for key, launch in first.launches.items():
        others = [(run, run.launches[key]) for run in runs[1:] if key in run.launches]
        compared += len(others) == len(runs) - 1
        for run, other in others:
            for ours, theirs in _pairs(launch, other, first.level == run.level):
                sides = _Side(first, launch, ours), _Side(run, other, theirs)
                if difference := _compare_buffers(sides, tolerance):
                    return Comparison(compared, difference)
    return Comparison(compared, None)


def _pairs(
    first: Launch, second: Launch, is_one_level: bool
) -> Iterator[tuple[Snapshot, Snapshot]]:
    """A buffer that only one launch wrote is held against what it was before."""
    shared_origins = {key[0] for key in first.buffers} & {key[0] for key in second.buffers}
    for key, snapshot in (first.buffers | second.buffers).items():
        # Machine code lacks the variables that nothing reads.
        may_be_gone = not is_one_level and snapshot.allocation["kind"] == "variable"
        unwritten = None if key[0] in shared_origins or may_be_gone else snapshot.unwritten()
        ours, theirs = (launch.buffers.get(key, unwritten) for launch in (first, second))
        if ours and theirs:
            yield ours, theirs


def _compare_buffers(sides: Sequence[_Side], tolerance: Tolerance) -> Diagnostic | None:
    a, b = (side.snapshot.contents() for side in sides)
    found, count = list[tuple[int, int, int]](), 0  # The offset, the writer and its place.
    by_insight = sorted(
        enumerate(sides), key=lambda pair: pair[1].run.level == "isa"
    )  # IR has types.
    for start in range(0, a.size, _STRETCH):
        offsets = np.flatnonzero(a[start : start + _STRETCH] != b[start : start + _STRETCH]) + start
        for writer, side in by_insight:
            marks = side.snapshot.marks(offsets // WORD)
            for place in np.unique(marks[marks > 0]) - 1:
                own = offsets[marks == place + 1]
                wrong = _beyond(a, b, own, _element(side.launch, place), tolerance)
                found += [(int(offset), writer, int(place)) for offset in wrong[:1]]
                count += wrong.size
            offsets = offsets[marks == 0]
    return _finding(sides, *min(found), count) if found else None


def _element(launch: Launch, place: int) -> str:
    return str(launch.places[place]["type"] or "bits")


def _dtype(element: str) -> np.dtype[Any]:
    return np.dtype(_DTYPES.get(element, "i4"))


def _values(contents: NDArray[np.uint8], offsets: Offsets, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The elements that hold these bytes."""
    starts = offsets - offsets % dtype.itemsize
    places = starts[:, None] + np.arange(dtype.itemsize)
    return np.asarray(contents).take(places, mode="clip").view(dtype).ravel()


def _beyond(
    a: NDArray[np.uint8], b: NDArray[np.uint8], offsets: Offsets, element: str, tolerance: Tolerance
) -> Offsets:
    """The starts of the elements that differ too much. Mere bits may be floats of either width."""
    size = _dtype(element).itemsize
    offsets = np.unique(offsets - offsets % size)
    agree = np.zeros(offsets.size, bool)
    floats = ("float", "double") if element == "bits" else (element,)
    for dtype in (dtype for dtype in map(_dtype, floats) if dtype.kind == "f"):
        x, y = (_values(contents, offsets, dtype) for contents in (a, b))
        with np.errstate(all="ignore"):
            larger = np.maximum(abs(x), abs(y)).astype(float)
            is_close = abs(x.astype(float) - y) <= tolerance.absolute + tolerance.relative * larger
            is_close = (is_close & np.isfinite(larger)) | (x == y)
        if element == "bits":  # Integers look like tiny floats, or if negative like NaNs.
            agree |= is_close & (larger > 1e-20)
        else:
            agree |= is_close | (np.isnan(x) & np.isnan(y))
    if element in ("bits", "i64"):
        x, y = (_values(contents, offsets, _dtype("i64")) for contents in (a, b))
        agree |= _are_pointers(x) & _are_pointers(y)
    return offsets[~agree]


def _are_pointers(values: NDArray[np.int64]) -> NDArray[np.bool_]:
    return np.asarray(np.any([(start <= values) & (values < end) for start, end in _POINTERS], 0))


def _finding(
    sides: Sequence[_Side], offset: int, writer: int, place: int, count: int
) -> Diagnostic:
    launch, allocation = sides[writer].launch, sides[writer].snapshot.allocation
    element = _element(launch, place)
    dtype = _dtype(element)
    values = {
        s.run.name: _values(s.snapshot.contents(), np.array([offset]), dtype)[0] for s in sides
    }
    shown = {name: _shown(value, element) for name, value in values.items()}
    store, maker = launch.party | {"place": launch.places[place]}, allocation["maker"]
    places = Places(filter(None, [store, maker]))
    message = (
        f"launch {launch.number}, of kernel {short_name(launch.party['kernel'])}, leaves {count} "
        f"different element{'s' * (count != 1)} in {name_of(allocation)}: element "
        f"{offset // dtype.itemsize} (byte {offset}) is "
    ) + " and ".join(f"{text} on {name}" for name, text in shown.items())
    notes = [located("allocated here", places.of(maker))] if maker else []
    notes.append(located("launched here", places.of_call(store)))
    details = {
        "launch": launch.number,
        "kernel": store["kernel"],
        "allocation": allocation_details(allocation, allocation["start"] + offset),
        "elements": count,
        "values": shown,
    }
    hint = _HINT_FOR_ONE_GPU if sides[0].run.gpu == sides[1].run.gpu else _HINT
    return replace(
        located(message, places.of(store)), severity="error", code="difference", hint=hint,
        notes=tuple(note for note in notes if note.place), details=details,
    )  # fmt: skip


def _shown(value: np.generic, element: str) -> str:
    return f"{int(value.item()) % 2**32:#010x}" if element == "bits" else str(value)
