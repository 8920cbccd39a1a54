"""Mends a host object where clang's differs from nvcc's, and no flag changes that."""

import struct
from pathlib import Path

from crosswave.binary.elf import Elf
from crosswave.binary.regions import Region

_REGISTRATION = ("__hip_module_ctor", "__cuda_module_ctor")
_EARLY_TURN = "__cw_early_turn"  # See crt/launch_syntax.h.
_SECTIONS = {".nv_fatbin": (b".hip_fatbin", 4096), ".nvFatBinSegment": (b".hipFatBinSegment", 8)}
_TABLE_OF_SECTIONS = struct.Struct("<40xQ14xH")  # Its place, and the section that has their names.
_SECTION_BYTES, _PLACE_OFFSET, _ALIGNMENT_OFFSET = 64, 24, 48
_RELOCATION = struct.Struct("<QIIq")  # Place, type, symbol, addend.
_SYMBOL_BYTES, _INFO_OFFSET, _STB_WEAK = 24, 4, 2


def register_kernels_first(host_object: Path) -> None:
    """So that static initialisers can use them. The tables' entries are relocations.

    An inline variable has a table of its own, which only one with a priority comes before. A CUDA
    file has a spare entry there. In a HIP file the registration takes the first of its own table.
    """
    data = host_object.read_bytes()
    elf = Elf(Region.of_bytes(data))
    entries = []  # The table, the place that it fills, and the row's own place in the file.
    for table in (s for s in elf.sections if s.name.startswith(".rela.init_array")):
        for start in range(table.offset, table.offset + table.size, _RELOCATION.size):
            entries.append((table.offset, _RELOCATION.unpack_from(data, start)[0], start))

    def calling(names: tuple[str, ...]) -> list[tuple[int, int, int]]:
        wanted, found = [(s.section, s.value) for s in elf.symbols if s.name in names], []
        for entry in entries:
            _, _, symbol, addend = _RELOCATION.unpack_from(data, entry[2])
            if (elf.symbols[symbol].section, elf.symbols[symbol].value + addend) in wanted:
                found.append(entry)
        return found

    with host_object.open("r+b") as file:
        for own in calling(_REGISTRATION)[:1]:
            earlier = sorted(entry for entry in entries if entry[0] == own[0] and entry < own)
            moving = [*(calling((_EARLY_TURN,)) or earlier), own]
            for (_, place, start), (*_, source) in zip(moving, [own, *moving], strict=False):
                file.seek(start)
                file.write(_RELOCATION.pack(place, *_RELOCATION.unpack_from(data, source)[1:]))


def name_sections_as_amd(host_object: Path) -> None:
    """AMD's tools look for device code in `.hip_fatbin`, and its runtime maps that by pages."""
    data = bytearray(host_object.read_bytes())
    sections = Elf(Region.of_bytes(bytes(data))).sections
    table, of_names = _TABLE_OF_SECTIONS.unpack_from(data)
    names = data[sections[of_names].offset :][: sections[of_names].size]
    for index, section in enumerate(sections):
        if section.name in _SECTIONS:
            name, alignment = _SECTIONS[section.name]
            struct.pack_into("<I", data, table + index * _SECTION_BYTES, len(names))
            struct.pack_into(
                "<Q", data, table + index * _SECTION_BYTES + _ALIGNMENT_OFFSET, alignment
            )
            names += name + b"\0"
    # The longer list of names goes at the end of the file.
    place = table + of_names * _SECTION_BYTES + _PLACE_OFFSET
    struct.pack_into("<QQ", data, place, len(data), len(names))
    host_object.write_bytes(data + names)


def kernels_of_lambdas(host_object: Path) -> list[str]:
    """The names under which it registers the kernels that have a lambda in theirs."""
    elf = Elf(Region.of_bytes(host_object.read_bytes()))
    tables = (
        elf.content(s).whole("text") for s in elf.sections if s.name.startswith(".rodata.str")
    )
    texts = (text for table in tables for text in table.split(b"\0"))
    return [
        text.decode() for text in texts if text[:2] == b"_Z" and b"Ul" in text and text.isascii()
    ]


def allow_twins(host_object: Path) -> None:
    """Two folders may hold one source, whose objects then define the same mark. It is made weak."""
    elf = Elf(Region.of_bytes(host_object.read_bytes()))
    (table,) = (section for section in elf.sections if section.name == ".symtab")
    with host_object.open("r+b") as file:
        for index, symbol in enumerate(elf.symbols):
            if symbol.name.startswith("__hip_cuid_"):
                file.seek(table.offset + index * _SYMBOL_BYTES + _INFO_OFFSET)
                file.write(bytes([_STB_WEAK << 4 | symbol.type]))
