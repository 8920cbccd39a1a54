"""Finds the user's line behind an instruction that was inlined from a library's header."""

import bisect
import functools
import io
import os
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from crosswave.binary.device_code import DeviceCode
from crosswave.binary.elf import Elf
from crosswave.binary.library_files import is_library_file
from crosswave.diagnostics import Place

_SHF_COMPRESSED = 0x800
_PLAIN_SIZE = struct.Struct("<8xQ")
_MAX_DEBUG_BYTES = 256 << 20

Die = Any  # pyelftools has no types for DWARF.


def has_source_lines(elf: Elf) -> bool:
    sizes = {
        section.name: elf.content(section).unpack(_PLAIN_SIZE, 0, section.name)[0]
        if section.flags & _SHF_COMPRESSED
        else section.size
        for section in elf.sections
        if section.name.startswith(".debug_")
    }
    return ".debug_line" in sizes and sum(sizes.values()) <= _MAX_DEBUG_BYTES


def users_places(code: DeviceCode, places: Mapping[int, Place]) -> dict[int, Place]:
    """For those addresses whose place is in a library: the innermost call from outside."""
    found: dict[int, Place] = {}
    addresses = sorted(address for address, place in places.items() if is_library_file(place.path))
    if not addresses or not code.linked:
        return found
    try:
        for inside, place in _inlined_calls(code.read(), addresses):  # Outer calls come first.
            found |= dict.fromkeys(inside, place)
    except Exception:  # On DWARF that it does not know, pyelftools raises any kind.
        return {}
    return found


def _inlined_calls(code_object: bytes, addresses: list[int]) -> Iterator[tuple[list[int], Place]]:
    from elftools.elf.elffile import ELFFile  # Slow to import.

    file: Any = ELFFile(io.BytesIO(code_object))
    dwarf = file.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
    for unit in dwarf.iter_CUs():
        yield from users_calls(dwarf, unit, addresses)


def users_calls(dwarf: Die, unit: Die, addresses: list[int]) -> Iterator[tuple[list[int], Place]]:
    """Each call from outside the libraries, with those of the addresses that it stands for."""

    def within(die: Die, base: int) -> list[int]:
        index = functools.partial(bisect.bisect_left, addresses)
        return [
            a for start, end in die_ranges(die, base) for a in addresses[index(start) : index(end)]
        ]

    top = unit.get_top_DIE()
    files = unit_files(dwarf, unit)
    users_files = {index for index, path in enumerate(files) if not is_library_file(path)}
    base, function_matters = die_value(top, "low_pc", 0), False
    for die in unit.iter_DIEs():
        if die.tag == "DW_TAG_subprogram" and "DW_AT_low_pc" in die.attributes:
            function_matters = bool(within(die, base))
        elif die.tag == "DW_TAG_inlined_subroutine" and function_matters:
            index, line = die_value(die, "call_file", 0), die_value(die, "call_line", 0)
            if line and index in users_files:
                yield within(die, base), Place(files[index], line)


def unit_files(dwarf: Die, unit: Die) -> list[str]:
    """DWARF 5 counts files and folders from 0, and earlier versions from 1."""
    header = dwarf.line_program_for_CU(unit).header
    compiled_in = die_value(unit.get_top_DIE(), "comp_dir", b"")
    old = header["version"] < 5
    folders = [b""] * old + list(header["include_directory"])
    paths = (
        os.path.join(compiled_in, folders[entry.dir_index], entry.name)  # noqa: PTH118 (bytes)
        for entry in header["file_entry"]
    )
    return [""] * old + [os.path.normpath(path).decode(errors="replace") for path in paths]


def die_ranges(die: Die, base: int) -> Iterator[tuple[int, int]]:
    if "DW_AT_ranges" not in die.attributes:
        start = die_value(die, "low_pc", 0)
        yield start, start + die_value(die, "high_pc", 0)
        return
    lists = die.dwarfinfo.range_lists()
    for entry in lists.get_range_list_at_offset(die_value(die, "ranges", 0), die.cu):
        if hasattr(entry, "base_address"):
            base = entry.base_address
        else:
            origin = 0 if entry.is_absolute else base
            yield origin + entry.begin_offset, origin + entry.end_offset


def die_value(die: Die, name: str, default: Die) -> Die:
    attribute = die.attributes.get(f"DW_AT_{name}")
    return attribute.value if attribute else default
