"""Builds the checkers: a library that the runtime loads only when a program is to be watched."""

from pathlib import Path

from crosswave.emulator.host import host_isa
from crosswave.emulator.runtime_library import (
    DEVICE_SOURCES,
    FLAGS,
    HOSTED_LINK_FLAGS,
    hosted_library_in,
    library_in,
    runtime_folder,
    with_device,
)
from crosswave.emulator.units import compile_unit
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter

SOURCES = Path(__file__).with_name("checks")

_NAMES = {False: "libcrosswave-checks.so", True: "libcrosswave-hosted-checks.so"}
_FAILURE = "cannot build the checkers"
_SHARED_WITH_RUNTIME = ("observer.h", "allocation.h", "kernel_abi.h", "support.h", "support.cpp")


def checks_library(toolchain: Toolchain, reporter: Reporter, is_hosted: bool = False) -> Path:
    """If `is_hosted`, it is the one for the runtime that an interpreter loads."""
    isa, runtime = host_isa(), runtime_folder(toolchain, reporter)
    borrowed = [DEVICE_SOURCES / name for name in _SHARED_WITH_RUNTIME]
    files = [*sorted(SOURCES.iterdir()), *borrowed]
    key = digest(toolchain.identity, isa.name, digest_files([*files, Path(__file__)]))

    def fill(folder: Path) -> None:
        reporter.note("building the checkers (once)")
        # As one unit, so that the checkers of an access are inlined into one function.
        sources = [path for path in files if path.suffix == ".cpp"]
        command: list[str | Path] = [*toolchain.compiler(), *FLAGS, f"-march={isa.cpu}"]
        command += [f"-mprefer-vector-width={32 * isa.lanes}", "-fvisibility=hidden", "-Wno-psabi"]
        with scratch_folder() as scratch:
            code = scratch / "checks.o"
            command += ["-iquote", SOURCES, "-iquote", DEVICE_SOURCES, "-c", "-o", code]
            reporter.log(compile_unit(command, SOURCES.parent, sources, _FAILURE))
            for hosted, name in _NAMES.items():
                link: list[str | Path] = [*toolchain.linker(), code, "-shared", "-pthread", "-ldl"]
                link += with_device(
                    hosted_library_in(runtime, True) if hosted else library_in(runtime)
                )
                link += [*HOSTED_LINK_FLAGS, "-Wl,--exclude-libs,ALL"] if hosted else []
                run_tool([*link, f"-Wl,-soname,{name}", "-o", folder / name], _FAILURE)

    return ensure_folder(cache_root() / "runtime" / key, fill) / _NAMES[is_hosted]
