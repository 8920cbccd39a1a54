"""Decides whether a kernel's waves take turns in loops, or each run in a call of their own."""

from crosswave.emulator.compiler.analysis.order import Layout, lay_out
from crosswave.emulator.compiler.lower.calls import GRID_WAITS
from crosswave.emulator.compiler.opcodes import NEEDS_STACK
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Function
from crosswave.emulator.compiler.turns.loops import loop_over_waves
from crosswave.emulator.compiler.turns.segments import find_segments

_LONGEST_LIGHT_KERNEL = 150
_ROWS_AT_ONCE = 8  # As in device/block.cpp.


def take_turns_if_faster(kernel: Function, layout: Layout, width: int, request: Request) -> Layout:
    """Gives the layout that the kernel then has."""
    threads, ops = request.lanes, [op for block in layout.order for op in block.ops]
    if threads <= width or threads % width:
        return layout
    if any(op.opcode in NEEDS_STACK or op.name in GRID_WAITS for op in ops):
        return layout
    if not any(op.opcode == "barrier" for op in ops):
        # Then it saves only a call, and costs a frame for each wave.
        is_light = len(ops) <= _LONGEST_LIGHT_KERNEL and not kernel.frame_bytes
        if not is_light or threads > _ROWS_AT_ONCE * request.block.x:
            return layout
    if segments := find_segments(kernel, layout):
        loop_over_waves(kernel, segments, threads // width, max(width // request.isa.lanes, 1))
    return lay_out(kernel)
