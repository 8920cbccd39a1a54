"""From a kernel's scalar form to host IR that runs one wave of it, or one block."""

from collections.abc import Callable
from typing import NamedTuple

from crosswave.emulator.compiler.analysis.chains import gather_chains
from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.liveness import remove_dead_operations
from crosswave.emulator.compiler.analysis.order import Layout, lay_out
from crosswave.emulator.compiler.analysis.private import place_private_variables
from crosswave.emulator.compiler.analysis.recursion import count_frames, recursive_calls
from crosswave.emulator.compiler.analysis.sharing import Premise
from crosswave.emulator.compiler.analysis.streaming import mark_streaming_stores
from crosswave.emulator.compiler.analysis.waiting import insert_pauses, is_poll
from crosswave.emulator.compiler.analysis.walks import prefetch_walks, unroll_walks
from crosswave.emulator.compiler.analysis.width import choose_width
from crosswave.emulator.compiler.emit.function import FunctionEmitter
from crosswave.emulator.compiler.emit.matrix import tile_bytes
from crosswave.emulator.compiler.emit.module import Traits, emit_module
from crosswave.emulator.compiler.llvm.model import Module
from crosswave.emulator.compiler.lower.calls import GRID_WAITS
from crosswave.emulator.compiler.observe.instrument import add_descriptions, instrument
from crosswave.emulator.compiler.outline.function import OutlinedEmitter
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Op, Program
from crosswave.emulator.compiler.turns.choice import take_turns_if_faster
from crosswave.emulator.compiler.turns.slots import assign_slots
from crosswave.emulator.host import most_inline_operations

# Stacks are address space, of which only the pages in use cost memory.
_STACK_FOR_RUNTIME = 256 << 10
_STACK_FOR_RECURSION = 256 << 20


class HostIr(NamedTuple):
    """`width` lanes run at once."""

    text: str
    width: int
    is_outlined: bool


def vectorize(
    program: Program, request: Request, spell: Callable[[str], object], module: Module | None = None
) -> HostIr:
    """`spell` gives the place of a location. The checkers need the `module` that was lowered."""
    layouts = {name: lay_out(function) for name, function in program.functions.items()}
    for name, function in program.functions.items():
        remove_dead_operations(function, layouts[name])
    width, premise = choose_width(list(layouts.values()), request)
    sites = (
        instrument(module, program, layouts, request) if module and request.is_observed else None
    )

    def name_place(location: str) -> str:
        place = str(sites.place(location) if sites else spell(location) or "")
        program.constants[f"place {place}"] = place.encode(errors="replace") + b"\0"
        return f"place {place}"

    kernel = program.functions[request.kernel.name]
    size = len(_ops(layouts[kernel.name])) * width // request.isa.lanes
    is_outlined = size > most_inline_operations() and width > 1 and not request.is_observed
    is_tuned = not (is_outlined or request.is_observed)
    if width == 1:
        prefetch_walks(layouts[kernel.name])
    elif is_tuned and not request.is_machine_code:
        layouts[kernel.name] = unroll_walks(
            kernel, layouts[kernel.name], width, request.block.threads
        )

    # The checks keep calls and variables that a GPU's compiler would have removed.
    if not request.is_observed:
        count_frames(layouts, recursive_calls(layouts))
    calls_may_poll = any(map(is_poll, _ops(*list(layouts.values())[1:])))
    for name, function in program.functions.items():
        gather_chains(layouts[name])
        place_private_variables(function, layouts[name], width)
        insert_pauses(layouts[name], calls_may_poll, program.hides_idling, name_place)
    _choose_barrier(_ops(*layouts.values()), is_one_wave=0 < request.lanes <= width)
    if is_tuned and not program.scratch_bytes:
        mark_streaming_stores(layouts[kernel.name])
        layouts[kernel.name] = take_turns_if_faster(kernel, layouts[kernel.name], width, request)
    flows = {
        name: Flow(layout, width, request.lanes, not is_outlined)
        for name, layout in layouts.items()
    }
    if kernel.waves > 1:
        assign_slots(kernel, flows[kernel.name], request.isa.lanes)
    if sites:
        add_descriptions(sites, program, flows)
    traits = _traits(program, layouts, width, premise)
    emitter = OutlinedEmitter if is_outlined else FunctionEmitter
    return HostIr(emit_module(program, flows, request, traits, emitter), width, is_outlined)


def _ops(*layouts: Layout) -> list[Op]:
    return [op for layout in layouts for block in layout.order for op in block.ops]


def _choose_barrier(ops: list[Op], is_one_wave: bool) -> None:
    """Only a kernel that pauses needs a barrier that counts the waves."""
    pauses = any(op.opcode == "pause" or op.name in GRID_WAITS for op in ops)
    for op in ops:
        if op.opcode == "barrier" and is_one_wave:
            op.opcode = "fence"
        elif op.opcode == "barrier":
            op.name = "counted" if pauses else ""


def _traits(program: Program, layouts: dict[str, Layout], width: int, premise: Premise) -> Traits:
    everything = _ops(*layouts.values())
    stack = _STACK_FOR_RUNTIME + program.scratch_bytes
    stack += sum(tile_bytes(op, width) for op in everything if op.opcode == "product")
    waits = any(
        op.name in GRID_WAITS or (op.opcode == "pause" and "device" in op.flags)
        for op in everything
    )
    return Traits(
        width=width * next(iter(program.functions.values())).waves,
        shared_bytes=program.shared_bytes,
        stack_bytes=stack + _STACK_FOR_RECURSION * bool(recursive_calls(layouts)),
        switches_waves=waits or any(op.opcode in ("barrier", "pause") for op in everything),
        waits_for_others=waits,
        is_brief=not any(layout.loops for layout in layouts.values())
        and not any(op.opcode in ("observe", "host") for op in everything),
        written_pointers=sum(1 << word for word in premise.written),
        used_pointers=sum(1 << word for word in premise.used),
        flushes_subnormals=program.host_flushes,
        is_cuda=program.is_cuda,
    )
