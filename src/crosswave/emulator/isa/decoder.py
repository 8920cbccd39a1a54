"""Decodes instructions with LLVM's disassembler. It runs in LLVM's process."""

import ctypes
from collections.abc import Iterator
from itertools import chain

from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.instruction import Instruction, parse_instruction
from crosswave.llvm.api import LlvmError, api

INVALID = "invalid"  # In place of a name.
_LONGEST_INSTRUCTION = 24
# The fields that an instruction may leave unused, as their first bits and their widths.
_SOURCES = [[(50, 9)], [(41, 9), (50, 9)]]
_DATA = [[(56, 8)], [(48, 8)], [(48, 8), (56, 8)], [(40, 8), (48, 8)]]
# By the six bits that name an encoding: VOP3P, VOP3 before and since RDNA, and DS.
_OPERAND_FIELDS = {0b110011: _SOURCES, 0b110100: _SOURCES, 0b110101: _SOURCES, 0b110110: _DATA}


class Decoder:
    def __init__(self, image: Image, wave_size: int) -> None:
        for part in ("TargetInfo", "TargetMC", "Disassembler"):
            getattr(api, f"InitializeAMDGPU{part}")()
        processor = image.processor
        features = [f"+wavefrontsize{wave_size}"] * processor.pairs_compute_units
        features += ["+real-true16"] * (processor.version[0] >= 11)  # Names halves of registers.
        names = "amdgcn-amd-amdhsa", processor.name, ",".join(features)
        self._context = api.CreateDisasmCPUFeatures(*map(str.encode, names), None, 0, None, None)
        if not self._context:
            raise LlvmError(f"it has no disassembler for {processor.name}")
        self._image, self._text = image, ctypes.create_string_buffer(512)
        self._known: dict[int, Instruction] = {}

    def at(self, address: int) -> Instruction:
        if address not in self._known:
            self._known[address] = self._decode(address)
        return self._known[address]

    def _decode(self, address: int) -> Instruction:
        data = self._image.code_at(address, _LONGEST_INSTRUCTION)
        forms = chain([data], self._without_unused_fields(data))
        attempts = (self._disassemble(form, address) for form in forms)
        size, text = next((attempt for attempt in attempts if attempt[0]), (0, ""))
        if not size or address % 4:
            shown = f"the bytes {data[:4].hex(' ')}" if data else "what lies outside the code"
            return Instruction(INVALID, address=address, encoding=bytes(4), text=shown)
        return parse_instruction(text, address, data[:size])

    def _disassemble(self, data: bytes, address: int) -> tuple[int, str]:
        text = self._text
        size = api.DisasmInstruction(self._context, data, len(data), address, text, len(text))
        # LLVM puts a comment in place of an operand that the processor does not have.
        is_valid = size and b"/*" not in text.value
        return (size, " ".join(text.value.decode().split())) if is_valid else (0, "")

    def _without_unused_fields(self, data: bytes) -> Iterator[bytes]:
        """A GPU ignores them, and newer compilers fill them, but this LLVM wants zeros there."""
        whole = int.from_bytes(data, "little")
        for fields in _OPERAND_FIELDS.get(whole >> 26 & 63, ()) if data[7:] else ():
            cleared = whole & ~sum(2**width - 1 << start for start, width in fields)
            ones = (cleared | 1 << start for start, _ in fields)
            if not any(self._disassemble(_like(data, number), 0)[0] for number in ones):
                yield _like(data, cleared)


def _like(data: bytes, number: int) -> bytes:
    return number.to_bytes(len(data), "little")
