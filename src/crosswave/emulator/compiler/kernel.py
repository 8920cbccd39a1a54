"""Compiles one kernel of a prepared module, for one block shape, into a host library."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from crosswave.emulator.compiler.emit.writer import UNROLL
from crosswave.emulator.compiler.llvm.parser import parse_module
from crosswave.emulator.compiler.lower.functions import lower_program
from crosswave.emulator.compiler.module import PreparedModule, load_module
from crosswave.emulator.compiler.prelude import prelude
from crosswave.emulator.compiler.request import BlockShape, Request
from crosswave.emulator.compiler.vectorize import HostIr, vectorize
from crosswave.emulator.host import Isa
from crosswave.emulator.runtime_library import with_device
from crosswave.gpus.processors import PROCESSORS
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

# LLVM's simplifications without its vectorisers, then the form that the analysis needs.
_DEVICE_PASSES = (
    "internalize,globaldce,always-inline,{simplify},"
    "function(infer-address-spaces,sroa,early-cse,lower-switch,"
    "fix-irreducible,loop-simplify,lcssa),globaldce"
)
_SIMPLIFY = "thinlto-pre-link<O2>"
# The checkers must see the accesses that the user wrote, on their own lines: none that is moved,
# merged or speculated, and no fault dropped as undefined.
_SIMPLIFY_OBSERVED = (
    "forceattrs,cgscc(devirt<2>(inline,function(lower-expect,sroa,early-cse,instsimplify,"
    "simplifycfg,lower-constant-intrinsics,loop(loop-rotate,loop-unroll-full),sroa,early-cse,instsimplify,"
    "adce,simplifycfg)))"
)
_OBSERVED_OPTIONS = (
    "-force-remove-attribute=noinline",  # A local array is checked only where its size is known.
    *("-force-attribute=sanitize_thread", "-simplifycfg-merge-cond-stores=false"),
    # Only the shortest loops that ask are unrolled, such as that over the words of a shuffle.
    *(
        "-unroll-threshold=1",
        "-pragma-unroll-threshold=48",
        "-unroll-max-percent-threshold-boost=0",
    ),
)
_DEVICE_OPTIONS = ("-disable-promote-alloca-to-vector", "-amdgpu-unroll-threshold-local=300")
# No instcombine: it would turn masks back into vectors of i1, and it is slow on code this wide.
_HOST_PASSES = "-passes=mem2reg,early-cse,simplifycfg,loop-mssa(licm,loop-deletion){},adce"
_UNROLL = ",loop(loop-unroll-full),early-cse,simplifycfg,early-cse,simplifycfg"
_ONLY_WHERE_ASKED = ("-unroll-threshold=1", "-unroll-max-percent-threshold-boost=0")
# Past this many lines of host IR, the good register allocator takes seconds and grows faster than
# the code. Nearly every value of such a kernel lives in memory with either.
_LONGEST_WELL_ALLOCATED = 36_000


@dataclass(frozen=True)
class KernelCompiler:
    """`runtime` is the library that compiled kernels call, and `observer` the one that checks."""

    toolchain: Toolchain
    isa: Isa
    runtime: Path
    observer: Path | None = None

    @property
    def is_observed(self) -> bool:
        return self.observer is not None

    def compile(
        self, folder: Path, index: int, block: BlockShape, arguments_overlap: bool, output: Path
    ) -> None:
        module, bitcode = load_module(folder)
        kernel = module.kernels[index]
        request = Request(
            kernel=replace(kernel, name=_ir_name(kernel.name)),
            block=block,
            processor=PROCESSORS[module.target.partition(":")[0]],
            wave_size=module.wave_sizes[index],
            data_offsets=module.data_offsets,
            address_taken=module.address_taken,
            isa=self.isa,
            is_observed=self.is_observed,
            arguments_overlap=arguments_overlap,
        )
        ir = parse_module(self._device_ir(request, module, bitcode))
        self.assemble(vectorize(lower_program(ir, request), request, ir), output)

    def _tool(self, name: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
        command = [self.toolchain.tool(name), *arguments]
        return run_tool(command, f"{name} failed on this kernel", stdin=stdin).data

    def _device_ir(self, request: Request, module: PreparedModule, bitcode: Path) -> str:
        inputs: list[str | Path] = [
            "-",
            bitcode,
            *self.toolchain.device_libraries(
                request.processor, request.wave_size, flushes=module.flushes
            ),
        ]
        flags = ["--only-needed", "--suppress-warnings", "-o", "-"]
        linked = self._tool(
            "llvm-link", *flags, *inputs, stdin=os.fsencode(prelude(request, module.header))
        )
        passes = _DEVICE_PASSES.format(
            simplify=_SIMPLIFY_OBSERVED if self.is_observed else _SIMPLIFY
        )
        flags = [f"-mcpu={request.processor.name}", *_DEVICE_OPTIONS, f"-passes={passes}"]
        flags += _OBSERVED_OPTIONS * self.is_observed
        return self._tool("opt", "-S", *flags, stdin=linked).decode(errors="replace")

    def assemble(self, ir: HostIr, output: Path) -> None:
        optimised = self._tool("opt", *_host_passes(ir), "-o", "-", stdin=ir.text.encode())
        # The machine scheduler spreads chains out again, and the host runs out of order anyway.
        flags = ["-O2", "-enable-misched=false", "-filetype=obj", "-relocation-model=pic"]
        # A prologue that LLVM moves down still probes a large frame through r11, in use or not.
        flags.append("-enable-shrink-wrap=false")
        if ir.is_outlined or ir.text.count("\n") > _LONGEST_WELL_ALLOCATED:
            flags.append("-optimize-regalloc=false")
        with scratch_folder() as scratch:
            code = scratch / "kernel.o"
            self._tool("llc", *flags, "-o", code, stdin=optimised)
            # Without F16C a half is converted by a call, and an interpreter may have no libgcc.
            libgcc = self.toolchain.root.glob("lib/gcc/*/*/libgcc.a")
            inputs = filter(None, [code, *libgcc, *with_device(self.runtime), self.observer])
            # Machine code needs only the device, so it serves both fronts.
            flags = ["-shared", "-znow", "-znoexecstack", "--as-needed"]
            self._tool("ld.lld", *flags, *inputs, "-o", output)


def _host_passes(ir: HostIr) -> list[str]:
    if ir.width == 1:
        # A lane's loop is often short, and a remainder would be a second branch to mispredict.
        return ["-passes=default<O2>", "-unroll-runtime=false"]
    return [_HOST_PASSES.format(_UNROLL * (UNROLL in ir.text)), *_ONLY_WHERE_ASKED]


def _ir_name(name: str) -> str:
    """The name as LLVM prints it."""
    if re.fullmatch(r"[-\w.]+", name, re.ASCII):
        return name
    return '"{}"'.format("".join(chr(c) if 32 <= c < 127 else f"\\{c:02X}" for c in name.encode()))
