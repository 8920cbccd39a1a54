"""The parts of 64-bit little-endian ELF that the readers need.

A library holds thousands of code objects, each with thousands of symbols, so tables are unpacked
whole. Every offset is checked.
"""

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crosswave.binary.regions import Malformed, Region, check_disjoint, text

MAGIC = b"\x7fELF"
EM_AMDGPU = 224
ET_REL = 1
STT_OBJECT, STT_FUNC, STT_AMDGPU_HSA_KERNEL = 1, 2, 10
_HEADER = struct.Struct("<4sBBxBB7xHH4x8xQQI2xHHHHH")
_SECTION = struct.Struct("<IIQQQQI4x8x8x")
_SEGMENT = struct.Struct("<IIQQ8xQ8x8x")
_DYNAMIC = struct.Struct("<qQ")
_SYMBOL = struct.Struct("<IBxHQQ")
_RELOCATION = struct.Struct("<QIIq")
_NOTE = struct.Struct("<III")
_SHT_PROGBITS, _SHT_SYMTAB, _SHT_STRTAB, _SHT_RELA = 1, 2, 3, 4
_SHT_NOTE, _SHT_NOBITS, _SHT_DYNSYM = 7, 8, 11
_SHF_WRITE, _SHF_ALLOC, _SHF_EXECINSTR = 1, 2, 4
_PT_LOAD, _PT_DYNAMIC, _PT_NOTE = 1, 2, 4
_PF_X, _PF_W = 1, 2
_DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_RELA, _DT_RELASZ, _DT_STRSZ = 4, 5, 6, 7, 8, 10
_DT_GNU_HASH = 0x6FFFFEF5
_SHN_XINDEX = 0xFFFF
_MAX_SECTIONS = 1 << 20
_MAX_SYMBOLS = 1 << 22
_MAX_NOTES = 1 << 16
_MAX_SECTION_NAME = 256  # Longer ones are cut: none that we look for is.


