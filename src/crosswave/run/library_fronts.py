"""Small libraries with the names of AMD's maths libraries, which get the real ones when called.

A command under `crosswave exec` may build and start any program, and CUDA's shared libraries open
AMD's as late as they can. So what will be needed is not known in advance.
"""

from pathlib import Path

from crosswave.build.libraries import companion_archive
from crosswave.build.loader import write_loader
from crosswave.emulator.runtime_library import COMPANION
from crosswave.toolchain.amd_libraries import Supply, amd_libraries
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import RCCL, declared_names, maths_libraries, rccl
from crosswave.toolchain.process import in_parallel, run_tool

_SOURCE = Path(__file__).with_name("library_front.c")
_FAILURE = "cannot make the fronts of AMD's libraries"
_FLAGS = ("-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-O1", "-fPIC")

# hipBLAS opens rocSOLVER itself, and looks for these. Few programs call them, and it is huge.
_SOLVER = "rocsolver"
_SOLVER_FORMS = {
    ("getrf", "getrf_npvt", "getrs", "gels"): ("", "_batched", "_strided_batched"),
    ("geqrf",): ("", "_ptr_batched", "_strided_batched"),
    ("getri", "getri_npvt"): ("_outofplace_batched",),
}
_SOLVER_ROUTINES = [
    f"{_SOLVER}_{precision}{stem}{form}"
    for stems, forms in _SOLVER_FORMS.items()
    for stem in stems
    for form in forms
    for precision in "sdcz"
]


def has_whole_front(name: str, toolchain: Toolchain) -> bool:
    """Whether a program that links the library can start with the front alone."""
    return name in (*declared_names(toolchain), RCCL)


def front_folders(supply: Supply, toolchain: Toolchain) -> list[Path]:
    """One for each library that is not ready."""
    request = " ".join([str(supply.runtime), *(each.name for each in supply.processors)])
    makers = digest_files([_SOURCE, Path(__file__)])
    key = digest(str(companion_archive(toolchain)), request, makers)
    root = ensure_folder(
        cache_root() / "runtime" / key, lambda draft: _write_fronts(draft, request, toolchain)
    )
    lacking = (each for each in amd_libraries().values() if not supply.is_ready(each))
    return [root / each.name for each in lacking if (root / each.name).is_dir()]


def _write_fronts(draft: Path, request: str, toolchain: Toolchain) -> None:
    declared = (*maths_libraries(toolchain), rccl(toolchain))
    fronts = {each.name: (each.soname, each.routines) for each in declared}
    fronts[_SOLVER] = amd_libraries()[_SOLVER].sonames[0], _SOLVER_ROUTINES
    clang = toolchain.compiler("clang")

    def write(name: str) -> None:
        soname, routines = fronts[name]
        jumps, real = scratch / f"{name}.a", toolchain.hip_runtime.with_name(soname)
        write_loader(jumps, real, soname, routines, toolchain, is_eager=False)
        (draft / name).mkdir()
        command = [*clang, f"--ld-path={toolchain.tool('ld.lld')}", "-shared", str(fetcher)]
        command += ["-Wl,--whole-archive", str(jumps), "-Wl,--no-whole-archive"]
        command += [str(companion_archive(toolchain)), "-ldl", f"-Wl,-soname,{soname}"]
        run_tool([*command, "-o", draft / name / soname], _FAILURE)

    with scratch_folder() as scratch:
        fetcher = scratch / "fetcher.o"
        flags = [*_FLAGS, f"-I{COMPANION}", f'-DREQUEST="{request}"']
        run_tool([*clang, *flags, "-c", _SOURCE, "-o", fetcher], _FAILURE)
        in_parallel(write, list(fronts))
