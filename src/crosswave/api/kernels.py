"""Kernels from Python. docs/python.md describes them."""

import os
from collections.abc import Sequence
from typing import Literal, overload

from crosswave.emulator.levels import LEVELS
from crosswave.run.kernels.arrays import ArgumentError, DeviceArray
from crosswave.run.kernels.checker import check_ignoring
from crosswave.run.kernels.device import Device, open_device
from crosswave.run.kernels.kernel import Kernel
from crosswave.run.kernels.module import Module, compile_module

__all__ = ["Device", "DeviceArray", "Kernel", "Module", "compile"]


@overload
def compile(
    source: str | os.PathLike[str],
    name: None = None,
    options: str | Sequence[str] = (),
    *,
    gpu: str | int | Device | None = None,
    language: str | None = None,
    name_expressions: Sequence[str] = (),
    enable_cooperative_groups: bool = False,
    check: bool = False,
    ignore: str | Sequence[str] = (),
    emulate: Literal["ir", "isa", "driver"] | None = None,
) -> Module: ...


@overload
def compile(
    source: str | os.PathLike[str],
    name: str,
    options: str | Sequence[str] = (),
    *,
    gpu: str | int | Device | None = None,
    language: str | None = None,
    name_expressions: Sequence[str] = (),
    enable_cooperative_groups: bool = False,
    check: bool = False,
    ignore: str | Sequence[str] = (),
    emulate: Literal["ir", "isa", "driver"] | None = None,
) -> Kernel: ...


def compile(
    source: str | os.PathLike[str],
    name: str | None = None,
    options: str | Sequence[str] = (),
    *,
    gpu: str | int | Device | None = None,
    language: str | None = None,
    name_expressions: Sequence[str] = (),
    enable_cooperative_groups: bool = False,
    check: bool = False,
    ignore: str | Sequence[str] = (),
    emulate: Literal["ir", "isa", "driver"] | None = None,
) -> Module | Kernel:
    """Compiles CUDA, HIP or OpenCL C, given as text or as a Path, and loads it on a GPU.

    With a `name` it gives that kernel, as CuPy's RawKernel does; without, a module of them all.
    `gpu` is a name or target ID to emulate, or a real GPU's number. By default it is a real GPU
    if there is one. `options` are nvcc's for CUDA, and otherwise clang's.

    With `check`, a launch raises CheckError for what `crosswave run --check` would report, other
    than the kinds of finding in `ignore`. `emulate="isa"` runs the machine code, and not the IR,
    and "driver" does so under AMD's own runtime.

        saxpy = crosswave.compile(source, "saxpy", gpu="mi210")
        saxpy((blocks,), (256,), (n, 2.0, x, y))
    """
    if not isinstance(check, bool):
        raise ArgumentError(f"check is True or False, not {check!r}", hint="list codes in ignore")
    if ignore and not check:
        raise ArgumentError("ignore needs check=True")
    if emulate not in (None, *LEVELS):
        raise ArgumentError(f"emulate is 'ir', 'isa' or 'driver', not {emulate!r}")
    if name and "<" in name and not name_expressions:
        name_expressions = [name]
    module = compile_module(
        source,
        open_device(gpu, check_ignoring(ignore or ()) if check else None, emulate or ""),
        options=options,
        name_expressions=name_expressions,
        language=language,
        cooperative=enable_cooperative_groups,
    )
    return module if name is None else module.get_function(name)
