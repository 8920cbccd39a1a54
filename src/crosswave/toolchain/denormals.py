"""Reads from device IR whether its kernels flush subnormal floats, as AMD's libraries must know."""

import re
from pathlib import Path

from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import Command, run_tool

_MODE = "preserve-sign,preserve-sign"
_KERNEL = re.compile(r"^define [^@]*amdgpu_kernel .*\) [^()]*(#\d+)", re.MULTILINE)
_FLUSHING = re.compile(rf'^attributes (#\d+) .*"denormal-fp-math(?:-f32)?"="{_MODE}"', re.MULTILINE)


def mode_flags(flushes: bool) -> list[str]:
    """For the functions that clang links, which are inlined only if the kernel has their mode."""
    return ["-Xclang", f"-fdenormal-fp-math-f32={_MODE if flushes else 'ieee,ieee'}"]


def outline(bitcode: Path, toolchain: Toolchain) -> str:
    """The IR's text without the bodies of its functions, which is quick to get."""
    command: Command = [toolchain.tool("llvm-dis"), "--materialize-metadata", bitcode, "-o", "-"]
    return run_tool(command, "cannot read the device code's IR").text


def kernels_flush(text: str) -> bool:
    """Whether all do. A library that expects subnormal numbers is right without them too."""
    kernels = set(_KERNEL.findall(text))
    return bool(kernels) and kernels <= set(_FLUSHING.findall(text))
