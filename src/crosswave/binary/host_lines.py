"""Finds the user's lines behind addresses in a host program, from its DWARF line table."""

import bisect
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from crosswave.binary.instructions.source_lines import Die, unit_files, users_calls
from crosswave.binary.library_files import is_library_file
from crosswave.diagnostics import Place


def host_places(path: Path, addresses: Collection[int]) -> dict[int, Place]:
    """Where a library's code is inlined, the place is that of the user's call."""
    from elftools.elf.elffile import ELFFile  # Slow to import.

    wanted, found = sorted(addresses), dict[int, Place]()
    try:
        with path.open("rb") as stream:
            file: Any = ELFFile(stream)
            if not file.get_section_by_name(".debug_line"):
                return {}
            dwarf = file.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
            for unit in dwarf.iter_CUs():
                found |= _places_in(dwarf, unit, wanted)
    except Exception:  # The file may be gone, and on unknown DWARF pyelftools raises any kind.
        return found
    return found


def _places_in(dwarf: Die, unit: Die, addresses: list[int]) -> dict[int, Place]:
    places = {
        address: place
        for start, end, place in _rows(dwarf, unit)
        for address in addresses[
            bisect.bisect_left(addresses, start) : bisect.bisect_left(addresses, end)
        ]
    }
    inlined = sorted(address for address, place in places.items() if is_library_file(place.path))
    for address in inlined:
        del places[address]
    for inside, place in users_calls(dwarf, unit, inlined) if inlined else ():
        places |= dict.fromkeys(inside, place)
    return places


def _rows(dwarf: Die, unit: Die) -> Iterator[tuple[int, int, Place]]:
    """Code that the compiler gave no line counts as part of the line before it."""
    files, start, place = unit_files(dwarf, unit), 0, None
    is_kept = True
    for entry in dwarf.line_program_for_CU(unit).get_entries():
        if (row := entry.state) is None:
            continue
        if place is None:
            is_kept = row.address != 0  # The linker leaves the functions that it drops at 0.
        elif is_kept:
            yield start, row.address, place
        if row.end_sequence:
            place = None
        elif row.line or place is None:
            place = Place(files[row.file], row.line, row.column)
        start = row.address
