"""Moves all of a kernel's shared memory to global memory, for a launch that asks for too much.

A shared pointer keeps its type and its 32 bits, which become an offset into the block's slot. So
only the accesses and the casts change. library/spill.hip lends the slots.
"""

from functools import cache

from crosswave.diagnostics import CrosswaveError
from crosswave.llvm import types
from crosswave.llvm.api import api, filled
from crosswave.llvm.builder import Builder, before
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type, TypeKind
from crosswave.llvm.values import (
    Function,
    Kind,
    Linkage,
    Opcode,
    Value,
    Variable,
    Visibility,
    constant,
    poison,
)
from crosswave.retarget.device_library import DeviceLibrary
from crosswave.retarget.indirection import Computed, use_pointer
from crosswave.retarget.job import CONSTANT, GLOBAL, SHARED
from crosswave.retarget.linking import link_wanted_units

_ADDRESS_OPERAND: dict[int, int] = {
    Opcode.LOAD: 0,
    Opcode.STORE: 1,
    Opcode.ATOMICRMW: 0,
    Opcode.CMPXCHG: 0,
}
_MOST_STATIC_BYTES = 65 << 10  # What a slot has beside the largest dynamic part.
_SIZE_IN_PACKET = 28  # The offset of group_segment_size.


def spill(module: Module, kernel: Function, odd_bytes: int, library: DeviceLibrary) -> None:
    """`odd_bytes` is the part of the dynamic size that the launch cannot tell."""
    for function in module.functions:
        function.clear_flags("optnone")
    module.run("function(sroa,infer-address-spaces,instcombine<no-verify-fixpoint>)")
    static_bytes = _lay_out(module)
    _answer_for_sizes(module, static_bytes, odd_bytes)
    for function in (f for f in module.functions if f.is_defined):
        _Function(module, function).rewrite()
        function.clear_flags("memory", "nosync", "speculatable")
    for end in (item for item in kernel.instructions() if item.opcode == Opcode.RET):
        _call(module, before(end), "leave", types.void())
    _call(module, _at_start(kernel), "enter", types.void())
    link_wanted_units(module, library)
    for name in ("pool", "slots"):
        api.SetVisibility(module.variable(f"__cw_spill_{name}"), Visibility.PROTECTED)


def _lay_out(module: Module) -> int:
    """Gives each variable an offset. The dynamic ones all start at the one that is returned."""
    variables = [v for v in module.variables if v.type.address_space == SHARED]
    alignments = {v: api.GetAlignment(v) or module.alignment_of(v.value_type) for v in variables}
    sizes = {v: module.size_of(v.value_type) * v.is_defined for v in variables}
    end, offsets = 0, {}
    for variable in sorted(filter(sizes.get, variables), key=alignments.__getitem__, reverse=True):
        offsets[variable] = end + -end % alignments[variable]
        end = offsets[variable] + sizes[variable]
    end += -end % max((alignments[v] for v in variables if not sizes[v]), default=1)
    if end > _MOST_STATIC_BYTES:
        raise CrosswaveError(f"its static shared memory takes {end} bytes")
    starts: dict[Function, Value] = {}
    for variable in variables:
        # Loading it from a constant turns the expressions that hold the address into instructions.
        pointer = module.add_variable("", variable.type, CONSTANT)
        offset = constant(types.integer(32), offsets.get(variable, end))
        api.SetInitializer(pointer, api.ConstIntToPtr(offset, variable.type))
        api.SetGlobalConstant(pointer, True)
        api.SetLinkage(pointer, Linkage.PRIVATE)
        use_pointer(variable, pointer, _refuse_holder, starts)
        variable.replace_with(poison(variable.type))
        variable.erase()
    return end


def _answer_for_sizes(module: Module, static_bytes: int, odd_bytes: int) -> None:
    """PTX's %total_smem_size and %dynamic_smem_size are made of these two."""
    word = types.integer(32)
    for call in _calls_of(module, "llvm.amdgcn.groupstaticsize"):
        call.replace_with(constant(word, static_bytes))
        call.erase()
    for packet in _calls_of(module, "llvm.amdgcn.dispatch.ptr"):
        for field in (user for user in packet.users if _is_size_field(module, user)):
            for load in field.users:
                known = constant(word, static_bytes + odd_bytes)
                load.replace_with(_call(module, before(load), "total_bytes", word, known))


