"""Gives independent threads to those of a module's kernels that need them."""

from crosswave.binary.embedded_ir import CUDA_MARK, SCHEDULED_MARK
from crosswave.binary.scheduled import Scheduled, as_assembly
from crosswave.diagnostics import CrosswaveError
from crosswave.llvm.api import api
from crosswave.llvm.module import Module
from crosswave.llvm.values import Function, Value
from crosswave.retarget.device_library import DeviceLibrary
from crosswave.retarget.inlining import always_inline, with_callers
from crosswave.retarget.linking import link_wanted_units, undefined
from crosswave.retarget.places import users_place
from crosswave.retarget.registers import TIDY, keep_in_registers
from crosswave.retarget.threads import meetings
from crosswave.retarget.threads.call_graph import make_calls_direct, synchronising_functions
from crosswave.retarget.threads.copies import keep_only, take_kernels, working_copy
from crosswave.retarget.threads.hazards import Hazards
from crosswave.retarget.threads.named_barriers import COUNTED, supply_barriers
from crosswave.retarget.threads.pieces import schedule
from crosswave.retarget.threads.regions import find_regions, prepare_bounds

# With any value, the attribute marks a kernel that a device link need not look at.
_SETTLED, _SCHEDULED = SCHEDULED_MARK
_SUPPLIED = ("llvm.", "__ockl_", "__ocml_", "__cw_", "cw_tile_", COUNTED)  # From no user's file.

_SIMPLIFY = f"cgscc(inline,function({TIDY}))"
# Local arrays must be in registers before the cuts, as no loop can be unrolled after them.
_OPTIMISE = "thinlto-pre-link<O2>"
FORM = "function(infer-address-spaces,lower-switch,fix-irreducible,loop-simplify,lcssa),globaldce"
_FINISH = "always-inline,function(sroa,early-cse,instsimplify,adce,simplifycfg),globaldce"


def schedule_threads(module: Module, library: DeviceLibrary, *, is_whole: bool) -> None:
    """Unless the module `is_whole`, kernels that call other files are left for the device link."""
    waiting = synchronising_functions(module)
    unknown = [] if is_whole else [f for f in undefined(module) if not f.name.startswith(_SUPPLIED)]
    later = with_callers(unknown)
    kernels = [
        function
        for function in waiting
        if function.is_kernel and function.attribute(CUDA_MARK[0]) and function not in later
        if not function.attribute(_SETTLED)
    ]
    for kernel in [] if is_whole else kernels:
        kernel.set_attribute(_SETTLED, "settled")
    if kernels:
        _schedule(module, library, kernels, [function.name for function in waiting])
    if is_whole:
        meetings.release_calls(module)


def stays_in_lockstep(kernel: Function, *, is_whole: bool) -> bool:
    """After `schedule_threads`."""
    state = kernel.attribute(_SETTLED)
    return state != _SCHEDULED and (is_whole or state is not None)


def _schedule(
    module: Module, library: DeviceLibrary, kernels: list[Function], waiting: list[str]
) -> None:
    scale = 6 if "+wavefrontsize64" in (kernels[0].attribute("target-features") or "") else 5
    names = [kernel.name for kernel in kernels]
    copy = working_copy(module, names, meetings.STATES)
    inlined = [f for name in waiting if (f := copy.function(name)) and name not in meetings.STATES]
    make_calls_direct(copy, inlined)
    always_inline(inlined)
    copy.run(f"{_SIMPLIFY},{FORM}")

    counting = [name for name in names if supply_barriers(copy, copy.function(name))]
    if counting:
        link_wanted_units(copy, library)
        meetings.keep_calls(copy)
        copy.run(f"{_SIMPLIFY},{FORM}")
    left = _left_as_calls(copy, waiting, scale)
    suspects = [name for name, hazards in _hazards(copy, names, scale).items() if any(hazards)]
    if not (names := list(dict.fromkeys([*counting, *suspects]))):
        return

    keep_only(copy, names)
    keep_in_registers(copy, names)
    copy.run(f"{_OPTIMISE},{FORM}")
    found = meetings.find_meetings(copy, scale)
    for kernel in map(copy.function, names):
        prepare_bounds(kernel, found.get(kernel, {}).values())
    scheduled = []
    for name, hazards in _hazards(copy, names, scale).items():
        if every := list(hazards):
            _refuse_lockstep_calls(copy, hazards.flow.function, left)
            scheduled.append(Scheduled(name, every[0].reason, users_place(every[0].instruction)))
            hazards.flow.function.set_attribute(_SETTLED, _SCHEDULED)
            schedule(copy, hazards, find_regions(hazards.flow, every, hazards.meetings.values()))
    if names := list(dict.fromkeys([*counting, *(record.kernel for record in scheduled)])):
        keep_only(copy, names)
        link_wanted_units(copy, library)
        meetings.release_calls(copy)
        copy.run(_FINISH)
        take_kernels(module, copy, names)
        api.AppendModuleInlineAsm(module, text := as_assembly(scheduled), len(text))


def _hazards(copy: Module, names: list[str], scale: int) -> dict[str, Hazards]:
    found = meetings.find_meetings(copy, scale)
    functions = {name: copy.function(name) for name in names}
    return {name: Hazards(f, found.get(f, {}), scale) for name, f in functions.items()}


def _left_as_calls(copy: Module, waiting: list[str], scale: int) -> list[str]:
    """The recursive functions that have meetings or wait. They can only run in lockstep."""
    functions = filter(None, (copy.function(n) for n in waiting if n not in meetings.STATES))
    names = [f.name for f in functions if f.is_defined and f.calls]
    counted = copy.function(COUNTED)
    for call in counted.calls if counted else ():
        if call.function.name in names:
            raise _refusal(call, "a barrier with a number of threads")
    found = _hazards(copy, names, scale)
    for hazards in found.values():
        for hazard in hazards:
            raise _refusal(hazard.instruction, hazard.reason.description)
    return [name for name, hazards in found.items() if hazards.meetings or hazards.polls]


def _refuse_lockstep_calls(copy: Module, kernel: Function, names: list[str]) -> None:
    for function in filter(None, map(copy.function, names)):
        if kernel in with_callers([function]):
            raise _refusal(function.calls[0], "a call that must wait for other threads")


def _refusal(instruction: Value, what: str) -> CrosswaveError:
    return CrosswaveError(
        f"unsupported: {what}, in a recursive function",
        hint="threads can make progress independently only in code that can be inlined into its "
        "kernel, so turn the recursion into a loop",
        place=users_place(instruction),
    )
