"""Counts what each kernel's instructions do, and where in the source."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crosswave.binary.device_code import DeviceCode
from crosswave.binary.instructions.disassembly import Function, Instruction
from crosswave.binary.instructions.source_lines import users_places
from crosswave.binary.instructions.widening import round_trips
from crosswave.diagnostics import Place
from crosswave.gpus.tables import read_table

_ROWS = read_table(Path(__file__).with_name("uses.tsv"))
_PATTERNS = {row["name"]: re.compile(row["pattern"]) for row in _ROWS}
USE_TITLES = {row["name"]: row["title"] for row in _ROWS}
USE_TITLES |= {f"{half}_round_trip": f"{half} to fp32 and back" for half in ("fp16", "bf16")}


@dataclass
class Census:
    """Instructions as they stand in the code, not as often as they run.

    `lines` counts by use, place and, for a round trip, the place where the value was widened.
    """

    total: int = 0
    opcodes: Counter[str] = field(default_factory=Counter)
    uses: Counter[str] = field(default_factory=Counter)
    lines: Counter[tuple[str, Place, Place | None]] = field(default_factory=Counter)

    def opcodes_of(self, use: str) -> list[str]:
        """The commonest first."""
        return [opcode for opcode, _ in self.opcodes.most_common() if use in _uses((opcode,))]


def take_census(code: DeviceCode, functions: Iterable[Function]) -> dict[str, Census]:
    """By function, each without what it calls."""
    censuses: dict[str, Census] = {}
    sites: list[tuple[Census, str, Instruction, Instruction | None]] = []
    for function in functions:
        census = censuses[function.name] = Census(len(function.instructions))
        for instruction in function.instructions:
            opcodes = tuple(opcode for opcode, _ in instruction.operations)
            census.opcodes.update(opcodes)
            sites += [(census, use, instruction, None) for use in _uses(opcodes)]
        for half, widened, narrowed in round_trips(function.instructions):
            sites.append((census, f"{half}_round_trip", narrowed, widened))

    noted = (instruction for site in sites for instruction in site[2:])
    outer = users_places(code, {i.address: i.place for i in noted if i and i.place})

    def place(instruction: Instruction | None) -> Place | None:
        return outer.get(instruction.address, instruction.place) if instruction else None

    for census, use, instruction, origin in sites:
        census.uses[use] += 1
        if line := place(instruction):
            census.lines[use, line, place(origin)] += 1
    return censuses


def add_up(censuses: Sequence[Census]) -> Census:
    whole = Census(sum(census.total for census in censuses))
    for census in censuses:
        whole.opcodes.update(census.opcodes)
        whole.uses.update(census.uses)
        whole.lines.update(census.lines)
    return whole


@functools.cache
def _uses(opcodes: tuple[str, ...]) -> list[str]:
    return [name for name, pattern in _PATTERNS.items() if any(map(pattern.match, opcodes))]
