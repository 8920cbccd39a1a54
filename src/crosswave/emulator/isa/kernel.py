"""Compiles one kernel of a code object from its machine code."""

import sys
from dataclasses import replace

from crosswave.binary.code_object import kernel_info
from crosswave.emulator.compiler.request import BlockShape, Request
from crosswave.emulator.compiler.vectorize import HostIr, vectorize
from crosswave.emulator.host import Isa
from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.lift import lift
from crosswave.emulator.isa.lines import SourceLines

_DEEPEST_CALLS = 200_000  # A value may be followed back through a phi in each block.


def host_ir(code_object: bytes, address: int, block: BlockShape, isa: Isa) -> HostIr:
    """`address` is the descriptor's. It runs in LLVM's process, for the disassembler."""
    sys.setrecursionlimit(_DEEPEST_CALLS)
    image = Image(code_object)
    kernel, descriptor = image.kernel_at(address), image.descriptor_at(address)
    wave_size = 32 if descriptor.is_wave32 and image.processor.pairs_compute_units else 64
    info = replace(kernel_info(kernel), name="kernel")
    request = Request(info, block, image.processor, wave_size, {}, [], isa, is_machine_code=True)
    program = lift(image, kernel, descriptor, request)
    return vectorize(program, request, SourceLines())
