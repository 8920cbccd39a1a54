"""Makes the flat addresses of shared and private memory in device functions, for gfx8.

Those GPUs have no register for the apertures, so the code reads them from the hidden arguments.
Outside a kernel, LLVM 20 reads them relative to address 0, and the wave faults. This runs after the
optimiser, which removes most such casts.
"""

from functools import cache

from crosswave.llvm.api import api
from crosswave.llvm.builder import before
from crosswave.llvm.module import Module, parse
from crosswave.llvm.types import TypeKind, function_of, integer, pointer
from crosswave.llvm.values import Function, Kind, Opcode, Predicate, Value, constant, zero
from crosswave.retarget.indirection import with_operands

_CONSTANT = 4
# By address space. Source: LLVM's AMDGPU user guide, the hidden arguments of version 5.
_OFFSETS = {5: 192, 3: 196}
_TESTS = {"llvm.amdgcn.is.private": 5, "llvm.amdgcn.is.shared": 3}


def with_explicit_apertures(optimised: bytes) -> bytes:
    module = parse(optimised)
    for function in module.functions:
        if function.is_defined and not function.is_kernel:
            _rewrite(module, function)
    return module.bitcode


def _rewrite(module: Module, function: Function) -> None:
    word, address = integer(32), integer(64)
    start = next(i for i in function.instructions() if i.opcode != Opcode.ALLOCA)

    def aperture(space: int, user: Value) -> Value:
        type_ = function_of(pointer(_CONSTANT), [])
        b, hidden = before(user), module.declare("llvm.amdgcn.implicitarg.ptr", type_)
        upper = b.load(word, b.offset(b.call(hidden), _OFFSETS[space]), 4)
        return b.binary(Opcode.SHL, b.resize(upper, address), constant(address, 32))

    def flat(narrow: Value, user: Value) -> Value:
        base, b = aperture(narrow.type.address_space, user), before(user)
        offset = b.cast(Opcode.PTRTOINT, narrow, word)
        whole = b.binary(Opcode.OR, base, b.resize(offset, address))
        is_null = b.compare(Predicate.EQ, offset, constant(word, -1))
        return b.select(is_null, zero(pointer()), b.cast(Opcode.INTTOPTR, whole, pointer()))

    @cache
    def computed(value: Value) -> Value:
        if value.kind not in (Kind.EXPRESSION, Kind.ARRAY, Kind.STRUCT):
            return value
        if value.kind == Kind.EXPRESSION and _widens(api.GetConstOpcode(value), value):
            return flat(value.operand(0), start)
        operands = list(map(computed, value.operands))
        return (
            value if operands == value.operands else with_operands(before(start), value, operands)
        )

    for item in list(function.instructions()):
        for index, operand in enumerate(item.operands):
            if (new := computed(operand)) != operand:
                api.SetOperand(item, index, new)
        if _widens(item.opcode, item):
            item.replace_with(flat(item.operand(0), item))
        elif item.opcode == Opcode.CALL and (space := _TESTS.get(item.callee.name)):
            base, b = aperture(space, item), before(item)
            distance = b.binary(Opcode.XOR, b.cast(Opcode.PTRTOINT, item.operand(0), address), base)
            upper = b.binary(Opcode.LSHR, distance, constant(address, 32))
            item.replace_with(b.compare(Predicate.EQ, upper, zero(address)))


def _widens(opcode: int, value: Value) -> bool:
    is_cast = opcode == Opcode.ADDRSPACECAST and value.type.kind == TypeKind.POINTER
    return is_cast and value.operand(0).type.address_space in _OFFSETS