class Section(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int

    @property
    def is_stored(self) -> bool:
        return self.type != _SHT_NOBITS

    @property
    def is_loaded(self) -> bool:
        return bool(self.flags & _SHF_ALLOC)

    @property
    def is_written(self) -> bool:
        return bool(self.flags & _SHF_WRITE)

    @property
    def is_code(self) -> bool:
        return bool(self.flags & _SHF_EXECINSTR)


class Symbol(NamedTuple):
    name: str
    type: int
    section: int
    value: int
    size: int
    is_local: bool = False


class Relocation(NamedTuple):
    address: int
    type: int
    symbol: Symbol
    addend: int


class Note(NamedTuple):
    owner: str
    type: int
    content: Region


class Elf:
    def __init__(self, region: Region) -> None:
        self.region = region
        magic, width, order, *fields = region.unpack(_HEADER, 0, "the ELF header")
        if (magic, width, order) != (MAGIC, 2, 1):
            raise Malformed(
                "not a 64-bit little-endian ELF file", hint="AMD GPU code comes in no other kind"
            )
        self.os_abi: int = fields[0]
        self.abi_version: int = fields[1]
        self.type: int = fields[2]
        self.machine: int = fields[3]
        self.flags: int = fields[6]
        self._segment_table = fields[4], fields[7], fields[8]  # Offset, entry size, count.
        self._section_table = fields[5], fields[9], fields[10]
        self._names_index: int = fields[11]

    def extent(self) -> int:
        """Where the file ends, if the section table comes last, as LLVM's tools write it."""
        offset, entry_size, count = self._section_table
        self.region.part(offset, entry_size * count, "the section table")
        return max(offset + entry_size * count, _HEADER.size)

    def _table(
        self, layout: struct.Struct, offset: int, entry_size: int, count: int, what: str
    ) -> Iterator[tuple[int, ...]]:
        if count and entry_size != layout.size:
            raise Malformed(f"damaged: {what} has entries of {entry_size} bytes")
        return layout.iter_unpack(self.region.read(offset, count * layout.size, what))

    @cached_property
    def sections(self) -> list[Section]:
        offset, entry_size, count = self._section_table
        if not offset:
            return self._sections_of_segments()
        # Numbers too large for the header stand in the first section.
        *_, large_count, large_index = self.region.unpack(_SECTION, offset, "the section table")
        count = count or large_count
        names_index = large_index if self._names_index == _SHN_XINDEX else self._names_index
        if count > _MAX_SECTIONS:
            raise Malformed(f"it has {count:,} sections, and the limit is {_MAX_SECTIONS:,}")
        rows = list(self._table(_SECTION, offset, entry_size, count, "the section table"))
        if names_index >= len(rows):
            raise Malformed("damaged: the table of section names is missing")
        names = self.region.read(rows[names_index][4], rows[names_index][5], "the section names")
        return [
            Section(text(names[name : name + _MAX_SECTION_NAME].partition(b"\0")[0]), *rest)
            for name, *rest in rows
        ]

    def _segments(self) -> Iterator[tuple[int, ...]]:
        """The type, flags, offset, address and stored size of each."""
        return self._table(_SEGMENT, *self._segment_table, "the segment table")

    def _sections_of_segments(self) -> list[Section]:
        """What a loader needs, for a file that has lost its section table. They have no names."""
        sections, tags = [], dict[int, int]()
        for kind, access, offset, address, size in self._segments():
            flags = _SHF_ALLOC | _SHF_EXECINSTR * (access & _PF_X) | bool(access & _PF_W)
            if kind == _PT_LOAD:
                sections.append(Section("", _SHT_PROGBITS, flags, address, offset, size, 0))
            elif kind == _PT_DYNAMIC:
                count = size // _DYNAMIC.size
                entries = self._table(_DYNAMIC, offset, _DYNAMIC.size, count, "the dynamic table")
                tags = {tag: value for tag, value in entries}  # noqa: C416
        if not (symbols := tags.get(_DT_SYMTAB)):
            return sections
        # Nothing gives the size of the symbols, but another table follows them.
        starts = [tags.get(tag, 0) for tag in (_DT_HASH, _DT_GNU_HASH, _DT_STRTAB, _DT_RELA)]
        end, first = min((at for at in starts if at > symbols), default=symbols), len(sections)
        tables = (
            (_SHT_STRTAB, tags.get(_DT_STRTAB, 0), tags.get(_DT_STRSZ, 0), 0),
            (_SHT_DYNSYM, symbols, end - symbols, first),
            (_SHT_RELA, tags.get(_DT_RELA, 0), tags.get(_DT_RELASZ, 0), first + 1),
        )
        for kind, address, size, link in tables:
            holder = _holder(sections[:first], address, "a dynamic table")
            offset = holder.offset + address - holder.address
            sections.append(Section("", kind, _SHF_ALLOC, address, offset, size, link))
        return sections

    def section(self, name: str) -> Section | None:
        return next((section for section in self.sections if section.name == name), None)

    def content(self, section: Section) -> Region:
        size = section.size if section.is_stored else 0
        return self.region.part(section.offset, size, f"section {section.name}")

    @cached_property
    def symbols(self) -> list[Symbol]:
        tables = {section.type: section for section in self.sections}
        table = tables.get(_SHT_SYMTAB) or tables.get(_SHT_DYNSYM)
        return self._symbols_in(table) if table else []

    def _symbols_in(self, table: Section) -> list[Symbol]:
        count = table.size // _SYMBOL.size
        if count > _MAX_SYMBOLS:
            raise Malformed(f"it has {count:,} symbols, and the limit is {_MAX_SYMBOLS:,}")
        if table.link >= len(self.sections):
            raise Malformed("damaged: the table of symbol names is missing")
        names = self.content(self.sections[table.link]).whole("the symbol names") + b"\0"
        # Names may share their ends, but not so often that they outgrow the file many times.
        symbols, allowance = [], 64 * len(names)
        rows = self._table(_SYMBOL, table.offset, _SYMBOL.size, count, "the symbol table")
        for start, info, section, value, size in rows:
            name = names[start : names.find(b"\0", start)]
            allowance -= len(name)
            if start >= len(names) or allowance < 0:
                raise Malformed("damaged: the symbols do not fit their names")
            symbols.append(Symbol(text(name), info & 0xF, section, value, size, info >> 4 == 0))
        return symbols

    def load_relocations(self) -> Iterator[Relocation]:
        """Those that a loader applies."""
        for section in self.sections:
            if section.type != _SHT_RELA or not section.is_loaded:
                continue
            if section.link >= len(self.sections):
                raise Malformed("damaged: the relocations have no symbols")
            symbols = self._symbols_in(self.sections[section.link])
            place = section.offset, _RELOCATION.size, section.size // _RELOCATION.size
            for address, kind, index, addend in self._table(_RELOCATION, *place, "relocations"):
                if index >= len(symbols):
                    raise Malformed("damaged: a relocation names no symbol")
                yield Relocation(address, kind, symbols[index], addend)

    def symbol_content(self, symbol: Symbol, size: int) -> Region:
        if not self._section_table[0]:
            return self.loaded(symbol.value, size, symbol.name)
        if not 0 < symbol.section < len(self.sections):
            raise Malformed(f"damaged: symbol {symbol.name} lies in no section")
        section = self.sections[symbol.section]
        return self.content(section).part(symbol.value - section.address, size, symbol.name)

    def loaded(self, address: int, size: int, what: str) -> Region:
        section = _holder([each for each in self.sections if each.is_loaded], address, what)
        return self.content(section).part(address - section.address, size, what)

    def notes(self) -> Iterator[Note]:
        """By way of the segments where there are any, as they come first in the file."""
        spans = [(at, size) for kind, _, at, _, size in self._segments() if kind == _PT_NOTE]
        spans = spans or [(s.offset, s.size) for s in self.sections if s.type == _SHT_NOTE]
        regions = [self.region.part(offset, size, "the notes") for offset, size in spans]
        check_disjoint(regions, "the notes")
        count = 0
        for region in regions:
            at = 0
            while at + _NOTE.size <= region.size:
                if (count := count + 1) > _MAX_NOTES:
                    raise Malformed(f"it has more than {_MAX_NOTES:,} notes, which is the limit")
                owner_size, size, kind = region.unpack(_NOTE, at, "a note")
                owner = region.part(at + _NOTE.size, owner_size, "a note's name").head(16)
                at += _NOTE.size + _padded(owner_size)
                yield Note(text(owner.rstrip(b"\0")), kind, region.part(at, size, "a note"))
                at += _padded(size)


def _holder(sections: list[Section], address: int, what: str) -> Section:
    for section in sections:
        if 0 <= address - section.address < section.size:
            return section
    raise Malformed(f"damaged: {what} lies outside what is loaded")


def _padded(size: int) -> int:
    return size + -size % 4
