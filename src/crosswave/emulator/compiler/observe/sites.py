"""What a kernel says of itself to the checkers. checks/site.h is the other side."""

import json
import os
import struct
from dataclasses import dataclass, field
from enum import IntFlag

from crosswave.binary.library_files import is_library_file
from crosswave.diagnostics import Place
from crosswave.emulator.compiler.analysis.shapes import SHORTEST_CHUNK, Shape
from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.scalar import Op, Program
from crosswave.emulator.compiler.source import Source

TRUE, FALSE, NO_VALUE = const("i1", 1), const("i1", 0), Op("undef", "i64")
DESCRIPTION = "observed kernel"

_SITE = struct.Struct("<3IH2B2Iq4Q2I")


class Flag(IntFlag):
    NONE = 0
    WRITES = 1
    SHARED = 2
    SIGNALS = 4
    ACQUIRES = 8
    NEEDS_VALUE = 16
    COPIES = 32
    WHOLE_GRID = 64
    NAMED = 128
    MAY_GO_UNUSED = 256
    MAY_BE_OVERWRITTEN = 512
    COUNTS_ON_LOCKSTEP = 1024


@dataclass
class Site:
    index: int
    place: int
    flags: Flag = Flag.NONE
    size: int = 0
    alignment: int = 1
    group: int = 0
    extent: int = 0
    offset: int = 0
    sources: int = 0

    @property
    def constant(self) -> str:
        return site_constant(self.index)

    def packed(self, shape: Shape) -> bytes:
        """`shape` is that of the values which a wave passes."""
        steps = shape.steps if shape.is_chunked else ()
        gaps = {n: steps[n] - steps[n - 1] for n in range(len(steps)) if n % shape.chunk}
        follows, repeats = (sum((g == gap) << n for n, g in gaps.items()) for gap in (self.size, 0))
        shift = shape.chunk.bit_length() - 1 if steps else 0
        head = self.index, self.place, self.size, self.flags, self.alignment, shift, self.group
        pace = -(-(4 << 32) // self.size) if self.size else 0
        tail = self.extent, self.offset, pace, self.sources, follows, repeats
        row = self._row(gaps, shape.chunk)
        return _SITE.pack(*head, *tail, *row) + struct.pack(f"<{len(steps)}q", *steps)

    def _row(self, gaps: dict[int, int], lanes: int) -> tuple[int, int]:
        """The most lanes that always reach one row or one element, and the bytes of that."""
        while lanes >= SHORTEST_CHUNK:
            within = {gap for lane, gap in gaps.items() if lane % lanes}
            if within in ({0}, {self.size}):
                return lanes, self.size * (lanes if any(within) else 1)
            lanes //= 2
        return 0, 0


def site_constant(index: int) -> str:
    return f"site {index}"


@dataclass
class Sites:
    """The sites of one kernel, and their places in the user's source.

    Only machine code has `left_out`: the kinds of finding that are not looked for in it.
    """

    source: Source
    all: list[Site] = field(default_factory=list)
    groups: int = 0
    has_clock: bool = False
    publishes: bool = False
    left_out: list[str] | None = None
    _places: dict[tuple[Place | None, str], int] = field(default_factory=lambda: {(None, ""): 0})
    _frames: dict[str, list[Place]] = field(default_factory=dict)

    def frames(self, location: str) -> list[Place]:
        if location not in self._frames:
            self._frames[location] = self.source.frames(location)
        return self._frames[location]

    def users_place(self, location: str) -> Place | None:
        own = [place for place in self.frames(location) if not is_library_file(place.path)]
        return next((place for place in own if place.line), own[0] if own else None)

    def is_users_own(self, location: str) -> bool:
        """Whether the user wrote this very code, and not just a call that leads to it."""
        return any(not is_library_file(place.path) for place in self.frames(location)[:1])

    def place(self, location: str, element: str = "") -> int:
        """`element` is the type that is stored there."""
        found = self.users_place(location) or next(iter(self.frames(location)), None)
        found = found or self.source.place(location)
        return self._places.setdefault((found, element), len(self._places))

    def add(self, location: str, flags: Flag = Flag.NONE, element: str = "") -> Site:
        self.all.append(Site(len(self.all), self.place(location, element), flags))
        return self.all[-1]

    def new_group(self) -> int:
        self.groups += 1
        return self.groups - 1

    def description(self, program: Program) -> bytes:
        facts = len(self.all), self.groups, self.has_clock, self.publishes, program.warp_lanes
        lines = [f"kernel {' '.join(str(int(fact)) for fact in facts)}"]
        if self.left_out is not None:
            acquires = any(site.flags & Flag.ACQUIRES for site in self.all)
            lines.append(f"machine {int(acquires)} {json.dumps(self.left_out)}")
        lines += [f"shared {at} {size} {name}" for name, (at, size) in program.shared.items()]
        for place, element in self._places:
            path, line, column = (place.path, place.line, place.column) if place else ("", 0, 0)
            lines.append(
                json.dumps({"path": path, "line": line, "column": column, "type": element})
            )
        return os.fsencode("\n".join(lines)) + b"\0"


def observe(
    b: Builder, event: str, site: Site, when: Op = TRUE, value: Op = NO_VALUE, lanes: Op = FALSE,
    type_: str = "void",
) -> Op:  # fmt: skip
    name = f"crosswave_observe_{event}"
    return b.append(Op("observe", type_, [when, value, lanes], name, site.index))
