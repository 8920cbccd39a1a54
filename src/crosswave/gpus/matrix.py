"""The matrix instructions of each processor, and where their operands lie in a wave."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from crosswave.gpus.formulas import specialise
from crosswave.gpus.processors import Processor
from crosswave.gpus.tables import read_table, split_cell

_BITS = {"f64": 64, "f32": 32, "xf32": 32, "i32": 32, "f16": 16, "bf16": 16}
_BITS |= {"i8": 8, "iu8": 8, "fp8": 8, "bf8": 8, "iu4": 4}
_FORMULAS = {
    row["name"]: (row["block"], row["across"], row["along"])
    for row in read_table(Path(__file__).with_name("matrix_layouts.tsv"))
}
_INSTRUCTIONS = read_table(Path(__file__).with_name("matrix_instructions.tsv"))


class Element(NamedTuple):
    block: int
    row: int
    column: int


@dataclass(frozen=True)
class Operand:
    """One matrix, as a wave holds it. Each lane has `count` elements, `spacing` bits apart.

    `formulas` give an element's block, row and column from `lane` and its place `e` in the lane.
    """

    letter: str
    type: str
    rows: int
    columns: int
    count: int
    spacing: int
    wave_size: int
    formulas: tuple[str, str, str]

    @property
    def registers(self) -> int:
        return self.count * self.spacing // 32

    def register_name(self, e: int, is_upper_half: bool = False) -> str:
        """As AMD writes it. `is_upper_half` is for elements that fill half of their space."""
        register, low = divmod(e * self.spacing + 16 * is_upper_half, 32)
        bits = _BITS[self.type]
        if bits < 32:
            return f"v{register}.[{low + bits - 1}:{low}]"
        return f"v{register}" if bits == 32 else f"v[{register + 1}:{register}]"

    def elements(self) -> list[list[Element | None]]:
        """What each lane holds at each place. None is a place that the instruction ignores."""
        formula = compile(", ".join(self.formulas), "matrix_layouts.tsv", "eval")

        def element(lane: int, e: int) -> Element | None:
            found = Element(*eval(formula, {"lane": lane, "e": e}))
            return found if found.row < self.rows and found.column < self.columns else None

        return [[element(lane, e) for e in range(self.count)] for lane in range(self.wave_size)]

    def holders(self) -> dict[tuple[int, int, int], list[tuple[int, int]]]:
        """The lane and place of each copy of each element."""
        holders: dict[tuple[int, int, int], list[tuple[int, int]]] = {}
        for lane, elements in enumerate(self.elements()):
            for e, element in enumerate(elements):
                if element:
                    holders.setdefault(element, []).append((lane, e))
        return holders


@dataclass(frozen=True)
class MatrixInstruction:
    """`intrinsic` is LLVM's name for it, with underscores. C lies as D does."""

    name: str
    intrinsic: str
    builtin: str
    blocks: int
    a: Operand
    b: Operand
    d: Operand
    modifiers: tuple[str, ...]

    @property
    def operands(self) -> tuple[Operand, Operand, Operand]:
        return self.a, self.b, self.d

    @property
    def shape(self) -> str:
        return f"{self.d.rows}x{self.d.columns}x{self.a.columns}"


@cache
def matrix_instructions(processor: Processor, wave_size: int) -> list[MatrixInstruction]:
    names = {processor.name, processor.architecture}
    rows = (row for row in _INSTRUCTIONS if names & set(split_cell(row["on"])))
    return [_instruction(row, processor, wave_size) for row in rows]


def _instruction(row: dict[str, str], processor: Processor, wave_size: int) -> MatrixInstruction:
    builtin = f"__builtin_amdgcn_{row['intrinsic']}"
    if processor.pairs_compute_units:
        builtin += f"_w{wave_size}" + "_gfx12" * (processor.architecture == "RDNA4")
    a, b, d = (_operand(row, letter, wave_size) for letter in "ABD")
    modifiers = split_cell(row["modifiers"])
    return MatrixInstruction(
        row["name"], row["intrinsic"], builtin, int(row["blocks"]), a, b, d, modifiers
    )


def _operand(row: dict[str, str], letter: str, wave_size: int) -> Operand:
    size, depth, blocks = int(row["size"]), int(row["depth"]), int(row["blocks"])
    type_ = row[letter.lower()]
    layout, length = (row["sums"], size) if letter == "D" else (row["inputs"], depth)
    spacing = 32 if layout == "interleaved" else _BITS[type_]
    holders = size if layout == "repeated" else wave_size
    count = max(blocks * size * length // holders, 32 // spacing)
    sizes = {"W": wave_size, "M": size, "K": depth, "B": blocks, "E": count}
    block, across, along = (specialise(text, sizes) for text in _FORMULAS[layout])
    if letter == "A":
        return Operand("A", type_, size, length, count, spacing, wave_size, (block, across, along))
    return Operand(letter, type_, length, size, count, spacing, wave_size, (block, along, across))


def broadcast_block(block: int, cbsz: int, abid: int) -> int:
    """The block of A that `block` multiplies."""
    return (block >> cbsz << cbsz) + abid


def swizzled_lane(lane: int, blgp: int) -> int:
    """The lane whose B stands in for that of `lane`."""
    if blgp >= 4:
        return lane % 16 + 16 * (blgp - 4)
    return (lane, lane % 32, lane % 32 + 32, (lane + 16) % 64)[blgp]
