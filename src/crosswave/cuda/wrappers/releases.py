"""Makes a library's archive that of one release, without compiling the library again."""

from pathlib import Path

from crosswave.cuda import names
from crosswave.cuda.declarations import Function, read_declaration
from crosswave.cuda.wrappers.catalogue import CudaLibrary
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool


def set_release(archive: Path, library: CudaLibrary, toolchain: Toolchain) -> None:
    """A name whose parameters changed becomes a jump to the function that has the new ones.

    Its earlier form gets a name of its own, as the library calls it.
    """
    failure, member = f"cannot build lib{library.name}", archive.with_name("release.o")
    changed = _changed_symbols(library)
    if changed:
        renames = [f"--redefine-sym={name}={name}_earlier" for name in changed]
        run_tool([toolchain.tool("llvm-objcopy"), *renames, archive], failure)
    lines = [".hidden cw_cuda_version"]
    lines += _function("cw_cuda_version", f"movl ${library.release.number}, %eax; ret")
    for name, symbol in changed.items():
        lines += _function(name, f"jmp {symbol}@PLT")
    lines.append('.section .note.GNU-stack, "", @progbits\n')
    command = [*toolchain.compiler("clang"), "-Qunused-arguments", "-c", "-o", str(member)]
    run_tool([*command, "-x", "assembler", "-"], failure, stdin="\n".join(lines).encode())
    run_tool([toolchain.tool("llvm-ar"), "rcs", archive, member], failure)
    member.unlink()


def _changed_symbols(library: CudaLibrary) -> dict[str, str]:
    rows = (row for table in library.tables for row in names.changes(table, library.release))
    declared = (read_declaration(row) for row in rows if row.declaration)
    functions = (found for found in declared if isinstance(found, Function) and found.symbol)
    return {f.name + end: f.symbol + end for f in functions for end in ("", f.per_thread)}


def _function(name: str, body: str) -> list[str]:
    section = f'.section .text.{name}, "ax", @progbits'
    return [section, f".weak {name}", f".type {name}, @function", f"{name}: {body}"]
