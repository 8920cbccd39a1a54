"""Turns a call of inline assembly into one of the function that means the same."""

import ctypes
import os

from crosswave.llvm import types
from crosswave.llvm.api import api, sized
from crosswave.llvm.builder import Builder, before
from crosswave.llvm.module import Module
from crosswave.llvm.types import Type, TypeKind
from crosswave.llvm.values import Kind, Opcode, Value, Variable, constant, poison, zero
from crosswave.retarget.ptx.assembly import as_written, read_constraints
from crosswave.retarget.ptx.functions import Function, Kept, Slot, Statement, Upper

_CASTS = (Opcode.TRUNC, Opcode.ZEXT, Opcode.PTRTOINT, Opcode.INTTOPTR, Opcode.BITCAST)
_SCALARS = (TypeKind.INTEGER, TypeKind.HALF, TypeKind.BFLOAT, TypeKind.FLOAT, TypeKind.DOUBLE)


class Assembly:
    """One `call asm`."""

    def __init__(self, module: Module, call: Value) -> None:
        self.module, self.call = module, call
        self.text = os.fsdecode(sized(api.GetInlineAsmAsmString, call.callee))
        self.constraints = sized(api.GetInlineAsmConstraintString, call.callee).decode()
        self._read = read_constraints(self.constraints)
        self._outputs = [n for n, operand in self._read.operands.items() if operand.is_output]
        self._types = call.type.fields if len(self._outputs) > 1 else [call.type]

    def statement(self) -> Statement:
        inputs, immediates = [], {}
        for number, operand in self._read.operands.items():
            if operand.is_output:
                operand.check(self._bits(self._types[self._outputs.index(number)]), is_read=False)
            if operand.argument is None:
                continue
            value = self.call.operand(operand.argument)
            operand.check(self._bits(value.type), is_read=True)
            if operand.is_immediate and (text := _spelled(value)) is not None:
                immediates[number] = text
            elif not operand.is_output:
                inputs.append(number)
        text = as_written(self.text, self._read.ties, immediates)
        wide = tuple(n for n, operand in self._read.operands.items() if operand.is_wide)
        return Statement(
            text, tuple(inputs), tuple(self._outputs), self._read.clobbers_memory, wide
        )

    def respell(self, text: str, constraints: str) -> None:
        parts = [
            part for words in map(os.fsencode, (text, constraints)) for part in (words, len(words))
        ]
        is_volatile = api.GetInlineAsmHasSideEffects(self.call.callee)
        new = api.GetInlineAsm(api.GetCalledFunctionType(self.call), *parts, is_volatile, 0, 0, 0)
        api.SetOperand(self.call, len(self.call.arguments), new)

    def replace(self, function: Function, kept: dict[Kept, Value]) -> None:
        """`kept` has the local variables behind the registers that outlive a statement."""
        word, count = types.integer(64), len(function.results)
        for slot in function.parameters:
            if isinstance(slot, Kept) and slot not in kept:
                kept[slot] = before(self.call.function.entry).alloca(word)
        builder, stores = before(self.call), self._stores()
        arguments = [self._argument(builder, slot, kept, stores) for slot in function.parameters]
        result = Type(api.VectorType(word, count)) if count > 1 else word if count else types.void()
        callee = self.module.declare(
            function.name, types.function_of(result, [word] * len(arguments))
        )
        found, outputs = builder.call(callee, *arguments), dict[int, Value]()
        for index, slot in enumerate(function.results):
            bits = found
            if count > 1:
                bits = Value(api.BuildExtractElement(builder, found, constant(word, index), b""))
            if isinstance(slot, Kept):
                builder.store(bits, kept[slot])
            elif isinstance(slot, Upper):
                outputs[slot.number] = _joined(builder, outputs[slot.number], bits)
            elif isinstance(slot, int):
                outputs[slot] = bits
        whole = poison(self.call.type) if outputs else Value(0)
        for index, bits in enumerate(outputs.values()):
            value = self._narrowed(builder, bits, self._types[index])
            whole = builder.insert(whole, value, index) if len(outputs) > 1 else value
        if whole:
            self.call.replace_with(whole)
        self.call.erase()

    def _argument(
        self, builder: Builder, slot: Slot, kept: dict[Kept, Value], stores: dict[int, Value]
    ) -> Value:
        if isinstance(slot, Kept):
            return builder.load(types.integer(64), kept[slot])
        if isinstance(slot, str):
            return self._widened(builder, self.module.variable(slot), Opcode.ZEXT)
        number, is_upper = (slot.number, True) if isinstance(slot, Upper) else (slot, False)
        operand = self._read.operands[number]
        if operand.argument is not None:
            extension = Opcode.SEXT if operand.is_immediate else Opcode.ZEXT
            return self._widened(builder, self.call.operand(operand.argument), extension, is_upper)
        # An output keeps its old value if the instruction that writes it is predicated off.
        if store := stores.get(self._outputs.index(number)):
            old = builder.load(store.operand(0).type, store.operand(1), api.GetAlignment(store))
            return self._widened(builder, old, Opcode.ZEXT, is_upper)
        return zero(types.integer(64))

    def _stores(self) -> dict[int, Value]:
        """Those by which clang puts each output in its place, straight after the call."""
        outputs, stores, later = {self.call: 0}, {}, set[Value]()
        item = self.call.next
        while item.opcode in (Opcode.EXTRACTVALUE, Opcode.STORE, *_CASTS):
            later.add(item)
            if (index := outputs.get(item.operand(0))) is None:
                break
            if item.opcode == Opcode.EXTRACTVALUE:
                outputs[item] = _first_index(item)
            elif item.opcode != Opcode.STORE:
                outputs[item] = index
            elif item.operand(1) not in later and self._bits(item.operand(0).type):
                stores[index] = item
            item = item.next
        return stores

    def _bits(self, type_: Type) -> int | None:
        if type_.kind == TypeKind.POINTER:
            return 64
        is_scalar = type_.kind in (*_SCALARS, TypeKind.VECTOR)
        return (
            int(api.SizeOfTypeInBits(api.GetModuleDataLayout(self.module), type_)) * is_scalar
            or None
        )

    def _widened(
        self, builder: Builder, value: Value, extension: Opcode, is_upper: bool = False
    ) -> Value:
        if value.type.kind == TypeKind.POINTER:
            return builder.cast(Opcode.PTRTOINT, value, types.integer(64))
        bits = builder.cast(Opcode.BITCAST, value, types.integer(self._bits(value.type) or 0))
        if is_upper:
            bits = builder.binary(Opcode.LSHR, bits, constant(bits.type, 64))
        return builder.cast(
            Opcode.TRUNC if bits.type.bits > 64 else extension, bits, types.integer(64)
        )

    def _narrowed(self, builder: Builder, bits: Value, type_: Type) -> Value:
        if type_.kind == TypeKind.POINTER:
            return builder.cast(Opcode.INTTOPTR, bits, type_)
        narrow = builder.cast(Opcode.TRUNC, bits, types.integer(self._bits(type_) or 0))
        return builder.cast(Opcode.BITCAST, narrow, type_)


