"""Accesses in which each lane reaches a short row of elements, wherever that lies.

A lane's float4, or its part of a matrix, is one host access. A helper function, written once for
each kind of row, transposes between those rows and one vector for each element.
"""

from crosswave.emulator.compiler.emit.addresses import advance, pointer_parts
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import Writer
from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.scalar import Op, bits_of, split_offset

# x86 shuffles cheaply within each 16 bytes of a register.
_ROW_BYTES = 16
_LONGEST_ROW = 8
_SPARE_BYTES = 512  # More than a group spans.


def distance_of(access: Op) -> int:
    return split_offset(access.args[0])[1]


def split_rows(group: list[Op]) -> list[list[Op]]:
    """The group as rows whose lengths are powers of two, or nothing if it is better done singly."""
    size = bits_of(group[0].accessed_type) // 8
    left = sorted(group, key=distance_of)
    if size not in (1, 2, 4, 8) or len(set(map(distance_of, left))) < len(left):
        return []
    rows = []
    while left:
        length, start = min(_ROW_BYTES // size, _LONGEST_ROW), distance_of(left[0])
        while length > len(left) or any(
            distance_of(op) != start + n * size for n, op in enumerate(left[:length])
        ):
            length //= 2
        rows.append(left[:length])
        left = left[length:]
    is_gathered_well = group[0].opcode == "load" and size >= 4
    return rows if len(group) >= len(rows) * (3 if is_gathered_well else 2) else []


def access_rows(w: Wave, group: list[Op], rows: list[list[Op]]) -> Parts:
    """Gives the parts of each load of the group, one load after another."""
    first = rows[0][0]
    type_, is_load = first.accessed_type, first.opcode == "load"
    vector, part_bytes = w.part_type(type_), w.lanes * bits_of(type_) // 8
    pointers = _lane_pointers(w, first)
    columns = w.at_entry(f"alloca [{_ROW_BYTES * w.width} x i8], align 64", "columns")
    loaded: dict[Op, Parts] = {}
    for row in rows:
        name = f"{first.opcode}.rows.{len(row)}.{type_}"
        if name not in w.declarations:
            w.declarations[name] = _RowFunction(w, type_, len(row)).text(name, is_load)
        places = (advance(w, columns, n * part_bytes) for n in range(len(row) * len(w.starts)))
        for op in [] if is_load else row:
            for part in w.parts(op.args[1]):
                w.do(f"store {vector} {part}, ptr {next(places)}")
        offset = str(distance_of(row[0]) - distance_of(first))
        w.call("void", name, ("ptr", pointers), ("i64", offset), ("ptr", columns))
        for op in row if is_load else []:
            loaded[op] = [w.value(f"load {vector}, ptr {next(places)}") for _ in w.starts]
    return [part for op in group for part in loaded.get(op, [])]


def _lane_pointers(w: Wave, access: Op) -> str:
    """An array of each lane's address. A lane that is off gets that of some spare memory."""
    array = w.at_entry(f"alloca [{w.width} x ptr], align 64", "row pointers")
    parts = pointer_parts(w, access.space, *split_offset(access.args[0]))
    if not w.is_full and not (access.opcode == "load" and access.space == SHARED):
        spare = w.splat(w.lanes, "ptr", w.at_entry(f"alloca [{_SPARE_BYTES} x i8]", "spare row"))
        parts = [w.blend(m, "ptr", part, spare) for m, part in zip(w.mask, parts, strict=True)]
    for start, part in zip(w.starts, parts, strict=True):
        w.do(f"store <{w.lanes} x ptr> {part}, ptr {advance(w, array, 8 * start)}, align 64")
    return array


class _RowFunction:
    """Loops over the wave, `lanes` at a time: as many as fill a register with one element each."""

    def __init__(self, wave: Wave, type_: str, length: int) -> None:
        self.w, self.type, self.length = Writer(wave.declarations), type_, length
        self.width, size = wave.width, bits_of(type_) // 8
        self.lanes = min(wave.width, wave.lanes * 4 // size)
        self.square = min(self.lanes, _ROW_BYTES // size)
        self.vector, self.row = f"<{self.lanes} x {type_}>", f"<{length} x {type_}>"
        # The lanes whose rows lie side by side in each register, before it is transposed.
        each = self.square // length
        self.holds = [
            [s + n * each + r for s in range(0, self.lanes, self.square) for r in range(each)]
            for n in range(length)
        ]

    def text(self, name: str, is_load: bool) -> str:
        (self._load if is_load else self._store)()
        return "\n".join(
            [
                f"define internal void @{name}(ptr %pointers, i64 %offset, ptr %columns) #0 {{",
                "entry: br label %again",
                "again: %first = phi i64 [0, %entry], [%next, %again]",
                *self.w.lines,
                f"%next = add i64 %first, {self.lanes}",
                f"%more = icmp ne i64 %next, {self.width}",
                "br i1 %more, label %again, label %done",
                "done: ret void }",
            ]
        )

    def _row_at(self, lane: int) -> str:
        w = self.w
        slot = advance(w, w.pure("getelementptr ptr, ptr %pointers, i64 %first"), 8 * lane)
        return w.value(f"getelementptr i8, ptr {w.value(f'load ptr, ptr {slot}')}, i64 %offset")

    def _column_at(self, element: int) -> str:
        start = self.w.pure(f"getelementptr {self.type}, ptr %columns, i64 %first")
        return self.w.value(f"getelementptr {self.type}, ptr {start}, i64 {element * self.width}")

    def _load(self) -> None:
        w, vectors = self.w, []
        for lanes in self.holds:
            rows = [w.value(f"load {self.row}, ptr {self._row_at(n)}, align 1") for n in lanes]
            vectors.append(w.join(rows, self.length, self.type))
        for element, column in enumerate(self._interleave(vectors, self.square)):
            w.do(f"store {self.vector} {column}, ptr {self._column_at(element)}")

    def _store(self) -> None:
        w, length = self.w, self.length
        columns = [w.value(f"load {self.vector}, ptr {self._column_at(n)}") for n in range(length)]
        rows = {
            lane: w.shuffle(self.lanes, self.type, v, "undef", range(n * length, (n + 1) * length))
            for lanes, v in zip(self.holds, self._interleave(columns, length), strict=True)
            for n, lane in enumerate(lanes)
        }
        for lane in sorted(rows):
            w.do(f"store {self.row} {rows[lane]}, ptr {self._row_at(lane)}, align 1")

    def _interleave(self, vectors: list[str], ways: int) -> list[str]:
        """Each round is a perfect shuffle, which rotates the bits of every element's position."""
        half, middle = self.square // 2, len(vectors) // 2
        low = [
            start + n + side
            for start in range(0, self.lanes, self.square)
            for n in range(half)
            for side in (0, self.lanes)
        ]
        for _ in range(ways.bit_length() - 1 if middle else 0):
            vectors = [
                self.w.shuffle(self.lanes, self.type, a, b, (n + shift for n in low))
                for a, b in zip(vectors[:middle], vectors[middle:], strict=True)
                for shift in (0, half)
            ]
        return vectors
