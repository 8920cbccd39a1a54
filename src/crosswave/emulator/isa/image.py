"""A code object as AMD's loader would place it: its data, relocations and kernel descriptors.

Source: LLVM's AMDGPU user guide, "ELF Code Object" and "Kernel Descriptor".
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from crosswave.binary.code_object import kernel_info
from crosswave.binary.device_code import identify
from crosswave.binary.elf import ET_REL, STT_OBJECT, Elf
from crosswave.binary.kernels import Kernel, read_kernels
from crosswave.binary.regions import Malformed, Region
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.module import MANIFEST, manifest_line
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.tables import read_table

_ABSOLUTE, _RELATIVE = 3, 13  # R_AMDGPU_ABS64 and R_AMDGPU_RELATIVE64.
_DESCRIPTOR = struct.Struct("<II8xq24xIIHH4x")
_OLDEST_VERSION = 3
_MOST_IMAGE_BYTES = 1 << 40
_MOST_ARGUMENT_BYTES = 1 << 20
_UNDESCRIBED = Kernel(
    name="", arguments=(), argument_bytes=0, wave_size=0, vgprs=256, agprs=0, sgprs=0,
    vgpr_spills=0, sgpr_spills=0, lds_bytes=0, scratch_bytes=0, dynamic_stack=False,
    max_threads=1024, required_block=(), allocated_vgprs=0, cu_mode=False,
)  # fmt: skip
_HIDDEN = {
    row["kind"]: (int(row["offset"]), int(row["size"]))
    for row in read_table(Path(__file__).with_name("hidden_arguments.tsv"))
}


class Descriptor(NamedTuple):
    """`first` and `second` are COMPUTE_PGM_RSRC1 and 2."""

    shared_bytes: int
    private_bytes: int
    entry: int
    first: int
    second: int
    properties: int
    preload: int

    @property
    def is_wave32(self) -> bool:
        return bool(self.properties >> 10 & 1)

    @property
    def has_dynamic_stack(self) -> bool:
        return bool(self.properties >> 11 & 1)


class Image:
    """Addresses count from the start of the module's data, which has no copy of the code."""

    def __init__(self, code_object: bytes) -> None:
        self.region = Region.of_bytes(code_object)
        self.elf, code = Elf(self.region), identify(self.region)
        name = code.target.partition(":")[0]
        if self.elf.type == ET_REL or code.os_abi != "hsa" or code.version < _OLDEST_VERSION:
            raise CrosswaveError(
                f"the emulator runs linked HSA code objects of version {_OLDEST_VERSION} or later",
                hint="'crosswave inspect' says what this one is",
            )
        if name not in PROCESSORS:
            raise CrosswaveError(f"the emulator does not run the machine code of {name}")
        self.processor = PROCESSORS[name].members[0]
        self._loaded = [section for section in self.elf.sections if section.is_loaded]
        self._code = {
            section.address: self.elf.content(section).whole("the code")
            for section in self._loaded
            if section.is_code
        }
        self.code = [range(start, start + len(data)) for start, data in self._code.items()]

    def code_at(self, address: int, size: int) -> bytes:
        start = next((span.start for span in self.code if address in span), None)
        return b"" if start is None else self._code[start][address - start : address - start + size]

    def words_like(self, pattern: re.Pattern[bytes]) -> Iterator[int]:
        """Their addresses. Some may be the constants of other instructions."""
        for start, data in self._code.items():
            yield from (start + at.start() for at in pattern.finditer(data) if at.start() % 4 == 0)

    def is_code(self, address: int) -> bool:
        return any(address in span for span in self.code)

    @cached_property
    def pointers(self) -> dict[int, int]:
        """The address that the loader writes at each place."""
        pointers = {}
        for address, kind, symbol, addend in self.elf.load_relocations():
            if kind not in (_ABSOLUTE, _RELATIVE):
                raise Malformed(f"it has a relocation of type {kind}, which is not supported")
            if kind == _ABSOLUTE and not symbol.section:
                raise Malformed(f"it uses {symbol.name}, which nothing defines")
            pointers[address] = addend + symbol.value * (kind == _ABSOLUTE)
        return pointers

    @cached_property
    def _descriptors(self) -> dict[str, int]:
        """Their addresses, by the names of their kernels."""
        symbols = (symbol for symbol in self.elf.symbols if symbol.name.endswith(".kd"))
        return {symbol.name.removesuffix(".kd"): symbol.value for symbol in symbols}

    def descriptor_at(self, address: int) -> Descriptor:
        content = self.elf.loaded(address, _DESCRIPTOR.size, "a kernel's descriptor")
        found = Descriptor(*content.unpack(_DESCRIPTOR, 0, "a kernel's descriptor"))
        if max(found.shared_bytes, found.private_bytes) > _MOST_ARGUMENT_BYTES:
            raise Malformed("damaged: a kernel's descriptor has impossible sizes")
        return found._replace(entry=address + found.entry)

    def kernel_at(self, address: int) -> Kernel:
        """A GPU needs no metadata, so a kernel may have none."""
        names = {name for name, at in self._descriptors.items() if at == address}
        descriptor = self.descriptor_at(address)
        return next(
            iter(read_kernels(self.region, lambda _: names)),
            replace(_UNDESCRIBED, lds_bytes=descriptor.shared_bytes),
        )

    def _address_of(self, kernel: Kernel) -> int:
        if (address := self._descriptors.get(kernel.name)) is None:
            raise Malformed(f"damaged: the descriptor {kernel.name}.kd is missing")
        found = self.descriptor_at(address)
        if (found.shared_bytes, found.private_bytes) != (kernel.lds_bytes, kernel.scratch_bytes):
            raise Malformed(f"damaged: {kernel.name}.kd disagrees with the metadata")
        return address

    def write_manifest(self, folder: Path) -> None:
        (folder / MANIFEST).write_text("".join(f"{line}\n" for line in self._manifest()))

    def _manifest(self) -> Iterator[str]:
        """What hip/module.cpp reads. It trusts every offset."""
        size = max((section.address + section.size for section in self._loaded), default=0)
        variables = [s for s in self.elf.symbols if s.type == STT_OBJECT and s.section]
        ends = [*(s.value + s.size for s in variables), *(place + 8 for place in self.pointers)]
        if size > _MOST_IMAGE_BYTES or max(ends, default=0) > size:
            raise Malformed("damaged: a section, variable or relocation lies outside it")
        yield f"data {size}"
        yield from (f"variable {s.value} {s.size} {_one_line(s.name)}" for s in variables)
        for section in self._loaded:
            is_data = section.name.startswith((".rodata", ".data", ".got")) or section.is_written
            if is_data and (data := self.elf.content(section).whole(section.name).rstrip(b"\0")):
                yield f"bytes {section.address} {data.hex()}"
        yield from (f"pointer {place} {to % 2**64}" for place, to in self.pointers.items())
        for kernel in {kernel.name: kernel for kernel in read_kernels(self.region)}.values():
            yield from _kernel_lines(kernel, self._address_of(kernel))


def _kernel_lines(kernel: Kernel, descriptor: int) -> Iterator[str]:
    size = max([kernel.argument_bytes, *(a.offset + a.size for a in kernel.arguments)])
    limits = kernel.lds_bytes, kernel.scratch_bytes, kernel.max_threads, kernel.vgprs
    if max(size, *limits) > _MOST_ARGUMENT_BYTES:
        raise Malformed(f"damaged: kernel {kernel.name} has impossible sizes")
    yield _one_line(manifest_line(kernel_info(kernel)))
    yield f"segment {size} {descriptor}"
    for argument in kernel.arguments:
        if argument.kind in _HIDDEN:
            source, length = _HIDDEN[argument.kind]
            yield f"hidden {argument.offset} {min(length, argument.size)} {source}"


def _one_line(text: str) -> str:
    return text.replace("\n", " ")
