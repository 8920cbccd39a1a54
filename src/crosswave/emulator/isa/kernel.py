"""Compiles one kernel of a code object from its machine code."""

import sys
from dataclasses import replace
from pathlib import Path

from crosswave.binary.code_object import kernel_info
from crosswave.emulator.compiler.request import BlockShape, Request
from crosswave.emulator.compiler.vectorize import HostIr, vectorize
from crosswave.emulator.host import Isa
from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.lift import lift
from crosswave.emulator.isa.lines import SourceLines

_DEEPEST_CALLS = 200_000  # A value may be followed back through a phi in each block.


def host_ir(
    code_object: bytes, address: int, block: BlockShape, isa: Isa, module: Path, is_observed: bool
) -> HostIr:
    """`address` is the descriptor's, and `module` the folder in the cache above the kernel's.

    It runs in LLVM's process, for the disassembler.
    """
    sys.setrecursionlimit(_DEEPEST_CALLS)
    image = Image(code_object)
    kernel, descriptor = image.kernel_at(address), image.descriptor_at(address)
    wave_size = 32 if descriptor.is_wave32 and image.processor.pairs_compute_units else 64
    info = replace(kernel_info(kernel), name="kernel")
    request = Request(
        info, block, image.processor, wave_size, {}, [], isa, is_observed, is_machine_code=True
    )
    lines = SourceLines(image, kernel.name, descriptor.entry, module / "lines", is_observed)
    return vectorize(lift(image, kernel, descriptor, request, lines), request, lines)
