"""Appends scalar operations to a block, simplifying and sharing them on the way."""

import struct
from collections.abc import Iterable
from functools import cache

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.fold import can_fold, fold, operation
from crosswave.emulator.compiler.opcodes import COMMUTATIVE, IGNORES_ZERO
from crosswave.emulator.compiler.scalar import FLOATS, NO_FLAGS, Block, Op, bits_of, split_offset

Value = Op | int | float


@cache
def const_bits(type_: str, bits: int) -> Op:
    return Op("const", type_, number=bits % (1 << bits_of(type_)))


def const(type_: str, value: float) -> Op:
    if type_ in FLOATS:
        packed = struct.pack(">f" if type_ == "float" else ">d", value)
        return const_bits(type_, int.from_bytes(packed))
    return const_bits(type_, int(value))


def _typed(values: Iterable[Value], type_: str) -> list[Op]:
    return [value if isinstance(value, Op) else const(type_, value) for value in values]


class Builder:
    """A Python number given as an operand takes the type of the operand beside it."""

    def __init__(self, block: Block) -> None:
        self.location = ""
        self.enter(block)

    def enter(self, block: Block) -> None:
        self.block = block
        self._seen: dict[tuple[object, ...], Op] = {}

    def append(self, op: Op) -> Op:
        """For an operation with effects, or whose result depends on more than its operands."""
        op.location = self.location
        self.block.ops.append(op)
        return op

    def pure(self, op: Op) -> Op:
        if can_fold(op) and all(arg.is_const for arg in op.args):
            numbers = [arg.number for arg in op.args]
            return const_bits(op.type, fold(operation(op), op.args[0].type, op.type, numbers))
        key = (op.opcode, op.type, op.name, op.number, op.flags, op.lanes, *op.args)
        if key not in self._seen:
            self._seen[key] = self.append(op)
        return self._seen[key]

    def context(self, field: Context) -> Op:
        return self.pure(Op("context", field.type, number=field))

    def binary(
        self, opcode: str, left: Value, right: Value, flags: frozenset[str] = NO_FLAGS
    ) -> Op:
        type_ = next(value.type for value in (left, right) if isinstance(value, Op))
        a, b = _typed((left, right), type_)
        if opcode in COMMUTATIVE and a.is_const:
            a, b = b, a
        if b.is_const and not a.is_const and (simpler := self._with_constant(opcode, a, b)):
            return simpler
        return self.pure(Op(opcode, type_, [a, b], flags=flags))

    def _with_constant(self, opcode: str, a: Op, b: Op) -> Op | None:
        if b.number == 0 and opcode in IGNORES_ZERO:
            return a
        if (opcode, b.signed) in (("mul", 1), ("and", -1)):
            return a
        if b.number == 0 and opcode in ("mul", "and"):
            return b
        # LLVM writes some extensions as masks and shifts; addresses are analysed as extensions.
        if a.type == "i64" and opcode == "and" and b.number == 0xFFFFFFFF:
            return self.cast("zext", self.cast("trunc", a, "i32"), "i64")
        if a.type == "i64" and opcode == "ashr" and a.opcode == "shl" and 0 < b.number <= 32:
            value, amount = a.args
            if amount.is_const and amount.number == 32:
                extended = self.cast("sext", self.cast("trunc", value, "i32"), "i64")
                return self.binary("shl", extended, 32 - b.number)
        return None

    def add(self, left: Value, right: Value) -> Op:
        return self.binary("add", left, right)

    def add_float(self, value: Op, amount: float) -> Op:
        return self.binary("fadd", value, amount) if amount else value

    def offset(self, address: Op, distance: Op | int) -> Op:
        """A sum that keeps its constant part outermost, so that neighbours share a root."""
        root, constant = split_offset(address)
        if isinstance(distance, int):
            return self.add(root, constant + distance)
        if distance.is_const:
            return self.add(root, constant + distance.signed)
        return self.add(self.add(root, distance), constant)

    def compare(self, predicate: str, left: Op, right: Value) -> Op:
        opcode = "fcmp" if left.type in FLOATS else "icmp"
        return self.pure(Op(opcode, "i1", _typed((left, right), left.type), name=predicate))

    def select(self, condition: Op, yes: Value, no: Value, type_: str = "") -> Op:
        type_ = type_ or next(value.type for value in (yes, no) if isinstance(value, Op))
        a, b = _typed((yes, no), type_)
        if condition.is_const or a is b:
            return a if condition.number else b
        return self.pure(Op("select", type_, [condition, a, b]))

    def cast(self, opcode: str, value: Op, type_: str, flags: frozenset[str] = NO_FLAGS) -> Op:
        if value.type == type_:
            return value
        if opcode == "bitcast" and value.is_const:
            return const_bits(type_, value.number)
        undoes = {"bitcast": ("bitcast",), "trunc": ("zext", "sext")}.get(opcode, ())
        if value.opcode in undoes and value.args[0].type == type_:
            return value.args[0]
        return self.pure(Op(opcode, type_, [value], flags=flags))

    def resize(self, value: Op, type_: str, extension: str = "zext") -> Op:
        return self.cast(
            extension if bits_of(value.type) < bits_of(type_) else "trunc", value, type_
        )

    def as_integer(self, value: Op) -> Op:
        return self.cast("bitcast", value, f"i{bits_of(value.type)}")

    def math(self, name: str, *values: Value) -> Op:
        type_ = next(value.type for value in values if isinstance(value, Op))
        return self.pure(Op("math", type_, _typed(values, type_), name=name))

    def table(self, type_: str, lanes: Iterable[int]) -> Op:
        return self.pure(Op("table", type_, lanes=tuple(n % (1 << bits_of(type_)) for n in lanes)))

    def field(self, value: Op, start: int, width: int, extension: str = "zext") -> Op:
        """Bits `start` to `start + width` of a value, extended back to its type."""
        narrow = self.cast("trunc", self.binary("lshr", value, start), f"i{width}")
        return self.cast(extension, narrow, value.type)
