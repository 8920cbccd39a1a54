"""List a GPU's matrix instructions, or draw where one keeps its operands.

crosswave matrix --gpu mi210
crosswave matrix --gpu mi210 v_mfma_f32_16x16x16f16
crosswave matrix --gpu rx7900xtx v_wmma_f32_16x16x16_f16 --operand D --wave 64 --by lane
"""

import argparse
import csv
import difflib
import json
import sys
from collections.abc import Iterator, Sequence

from crosswave.cli.arguments import command_parser
from crosswave.cli.terminal import print_table
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.matrix import MatrixInstruction, Operand, matrix_instructions
from crosswave.gpus.models import DEFAULT_GPU, find_gpu
from crosswave.gpus.processors import Processor

_HEADINGS = ("INSTRUCTION", "MxNxK", "BLOCKS", "A", "B", "C, D", "MODIFIERS", "BUILTIN")
_PREFIXES = ("v_", "mfma", "wmma", "__builtin")

Table = list[list[str]]


def main(words: Sequence[str]) -> int:
    arguments = _parse(words)
    gpu = find_gpu(arguments.gpu)
    processor = gpu.target.processor
    wave_size = arguments.wave or processor.wave_size
    if wave_size not in processor.wave_sizes:
        raise CrosswaveError(f"{processor.name} has no waves of {wave_size} lanes")
    instructions = matrix_instructions(processor, wave_size)
    title = f"{processor.name} ({processor.architecture}), waves of {wave_size} lanes"
    summary = {"version": 1, "processor": processor.name, "wave_size": wave_size}

    if arguments.instruction:
        instruction = _find(instructions, arguments.instruction, processor)
        if arguments.opsel and "opsel" not in instruction.modifiers:
            raise CrosswaveError(f"{instruction.name} has no opsel on {processor.name}")
        if arguments.json:
            print(json.dumps(summary | {"instructions": [_record(instruction, True)]}))
        else:
            _draw(instruction, title, arguments)
    elif arguments.json:
        records = [_record(instruction, False) for instruction in instructions]
        print(json.dumps(summary | {"instructions": records}, indent=2))
    elif arguments.csv:
        _print_csv([list(_HEADINGS), *map(_row, instructions)])
    elif instructions:
        print(title)
        print_table([_HEADINGS, *map(_row, instructions)])
    else:
        print(f"{title}: no matrix instructions. nvcuda::wmma and the GEMM run in software there.")
    return 0


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = command_parser("matrix", __doc__, "%(prog)s [--gpu] GPU [INSTRUCTION] [options]")
    parser.add_argument("names", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument(
        "--gpu", metavar="NAME",
        help=f"a name from 'crosswave gpus' or a target ID (default: {DEFAULT_GPU})",
    )  # fmt: skip
    parser.add_argument("--wave", type=int, choices=(32, 64), help="the lanes in a wave")
    parser.add_argument(
        "--operand", type=str.upper, choices=list("ABCD"), help="draw only this matrix"
    )
    parser.add_argument(
        "--by", choices=("element", "lane"),
        help="one cell for each element of the matrix (the default), "
        "or one row for each lane (the default with --csv)",
    )  # fmt: skip
    parser.add_argument(
        "--opsel", action="store_true", help="put RDNA3's 16-bit sums in the upper halves"
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--csv", action="store_true", help="print the tables as CSV")
    formats.add_argument("--json", action="store_true", help="print JSON")
    arguments = parser.parse_intermixed_args(words)
    names = list(arguments.names)
    if not arguments.gpu:
        names_gpu = names and not names[0].lower().startswith(_PREFIXES)
        arguments.gpu = names.pop(0) if names_gpu else DEFAULT_GPU
    if len(names) > 1:
        parser.error("name one GPU and at most one instruction")
    arguments.instruction = names[0].lower() if names else ""
    return arguments


def _find(known: list[MatrixInstruction], name: str, processor: Processor) -> MatrixInstruction:
    for instruction in known:
        spellings = instruction.name, instruction.name[2:], instruction.intrinsic
        if name in (*spellings, instruction.builtin):
            return instruction
    close = difflib.get_close_matches(name, [instruction.name for instruction in known], n=1)
    guess = f"did you mean {close[0]}? " if close else ""
    raise CrosswaveError(
        f"{processor.name} has no dense matrix instruction '{name}'",
        hint=f"{guess}'crosswave matrix --gpu {processor.name}' lists them",
    )


def _row(instruction: MatrixInstruction) -> list[str]:
    types = [f"{operand.count} x {operand.type}" for operand in instruction.operands]
    described = [instruction.name, instruction.shape, str(instruction.blocks), *types]
    return [*described, " ".join(instruction.modifiers) or "-", instruction.builtin]


def _record(instruction: MatrixInstruction, with_lanes: bool) -> dict[str, object]:
    operands = {
        operand.letter: {
            "type": operand.type,
            "rows": operand.rows,
            "columns": operand.columns,
            "registers": [operand.register_name(e) for e in range(operand.count)],
            "formulas": dict(zip(("block", "row", "column"), operand.formulas, strict=True)),
        }
        | ({"lanes": operand.elements()} if with_lanes else {})
        for operand in instruction.operands
    }
    return {
        "name": instruction.name,
        "builtin": instruction.builtin,
        "blocks": instruction.blocks,
        "modifiers": instruction.modifiers,
        "operands": operands,
    }


def _draw(instruction: MatrixInstruction, title: str, arguments: argparse.Namespace) -> None:
    by_lane = arguments.by == "lane" or (arguments.csv and not arguments.by)
    if not arguments.csv:
        print(f"{instruction.name} on {title}: D = A B + C, with C laid out as D")
        print("" if by_lane else "v1{17}.[31:16] is bits 16 to 31 of register 1 in lane 17.\n")
    for letter in arguments.operand or "ABD":
        operand = instruction.operands[min("ABCD".index(letter), 2)]
        upper = arguments.opsel and letter in "CD"
        registers = [operand.register_name(e, upper) for e in range(operand.count)]
        tables = (_by_lane if by_lane else _by_element)(
            operand, letter, registers, instruction.blocks
        )
        if not arguments.csv:
            block, row, column = operand.formulas
            print(f"{letter}: {operand.rows} x {operand.columns} {operand.type}; ", end="")
            print(f"a lane's element e is row {row}, column {column}", end="")
            print(f", block {block}" if instruction.blocks > 1 else "")
        for table in tables:
            if arguments.csv:
                _print_csv(table)
            else:
                print_table(table)
                print()


def _by_lane(operand: Operand, letter: str, registers: list[str], blocks: int) -> Iterator[Table]:
    table = [["lane", *registers]]
    for lane, elements in enumerate(operand.elements()):
        cells = (
            f"{letter}[{e.row}][{e.column}]" + f".B{e.block}" * (blocks > 1) if e else "-"
            for e in elements
        )
        table.append([str(lane), *cells])
    yield table


def _by_element(
    operand: Operand, letter: str, registers: list[str], blocks: int
) -> Iterator[Table]:
    holders = operand.holders()

    def cell(block: int, row: int, column: int) -> str:
        copies = holders[block, row, column]
        register, dot, bits = registers[copies[0][1]].partition(".")
        return f"{register}{{{','.join(str(lane) for lane, _ in copies)}}}{dot}{bits}"

    columns = range(operand.columns)
    for block in range(blocks):
        rows = [[str(r), *(cell(block, r, c) for c in columns)] for r in range(operand.rows)]
        yield [[letter + f".B{block}" * (blocks > 1), *map(str, columns)], *rows]


def _print_csv(table: Table) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerows(table)
