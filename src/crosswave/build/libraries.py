"""The folder in which a linker finds `libcudart` and its kin. Each stands for AMD's runtime."""

from pathlib import Path

from crosswave.toolchain.cache import cache_root, digest, ensure_folder
from crosswave.toolchain.exports import hip_exports
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_RUNTIMES = (
    "libcudart.so",
    "libcudart_static.a",
    "libcuda.so",
    "stubs/libcuda.so",
    "libamdhip64.so",
)
# What these hold under CUDA is in our headers, or is not needed.
_EMPTY = ("libcudadevrt.a", "libculibos.a", "libnvToolsExt.a")
# Clang's OpenMP code needs LLVM's runtime. That serves gcc's code too, and a program with both
# runtimes would ask one for the number of the other's thread.
_OPENMP = ("libomp.so", "libgomp.so")


def library_folder(toolchain: Toolchain) -> Path:
    return _root(toolchain) / "lib64"


def interface_folder(toolchain: Toolchain) -> Path:
    """Holds a library with the name and the exports of AMD's runtime, only to link against.

    GNU ld would follow the real one's dependencies, which may want a newer libstdc++ than its own.
    """
    return _root(toolchain) / "interface"


def _root(toolchain: Toolchain) -> Path:
    def fill(draft: Path) -> None:
        libraries = draft / "lib64"
        (libraries / "stubs").mkdir(parents=True)
        # gcc looks in ../lib or ../lib64 from a folder of LIBRARY_PATH before it looks in its own.
        (draft / "lib").symlink_to("lib64")
        interface = root / "interface" / _write_interface(draft / "interface", toolchain)
        for name in _RUNTIMES:
            (libraries / name).write_text(f'INPUT("{interface}")\n')
        for name in _EMPTY:
            (libraries / name).write_text("!<arch>\n")
        for name in _OPENMP if toolchain.openmp_runtime.exists() else ():
            (libraries / name).symlink_to(toolchain.openmp_runtime)

    root = cache_root() / "libraries" / digest(toolchain.identity, Path(__file__).read_bytes())
    return ensure_folder(root, fill)


def _write_interface(folder: Path, toolchain: Toolchain) -> str:
    """Returns the file's name."""
    soname, versions = hip_exports(toolchain.hip_runtime)
    names = [name for names in versions.values() for name in names]
    text = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names)
    folder.mkdir()
    script = folder / "versions"
    script.write_text("".join(f"{v} {{ global: {'; '.join(n)}; }};" for v, n in versions.items()))
    flags = ["-shared", "-nostdlib", "-fPIC", f"-Wl,-soname,{soname}", "-o", str(folder / soname)]
    flags += ["-Xlinker", f"--version-script={script}", "-x", "c", "-"]
    run_tool([*toolchain.linker(), *flags], "cannot make libcudart", stdin=text.encode())
    return soname
