"""Runs the GEMM of include/crosswave/gemm through HIP, on a real GPU or the emulator."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.matrix import matrix_instructions
from crosswave.gpus.processors import Processor
from crosswave.matrix.problem import GemmResult, Problem
from crosswave.run.kernels.arrays import DeviceArray, to_device
from crosswave.run.kernels.device import Device
from crosswave.run.kernels.kernel import Kernel
from crosswave.run.kernels.module import compile_module

# For each dtype, its name in the header and in the table of instructions.
_FORMATS = {"float16": ("Half", "f16"), "bfloat16": ("Bfloat", "bf16"), "float32": ("float", "f32")}
_BLOCK_LINES = 128  # `lines` in gemm/panel.h.
_LONGEST_SIDE = 2**31 - 1
_MOST_THREADS = 2**32 - 1


@dataclass(frozen=True)
class ReadyGemm:
    """A launch whose arrays are on the device. `d` starts as C."""

    kernel: Kernel
    grid: tuple[int]
    block: tuple[int]
    arguments: tuple[object, ...]
    d: DeviceArray
    path: str
    reason: str


def hip_gemm(problem: Problem, device: Device) -> GemmResult:
    ready = prepare_gemm(problem, device)
    ready.kernel(ready.grid, ready.block, ready.arguments)
    return GemmResult(ready.d.get(), str(device), ready.path, ready.reason)


def prepare_gemm(problem: Problem, device: Device) -> ReadyGemm:
    cpp_type, element = _FORMATS[problem.dtype.name]
    kernel = _kernel(device, cpp_type, problem.a.is_transposed, problem.b.is_transposed)
    threads = kernel.max_threads_per_block
    blocks = problem.batches * math.prod(-(-size // _BLOCK_LINES) for size in problem.sizes[:2])
    if max(problem.sizes) > _LONGEST_SIDE or blocks * threads > _MOST_THREADS:
        raise CrosswaveError(
            f"{problem.batches} products of {' x '.join(map(str, problem.sizes))} "
            "are more than one launch can hold",
            hint="split them over several calls",
        )
    c = problem.c
    d = to_device(device, c) if problem.beta else DeviceArray(device, c.shape, np.float32)
    arguments: list[object] = [*problem.sizes, problem.alpha, problem.beta]
    for factor in (problem.a, problem.b):
        arguments += [to_device(device, factor.stored), factor.row_stride, factor.batch_stride]
    path, reason = _path(device.target.processor, element)
    return ReadyGemm(kernel, (blocks,), (threads,), (*arguments, d), d, path, reason)


@cache
def _kernel(device: Device, cpp_type: str, transpose_a: bool, transpose_b: bool) -> Kernel:
    macros = {"FORMAT": cpp_type, "TRANSPOSE_A": int(transpose_a), "TRANSPOSE_B": int(transpose_b)}
    options = [f"-D{name}={value}" for name, value in macros.items()]
    source = Path(__file__).with_name("gemm.hip")
    return compile_module(source, device, options=options).get_function("gemm")


def _path(processor: Processor, element: str) -> tuple[str, str]:
    """The header takes the deepest instruction of one 16 x 16 block, up to a depth of 16."""
    usable = {
        instruction.a.columns: instruction.name
        for instruction in matrix_instructions(processor, processor.wave_size)
        if (instruction.a.type, instruction.d.type) == (element, "f32")
        and (instruction.blocks, instruction.d.rows) == (1, 16)
        and instruction.a.columns <= 16
    }
    if not usable:
        return "plain arithmetic", f"{processor.name} has no matrix instruction for {element}"
    return usable[max(usable)], f"{processor.name} has matrix cores for {element}"
