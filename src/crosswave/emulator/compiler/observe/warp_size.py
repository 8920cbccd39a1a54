"""Watches the places where code may take a warp for 32 lanes, if `--warp native` gives it 64."""

import re
from enum import IntEnum

from crosswave.binary.library_files import is_library_file
from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.builder import Builder
from crosswave.emulator.compiler.lower.calls import NARROW_MASK, SHUFFLE_STEP
from crosswave.emulator.compiler.observe.sites import TRUE, Sites, observe
from crosswave.emulator.compiler.opcodes import (
    BITWISE,
    DIVISIONS,
    EXTENSIONS,
    LINEAR,
    PICKS,
    SHIFTS,
)
from crosswave.emulator.compiler.request import BlockShape
from crosswave.emulator.compiler.scalar import Op, users_of
from crosswave.llvm.graphs import closure

NOTES = (NARROW_MASK, SHUFFLE_STEP)

_ALL_32 = 0xFFFFFFFF
_OUR_HEADER = re.compile(r"/crosswave/(\w+/)?(\w+)\.h$")
_ON_SETS = BITWISE | PICKS
_ON_INDICES = LINEAR | SHIFTS | BITWISE | DIVISIONS | EXTENSIONS | {"select", "trunc"}


class Assumption(IntEnum):
    """checks/warp_size.cpp has the words for each."""

    CUT_SET = 0
    NARROW_OPERAND = 1
    NARROW_MASK = 2
    COUNTS_BY_32 = 3


class WarpSize:
    """For one function."""

    def __init__(self, sites: Sites, layout: Layout, block: BlockShape) -> None:
        self._sites = sites
        ops = [op for each in layout.order for op in (*each.phis, *each.ops)]
        self._users = users = users_of(ops)
        self._indices = closure(
            (op for op in ops if op.opcode == "thread"),
            lambda op: (user for user in users[op] if user.opcode in _ON_INDICES),
        )
        self._sets = closure(
            (op for op in ops if op.opcode == "ballot" and self._header_called(op)),
            lambda op: filter(self._keeps_lanes, users[op]),
        )
        counts = {_warp_counted(op) for op in self._indices if sites.is_users_own(op.location)}
        counts |= {block.x} if block.y * block.z > 1 else set()
        self._counts_by_32 = 32 in counts and 64 not in counts

    def _header_called(self, op: Op) -> str:
        """That of ours through which the user's code came here. CCCL keeps its own 32 lanes."""
        paths = [place.path for place in self._sites.frames(op.location)]
        own = next((n for n, path in enumerate(paths) if not is_library_file(path)), 0)
        found = _OUR_HEADER.search(paths[own - 1]) if own else None
        return found[2] if found else ""

    def _keeps_lanes(self, op: Op) -> bool:
        is_to_warps_start = op.opcode == "lshr" and not self._sites.is_users_own(op.location)
        return op.type == "i64" and (op.opcode in _ON_SETS or is_to_warps_start)

    def watch(self, b: Builder, op: Op) -> None:
        """Adds the checks that go before the operation."""
        if op.name in NOTES and self._header_called(op):
            (self._mask if op.name == NARROW_MASK else self._shuffle)(b, *op.args)
        elif op.opcode == "ballot" and self._counts_by_32 and self._header_called(op) == "warp":
            self._report(b, Assumption.COUNTS_BY_32, _is_upper_lane(b))
        elif op.opcode in ("trunc", "and", "icmp") and self._sites.is_users_own(op.location):
            for lanes in filter(self._sets.__contains__, op.args):
                self._use_of_set(b, op, lanes)

    def _use_of_set(self, b: Builder, op: Op, lanes: Op) -> None:
        others = [arg for arg in op.args if arg is not lanes]
        if op.opcode == "trunc":
            # Code that also shifts the set knows that it has two halves.
            if not any(user.opcode in ("lshr", "ashr") for user in self._users[lanes]):
                running = b.append(Op("ballot", "i64", [TRUE]))
                lost = b.binary("lshr", b.binary("and", lanes, running), 32)
                self._report(b, Assumption.CUT_SET, b.compare("ne", lost, 0))
        elif any(map(self._is_narrow, others)):
            self._report(b, Assumption.NARROW_OPERAND, _is_upper_lane(b))

    def _is_narrow(self, mask: Op) -> bool:
        is_extended = mask.opcode in EXTENSIONS and mask.args[0].type == "i32"
        return (is_extended and mask in self._indices) or (mask.is_const and mask.number == _ALL_32)

    def _mask(self, b: Builder, bits: Op) -> None:
        is_partial = b.compare("ne", bits, _ALL_32)
        self._report(b, Assumption.NARROW_MASK, b.binary("and", is_partial, _is_upper_lane(b)))

    def _shuffle(self, b: Builder, step: Op, width: Op) -> None:
        is_wide = b.binary("and", b.compare("eq", width, 64), _is_upper_lane(b))
        if self._counts_by_32:
            self._report(b, Assumption.COUNTS_BY_32, is_wide)
        else:
            observe(b, "step", self._sites.add(b.location), is_wide, step)

    def _report(self, b: Builder, assumption: Assumption, when: Op) -> None:
        site = self._sites.add(b.location)
        site.extent = assumption
        observe(b, "assumption", site, when)


def _is_upper_lane(b: Builder) -> Op:
    return b.table("i1", (lane >= 32 for lane in range(64)))


def _warp_counted(op: Op) -> int:
    """The size of the runs into which it divides a thread's index, or 0."""
    if len(op.args) != 2 or not op.args[1].is_const:
        return 0
    number = op.args[1].signed
    if op.opcode == "and":
        return {31: 32, -32: 32, 32: 64, 63: 64, -64: 64}.get(number, 0)
    if op.opcode in ("lshr", "ashr"):
        return {5: 32, 6: 64}.get(number, 0)
    return number if op.opcode in DIVISIONS else 0
