"""Chooses how many lanes run in lockstep.

That is the GPU's wave, unless the lanes reach each other only across barriers. Then no one can
tell, and it is whatever suits the host. Waves that are joined run in an order that a GPU may choose
too. A wave that is split does not, so that takes a proof.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.analysis.sharing import Premise, prove_lanes_apart
from crosswave.emulator.compiler.analysis.walks import walks_of
from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.opcodes import CROSS_LANE
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Op, bits_of
from crosswave.llvm.graphs import closure

_WIDEST = 64
# Enough independent work to hide each instruction's latency, and few enough for the registers.
_REGISTERS_A_VALUE = 4
# Past the first a wider wave spills more than it gains. Past the second it compiles for seconds.
_MOST_OPERATIONS_TO_WIDEN, _MOST_VECTOR_OPERATIONS = 2_000, 8_000
# A gather costs about as much for each lane as this many scalar operations.
_OPERATIONS_A_GATHER = 10
_LONGEST_SCALAR_KERNEL = 150


def choose_width(layouts: Sequence[Layout], request: Request) -> tuple[int, Premise]:
    """The kernel's layout comes first. The width is right for a launch that meets the premise."""
    kernel, wave = layouts[0], request.wave_size
    if (
        request.is_observed
        or request.is_machine_code
        or len(layouts) > 1
        or _relies_on_its_wave(kernel)
    ):
        return wave, Premise()
    flow = cache(lambda: Flow(kernel, wave, request.block.threads))
    width = _fastest_width(kernel, flow, request)
    if width > wave and _may_part_at_barriers(kernel, width, request):
        return wave, Premise()
    if width >= wave:
        return width, Premise()
    premise = prove_lanes_apart(flow(), request.arguments_overlap)
    return (width, premise) if premise else (wave, Premise())


def _fastest_width(kernel: Layout, flow: Callable[[], Flow], request: Request) -> int:
    width, lanes = request.wave_size, request.isa.lanes
    ops = [op for block in kernel.order for op in block.ops]
    if _is_faster_as_scalars(kernel, ops, flow):
        return 1
    best = _REGISTERS_A_VALUE * lanes // (2 if _computes_in_64_bits(ops) else 1)
    # Each wave costs something at each barrier.
    best = _WIDEST if any(op.opcode == "barrier" for op in ops) else best
    fills_it = request.block.threads >= best and request.block.threads % best == 0
    if best < width or (fills_it and len(ops) * best <= _MOST_OPERATIONS_TO_WIDEN * lanes):
        width = best
    while width > lanes and len(ops) * width > _MOST_VECTOR_OPERATIONS * lanes:
        width //= 2
    return width


def _may_part_at_barriers(kernel: Layout, width: int, request: Request) -> bool:
    """Waves can meet from different barriers, but not once they are joined."""
    blocks = [block for block in kernel.order if any(op.opcode == "barrier" for op in block.ops)]
    plans = Flow(kernel, width, request.block.threads).plans if blocks else {}
    return any(plans[block].mask_owner is not kernel.order[0] for block in blocks)


def _relies_on_its_wave(kernel: Layout) -> bool:
    loops = ([b for b in kernel.order if b in loop.blocks] * 2 for loop in kernel.loops.values())
    return any(
        _needs_lockstep(op for block in path for op in block.ops) for path in (kernel.order, *loops)
    )


def _needs_lockstep(ops: Iterable[Op]) -> bool:
    has_stored = False
    for op in ops:
        is_wave_fence = op.opcode == "fence" and op.name == "wave"
        if op.opcode in CROSS_LANE or op.opcode in ("atomic", "call") or is_wave_fence:
            return True
        # Old code passes values through shared memory without a barrier, trusting to lockstep.
        if "volatile" in op.flags or (has_stored and op.opcode == "load" and op.space == SHARED):
            return True
        if op.opcode == "barrier" or (op.opcode == "store" and op.space == SHARED):
            has_stored = op.opcode == "store"
    return False


def _is_faster_as_scalars(kernel: Layout, ops: list[Op], flow: Callable[[], Flow]) -> bool:
    """Whether it does little but walk each lane through its own stretch of memory."""
    if not kernel.loops or len(ops) > _LONGEST_SCALAR_KERNEL:
        return False
    if any(op.opcode in ("barrier", "host", "private") for op in ops):
        return False
    shapes = flow().shapes
    for loop in kernel.loops.values():
        gathers = sum(shapes[op.args[0]] is VARYING for op in walks_of(loop, kernel))
        if gathers * _OPERATIONS_A_GATHER < len(loop.operations()):
            return False
    return True


def _computes_in_64_bits(ops: list[Op]) -> bool:
    """Then each value takes twice the registers. Addresses do not count: few are ever vectors."""
    accesses = (op for op in ops if op.opcode in ("load", "store"))
    addressing = closure((op.args[0] for op in accesses), lambda op: op.args)
    types = [op.type for op in ops if op not in addressing and op.type not in ("void", "i1")]
    return 2 * sum(bits_of(type_) == 64 for type_ in types) > len(types)
