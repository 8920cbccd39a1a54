"""Links objects into a program or a shared library that uses AMD's real runtime."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from crosswave.binary.elf import MAGIC, Elf
from crosswave.binary.regions import Region
from crosswave.build.blockers import explained
from crosswave.build.cuda_links import CUDART_OPTION, cuda_operands
from crosswave.build.device_link import link_device_code, unlinked_units
from crosswave.build.libraries import (
    library_folder,
    loader_folder,
    placeholder_folder,
    static_cxx_folder,
)
from crosswave.build.loader import HIP_LOADER, OPENMP_EXPORTS, OPENMP_LOADER
from crosswave.build.options import BuildOptions
from crosswave.build.steps import Product, cached_step
from crosswave.cuda.level import Release
from crosswave.toolchain.dependency_files import read_dependency_file
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import declared_names
from crosswave.toolchain.process import run_tool

# A file to link, or a flag of the linker's driver with its value joined. Their order matters.
LinkItem = Path | str

_FAILURE = "cannot link the program"
_USUAL_ROCM = re.compile(r"/opt/rocm(-[\d.]+)?/")  # A path that tells nothing of the builder.
_SYSTEM_FOLDERS = ("/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib")


def link_program(
    inputs: Sequence[Path], options: BuildOptions, toolchain: Toolchain, output: Path | None
) -> Product:
    """The program, in the cache. From `output`, it finds its shared libraries where the link did.

    The maths libraries need no naming, as a program depends only on those that it calls.
    """
    folders = [folder.absolute() for folder in options.library_folders]
    files = [path.absolute() for path in inputs]
    items: list[LinkItem] = [f"-L{folder}" for folder in folders]
    for path in files:
        # The linker would record the whole path of a shared library that has no soname.
        namesakes = filter(Path.exists, _candidates(f":{path.name}", _folders(items)))
        by_name = _is_shared(path) and path.samefile(next(namesakes, path))
        items += [f"-L{path.parent}", f"-l:{path.name}"] if by_name else [path]
    items += [f"-l{name}" for name in (*options.libraries, *declared_names(toolchain))]
    with_shared = [folder for folder in options.library_folders if any(folder.glob("*.so*"))]
    for folder in (*with_shared, *(path.parent for path in inputs if _is_shared(path))):
        items += ["-Xlinker", f"-rpath={_as_seen_from(output, folder)}"]
    command = link_command(with_device_link(items, toolchain), options.release, toolchain)

    def make(scratch: Path) -> Product:
        program, listing = scratch / "program", scratch / "program.d"
        # The machine's linker may be too old to list what it reads.
        flags = [] if toolchain.host else ["-Xlinker", f"--dependency-file={listing}"]
        linked = run_tool([*command, "-o", program, *flags], _FAILURE)
        read = files if toolchain.host else read_dependency_file(listing)
        read = [path for path in read if not path.is_relative_to(toolchain.root)]
        candidates = [path for name in options.libraries for path in _candidates(name, folders)]
        return Product(program, [*read, *candidates], linked.log)

    with explained():
        return cached_step([toolchain.identity, os.environ.get("LIBRARY_PATH", ""), *command], make)


def loads_cxx_library(items: Sequence[LinkItem], toolchain: Toolchain) -> bool:
    """Whether a shared library brings the machine's C++ library, which all must then use."""
    files = _linked_files(items, toolchain)
    return any(_needs_cxx_library(Region.of_file(path)) for path in files if _is_shared(path))


def _linked_files(items: Sequence[LinkItem], toolchain: Toolchain) -> list[Path]:
    listed = filter(None, os.environ.get("LIBRARY_PATH", "").split(os.pathsep))
    folders = [placeholder_folder(toolchain), library_folder(toolchain), *_folders(items)]
    folders += map(Path, (*listed, *_SYSTEM_FOLDERS))
    files = [item for item in items if isinstance(item, Path)]
    for item in items:
        if isinstance(item, str) and item.startswith("-l"):
            files += [path for path in _candidates(item[2:], folders) if path.is_file()][:1]
    return [path for path in dict.fromkeys([*files, *static_inputs(items)]) if path.is_file()]


def _holds_cxx_library(items: Sequence[LinkItem], toolchain: Toolchain) -> bool:
    """An older one of the machine's would serve neither our headers nor the private runtime."""
    if not toolchain.host:
        return True
    is_older = toolchain.has_private_hip and 0 < toolchain.host.gcc_version < toolchain.gcc_version
    return is_older and "-shared" not in items and not loads_cxx_library(items, toolchain)


def _needs_cxx_library(file: Region) -> bool:
    if file.head(len(MAGIC)) != MAGIC:
        return False
    elf = Elf(file)
    names = elf.section(".dynstr")
    return bool(names and b"\0libstdc++.so" in elf.content(names).whole("the names"))


def _is_shared(path: Path) -> bool:
    return ".so" in path.suffixes and path.suffix not in (".o", ".a")


