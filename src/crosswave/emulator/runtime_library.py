"""Builds the emulated device, and our libamdhip64 on it.

That is built against the HIP headers in use, to export just what AMD's exports.
"""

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

HIP_SOURCES, DEVICE_SOURCES = (Path(__file__).with_name(name) for name in ("hip", "device"))
DEVICE_LIBRARY = "libcrosswave-device.so"
COMPANION = Path(__file__).parent.parent / "companion"
FLAGS = ("-std=c++20", "-O2", "-fPIC", "-fno-semantic-interposition", "-Wall", "-Wextra")

_FAILURE = "cannot build the emulator's runtime"
# Programs built by the private toolchain need these in its versions, wherever they were built.
_COMPANIONS = ("libstdc++.so.6", "libgcc_s.so.1")
# NumPy has by then loaded the machine's C++ library, which may be older than ours.
HOSTED_LINK_FLAGS = ("-static-libstdc++", "-static-libgcc")
_HOSTED = {False: "hosted", True: "checked"}
_BATCHES = 3  # Sources are compiled several at a time, as the headers cost more than they do.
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
    sources = digest_files(
        [*HIP_SOURCES.iterdir(), *DEVICE_SOURCES.iterdir(), *companion_files(), *makers]
    )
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


def with_device(library: Path) -> list[Path]:
    """What to link against, to call that runtime. An interpreter's has its own device inside."""
    is_hosted = library.name.startswith("libcrosswave-")
    return [library] if is_hosted else [library, library.with_name(DEVICE_LIBRARY)]


def hosted_library_in(folder: Path, is_observed: bool = False) -> Path:
    """The same runtime for an interpreter to load, even beside AMD's. See device/messages.h.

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
        *("-iquote", str(DEVICE_SOURCES)),
    ]


def _build(toolchain: Toolchain, scratch: Path, folder: Path) -> None:
    soname, versions = hip_exports(toolchain.hip_runtime)
    names = [name for own in versions.values() for name in own]
    sources = sorted(HIP_SOURCES.glob("*.cpp"))
    units = [(sources[n::_BATCHES], "") for n in range(_BATCHES)]
    plain = [name for name in names if not name.endswith("_spt")]
    entered = {name for name in plain if _SETS_ERROR.fullmatch(name)}
    stubs = [f"ENTRY({n})" if n in entered else f"UNLESS_DEFINED({n}, {n})" for n in plain]
    renames = scratch / "renames.h"
    renames.write_text("".join(f"#pragma redefine_extname {n} emulated_{n}\n" for n in entered))
    forms = [f"PER_THREAD_FORM({name[:-4]})" for name in names if name.endswith("_spt")]
    units.append(([HIP_SOURCES / "exports.h"], "\n".join([*stubs, *forms])))

    units += [(sorted(DEVICE_SOURCES.glob("*.cpp")), ""), ([COMPANION / "service.c"], "")]

    def make_object(index: int) -> str:
        output, (files, ending) = str(scratch / f"{index}.o"), units[index]
        command = [*compile_command(toolchain), "-c", "-o", output]
        command += ["-include", str(renames)] if index < _BATCHES else []
        compile_unit(command, files[0].parent, files, _FAILURE, ending)
        return output

    *front, device, service = in_parallel(make_object, range(len(units)))
    script = scratch / "versions"
    nodes = [f"{version} {{ global: {'; '.join(own)}; }};" for version, own in versions.items()]

    def make_library(path: Path, exports: list[str], *inputs: str | Path) -> None:
        script.write_text("\n".join(exports))
        link = [*toolchain.linker(), *inputs, service, *_LINK_FLAGS, f"-Wl,-soname,{path.name}"]
        run_tool([*link, "-Xlinker", f"--version-script={script}", "-o", path], _FAILURE)

    def own(version: str, more: str = "") -> str:
        """Its own version keeps a kernel from calling another copy in the same process."""
        return f"{version} {{ global: crosswave_*; {more} local: *; }};"

    for_fronts = own("crosswave_device", 'extern "C++" { crosswave::*; };')
    make_library(folder / DEVICE_LIBRARY, [for_fronts], device)
    make_library(folder / soname, [*nodes, own("crosswave")], *front, folder / DEVICE_LIBRARY)
    for is_observed, name in _HOSTED.items():
        inputs = [*front, device, *HOSTED_LINK_FLAGS, "-Wl,--defsym=is_hosted_library=hipInit"]
        exports = [*nodes, own(f"crosswave_{name}")]
        make_library(hosted_library_in(folder, is_observed), exports, *inputs)
    (folder / "libamdhip64.so").symlink_to(soname)
    write_fronts(toolchain, folder / soname)
    for name in _COMPANIONS:
        (folder / name).symlink_to(toolchain.root / "lib" / name)
