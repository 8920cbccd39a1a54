"""Starts a built program at its destination."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from crosswave.build.cuda_links import is_self_contained
from crosswave.build.libraries import library_folder
from crosswave.build.shared_libraries import loaded_folder
from crosswave.cuda.level import DEFAULT_RELEASE, Release
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.emulator.checks_library import checks_library
from crosswave.emulator.environment import TOPOLOGY_VARIABLE, emulator_settings, inherited_level
from crosswave.emulator.kernel_driver import DRIVER_LIBRARY, driver_folder
from crosswave.emulator.runtime_library import runtime_folder
from crosswave.emulator.topology import topology_folder
from crosswave.gpus.models import Gpu
from crosswave.run.destination import Destination
from crosswave.run.library_path import amd_library_folders
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter


def program_environment(
    destination: Destination,
    reporter: Reporter,
    is_observed: bool = False,
    program: Path | None = None,
    release: Release = DEFAULT_RELEASE,
) -> dict[str, str]:
    """If `is_observed`, the emulator loads the checkers.

    CUDA's shared libraries are built and put on the path only for a `program` that may load them.
    """
    # A program that compiles as it runs asks this installation, wherever it was built.
    environment = os.environ | {"CROSSWAVE_PYTHON": sys.executable}
    toolchain = ready_toolchain(reporter)
    more: list[Path] = []
    if destination.emulated:
        libraries = runtime_folder(toolchain, reporter)
        observer = checks_library(toolchain, reporter) if is_observed else None
        environment |= emulator_settings(
            destination.emulated,
            destination.count,
            toolchain,
            libraries,
            observer,
            destination.level,
        )
    level = destination.level or inherited_level(is_observed)
    if (gpu := destination.emulated) and level == "driver":
        environment |= _driver_settings(gpu, destination.count, toolchain, reporter)
    if not gpu or level == "driver":
        libraries, *more = amd_library_folders(destination.targets, toolchain, reporter, program)
    if any(separator in str(libraries) for separator in ":;"):
        raise CrosswaveError(
            f"Linux cannot load libraries from {libraries}, as the path has a colon or semicolon",
            hint="set CROSSWAVE_CACHE_DIR to a folder without one",
        )
    # Ours come before the user's, which may still lead to NVIDIA's. LLVM's OpenMP runtime comes
    # last, for programs that the user's own compiler linked.
    search = [
        ";".join(map(str, [libraries, *more])),  # One entry to GNU ld: see project.py.
        environment.get("LD_LIBRARY_PATH", ""),
        str(library_folder(toolchain)),
    ]
    if program and not is_self_contained(program):
        search.insert(1, str(loaded_folder(toolchain, release)))
    return environment | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, search))}


def _driver_settings(
    gpu: Gpu, count: int, toolchain: Toolchain, reporter: Reporter
) -> dict[str, str]:
    folder = driver_folder(toolchain, reporter)
    # LD_PRELOAD cannot hold a path with a space, so then the library is found by its name.
    library = DRIVER_LIBRARY if " " in str(folder) else str(folder / DRIVER_LIBRARY)
    added = {"LD_PRELOAD": library, "LD_LIBRARY_PATH": str(folder)}
    return {TOPOLOGY_VARIABLE: str(topology_folder(gpu, count))} | {
        name: os.pathsep.join(filter(None, [os.environ.get(name), last]))
        for name, last in added.items()
    }


def become(program: Path, arguments: Sequence[str], environment: dict[str, str]) -> NoReturn:
    """Replaces this process, so that the streams, signals and exit status are the program's own."""
    sys.stdout.flush()
    sys.stderr.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execve(program, list(arguments), environment)
    except OSError as error:
        raise cannot_start(program, error) from error


def cannot_start(program: Path, error: OSError) -> CrosswaveError:
    return CrosswaveError(
        f"cannot start it: {error.strerror}",
        hint="it must be a program for x86-64 Linux, with permission to execute",
        place=Place(str(program)),
    )
