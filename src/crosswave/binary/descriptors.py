"""What the hardware is told of a kernel: its descriptor, or in old code objects its header.

Source: LLVM's AMDGPU user guide, "Kernel Descriptor", and amd_kernel_code_t in ROCR's headers.
"""

import struct
from functools import cached_property

from crosswave.binary.elf import STT_AMDGPU_HSA_KERNEL, Elf, Symbol
from crosswave.gpus.targets import target_of_flags

_DESCRIPTOR = struct.Struct("<48xI4xH6x")  # COMPUTE_PGM_RSRC1, and the code's properties.
_WGP_MODE, _WAVE32 = 1 << 29, 1 << 10
_HEADER = struct.Struct("<60xII4xQ4xHH15xB152x")
_HEADER_KEYS = (
    ".private_segment_fixed_size",
    ".group_segment_fixed_size",
    ".kernarg_segment_size",
    ".sgpr_count",
    ".vgpr_count",
)


class Descriptors:
    def __init__(self, elf: Elf) -> None:
        self._elf = elf
        target = target_of_flags(elf.flags, 3)
        self._processor = target.processor if target else None
        self.usual_wave_size = target.processor.wave_size if target else 64

    @cached_property
    def _symbols(self) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self._elf.symbols}

    def allocation(self, symbol_name: str) -> tuple[int, bool]:
        """At least how many vector registers a wave is given, and whether it is in CU mode."""
        symbol, processor = self._symbols.get(symbol_name), self._processor
        if not symbol_name or symbol is None or processor is None:
            return 0, False
        content = self._elf.symbol_content(symbol, _DESCRIPTOR.size)
        resources, properties = content.unpack(_DESCRIPTOR, 0, "a kernel descriptor")
        is_rdna = processor.pairs_compute_units
        step = 8 if (properties & _WAVE32 if is_rdna else processor.vgpr_granule == 8) else 4
        return (resources & 0x3F) * step + 1, is_rdna and not resources & _WGP_MODE

    def without_metadata(self) -> list[object]:
        """Mesa's kernels and those from an assembler, in the form of metadata."""
        entries: list[object] = []
        for symbol in self._symbols.values():
            if symbol.type == STT_AMDGPU_HSA_KERNEL:
                content = self._elf.symbol_content(symbol, _HEADER.size)
                *numbers, wave_log2 = content.unpack(_HEADER, 0, "a kernel's header")
                entry = dict(zip(_HEADER_KEYS, numbers, strict=True))
                entries.append(entry | {".name": symbol.name, ".wavefront_size": 1 << wave_log2})
        return entries
