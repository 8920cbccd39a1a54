"""Runs a program on GPUs that it has no code for, by finishing the IR that it carries.

The program stays as it is. A preloaded library swaps its bundles as it registers them, so AMD's
runtime and the emulator are served alike. HIP programs need this; libcudart does it by itself.
"""

import os
import re
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crosswave.build.steps import Product, cached_step
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.compatibility import Loader
from crosswave.gpus.rocm import Rocm
from crosswave.gpus.targets import Target
from crosswave.run.destination import Destination
from crosswave.run.gaps import Gap, filled, find_gaps
from crosswave.run.library_path import SYSTEM_LOADER
from crosswave.toolchain.cache import cache_root, digest, ensure_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import in_parallel, run_tool
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.runtimes import runtime_in

_PRELOAD_SOURCE = Path(__file__).with_name("retarget_preload.c")
_PRELOAD = "libcrosswave-retarget.so"
_ALIGNMENT = 4096


def retarget_environment(
    program: Path,
    destination: Destination,
    environment: dict[str, str],
    reporter: Reporter,
    *,
    asked: bool,
) -> dict[str, str]:
    """The environment in which the program, and the libraries that it links, have code.

    Unless `asked`, only code that is meant for the device, but too new for its runtime, is redone.
    """
    toolchain = ready_toolchain(reporter)
    loaders = _loaders(destination, runtime_in(environment, toolchain).version)
    if asked:
        gaps = list(find_gaps(program, loaders))
        # Others' libraries may lack code that the program never calls.
        libraries = _libraries(program, environment)
        gaps += [gap for path in libraries for gap in _own_gaps(path, loaders)]
    else:
        newest = [replace(loader, rocm=None) for loader in loaders]
        gaps = [] if _own_gaps(program, newest) else _own_gaps(program, loaders)
    if not gaps:
        return environment
    lacking = dict.fromkeys(p.name for gap in gaps for p, code in gap.found.items() if not code)

    def make(scratch: Path) -> Product:
        bundles = in_parallel(lambda gap: filled(gap, toolchain), gaps)
        table = scratch / "table"
        with table.open("wb") as file:
            for gap, bundle in zip(gaps, bundles, strict=True):
                for part in struct.pack("<QQ", len(gap.stored), len(bundle)) + gap.stored, bundle:
                    file.write(part + bytes(-len(part) % _ALIGNMENT))
        return Product(table, [], "")

    contents = [Path(__file__).read_bytes(), *(gap.stored for gap in gaps)]
    table = cached_step([toolchain.identity, repr(loaders), *contents], make).path
    reporter.note(f"{program.name} is retargeted to {', '.join(lacking)}, from the IR in it")
    # LD_PRELOAD cannot hold a path with a space, so the library is found by its name.
    added = {"LD_PRELOAD": _PRELOAD, "LD_LIBRARY_PATH": str(_preload_folder(toolchain))}
    joined = {k: ":".join(filter(None, [v, environment.get(k)])) for k, v in added.items()}
    return environment | joined | {"CROSSWAVE_RETARGETED": str(table)}


def _loaders(destination: Destination, runtime: Rocm) -> list[Loader]:
    if destination.emulated:
        return [Loader(destination.emulated.device_id)]
    xnack = ("xnack", os.environ.get("HSA_XNACK") == "1")
    processors = (target.processor for target in destination.targets)
    devices = (Target(p, (xnack,) if "xnack" in p.features else ()) for p in processors)
    return [Loader(device, runtime) for device in devices]


def _own_gaps(path: Path, loaders: Sequence[Loader]) -> list[Gap]:
    try:
        return list(find_gaps(path, loaders, ours_only=True))
    except CrosswaveError:
        return []  # AMD's runtime may read what we cannot.


def _libraries(program: Path, environment: dict[str, str]) -> list[Path]:
    """As `ldd` lists them. If one is missing, starting the program will say so."""
    command = [SYSTEM_LOADER, "--list", str(program.resolve())]
    listed = subprocess.run(command, capture_output=True, env=environment, check=False).stdout
    return [Path(os.fsdecode(name)) for name in re.findall(rb"\t(?:.* => )?(.*/.*) \(0x", listed)]


def _preload_folder(toolchain: Toolchain) -> Path:
    def fill(folder: Path) -> None:
        flags = ["-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror", "-pthread", "-ldl"]
        flags += [f"--ld-path={toolchain.tool('ld.lld')}", "-o", str(folder / _PRELOAD)]
        flags.append(f'-DRUNTIME_SONAME="libamdhip64.so.{toolchain.hip_version[0]}"')
        command = [*toolchain.compiler("clang"), str(_PRELOAD_SOURCE), *flags]
        run_tool(command, "cannot build the library that --retarget preloads")

    key = digest(toolchain.identity, _PRELOAD_SOURCE.read_bytes())
    return ensure_folder(cache_root() / "runtime" / key, fill)
