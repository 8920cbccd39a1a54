"""Whether a NumPy dtype lays memory out as a kernel's type does, whatever its fields are named."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

DType = np.dtype[Any]


class Run(NamedTuple):
    """Scalars of one type that follow each other."""

    offset: int
    scalar: DType
    length: int


def runs_of(dtype: DType) -> list[Run]:
    merged: list[Run] = []
    for run in sorted(_runs(dtype, 0), key=lambda run: run.offset):
        last = merged[-1] if merged else None
        if last and (last.scalar, _end(last)) == (run.scalar, run.offset):
            merged[-1] = last._replace(length=last.length + run.length)
        else:
            merged.append(run)
    return merged


def holds(given: DType, wanted: DType) -> bool:
    """Whether an array of `given` can be read as an array of `wanted`.

    A record of one kind of scalar, such as float4 or a complex number, also passes for that scalar.
    """
    ours, theirs = runs_of(given), runs_of(wanted)
    if any(run.scalar.type is np.void for run in theirs):
        return given.itemsize == wanted.itemsize
    if wanted.itemsize == 1 and wanted.kind in "iu":  # C's char is for text, flags and numbers.
        return given.kind == "S" or (given.itemsize == 1 and given.kind in "iub")
    if len(ours) == len(theirs) == 1 and _end(ours[0]) == given.itemsize:
        return (ours[0].offset, ours[0].scalar) == (theirs[0].offset, theirs[0].scalar)
    return ours == theirs and given.itemsize == wanted.itemsize


def _end(run: Run) -> int:
    return run.offset + run.length * run.scalar.itemsize


def _runs(dtype: DType, offset: int) -> Iterator[Run]:
    if dtype.subdtype:
        element, count = dtype.base, math.prod(dtype.shape)
        inner = runs_of(element)
        if len(inner) == 1 and (inner[0].offset, _end(inner[0])) == (0, element.itemsize):
            yield Run(offset, inner[0].scalar, inner[0].length * count)
        else:
            for start in range(offset, offset + dtype.itemsize, element.itemsize):
                yield from (run._replace(offset=start + run.offset) for run in inner)
    elif dtype.fields is not None:
        for field, start, *_ in dtype.fields.values():
            yield from _runs(field, offset + start)
    elif dtype.kind == "c":
        yield Run(offset, np.empty(0, dtype).real.dtype, 2)
    else:
        yield Run(offset, dtype, 1)
