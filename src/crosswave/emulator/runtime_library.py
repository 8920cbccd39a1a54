"""Builds our libamdhip64, against the HIP headers in use, to export just what AMD's exports."""

import re
from pathlib import Path

from crosswave.emulator.adapter_libraries import write_fronts
from crosswave.emulator.units import compile_unit
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.exports import hip_exports
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import RCCL_HEADER, declared_names, rccl_headers
from crosswave.toolchain.process import in_parallel, run_tool
from crosswave.toolchain.reporter import Reporter

SOURCES = Path(__file__).with_name("runtime")
COMPANION = Path(__file__).parent.parent / "companion"
FLAGS = ("-std=c++20", "-O2", "-fPIC", "-fno-semantic-interposition", "-Wall", "-Wextra")

_FAILURE = "cannot build the emulator's runtime"
# Programs built by the private toolchain need these in its versions, wherever they were built.
_COMPANIONS = ("libstdc++.so.6", "libgcc_s.so.1")
# NumPy has by then loaded the machine's C++ library, which may be older than ours.
HOSTED_LINK_FLAGS = ("-static-libstdc++", "-static-libgcc")
_HOSTED = {False: "hosted", True: "checked"}
_BATCHES = 4  # Sources are compiled several at a time, as the headers cost more than they do.
# The calls that set the last error: all but those that are about errors.
_SETS_ERROR = re.compile(r"hip(?!\w*(Last|Get)Error)[A-Z]\w*|__hip\w+CallConfiguration")
_LINK_FLAGS = (
    "-shared",
    "-pthread",
    "-ldl",
    "-Wl,-rpath,$ORIGIN,-z,nodelete,--no-undefined,-Bsymbolic",
)


def runtime_folder(toolchain: Toolchain, reporter: Reporter) -> Path:
    """The folder to put on LD_LIBRARY_PATH."""
    makers = [Path(__file__), Path(__file__).with_name("adapter_libraries.py")]
    makers.append(rccl_headers(toolchain) / RCCL_HEADER)
    sources = digest_files([*SOURCES.iterdir(), *companion_files(), *makers])
    key = digest(toolchain.identity, sources, *declared_names(toolchain))

    def fill(folder: Path) -> None:
        reporter.note("building the emulator's runtime (once)")
        with scratch_folder() as scratch:
            _build(toolchain, scratch, folder)

    return ensure_folder(cache_root() / "runtime" / key, fill)


def companion_files() -> list[Path]:
    """The runtime asks Python for work as programs do, and its hipRTC is built as NVRTC is."""
    return list(COMPANION.iterdir())


def library_in(folder: Path) -> Path:
    return next(folder.glob("libamdhip64.so.*"))


def hosted_library_in(folder: Path, is_observed: bool = False) -> Path:
    """The same runtime for an interpreter to load, even beside AMD's. See runtime/hosted.h.

    An observer sees all that its runtime does, so checked kernels get a second copy.
    """
    return folder / f"libcrosswave-{_HOSTED[is_observed]}.so"


def compile_command(toolchain: Toolchain) -> list[str]:
    return [
        *toolchain.compiler(),
        *FLAGS,
        "-D__HIP_PLATFORM_AMD__",
        "-idirafter",
        str(toolchain.include),
    ]


def _build(toolchain: Toolchain, scratch: Path, folder: Path) -> None:
    soname, versions = hip_exports(toolchain.hip_runtime)
    names = [name for own in versions.values() for name in own]
    sources = sorted(SOURCES.glob("*.cpp"))
    units = [(sources[n::_BATCHES], "") for n in range(_BATCHES)]
    plain = [name for name in names if not name.endswith("_spt")]
    entered = {name for name in plain if _SETS_ERROR.fullmatch(name)}
    stubs = [f"ENTRY({n})" if n in entered else f"UNLESS_DEFINED({n}, {n})" for n in plain]
    renames = scratch / "renames.h"
    renames.write_text("".join(f"#pragma redefine_extname {n} emulated_{n}\n" for n in entered))
    forms = [f"PER_THREAD_FORM({name[:-4]})" for name in names if name.endswith("_spt")]
    units.append(([SOURCES / "exports.h"], "\n".join([*stubs, *forms])))

    def make_object(index: int) -> str:
        output, (files, ending) = str(scratch / f"{index}.o"), units[index]
        command = [*compile_command(toolchain), "-iquote", str(SOURCES), "-c", "-o", output]
        command += [] if ending else ["-include", str(renames)]
        compile_unit(command, SOURCES, files, _FAILURE, ending)
        return output

    script = scratch / "versions"
    nodes = [f"{version} {{ global: {'; '.join(own)}; }};" for version, own in versions.items()]
    link = [*toolchain.linker(), *in_parallel(make_object, range(len(units))), *_LINK_FLAGS]
    link += ["-Xlinker", f"--version-script={script}"]

    def make_library(path: Path, version: str, *flags: str) -> None:
        """Its own version keeps a kernel from calling another copy in the same process."""
        script.write_text("\n".join([*nodes, f"{version} {{ global: crosswave_*; local: *; }};"]))
        run_tool([*link, *flags, f"-Wl,-soname,{path.name}", "-o", path], _FAILURE)

    make_library(folder / soname, "crosswave")
    for is_observed, name in _HOSTED.items():
        flags = [*HOSTED_LINK_FLAGS, "-Wl,--defsym=is_hosted_library=hipInit"]
        make_library(hosted_library_in(folder, is_observed), f"crosswave_{name}", *flags)
    (folder / "libamdhip64.so").symlink_to(soname)
    write_fronts(toolchain, folder / soname)
    for name in _COMPANIONS:
        (folder / name).symlink_to(toolchain.root / "lib" / name)
