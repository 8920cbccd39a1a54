"""The folder in which a linker finds `libcudart` and its kin. Each stands for AMD's runtime."""

import tempfile
from pathlib import Path

from crosswave.toolchain.cache import cache_root, digest, ensure_folder
from crosswave.toolchain.exports import hip_exports
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_INTERFACE = "hip-interface.so"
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
    def fill(draft: Path) -> None:
        _write_interface(draft / _INTERFACE, toolchain)
        (draft / "stubs").mkdir()
        for name in _RUNTIMES:
            (draft / name).write_text(f'INPUT("{folder / _INTERFACE}")\n')
        for name in _EMPTY:
            (draft / name).write_text("!<arch>\n")
        for name in _OPENMP if toolchain.openmp_runtime.exists() else ():
            (draft / name).symlink_to(toolchain.openmp_runtime)

    folder = cache_root() / "libraries" / digest(toolchain.identity, Path(__file__).read_bytes())
    return ensure_folder(folder, fill)


def _write_interface(path: Path, toolchain: Toolchain) -> None:
    """A library to link against, with the real one's name and exports. It is never loaded.

    GNU ld would follow the real one's dependencies, which may want a newer libstdc++ than its own.
    """
    soname, versions = hip_exports(toolchain.hip_runtime)
    text = "".join(f"void {name}(void) {{}}\n" for names in versions.values() for name in names)
    with tempfile.NamedTemporaryFile("w", prefix="crosswave-") as script:
        script.writelines(f"{v} {{ global: {'; '.join(n)}; }};\n" for v, n in versions.items())
        script.flush()
        flags = ["-shared", "-nostdlib", "-fPIC", f"-Wl,-soname,{soname}"]
        flags += ["-Xlinker", f"--version-script={script.name}", "-x", "c", "-", "-o", str(path)]
        run_tool([*toolchain.linker(), *flags], "cannot make libcudart", stdin=text.encode())
