"""Finds the line behind each address of a code object, and the calls that it is inlined at."""

import bisect
import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from crosswave.binary.instructions.source_lines import Die, die_ranges, die_value, unit_files

Frame = tuple[str, int, int]  # A path, a line and a column.
_Span = tuple[int, int, Frame]


class LineTable(NamedTuple):
    """From each of the `starts` on, one of the `stacks` holds. It indexes `frames`."""

    starts: list[int]
    stacks: list[list[int]]
    frames: list[Frame]

    def frames_at(self, address: int) -> list[Frame]:
        """The innermost comes first."""
        index = bisect.bisect_right(self.starts, address)
        return [self.frames[n] for n in reversed(self.stacks[index - 1])] if index else []


def read_line_table(code_object: bytes) -> LineTable:
    """It is empty if the DWARF cannot be read."""
    try:
        spans = list(_spans(code_object))
    except Exception:  # On DWARF that it does not know, pyelftools raises any kind.
        spans = []
    starts = sorted({address for start, end, _ in spans for address in (start, end)})
    stacks: list[list[int]] = [[] for _ in starts]
    numbers: dict[Frame, int] = {}
    for start, end, frame in spans:
        number = numbers.setdefault(frame, len(numbers))
        for stack in stacks[bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)]:
            stack.append(number)
    return LineTable(starts, stacks, list(numbers))


def _spans(code_object: bytes) -> Iterator[_Span]:
    """Of those that hold an address, the outermost comes first."""
    from elftools.elf.elffile import ELFFile  # Slow to import.

    file: Any = ELFFile(io.BytesIO(code_object))
    dwarf = file.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
    for unit in dwarf.iter_CUs():
        files = unit_files(dwarf, unit)
        yield from _calls(unit, files)
        rows = (entry.state for entry in dwarf.line_program_for_CU(unit).get_entries())
        for row, following in pairwise(filter(None, rows)):
            if not row.end_sequence:
                yield row.address, following.address, (files[row.file], row.line, row.column)


def _calls(unit: Die, files: list[str]) -> Iterator[_Span]:
    base = die_value(unit.get_top_DIE(), "low_pc", 0)
    for die in unit.iter_DIEs():
        if die.tag == "DW_TAG_inlined_subroutine":
            file, line, column = (
                die_value(die, f"call_{k}", 0) for k in ("file", "line", "column")
            )
            yield from ((*span, (files[file], line, column)) for span in die_ranges(die, base))
