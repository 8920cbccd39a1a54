"""Links objects into a program that uses AMD's real runtime."""

import os
from collections.abc import Sequence
from pathlib import Path

from crosswave.build.messages import explained
from crosswave.build.options import BuildOptions
from crosswave.build.steps import Product, cached_step, read_dependency_file
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

# HIP's runtime takes the place of these.
_CUDA_RUNTIME_LIBRARIES = {"cudart", "cudart_static", "cudadevrt", "cuda", "amdhip64"}
_SYSTEM_FOLDERS = ("/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib")


def link_program(inputs: Sequence[Path], options: BuildOptions, toolchain: Toolchain) -> Product:
    folders = [folder.absolute() for folder in options.library_folders]
    libraries = [name for name in options.libraries if name not in _CUDA_RUNTIME_LIBRARIES]
    inputs = [path.absolute() for path in inputs]
    command = [*toolchain.linker(), *map(str, inputs), *(f"-L{folder}" for folder in folders)]
    command += [_library_operand(name, folders, toolchain) for name in libraries]
    command += [str(toolchain.hip_runtime), "-pthread", "-ldl", "-lrt"]
    # RUNPATH, unlike RPATH, lets LD_LIBRARY_PATH put the emulator in the real runtime's place.
    command += ["-Wl,--enable-new-dtags", "-Wl,--allow-shlib-undefined"]
    shared_inputs = [path.parent for path in inputs if ".so" in path.suffixes]
    for folder in (toolchain.hip_runtime.parent, *folders, *shared_inputs):
        command += ["-Xlinker", "-rpath", "-Xlinker", str(folder)]

    def make(scratch: Path) -> Product:
        program, dependencies = scratch / "program", scratch / "program.d"
        outputs = ["-o", str(program), "-Xlinker", f"--dependency-file={dependencies}"]
        linked = run_tool([*command, *outputs], "cannot link the program")
        read = [p for p in read_dependency_file(dependencies) if not _is_ours(p, toolchain)]
        candidates = [path for name in libraries for path in _candidates(name, folders)]
        return Product(program, [*read, *candidates], linked.log)

    with explained():
        return cached_step([toolchain.identity, os.environ.get("LIBRARY_PATH", ""), *command], make)


def _is_ours(path: Path, toolchain: Toolchain) -> bool:
    return path.is_relative_to(toolchain.root)


def _candidates(library: str, folders: Sequence[Path]) -> list[Path]:
    return [folder / f"lib{library}{suffix}" for folder in folders for suffix in (".so", ".a")]


def _library_operand(library: str, folders: Sequence[Path], toolchain: Toolchain) -> str:
    """The private toolchain has its own C and C++ libraries. Any other is the machine's."""
    if toolchain.private:
        own = [*folders, toolchain.sysroot / "usr/lib64", *toolchain.root.glob("lib/gcc/*/*")]
        if not any(path.exists() for path in _candidates(library, own)):
            for path in _candidates(library, [Path(folder) for folder in _SYSTEM_FOLDERS]):
                if path.exists():
                    return str(path)
    return f"-l{library}"
