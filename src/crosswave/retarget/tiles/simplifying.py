"""Inlines and unrolls some kernels, until their fragments are in registers and can be followed."""

from crosswave.llvm import types
from crosswave.llvm.api import api
from crosswave.llvm.builder import before
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type
from crosswave.llvm.values import Value, attribute_kind
from crosswave.retarget.inlining import always_inline, keep_as_calls, with_callers
from crosswave.retarget.job import PRIVATE
from crosswave.retarget.registers import keep_in_registers
from crosswave.retarget.threads.conditions import number_of
from crosswave.retarget.threads.copies import take_kernels, working_copy
from crosswave.retarget.threads.meetings import SYNC
from crosswave.retarget.threads.scheduling import FORM
from crosswave.retarget.tiles.markers import marker_functions

_NOTES = ("cw_", SYNC)  # The emulator's checks replace these functions.
_CHUNK = 16


def simplify(module: Module, kernels: list[str]) -> None:
    if not kernels:
        return
    notes = [f.name for f in module.functions if f.is_defined and f.name.startswith(_NOTES)]
    copy = working_copy(module, kernels, notes)
    always_inline(with_callers(marker_functions(copy)))
    keep_as_calls(filter(None, map(copy.function, notes)))
    keep_in_registers(copy, kernels)
    copy.run(f"function(adce),{FORM}")
    for function in copy.functions:
        for call in function.calls if function.name.startswith("llvm.memcpy") else ():
            _copy_as_vector(call)
    take_kernels(module, copy, kernels)
    module.run("globaldce")


def _copy_as_vector(call: Value) -> None:
    """A GEMM holds its next operands in such as `uint4`. LLVM would leave those in scratch."""
    target, source, size, is_volatile = call.arguments
    is_local = PRIVATE in (target.type.address_space, source.type.address_space)
    if is_local and number_of(size) == _CHUNK and not is_volatile.number:
        found = (api.GetCallSiteEnumAttribute(call, n, attribute_kind("align")) for n in (1, 2))
        of_target, of_source = (api.GetEnumAttributeValue(a) if a else 1 for a in found)
        builder, type_ = before(call), Type(api.VectorType(types.integer(32), _CHUNK // 4))
        builder.store(builder.load(type_, source, of_source), target, of_target)
        call.erase()
