"""Compiles one kernel of a prepared module, for one block shape, into a host library."""

import os
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from crosswave.emulator.compiler.module import load_module
from crosswave.emulator.compiler.prelude import prelude
from crosswave.emulator.compiler.request import BlockShape, Request
from crosswave.emulator.compiler.vectorize import vectorize
from crosswave.emulator.host import Isa
from crosswave.gpus.processors import PROCESSORS
from crosswave.toolchain.cache import replacing
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

# LLVM's simplifications without its vectorisers, then the form that the analysis needs.
_DEVICE_PASSES = (
    "internalize,globaldce,always-inline,thinlto-pre-link<O2>,"
    "function(infer-address-spaces,sroa,early-cse,lower-switch,unreachableblockelim,"
    "fix-irreducible,loop-simplify,lcssa),globaldce"
)
_DEVICE_OPTIONS = ("-disable-promote-alloca-to-vector", "-amdgpu-unroll-threshold-local=300")
# No instcombine: it would turn masks back into vectors of i1, and it is slow on code this wide.
_HOST_PASSES = "mem2reg,early-cse,simplifycfg,loop-mssa(licm),adce"


def compile_kernel(
    folder: Path,
    index: int,
    block: BlockShape,
    isa: Isa,
    toolchain: Toolchain,
    runtime: Path,
    output: Path,
) -> None:
    module, bitcode = load_module(folder)
    kernel = module.kernels[index]
    kernel = replace(kernel, name=_ir_name(kernel.name))
    processor = PROCESSORS[module.target.partition(":")[0]]
    request = Request(
        kernel, block, processor, module.wave_size, module.data_offsets, module.address_taken, isa
    )

    def tool(name: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
        failure = f"{name} failed on this kernel"
        return run_tool([toolchain.tool(name), *arguments], failure, stdin=stdin).data

    libraries = toolchain.device_libraries(processor)
    start = os.fsencode(prelude(request, module.header))
    linked = tool(
        "llvm-link",
        "--only-needed",
        "--suppress-warnings",
        "-",
        bitcode,
        *libraries,
        "-o",
        "-",
        stdin=start,
    )
    device_flags = (f"-mcpu={processor.name}", *_DEVICE_OPTIONS, f"-passes={_DEVICE_PASSES}")
    device_ir = tool("opt", "-S", *device_flags, stdin=linked)
    if keep := os.environ.get("CW_KEEP"):
        Path(keep + ".dev.ll").write_bytes(device_ir)
    host_ir = vectorize(device_ir.decode(errors="replace"), request).encode()
    if keep:
        Path(keep + ".host.ll").write_bytes(host_ir)
    optimised = tool("opt", f"-passes={_HOST_PASSES}", "-o", "-", stdin=host_ir)
    with tempfile.TemporaryDirectory(prefix="crosswave-") as scratch, replacing(output) as draft:
        machine_code = Path(scratch, "kernel.o")
        tool(
            "llc",
            "-O2",
            "-filetype=obj",
            "-relocation-model=pic",
            "-o",
            machine_code,
            stdin=optimised,
        )
        tool(
            "ld.lld",
            "-shared",
            "-z",
            "now",
            "-z",
            "noexecstack",
            machine_code,
            runtime,
            "-o",
            draft,
        )


def _ir_name(name: str) -> str:
    """The name as LLVM prints it."""
    if re.fullmatch(r"[-\w.]+", name, re.ASCII):
        return name
    return '"{}"'.format("".join(chr(c) if 32 <= c < 127 else f"\\{c:02X}" for c in name.encode()))