def _as_seen_from(output: Path | None, folder: Path) -> str:
    """Relative to the program within one project, so that it names no more than the user did."""
    if output:
        home, there = output.parent.resolve(), folder.resolve()
        if there.is_relative_to(home) or not (folder.is_absolute() or output.is_absolute()):
            return f"$ORIGIN/{os.path.relpath(there, home)}"
    return str(folder.absolute())


def link_to(output: Path, items: Sequence[LinkItem], release: Release, toolchain: Toolchain) -> str:
    """Returns what the linker printed."""
    with explained():
        return run_tool([*link_command(items, release, toolchain), "-o", output], _FAILURE).log


def link_command(
    items: Sequence[LinkItem], release: Release, toolchain: Toolchain, libraries: Path | None = None
) -> list[str]:
    """With the toolkit's `libraries`, it suits any objects: CMake copies it for its own links."""
    command = [str(toolchain.host.path)] if toolchain.host else toolchain.linker()
    own = [loader_folder(toolchain)]
    own += [libraries] if libraries else [placeholder_folder(toolchain), library_folder(toolchain)]
    folders = [*own, *_folders(items)]
    flags = [item for item in items if isinstance(item, str)]
    items = [item for item in items if not str(item).startswith(CUDART_OPTION)]
    # As under nvcc, libraries may come before the objects that need them.
    command += [*(f"-L{folder}" for folder in own), "-Wl,--start-group"]
    command += [_operand(item, folders, toolchain) for item in items]
    if libraries:
        command += ["-lcudadevrt", "-lcudart_static"]
    else:
        command += cuda_operands(flags, _linked_files(items, toolchain), release, toolchain)
    command += ["-lrt", "-lpthread", "-ldl", "-Wl,--end-group"]
    if toolchain.host:
        command += ["-lstdc++", "-lm"]  # In case it is gcc and not g++.
    if _holds_cxx_library(items, toolchain):
        # The unwinder stays shared, as a process can have only one.
        command += [f"-L{static_cxx_folder(toolchain)}", "-static-libstdc++", "-lgcc"]
        command.append("-Wl,--exclude-libs=libstdc++.a")
    if "-shared" in items:  # Only a program lends the loaders' functions to other files.
        command.append(f"-Wl,--exclude-libs={HIP_LOADER}:{OPENMP_LOADER}")
    elif "-lomp" in items or "-lgomp" in items:  # Libraries that gcc built then join its team.
        command += ["-Xlinker", f"--dynamic-list={loader_folder(toolchain) / OPENMP_EXPORTS}"]
    # RUNPATH, unlike RPATH, lets LD_LIBRARY_PATH put the emulator in the real runtime's place.
    command += ["-Wl,--enable-new-dtags", "-Wl,--allow-shlib-undefined"]
    for folder in dict.fromkeys([toolchain.hip_runtime.parent, toolchain.openmp_runtime.parent]):
        if _USUAL_ROCM.match(str(folder)):
            command += ["-Xlinker", f"-rpath={folder}"]
    return command


def with_device_link(items: Sequence[LinkItem], toolchain: Toolchain) -> list[LinkItem]:
    units = unlinked_units(static_inputs(items), toolchain)
    return [*items, link_device_code(units, toolchain).path] if units else list(items)


def static_inputs(items: Sequence[LinkItem]) -> list[Path]:
    """The objects and archives among the items, and the archives that their -l flags name."""
    files = []
    for item in items:
        if isinstance(item, Path):
            files.append(item)
        elif item.startswith("-l"):
            files += [path for path in _candidates(item[2:], _folders(items)) if path.is_file()][:1]
        else:  # Such as -Wl,--whole-archive,libkernels.a
            named = (Path(word) for word in item.split(",") if word.endswith((".a", ".o")))
            files += [path for path in named if os.path.isfile(path)]  # noqa: PTH113
    return [path for path in files if not _is_shared(path)]


def _folders(items: Sequence[LinkItem]) -> list[Path]:
    return [Path(item[2:]) for item in items if isinstance(item, str) and item.startswith("-L")]


def _candidates(library: str, folders: Sequence[Path]) -> list[Path]:
    names = [library[1:]] if library.startswith(":") else [f"lib{library}.so", f"lib{library}.a"]
    return [folder / name for folder in folders for name in names]


def _operand(item: LinkItem, folders: Sequence[Path], toolchain: Toolchain) -> str:
    """The private toolchain has its own C and C++ libraries. Any other is the machine's."""
    if isinstance(item, Path):
        return f"./{item}" if str(item).startswith(("-", "@")) else str(item)
    if item.startswith("-l") and toolchain.has_own_libc:
        own = [*folders, toolchain.sysroot / "usr/lib64", *toolchain.root.glob("lib/gcc/*/*")]
        if not any(path.exists() for path in _candidates(item[2:], own)):
            machine = _candidates(item[2:], list(map(Path, _SYSTEM_FOLDERS)))
            return next((str(path) for path in machine if path.exists()), item)
    return item
