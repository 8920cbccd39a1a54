"""The passes over scalar form, in order."""

from collections.abc import Callable
from dataclasses import dataclass, field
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
from crosswave.emulator.compiler.lower.calls import GRID_WAITS
from crosswave.emulator.compiler.observe.instrument import add_descriptions, instrument
from crosswave.emulator.compiler.observe.sites import Sites
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Function, Op, Program
from crosswave.emulator.compiler.source import Source
from crosswave.emulator.compiler.turns.choice import take_turns_if_faster
from crosswave.emulator.compiler.turns.slots import assign_slots
from crosswave.emulator.host import most_inline_operations


@dataclass
class Job:
    """One kernel, and what the passes have found out so far. `width` lanes run at once."""

    program: Program
    request: Request
    source: Source
    width: int
    premise: Premise = field(default_factory=Premise)
    is_outlined: bool = False
    sites: Sites | None = None
    layouts: dict[str, Layout] = field(init=False)
    flows: dict[str, Flow] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.layouts = {name: lay_out(each) for name, each in self.program.functions.items()}

    @property
    def kernel(self) -> Function:
        return self.program.functions[self.request.kernel.name]

    @property
    def layout(self) -> Layout:
        return self.layouts[self.kernel.name]

    @layout.setter
    def layout(self, layout: Layout) -> None:
        self.layouts[self.kernel.name] = layout

    @property
    def is_tuned(self) -> bool:
        return not (self.is_outlined or self.request.is_observed)

    def ops(self) -> list[Op]:
        return _ops(*self.layouts.values())


def _ops(*layouts: Layout) -> list[Op]:
    return [op for layout in layouts for block in layout.order for op in block.ops]


def _liveness(job: Job) -> None:
    for name, function in job.program.functions.items():
        remove_dead_operations(function, job.layouts[name])


def _width(job: Job) -> None:
    job.width, job.premise = choose_width(list(job.layouts.values()), job.request)


def _observe(job: Job) -> None:
    if job.request.is_observed:
        job.sites = instrument(job.source, job.program, job.layouts, job.request)


def _outline(job: Job) -> None:
    size = len(_ops(job.layout)) * job.width // job.request.isa.lanes
    is_long = size > most_inline_operations() and job.width > 1
    job.is_outlined = is_long and not job.request.is_observed


def _walks(job: Job) -> None:
    if job.width == 1:
        prefetch_walks(job.layout)
    elif job.is_tuned and not job.request.is_machine_code:
        job.layout = unroll_walks(job.kernel, job.layout, job.width, job.request.block.threads)


def _recursion(job: Job) -> None:
    # The checks keep calls and variables that a GPU's compiler would have removed.
    if not job.request.is_observed:
        count_frames(job.layouts, recursive_calls(job.layouts))


def _chains(job: Job) -> None:
    for layout in job.layouts.values():
        gather_chains(layout)


def _private(job: Job) -> None:
    for name, function in job.program.functions.items():
        place_private_variables(function, job.layouts[name], job.width)


def _pauses(job: Job) -> None:
    def name_place(location: str) -> str:
        place = str(job.sites.place(location) if job.sites else job.source.place(location) or "")
        job.program.constants[f"place {place}"] = place.encode(errors="replace") + b"\0"
        return f"place {place}"

    calls_may_poll = any(map(is_poll, _ops(*list(job.layouts.values())[1:])))
    for layout in job.layouts.values():
        insert_pauses(layout, calls_may_poll, job.program.hides_idling, name_place)


def _barriers(job: Job) -> None:
    """One wave needs no barrier, and only a kernel that pauses needs one that counts the waves."""
    ops = job.ops()
    pauses = any(op.opcode == "pause" or op.name in GRID_WAITS for op in ops)
    for op in ops:
        if op.opcode == "barrier" and 0 < job.request.lanes <= job.width:
            op.opcode = "fence"
        elif op.opcode == "barrier":
            op.name = "counted" if pauses else ""


def _streaming(job: Job) -> None:
    if job.is_tuned and not job.program.scratch_bytes:
        mark_streaming_stores(job.layout)


def _turns(job: Job) -> None:
    if job.is_tuned and not job.program.scratch_bytes:
        job.layout = take_turns_if_faster(job.kernel, job.layout, job.width, job.request)


def _shapes(job: Job) -> None:
    for name, layout in job.layouts.items():
        job.flows[name] = Flow(layout, job.width, job.request.lanes, not job.is_outlined)
    if job.sites:
        add_descriptions(job.sites, job.program, job.flows)


def _slots(job: Job) -> None:
    if job.kernel.waves > 1:
        assign_slots(job.kernel, job.flows[job.kernel.name], job.request.isa.lanes)


class Pass(NamedTuple):
    """A kernel cannot run without one that `is_needed`. One that `rewrites` changes the code."""

    name: str
    run: Callable[[Job], None]
    is_needed: bool = False
    rewrites: bool = True


PASSES = (
    Pass("liveness", _liveness),
    Pass("width", _width, rewrites=False),
    Pass("observe", _observe, is_needed=True),
    Pass("outline", _outline, rewrites=False),
    Pass("walks", _walks),
    Pass("recursion", _recursion),
    Pass("chains", _chains),
    Pass("private", _private, is_needed=True),
    Pass("pauses", _pauses, is_needed=True),
    Pass("barriers", _barriers, is_needed=True),
    Pass("streaming", _streaming),
    Pass("turns", _turns),
    Pass("shapes", _shapes, is_needed=True, rewrites=False),
    Pass("slots", _slots, is_needed=True),
)
