"""Gets a kernel's local variables into registers, where LLVM's usual passes would leave them.

What is read from a thread's own memory may differ between lanes, as far as the analyses can tell.
"""

from collections.abc import Iterable

from crosswave.llvm import blocks, types
from crosswave.llvm.api import api
from crosswave.llvm.builder import before
from crosswave.llvm.graphs import closure
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type
from crosswave.llvm.values import Function, Kind, Opcode, Value, attribute_kind
from crosswave.retarget.job import PRIVATE

TIDY = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>"
_UNROLL = f"function({TIDY},infer-address-spaces,loop(loop-unroll-full),{TIDY})"
# An iterator may hold both an array and its index. Each round finds more of those to be constant.
_ROUND = f"gvn<no-pre;no-load-pre>,{TIDY},loop(loop-unroll-full),infer-address-spaces,sroa"
_LEAST_ROUNDS = 2
_LEADING_ON = (Opcode.GEP, Opcode.ADDRSPACECAST, Opcode.SELECT, Opcode.PHI)


def keep_in_registers(module: Module, kernels: Iterable[str]) -> None:
    """That takes inlining and unrolling, in all of the module."""
    module.run(f"cgscc(inline,{_UNROLL}),{_UNROLL}")
    for name in kernels:
        _forward_stores(module, module.function(name))


def _forward_stores(module: Module, kernel: Function) -> None:
    counts: list[int] = []
    while variables := _variables(kernel):
        if counts[-_LEAST_ROUNDS:] == [len(variables)] * _LEAST_ROUNDS:
            break
        counts.append(len(variables))
        module.run(_ROUND, kernel)
        for variable in _variables(kernel):
            _read_in_place(variable)


def _variables(kernel: Function) -> list[Value]:
    return [item for item in blocks.instructions(kernel.blocks[0]) if item.opcode == Opcode.ALLOCA]


def _read_in_place(variable: Value) -> None:
    """Drops it, if it is a copy of a kernel's parameter that nothing changes.

    LLVM does so too, but not once it has made `p ? *p : copy.value` a choice of addresses.
    """
    pointers = closure([variable], lambda p: [u for u in p.users if u.opcode in _LEADING_ON])
    if any(p.opcode in (Opcode.SELECT, Opcode.PHI) and _is_private(p) for p in pointers):
        return
    users = {user for pointer in pointers for user in pointer.users} - pointers
    calls = [user for user in users if user.opcode != Opcode.LOAD]
    if any(call.opcode != Opcode.CALL for call in calls):
        return
    copies = [call for call in calls if not call.callee.name.startswith("llvm.lifetime")]
    if len(copies) != 1 or not _is_copy_of_parameter(copies[0], variable):
        return
    start = before(variable).cast(Opcode.ADDRSPACECAST, copies[0].operand(1), types.pointer())
    for call in calls:
        call.erase()
    _redirect(variable, start)


def _is_private(pointer: Value) -> bool:
    return pointer.type.address_space == PRIVATE


def _is_copy_of_parameter(call: Value, variable: Value) -> bool:
    if not call.callee.name.startswith("llvm.memcpy.p5.p4") or call.operand(0) != variable:
        return False
    is_parameter = call.operand(1).kind == Kind.ARGUMENT
    return is_parameter and api.GetAlignment(variable) <= _alignment_of_source(call)


def _alignment_of_source(copy: Value) -> int:
    found = api.GetCallSiteEnumAttribute(copy, 2, attribute_kind("align"))
    return int(api.GetEnumAttributeValue(found)) if found else 1


def _redirect(private: Value, generic: Value) -> None:
    for user in private.users:
        if user.opcode == Opcode.LOAD:
            api.SetOperand(user, 0, generic)
        elif user.opcode == Opcode.GEP:
            type_ = Type(api.GetGEPSourceElementType(user))
            _redirect(user, before(user).element(type_, generic, user.operands[1:]))
        else:
            user.replace_with(generic)
            user.erase()
    private.erase()
