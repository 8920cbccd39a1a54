"""The service that compiles kernels for a running program. device/compiler.cpp asks it.

These are its jobs, and the `argument` fields of each:

    module  FOLDER  CODE_OBJECT  NEAR...         prepare a module
    expand  FOLDER  BUNDLE                       expand a compressed bundle
    kernel  FOLDER  CODE_OBJECT  WHAT            compile a kernel of the module above it
    adapter FOLDER  LIBRARY                      build a maths library's adapter

NEAR are folders, which choose among the debug files of a code object that several have built.
WHAT is "NUMBER OVERLAP X Y Z", where OVERLAP is 1 if the arguments may lead to the same memory.
If machine code is to run, a module's FOLDER ends in -image, and the one above a kernel in -isa.
NUMBER is then the address of the kernel's descriptor, and otherwise its index.
The result goes in FOLDER, unless that is found whole. The reply's log is empty for success, or
else the error to show.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from crosswave.binary.code_object import read_code_object, unstripped
from crosswave.binary.compression import read_compressed
from crosswave.binary.regions import Region
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.adapter_libraries import build_adapter
from crosswave.emulator.compiler.kernel import KernelCompiler
from crosswave.emulator.compiler.module import prepare_module
from crosswave.emulator.compiler.request import BlockShape
from crosswave.emulator.compiler.vectorize import HostIr
from crosswave.emulator.host import ISAS, Isa
from crosswave.llvm.worker import llvm_ready, with_llvm
from crosswave.toolchain.cache import ensure_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.locate import make_ready
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.service import Message, serve

_lasting = ExitStack()


def _expand(bundle: bytes, output: Path) -> None:
    packed = read_compressed(Region.of_bytes(bundle), verify_up_to=0)
    output.write_bytes(packed.plain(0, packed.plain_size).whole("a bundle"))


def _prepare_machine_code(
    code_object: bytes, folder: Path, compiler: KernelCompiler, *near: Path
) -> None:
    from crosswave.emulator.isa.image import Image  # Most programs never need it.

    if compiler.is_observed and (with_lines := unstripped(Region.of_bytes(code_object), near)):
        (folder / "unstripped").write_bytes(with_lines)
    Image(code_object).write_manifest(folder)


@cache
def _lifter(toolchain: Toolchain) -> Callable[[bytes, int, BlockShape, Isa, Path, bool], HostIr]:
    """LLVM's process stays, with the lifter loaded."""
    from crosswave.emulator.isa.kernel import host_ir

    _lasting.enter_context(llvm_ready(toolchain, host_ir.__module__))
    return lambda *given: with_llvm(toolchain, "cannot read the machine code", host_ir, *given)


def _ensure_module(folder: Path, code_object: bytes, compiler: KernelCompiler, *near: Path) -> Path:
    def fill(draft: Path) -> None:
        if folder.name.endswith("-image"):
            _prepare_machine_code(code_object, draft, compiler, *near)
        elif not folder.name.endswith("-isa"):
            code = read_code_object(code_object, near)
            prepare_module(code, draft, compiler.toolchain, compiler.is_observed)

    return ensure_folder(folder, fill)


def _handle(job: str, arguments: list[bytes], compiler: KernelCompiler) -> None:
    folder_name, *rest = arguments
    folder = Path(os.fsdecode(folder_name))
    make_ready(compiler.toolchain, Reporter())
    if job == "module":
        _ensure_module(folder, rest[0], compiler, *(Path(os.fsdecode(near)) for near in rest[1:]))
    elif job == "expand":
        ensure_folder(folder, lambda draft: _expand(rest[0], draft / "bundle"))
    elif job == "adapter":
        build_adapter(rest[0].decode(), folder, compiler.toolchain, compiler.runtime)
    else:
        number, overlap, *sizes = map(int, rest[1].split())
        module, block = _ensure_module(folder.parent, rest[0], compiler), BlockShape(*sizes)

        def fill(draft: Path) -> None:
            if module.name.endswith("-isa"):
                lift = _lifter(compiler.toolchain)
                ir = lift(rest[0], number, block, compiler.isa, module, compiler.is_observed)
                compiler.assemble(ir, draft / "kernel.so")
            else:
                compiler.compile(module, number, block, bool(overlap), draft / "kernel.so")

        ensure_folder(folder, fill)


def _main(root: str, rocm: str, isa_name: str, runtime: str, observer: str = "") -> None:
    toolchain = Toolchain(Path(root), rocm=Path(rocm) if rocm != "-" else None)
    checks = Path(observer) if observer else None
    compiler = KernelCompiler(toolchain, ISAS[isa_name], Path(runtime), checks)

    def answer(job: str, request: Message) -> Message:
        log = ""
        try:
            _handle(job, request["argument"], compiler)
        except CrosswaveError as error:
            log = "\n".join(filter(None, [str(error), error.diagnostic.log[:4000].rstrip()]))
        return {"log": [log.encode(errors="replace")]}

    gc.disable()  # While it compiles, nearly all that it allocates is still in use.
    gc.freeze()  # Nor need each collection go through the modules.
    serve(answer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
