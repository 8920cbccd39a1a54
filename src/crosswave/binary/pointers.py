"""Finds what a pointer variable in a code object starts out pointing at."""

import io
from typing import cast

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from crosswave.diagnostics import CrosswaveError


def pointee(code_object: bytes, variable: str) -> str:
    """The symbol whose address the variable holds. The code object need not be linked."""
    elf = ELFFile(io.BytesIO(code_object))
    is_linked = elf["e_type"] != "ET_REL"
    for section in elf.iter_sections("SHT_RELA"):
        table = cast(SymbolTableSection, elf.get_section(section["sh_link"]))
        symbols = list(table.iter_symbols())
        pointer = next((symbol for symbol in symbols if symbol.name == variable), None)
        if pointer is None or not (is_linked or section["sh_info"] == pointer["st_shndx"]):
            continue
        for entry in cast(RelocationSection, section).iter_relocations():
            if entry["r_offset"] != pointer["st_value"]:
                continue
            base = symbols[entry["r_info_sym"]]
            if base.name and not entry["r_addend"] and base["st_info"]["type"] != "STT_SECTION":
                return str(base.name)
            address = base["st_value"] + entry["r_addend"]
            if is_linked and (names := [s.name for s in symbols if s["st_value"] == address]):
                return str(names[0])
    raise CrosswaveError(
        "a name expression names nothing that the host can reach",
        hint="name a kernel, or the address of a __device__ or __constant__ variable",
    )
