"""The folders in which a linker finds what stands for AMD's libraries, and for OpenMP's."""

from pathlib import Path

from crosswave.build.companion import companion_key, leave_python_in_cache, write_companion
from crosswave.build.loader import HIP_LOADER, OPENMP_EXPORTS, OPENMP_LOADER, write_loader
from crosswave.cuda.wrappers.catalogue import cuda_libraries
from crosswave.gpus.tables import read_table
from crosswave.porting.names import TABLES
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.exports import exported_functions, hip_exports, soname_of
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import (
    RCCL,
    RCCL_HEADER,
    declared_names,
    maths_libraries,
    rccl,
    rccl_headers,
)
from crosswave.toolchain.process import run_tool

_LINKS = TABLES / "libraries/index/links.tsv"
_COMPANION = "interface/libcrosswave.a"
NO_MEMBERS = "!<arch>\n"
# What these hold under CUDA is in our headers, or is not needed.
EMPTY_LIBRARIES = (
    "libcudadevrt.a",
    "libculibos.a",
    "libnvToolsExt.a",
    "liblapack_static.a",
    "libnvrtc-builtins.a",
    "libnvrtc-builtins_static.a",
    "libnvptxcompiler_static.a",
)
# Clang's OpenMP code needs LLVM's runtime. That serves gcc's code too, and a program with both
# runtimes would ask one for the number of the other's thread.
_OPENMP = ("libomp.so", "libgomp.so")
_STATIC_CXX = ("libstdc++.a", "libgcc.a")


def library_folder(toolchain: Toolchain) -> Path:
    return _root(toolchain) / "lib64"


def loader_folder(toolchain: Toolchain) -> Path:
    """Comes first in our own links. Its libraries open the real ones as the program starts."""
    return _root(toolchain) / "loaders"


def placeholder_folder(toolchain: Toolchain) -> Path:
    """Empty files with the names of CUDA's libraries, for links that are given the real ones."""
    return _root(toolchain) / "placeholders"


def companion_archive(toolchain: Toolchain) -> Path:
    return _root(toolchain) / _COMPANION


def static_cxx_folder(toolchain: Toolchain) -> Path:
    """The private toolchain's C++ library, apart, so that only the links that ask for it get it."""
    return _root(toolchain) / "cxx"


def interface_folder(toolchain: Toolchain) -> Path:
    """Holds a library with the name and the exports of AMD's runtime, only to link against.

    GNU ld would follow the real one's dependencies, which may want a newer libstdc++ than its own.
    """
    return _root(toolchain) / "interface"


def maths_targets(toolchain: Toolchain) -> dict[str, str]:
    """CMake's target for each of AMD's maths libraries."""
    names = [*declared_names(toolchain), RCCL]
    return {row["hip"]: row["target"] for row in read_table(_LINKS) if row["hip"] in names}


def _root(toolchain: Toolchain) -> Path:
    def fill(draft: Path) -> None:
        libraries = draft / "lib64"
        libraries.mkdir()
        (draft / "placeholders").mkdir()
        for name in placeholders:
            (draft / "placeholders" / f"lib{name}.so").write_text(NO_MEMBERS)
        interface = root / "interface" / _write_interface(draft / "interface", toolchain)
        write_companion(draft / _COMPANION, toolchain)
        # Until ROCm 7 the runtime holds hipRTC. After that, the installed library must be found.
        runtimes = ["libamdhip64.so", *(["libhiprtc.so"] if toolchain.hip_version[0] < 7 else [])]
        _write_loaders(draft, root, runtimes, toolchain)
        _write_static_cxx(draft / "cxx", toolchain)
        for name in runtimes:
            (libraries / name).write_text(f'INPUT("{root / _COMPANION}" "{interface}")\n')
        for name in EMPTY_LIBRARIES:
            (libraries / name).write_text(NO_MEMBERS)
        for name in _OPENMP if toolchain.openmp_runtime.exists() else ():
            (libraries / name).symlink_to(toolchain.openmp_runtime)
        _write_maths_libraries(draft, root, toolchain)

    makers = [Path(__file__), Path(__file__).with_name("loader.py")]
    makers.append(rccl_headers(toolchain) / RCCL_HEADER)
    placeholders = [name for library in cuda_libraries().values() for name in library.link_names]
    inputs = [digest_files(makers), companion_key(), *declared_names(toolchain), *placeholders]
    leave_python_in_cache()
    root = cache_root() / "libraries" / digest(toolchain.identity, *inputs)
    return ensure_folder(root, fill)


def _write_loaders(draft: Path, root: Path, runtimes: list[str], toolchain: Toolchain) -> None:
    (draft / "loaders").mkdir()
    (draft / "loaders" / OPENMP_EXPORTS).write_text("{ GOMP_*; omp_*; };\n")
    soname, versions = hip_exports(toolchain.hip_runtime)
    names = [name for names in versions.values() for name in names]
    wanted = {HIP_LOADER: (toolchain.hip_runtime, soname, names, runtimes)}
    if (openmp := toolchain.openmp_runtime).exists():
        wanted[OPENMP_LOADER] = openmp, soname_of(openmp), exported_functions(openmp), list(_OPENMP)
    for archive, (library, soname, names, scripts) in wanted.items():
        write_loader(draft / "loaders" / archive, library, soname, names, toolchain)
        script = f'GROUP("{root / "loaders" / archive}" "{root / _COMPANION}")\n'
        for name in scripts:
            (draft / "loaders" / name).write_text(script)


def _write_static_cxx(folder: Path, toolchain: Toolchain) -> None:
    """Their debug information would be most of a small program."""
    folder.mkdir()
    for name in _STATIC_CXX:
        files = next(toolchain.root.glob(f"lib/gcc/*/*/{name}")), folder / name
        run_tool([toolchain.tool("llvm-objcopy"), "--strip-debug", *files], f"cannot copy {name}")


def _write_interface(folder: Path, toolchain: Toolchain) -> str:
    """Returns the file's name."""
    soname, versions = hip_exports(toolchain.hip_runtime)
    folder.mkdir()
    script = folder / "versions"
    script.write_text("".join(f"{v} {{ global: {'; '.join(n)}; }};" for v, n in versions.items()))
    names = [name for names in versions.values() for name in names]
    _write_stand_in(folder / soname, names, toolchain, "-Xlinker", f"--version-script={script}")
    return soname


def _write_maths_libraries(draft: Path, root: Path, toolchain: Toolchain) -> None:
    """Programs link without AMD's libraries, and need only those that they call when they run."""
    (draft / "maths").mkdir()
    for library in (*maths_libraries(toolchain), rccl(toolchain)):
        _write_stand_in(draft / "maths" / library.soname, library.routines, toolchain)
        script = f'INPUT(AS_NEEDED("{root / "maths" / library.soname}"))\n'
        (draft / "lib64" / f"lib{library.name}.so").write_text(script)


def _write_stand_in(path: Path, names: list[str], toolchain: Toolchain, *more: str) -> None:
    text = "".join(f".globl {name}; .type {name}, @function; {name}: ud2\n" for name in names)
    flags = ["-shared", "-nostdlib", f"-Wl,-soname,{path.name},-z,noexecstack", "-o", str(path)]
    command = [*toolchain.linker(), *flags, *more, "-x", "assembler", "-"]
    run_tool(command, f"cannot make a stand-in for {path.name}", stdin=text.encode())
