"""Decodes instructions with LLVM's disassembler. It runs in LLVM's process."""

import ctypes

from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.instruction import Instruction, parse_instruction
from crosswave.llvm.api import LlvmError, api

INVALID = "invalid"  # In place of a name.
_LONGEST_INSTRUCTION = 24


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
        data, text = self._image.code_at(address, _LONGEST_INSTRUCTION), self._text
        size = api.DisasmInstruction(self._context, data, len(data), address, text, len(text))
        # LLVM puts a comment in place of an operand that the processor does not have.
        if not size or address % 4 or b"/*" in text.value:
            shown = f"the bytes {data[:4].hex(' ')}" if data else "what lies outside the code"
            return Instruction(INVALID, address=address, encoding=bytes(4), text=shown)
        return parse_instruction(" ".join(text.value.decode().split()), address, data[:size])