def _joined(builder: Builder, lower: Value, upper: Value) -> Value:
    lower, upper = (builder.resize(half, types.integer(128)) for half in (lower, upper))
    raised = builder.binary(Opcode.SHL, upper, constant(upper.type, 64))
    return builder.binary(Opcode.OR, lower, raised)


def _first_index(extraction: Value) -> int:
    return ctypes.c_uint.from_address(api.GetIndices(extraction)).value


def _spelled(value: Value) -> str | None:
    """An integer, or the constant string of a "C" operand. Any other is passed as it runs."""
    if value.kind == Kind.INTEGER:
        return str(value.number if value.type.bits == 1 else _signed(value))
    while value.kind == Kind.EXPRESSION and api.GetConstOpcode(value) == Opcode.ADDRSPACECAST:
        value = value.operand(0)
    if value.kind != Kind.VARIABLE or not (text := Variable(value).initializer):
        return None
    if text.type.kind != TypeKind.ARRAY or text.type.element != types.integer(8):
        return None
    spelled = sized(api.GetAsString, text) if text.kind == Kind.DATA_ARRAY else b""
    return os.fsdecode(spelled.partition(b"\0")[0])


def _signed(value: Value) -> int:
    half = 1 << value.type.bits - 1
    return (value.number ^ half) - half
