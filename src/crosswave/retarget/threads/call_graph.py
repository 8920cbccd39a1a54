"""Finds the functions in which a thread may wait, and makes the calls of them direct."""

from collections.abc import Iterable, Iterator

from crosswave.llvm import blocks, types
from crosswave.llvm.api import api, array
from crosswave.llvm.builder import at_end_of, before
from crosswave.llvm.module import Module
from crosswave.llvm.values import Function, Kind, Opcode, Predicate, Value
from crosswave.retarget.inlining import with_callers
from crosswave.retarget.threads.accesses import forces_reloads, is_synchronising
from crosswave.retarget.threads.meetings import meeting_functions
from crosswave.retarget.threads.named_barriers import COUNTED


def synchronising_functions(module: Module) -> dict[Function, None]:
    """Those with a meeting, an atomic or volatile access or a fence, and all that may call them."""
    found = [*meeting_functions(module), *filter(None, [module.function(COUNTED)])]
    found += [
        function
        for function in module.functions
        if any(is_synchronising(i) or forces_reloads(i) for i in function.instructions())
    ]
    return with_possible_callers(module, found)


def with_possible_callers(module: Module, functions: Iterable[Function]) -> dict[Function, None]:
    """Any call through a pointer counts, if the address of one of them is taken."""
    callers = with_callers(functions)
    if any(map(_is_pointed_at, callers)):
        callers = with_callers([*callers, *(call.function for call in _indirect_calls(module))])
    return callers


def make_calls_direct(module: Module, functions: Iterable[Function]) -> None:
    """A call through a pointer first tests it against each of these that has the right type."""
    targets = list(filter(_is_pointed_at, functions))
    for call in list(_indirect_calls(module)) if targets else ():
        for target in targets:
            if target.value_type == api.GetCalledFunctionType(call):
                _try_first(call, target)


def _is_pointed_at(function: Function) -> bool:
    return not function.is_kernel and len(function.calls) < len(function.users)


def _indirect_calls(module: Module) -> Iterator[Value]:
    for function in module.functions:
        for item in function.instructions():
            if item.opcode == Opcode.CALL and item.callee.kind in (Kind.INSTRUCTION, Kind.ARGUMENT):
                yield item


def _try_first(call: Value, target: Function) -> None:
    start, join = blocks.split_before(call), call.block
    direct = Value(api.InstructionClone(call))
    api.SetOperand(direct, len(call.arguments), target)
    api.InstructionRemoveFromParent(call)
    arms = [blocks.insert_before(join), blocks.insert_before(join)]
    for arm, item in zip(arms, (direct, call), strict=True):
        api.InsertIntoBuilder(at_end_of(arm), item)
        at_end_of(arm).jump(join)
    builder = at_end_of(start)
    builder.branch(builder.compare(Predicate.EQ, call.callee, target), *arms)
    if call.type != types.void():
        result = Value(api.BuildPhi(before(next(blocks.instructions(join))), call.type, b""))
        call.replace_with(result)
        api.AddIncoming(result, array([direct, call]), array(arms), len(arms))
