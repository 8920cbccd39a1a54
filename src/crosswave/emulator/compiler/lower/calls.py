"""Lowers calls: of intrinsics, of the runtime, of device functions, and through pointers."""

from dataclasses import replace

from crosswave.emulator.compiler.abi import Stop, function_address
from crosswave.emulator.compiler.kernel_builder import ONCE, WITH_CONTEXT
from crosswave.emulator.compiler.llvm.model import Definition, Instruction
from crosswave.emulator.compiler.lower.intrinsics import lower_intrinsic
from crosswave.emulator.compiler.lower.memory import MEETING
from crosswave.emulator.compiler.lower.scope import Leaves, Scope, leaf_types
from crosswave.emulator.compiler.scalar import Block, Op

ASSERT_FAIL = "crosswave_assert_fail"
GRID_BARRIER = "crosswave_grid_barrier"
GRID_ARRIVAL = "crosswave_grid_arrival"  # One wave stands for its block.
GRID_WAITS = (GRID_BARRIER, GRID_ARRIVAL)
WARP_MASK = "crosswave_warp_mask"
NARROW_MASK = "crosswave_narrow_mask"
SHUFFLE_STEP = "crosswave_shuffle_step"

_MEETING = "crosswave_meeting"
_REFUSED = "__cw_refused"
_ARGUMENTS = ("i64", "i32", *["i64"] * 7, "i32")
_ASSERTION = ("ptr", "ptr", "i32", "ptr")
_STRING = ("i64", "ptr", "i64", "i32")

# On a GPU these talk to the host through queues. Here they are calls into the runtime:
# the library's name, the runtime's, the result, and the parameters.
NATIVE = (
    ("__ockl_printf_begin", "crosswave_print_begin", "i64", ("i64",)),
    ("__ockl_printf_append_args", "crosswave_print_numbers", "i64", _ARGUMENTS),
    ("__ockl_printf_append_string_n", "crosswave_print_string", "i64", _STRING),
    ("__ockl_fprintf_stdout_begin", "crosswave_print_begin", "i64", ()),
    ("__ockl_fprintf_stderr_begin", "crosswave_print_begin_error", "i64", ()),
    ("__ockl_fprintf_append_args", "crosswave_print_numbers", "i64", _ARGUMENTS),
    ("__ockl_fprintf_append_string_n", "crosswave_print_string", "i64", _STRING),
    ("__assert_fail", ASSERT_FAIL, "void", _ASSERTION),
    ("__cw_stop_at_assert", ASSERT_FAIL, "void", (*_ASSERTION, "i64")),
    ("__ockl_dm_alloc", "crosswave_malloc", "i64", ("i64",)),
    ("__ockl_dm_dealloc", "crosswave_free", "void", ("i64",)),
    ("__ockl_grid_sync", GRID_BARRIER, "void", ()),
)
# The header's own make no use of their arguments.
OBSERVED = (
    ("cw_mask_names", WARP_MASK, "void", ("i64",)),
    ("cw_mask_is_narrow", NARROW_MASK, "void", ("i32",)),
    ("cw_shuffle_steps", SHUFFLE_STEP, "void", ("i32", "i32")),
    ("__cw_peers_sync", _MEETING, "void", ("i64", "i32")),
)
_OF_THE_RUNTIME = {name for _, name, _, _ in NATIVE + OBSERVED}


def parameter_types(function: Definition) -> list[str]:
    return [type_ for parameter in function.parameters for type_ in leaf_types(parameter.type)]


def lower_call(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    callee = call.operands[0]
    args = [leaf for leaves in operands[1:] for leaf in leaves]
    results = leaf_types(call.type)
    if callee.kind != "global":
        return _through_pointer(b, operands[0][0], args, results)
    if callee.name.startswith("llvm."):
        intrinsic = replace(call, detail=callee.name, operands=call.operands[1:])
        return lower_intrinsic(b, intrinsic, operands[1:])
    if callee.name in b.module.functions:
        return _direct(b, callee.name, args, results)
    if callee.name.strip('"').startswith(_REFUSED):  # The GPU's compiler found it out of reach.
        b.stop(Stop.BAD_CALL)
        return []
    if callee.name not in _OF_THE_RUNTIME:
        raise b.unsupported(f"the device function '{callee.name}', which has no body in the IR")
    if callee.name == _MEETING:
        b.append(Op("fence", "void", args, "wave", flags=MEETING))
        return []
    if callee.name == ASSERT_FAIL:
        args.append(b.thread())
    flags = ONCE if callee.name == GRID_BARRIER else WITH_CONTEXT
    result = b.host(callee.name, results[0] if results else "void", *args, flags=flags)
    return [result] if results else []


def _direct(b: Scope, name: str, args: Leaves, results: list[str]) -> Leaves:
    if parameter_types(b.module.functions[name]) != [arg.type for arg in args]:
        raise b.unsupported(f"this call of '{name}', whose arguments do not fit its parameters")
    if name not in b.callees:
        b.callees.append(name)
    call = b.append(Op("call", "void", args, name=name))
    return [b.append(Op("result", type_, [call], number=n)) for n, type_ in enumerate(results)]


def _through_pointer(b: Scope, pointer: Op, args: Leaves, results: list[str]) -> Leaves:
    """Tests the pointer against each function that it could name. Lanes may take different ones."""
    joined = Block(phis=[Op("phi", type_) for type_ in results])
    for name in b.request.address_taken:
        function = b.module.functions.get(name)
        if function is None or leaf_types(function.result) != results:
            continue
        if parameter_types(function) != [arg.type for arg in args]:
            continue
        matches, differs = Block(), Block()
        b.block.condition = b.compare("eq", pointer, function_address(name))
        b.block.link(matches)
        b.block.link(differs)
        b.enter(matches)
        for phi, value in zip(joined.phis, _direct(b, name, args, results), strict=True):
            phi.args.append(value)
        matches.link(joined)
        b.enter(differs)
    b.stop(Stop.BAD_CALL)
    for phi in joined.phis:
        phi.args.append(Op("undef", phi.type))
    b.block.link(joined)
    b.enter(joined)
    return list(joined.phis)
