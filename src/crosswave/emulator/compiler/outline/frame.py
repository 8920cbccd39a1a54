"""The calls of an outlined kernel, and where in its frame each varying value lies."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from crosswave.emulator.compiler.llvm.types import align_up

Routine = TypeVar("Routine", bound=Hashable)

ALIGNMENT = 64
SCALAR_BYTES = 16
_FOR_SCALARS = 256 * SCALAR_BYTES  # A routine leaves its scalar results at the frame's start.


@dataclass(eq=False, slots=True)
class Cell:
    size: int
    offset: int = 0


class Place(NamedTuple):
    cell: Cell
    start: int = 0


@dataclass(eq=False, slots=True)
class Span:
    """The numbers of a loop's first and last call."""

    first: int
    last: int = 0


@dataclass(slots=True)
class Call(Generic[Routine]):
    """Without a routine it only marks where its results begin to be needed.

    An argument is a place that it reads, or a typed scalar. `loops` are around it, outer first.
    """

    routine: Routine | None
    results: list[Place]
    arguments: list[Place | str]
    line: int
    loops: tuple[Span, ...]
    is_pure: bool = False

    def cells(self) -> Iterator[Cell]:
        return (p.cell for p in (*self.results, *self.arguments) if isinstance(p, Place))


@dataclass
class Frame(Generic[Routine]):
    calls: list[Call[Routine]] = field(default_factory=list)

    def needed_calls(self) -> dict[int, Call[Routine]]:
        """By number. A value that was computed within its user's routine needs no call."""
        needed, read = {}, set[Cell]()
        for number in reversed(range(len(self.calls))):
            call = self.calls[number]
            if not call.is_pure or any(place.cell in read for place in call.results):
                needed[number] = call
                read.update(call.cells())
        return dict(reversed(needed.items()))

    def place_cells(self, needed: dict[int, Call[Routine]]) -> int:
        """Gives the frame's size. Cells that are never in use together share their memory."""
        firsts: dict[Cell, int] = {}
        lasts: dict[Cell, int] = {}
        for number, call in needed.items():
            for cell in call.cells():
                firsts.setdefault(cell, number)
                lasts[cell] = number
        lives = sorted((*self._life(firsts[c], lasts[c]), n, c) for n, c in enumerate(firsts))
        size = _FOR_SCALARS
        free: defaultdict[int, list[int]] = defaultdict(list)
        taken: list[tuple[int, int, Cell]] = []
        for first, last, number, cell in lives:
            while taken and taken[0][0] < first:
                done = heapq.heappop(taken)[2]
                free[done.size].append(done.offset)
            if not free[cell.size]:
                free[cell.size].append(size)
                size += align_up(cell.size, ALIGNMENT)
            cell.offset = free[cell.size].pop()
            heapq.heappush(taken, (last, number, cell))
        return size

    def _life(self, first: int, last: int) -> tuple[int, int]:
        """A value that enters or leaves a loop must last through all of it."""
        around_first, around_last = self.calls[first].loops, self.calls[last].loops
        left = next((loop.first for loop in around_first if loop not in around_last), first)
        return left, next((loop.last for loop in around_last if loop not in around_first), last)
