"""Holds the values of a wave while its code is written.

A varying value is a list of parts, each one host register's worth of lanes. A value with a shape
is one scalar a chunk, and is spread into parts only where a vector is needed.
"""

from collections.abc import Callable
from functools import reduce

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.analysis.transfer import Shapes
from crosswave.emulator.compiler.emit.writer import INVARIANT, Writer, literal, vector_literal
from crosswave.emulator.compiler.scalar import Op, bits_of
from crosswave.emulator.host import Isa

Parts = list[str]


class Wave(Writer):
    """`mask` holds the running lanes. `compute_parts` gives a guarded value the long way."""

    def __init__(
        self,
        declarations: dict[str, str],
        isa: Isa,
        shapes: Shapes,
        compute_parts: Callable[["Wave", Op], Parts],
    ) -> None:
        super().__init__(declarations)
        self.isa, self.shapes, self._compute_parts = isa, shapes, compute_parts
        self.width, self.lanes = shapes.width, isa.lanes
        self.starts = range(0, self.width, self.lanes)
        # Without mask registers, LLVM packs and unpacks vectors of i1 at every block's edge.
        self.mask_element = "i1" if isa.has_mask_registers else "i32"
        self.mask_type = f"<{self.lanes} x {self.mask_element}>"
        self.all_lanes = [vector_literal(self.mask_element, [-1])] * len(self.starts)
        self.mask: Parts = self.all_lanes
        self.values: dict[Op, list[str]] = {}  # Parts, or one scalar a chunk.
        self.guards: dict[Op, str] = {}

    @property
    def is_full(self) -> bool:
        """Whether every lane is known to be running."""
        return self.mask is self.all_lanes

    def part_type(self, type_: str) -> str:
        return self.mask_type if type_ == "i1" else f"<{self.lanes} x {type_}>"

    def context(self, field: int, type_: str = "") -> str:
        address = self.at_entry(f"getelementptr i8, ptr %context, i64 {int(field)}")
        return self.at_entry(f"load {type_ or Context(field).type}, ptr {address}{INVARIANT}")

    def first_of_chunk(self, op: Op, lane: int) -> str:
        shape = self.shapes[op]
        if shape.is_constant:
            return literal(op.type, shape.offsets[0])
        return self.values[op][lane // shape.chunk]

    def lane(self, op: Op, lane: int = 0) -> str:
        """One lane of a value that has a shape."""
        shape = self.shapes[op]
        if shape.is_constant:
            return literal(op.type, shape.offsets[lane])
        first, step = self.first_of_chunk(op, lane), shape.steps[lane]
        return self.pure(f"add {op.type} {first}, {step}") if step else first

    def parts(self, op: Op) -> Parts:
        shape = self.shapes[op]
        if shape is VARYING:
            return self.values[op]
        if shape.guarded:
            return self._compute_parts(self, op)
        if shape.is_constant:
            type_, scale = (self.mask_element, -1) if op.type == "i1" else (op.type, 1)
            numbers = [number * scale for number in shape.offsets]
            return [vector_literal(type_, numbers[n : n + self.lanes]) for n in self.starts]
        return [self._spread(op, start) for start in self.starts]

    def _spread(self, op: Op, start: int) -> str:
        shape, type_ = self.shapes[op], self.mask_element if op.type == "i1" else op.type
        length = min(shape.chunk, self.lanes)
        if type_ == "i1":
            return self._spread_bits(op, start, length)
        pieces = []
        for lane in range(start, start + self.lanes, length):
            scalar = self.first_of_chunk(op, lane)
            if type_ != op.type:
                scalar = self.pure(f"sext i1 {scalar} to {type_}")
            pieces.append(self.splat(length, type_, scalar))
        part = self.join(pieces, length, type_)
        if any(steps := shape.steps[start : start + self.lanes]):
            return self.pure(f"add {self.part_type(type_)} {part}, {vector_literal(type_, steps)}")
        return part

    def _spread_bits(self, op: Op, start: int, length: int) -> str:
        """By way of an integer: LLVM would join vectors of i1 one bit at a time."""
        word, steps = f"i{self.lanes}", self.shapes[op].steps[start : start + self.lanes]
        bits = literal(word, sum((step & 1) << n for n, step in enumerate(steps)))
        for offset in range(0, self.lanes, length):
            ones = literal(word, ((1 << length) - 1) << offset)
            first = self.first_of_chunk(op, start + offset)
            chunk = self.pure(f"select i1 {first}, {word} {ones}, {word} 0")
            bits = self.pure(f"xor {word} {chunk}, {bits}")
        return self.pure(f"bitcast {word} {bits} to {self.mask_type}")

    def condition(self, mask: str) -> str:
        """One part of a mask as the vector of i1 that LLVM's instructions take."""
        if self.isa.has_mask_registers:
            return mask
        if mask == self.all_lanes[0]:
            return "splat (i1 true)"
        return self.pure(f"icmp slt {self.mask_type} {mask}, zeroinitializer")

    def as_mask(self, condition: str) -> str:
        if self.isa.has_mask_registers:
            return condition
        return self.pure(f"sext <{self.lanes} x i1> {condition} to {self.mask_type}")

    def blend(self, mask: str, type_: str, yes: str, no: str) -> str:
        if mask == self.all_lanes[0]:
            return yes
        vector, condition = self.part_type(type_), f"<{self.lanes} x i1> {self.condition(mask)}"
        return self.pure(f"select {condition}, {vector} {yes}, {vector} {no}")

    def combine(self, opcode: str, a: str, b: str) -> str:
        if opcode == "and" and a == self.all_lanes[0]:
            return b
        return self.pure(f"{opcode} {self.mask_type} {a}, {b}")

    def running(self, predicate: Parts) -> Parts:
        return [self.combine("and", m, p) for m, p in zip(self.mask, predicate, strict=True)]

    def part_bits(self, mask: str) -> str:
        return self.pure(f"bitcast <{self.lanes} x i1> {self.condition(mask)} to i{self.lanes}")

    def bits(self, mask: Parts) -> str:
        """The mask as an i64, lane 0 lowest."""
        if mask is self.all_lanes:
            return literal("i64", (1 << self.width) - 1)
        words = [self.pure(f"zext i{self.lanes} {self.part_bits(part)} to i64") for part in mask]
        words = [self.pure(f"shl i64 {w}, {n}") for w, n in zip(words, self.starts, strict=True)]
        return reduce(lambda a, b: self.pure(f"or i64 {a}, {b}"), words)

    def from_bits(self, bits: str) -> Parts:
        parts = []
        for start in self.starts:
            shifted = self.pure(f"lshr i64 {bits}, {start}")
            narrow = self.pure(f"trunc i64 {shifted} to i{self.lanes}")
            parts.append(
                self.as_mask(self.pure(f"bitcast i{self.lanes} {narrow} to <{self.lanes} x i1>"))
            )
        return parts

    def any(self, mask: Parts) -> str:
        merged = reduce(lambda a, b: self.combine("or", a, b), mask)
        return self.pure(f"icmp ne i{self.lanes} {self.part_bits(merged)}, 0")

    def every(self, mask: Parts) -> str:
        merged = reduce(lambda a, b: self.combine("and", a, b), mask)
        return self.pure(f"icmp eq i{self.lanes} {self.part_bits(merged)}, -1")

    def both(self, a: str, b: str) -> str:
        """The conjunction of two scalar conditions, either of which may be empty."""
        return self.pure(f"and i1 {a}, {b}") if a and b and a != b else a or b


def storage_type(type_: str) -> str:
    """The type in which lanes of `type_` can lie side by side in memory."""
    bits = bits_of(type_)
    return type_ if bits >= 8 and bits.bit_count() == 1 else f"i{max(8, 1 << bits.bit_length())}"