def _is_size_field(module: Module, field: Value) -> bool:
    if field.opcode != Opcode.GEP or (index := field.operands[-1]).kind != Kind.INTEGER:
        return False
    step = module.size_of(Type(api.GetGEPSourceElementType(field)))
    return step * index.number == _SIZE_IN_PACKET


class _Function:
    def __init__(self, module: Module, function: Function) -> None:
        self.module, self.function = module, function
        slot = types.pointer(GLOBAL)
        self.start = cache(lambda: _call(module, _at_start(function), "start", slot))

    def rewrite(self) -> None:
        for item in list(self.function.instructions()):
            if (index := _ADDRESS_OPERAND.get(item.opcode)) is not None:
                if _is_shared(item.operand(index).type):
                    api.SetOperand(item, index, self._in_slot(item, item.operand(index)))
            elif item.opcode == Opcode.ADDRSPACECAST:
                self._cast(item)
            elif item.opcode == Opcode.CALL and item.is_assembly_or_intrinsic:
                self._intrinsic(item)

    def _in_slot(self, place: Value, pointer: Value) -> Value:
        start, builder = self.start(), before(place)
        offset = builder.cast(Opcode.PTRTOINT, pointer, types.integer(64))
        return builder.element(types.integer(8), start, [offset])

    def _cast(self, cast: Value) -> None:
        source, word = cast.operand(0), types.integer(32)
        if not _is_shared(source.type) and not _is_shared(cast.type):
            return
        start, builder = self.start(), before(cast)
        if _is_shared(source.type):
            offset = builder.cast(Opcode.PTRTOINT, source, word)
            cast.replace_with(_call(self.module, builder, "to_generic", cast.type, start, offset))
        else:
            offset = _call(self.module, builder, "to_offset", word, start, source)
            cast.replace_with(builder.cast(Opcode.INTTOPTR, offset, cast.type))
        cast.erase()

    def _intrinsic(self, call: Value) -> None:
        name = call.callee.name
        if name == "llvm.amdgcn.is.shared":
            given = self.start(), call.operand(0)
            call.replace_with(_call(self.module, before(call), "holds", call.type, *given))
            call.erase()
        elif not any(_is_shared(argument.type) for argument in call.arguments):
            return
        elif name.startswith("llvm.mem"):
            self._fill_or_copy(call)
        elif not name or name.startswith("llvm.amdgcn."):
            raise CrosswaveError(f"it gives a shared address to {name or 'assembly for AMD GPUs'}")

    def _fill_or_copy(self, call: Value) -> None:
        given = [self._in_slot(call, a) if _is_shared(a.type) else a for a in call.arguments]
        name = call.callee.name.replace(f".p{SHARED}", f".p{GLOBAL}")
        callee = self.module.declare(name, types.function_of(types.void(), [a.type for a in given]))
        new = before(call).call(callee, *given)
        for index in (1, 2):
            count = api.GetCallSiteAttributeCount(call, index)
            for attribute in filled(api.GetCallSiteAttributes, count, call, index):
                api.AddCallSiteAttribute(new, index, attribute)
        call.erase()


def _is_shared(type_: Type) -> bool:
    return type_.kind == TypeKind.POINTER and type_.address_space == SHARED


def _calls_of(module: Module, name: str) -> list[Value]:
    found = module.function(name)
    return found.calls if found else []


def _at_start(function: Function) -> Builder:
    return before(next(item for item in function.instructions() if item.opcode != Opcode.ALLOCA))


def _call(module: Module, builder: Builder, name: str, result: Type, *given: Value) -> Value:
    type_ = types.function_of(result, [value.type for value in given])
    return builder.call(module.declare(f"__cw_spill_{name}", type_), *given)


def _refuse_holder(_: Variable, __: Computed) -> None:
    raise CrosswaveError("a constant of its holds the address of a shared variable")
