"""Builds the checkers: a library that the runtime loads only when a program is to be watched."""

from pathlib import Path

from crosswave.emulator.host import host_isa
from crosswave.emulator.runtime_library import FLAGS, library_in, runtime_folder
from crosswave.emulator.runtime_library import SOURCES as RUNTIME_SOURCES
from crosswave.emulator.units import compile_unit
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.reporter import Reporter

SOURCES = Path(__file__).with_name("checks")

_NAME = "libcrosswave-checks.so"
_SHARED_WITH_RUNTIME = ("observer.h", "heap.h", "kernel_abi.h", "support.h", "support.cpp")


def checks_library(toolchain: Toolchain, reporter: Reporter) -> Path:
    isa, runtime = host_isa(), library_in(runtime_folder(toolchain, reporter))
    borrowed = [RUNTIME_SOURCES / name for name in _SHARED_WITH_RUNTIME]
    files = [*sorted(SOURCES.iterdir()), *borrowed]
    key = digest(toolchain.identity, isa.name, digest_files([*files, Path(__file__)]))

    def fill(folder: Path) -> None:
        reporter.note("building the checkers (once)")
        # As one unit, so that the checkers of an access are inlined into one function.
        sources = [path for path in files if path.suffix == ".cpp"]
        command: list[str | Path] = [*toolchain.linker(), *FLAGS, f"-march={isa.cpu}"]
        command += [f"-mprefer-vector-width={32 * isa.lanes}", "-fvisibility=hidden", "-Wno-psabi"]
        command += ["-iquote", SOURCES, "-iquote", RUNTIME_SOURCES, "-shared", "-pthread", "-ldl"]
        command += [runtime, "-o", folder / _NAME]
        reporter.log(compile_unit(command, SOURCES.parent, sources, "cannot build the checkers"))

    return ensure_folder(cache_root() / "runtime" / key, fill) / _NAME
