"""Chooses how many lanes run in lockstep.

That is the whole wave, unless the kernel is so long that it would take many seconds to compile,
and its lanes reach each other only across barriers. Such a wave runs as several narrower ones.
"""

from collections.abc import Sequence

from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import CROSS_LANE, Op

_MOST_VECTOR_OPERATIONS = 8_000


def choose_width(ops: Sequence[Op], request: Request) -> int:
    """`ops` are all of the program's, in layout order."""
    width, lanes = request.wave_size, request.isa.lanes
    if not request.is_observed and _lanes_are_independent(ops):
        while width > lanes and len(ops) * width > _MOST_VECTOR_OPERATIONS * lanes:
            width //= 2
    return width


def _lanes_are_independent(ops: Sequence[Op]) -> bool:
    has_stored = False
    for op in ops:
        is_wave_fence = op.opcode == "fence" and op.name == "wave"
        if op.opcode in CROSS_LANE or op.opcode in ("atomic", "call") or is_wave_fence:
            return False
        # Old code passes values through shared memory without a barrier, trusting to lockstep.
        if "volatile" in op.flags or (has_stored and op.opcode == "load" and op.space == SHARED):
            return False
        if op.opcode == "barrier" or (op.opcode == "store" and op.space == SHARED):
            has_stored = op.opcode == "store"
    return True
