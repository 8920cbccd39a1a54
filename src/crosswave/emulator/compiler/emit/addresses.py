"""Turns the integers that stand for addresses into host pointers."""

from typing import NamedTuple

from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import Writer, vector_literal
from crosswave.emulator.compiler.lower.memory import BASES
from crosswave.emulator.compiler.opcodes import EXTENSIONS
from crosswave.emulator.compiler.scalar import Op, bits_of

_MOST_TERMS = 8


def advance(w: Writer, pointer: str, distance: int) -> str:
    return w.pure(f"getelementptr i8, ptr {pointer}, i64 {distance}") if distance else pointer


def host_pointer(w: Wave, space: int, address: str, distance: int = 0) -> str:
    """A 32-bit address is signed, as a chunk may start just before the memory that it reaches."""
    if space in BASES:
        pointer = w.pure(f"getelementptr i8, ptr {w.context(BASES[space], 'ptr')}, i32 {address}")
    else:
        pointer = w.pure(f"inttoptr i64 {address} to ptr")
    return advance(w, pointer, distance)


def pointer_parts(w: Wave, space: int, root: Op, distance: int) -> Parts:
    """Vectors of pointers, as a scalar base and 32-bit indices where that is exact."""
    indices = f"<{w.lanes} x i32>"
    if space in BASES:
        base = advance(w, w.context(BASES[space], "ptr"), distance)
        return [w.pure(f"getelementptr i8, ptr {base}, {indices} {p}") for p in w.parts(root)]
    shape = w.shapes[root]
    if shape.is_chunked and shape.chunk >= w.lanes:
        bases = [host_pointer(w, space, w.first_of_chunk(root, n), distance) for n in w.starts]
        steps = [vector_literal("i64", shape.steps[n : n + w.lanes]) for n in w.starts]
        pairs = zip(bases, steps, strict=True)
        return [w.pure(f"getelementptr i8, ptr {b}, <{w.lanes} x i64> {s}") for b, s in pairs]
    if indexed := as_indexed(w, root):
        parts, bias = indexed.signed_parts(w)
        bases = [host_pointer(w, space, indexed.base(w, n, distance + bias)) for n in w.starts]
        element, pairs = f"i{8 * indexed.scale}", zip(bases, parts, strict=True)
        return [w.pure(f"getelementptr {element}, ptr {b}, {indices} {p}") for b, p in pairs]
    pointers = f"<{w.lanes} x ptr>"
    parts = [w.pure(f"inttoptr <{w.lanes} x i64> {part} to {pointers}") for part in w.parts(root)]
    return [w.pure(f"getelementptr i8, {pointers} {part}, i64 {distance}") for part in parts]


class Indexed(NamedTuple):
    """An address as the sum of `bases`, flat in each part, and a narrow index times `scale`."""

    bases: list[Op]
    extension: Op
    scale: int

    def base(self, w: Wave, lane: int, distance: int) -> str:
        total = str(distance)
        for base in self.bases:
            total = w.pure(f"add i64 {w.lane(base, lane)}, {total}")
        return total

    def signed_parts(self, w: Wave) -> tuple[Parts, int]:
        """The index in signed 32-bit lanes, as x86 reads it, and the bytes to add for that."""
        opcode, index, vector = self.extension.opcode, self.extension.args[0], w.part_type("i32")
        if index.type != "i32":
            narrow = w.part_type(index.type)
            return [w.pure(f"{opcode} {narrow} {p} to {vector}") for p in w.parts(index)], 0
        if opcode == "sext":
            return w.parts(index), 0
        flipped = [w.pure(f"xor {vector} {p}, splat (i32 {-(2**31)})") for p in w.parts(index)]
        return flipped, self.scale << 31


def as_indexed(w: Wave, root: Op) -> Indexed | None:
    bases: list[Op] = []
    others: list[Op] = []
    terms = [root]
    while terms and len(bases) + len(others) < _MOST_TERMS:
        term = terms.pop()
        if w.shapes[term].flat_chunk >= w.lanes and not w.shapes[term].guarded:
            bases.append(term)
        elif term.opcode == "add":
            terms += term.args
        else:
            others.append(term)
    if terms or len(others) != 1:
        return None
    extension, scale = others[0], 1
    while extension.opcode in ("mul", "shl") and extension.args[1].is_const:
        factor = extension.args[1].number
        extension, scale = (
            extension.args[0],
            scale * (factor if extension.opcode == "mul" else 2 ** (factor % 64)),
        )
    if extension.opcode not in EXTENSIONS or scale not in (1, 2, 4, 8):
        return None
    return Indexed(bases, extension, scale) if 8 <= bits_of(extension.args[0].type) <= 32 else None
