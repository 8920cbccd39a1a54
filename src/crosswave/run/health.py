"""Examines everything that building and running depend on."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from crosswave import __version__
from crosswave.devices.kfd import kfd_gpus
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.host import host_isa
from crosswave.gpus.models import DEFAULT_GPU
from crosswave.gpus.processors import Processor
from crosswave.gpus.targets import Target
from crosswave.toolchain import locate
from crosswave.toolchain.amd_libraries import Supply, amd_libraries
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import RCCL
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.runtimes import (
    NEWER,
    amd_root,
    check_runtime,
    is_runtime_installed,
    planned_runtime,
    why_not_newer,
)

_INSTALL_BYTES = 1 << 30


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    healthy: bool = True


def examine(targets: Sequence[Target] = ()) -> Iterator[Finding]:
    """AMD's runtime and libraries are examined for the `targets`, or else the machine's GPUs."""
    toolchain = locate.choose_toolchain()
    installed = locate.is_usable(toolchain)
    yield Finding("crosswave", f"{__version__}, on Python {platform.python_version()}")
    yield _attempt("cache", lambda: _cache(needs_room=not installed))
    for rocm in locate.rocm_installs():
        if objection := locate.objection(rocm):
            yield Finding("ROCm", f"{rocm.rocm} is passed over: {objection}")
    yield _attempt("toolchain", lambda: _toolchain(toolchain, installed))
    if installed:
        yield _attempt("compiler", lambda: _compiler(toolchain))
        version = "{}.{}".format(*toolchain.hip_version)
        yield Finding("HIP", f"headers {version}, runtime {toolchain.hip_runtime.resolve().name}")
    gpus = kfd_gpus()
    for gpu in gpus:
        yield Finding("AMD GPU", f"{gpu.name}: {gpu.obstacle or 'usable'}", not gpu.obstacle)
    if not gpus:
        yield Finding("AMD GPU", f"none found; 'run' emulates {DEFAULT_GPU} unless given --gpu")
    if installed and toolchain.has_private_hip and (processors := processors_for(targets)):
        yield (runtime := _attempt("GPU runtime", lambda: _runtime(processors, toolchain)))
        if runtime.healthy:
            yield from _libraries(Supply(processors, planned_runtime(toolchain).version))
    cores = len(os.sched_getaffinity(0))
    yield _attempt("emulator", lambda: f"{host_isa().name} on {cores} CPU threads")


def processors_for(targets: Sequence[Target]) -> list[Processor]:
    usable = [gpu.target for gpu in kfd_gpus() if gpu.target and not gpu.obstacle]
    return list(dict.fromkeys(target.processor for target in targets or usable))


def _attempt(subject: str, describe: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, describe())
    except CrosswaveError as error:
        found = error.diagnostic
        errors = [line for line in found.log.splitlines() if "error" in line]
        parts = filter(None, [found.message, *errors[:1], found.hint])
        return Finding(subject, "; ".join(parts), healthy=False)
    except OSError as error:
        return Finding(subject, str(error), healthy=False)


def _cache(needs_room: bool) -> str:
    root = cache_root()
    existing = next(folder for folder in (root, *root.parents) if folder.exists())
    hint = "set CROSSWAVE_CACHE_DIR to another folder"
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise CrosswaveError(f"{root} cannot be written", hint=hint)
    free = shutil.disk_usage(existing).free
    if needs_room and free < _INSTALL_BYTES:
        raise CrosswaveError(
            f"{root} has {free >> 20} MiB free; the toolchain needs 1 GiB", hint=hint
        )
    return f"{root} ({free >> 30} GiB free)"


def _toolchain(toolchain: Toolchain, installed: bool) -> str:
    if installed:
        hip = f", with the HIP of the ROCm in {toolchain.rocm}" if toolchain.rocm else ""
        return f"private, in {toolchain.root}{hip}"
    locate.check_machine()
    if toolchain.root.is_dir():
        return "private, and damaged; the next build or 'doctor --install' repairs it"
    return "private, not installed yet; the first build or 'doctor --install' downloads it"


def _runtime(processors: Sequence[Processor], toolchain: Toolchain) -> str:
    runtime = planned_runtime(toolchain)
    check_runtime(runtime, processors, toolchain)
    if not is_runtime_installed(runtime, toolchain):
        return f"{runtime.version}, not installed yet; the first run or 'doctor --install' gets it"
    if runtime.version >= NEWER:
        return f"{runtime.version}, in {runtime.folders[0]}"
    text = f"{runtime.version}, as {why_not_newer()}"
    if any(processor.architecture == "RDNA4" for processor in processors):
        text += "; AMD supports RDNA4 only from 6.4.1, so install that ROCm if programs fail"
    return text


def _libraries(supply: Supply) -> Iterator[Finding]:
    """One that cannot be had stops only the programs that call it, so that is no problem here."""
    for library in amd_libraries().values():
        if not library.name.startswith(("hip", RCCL)):  # The others lie under these.
            continue
        if supply.is_on_machine(library):
            text = "this machine's own"
        elif objection := supply.objection(library):
            text = f"{objection}; {supply.cure(library)}"
        elif size := supply.download_size(library):
            text = f"downloaded when a program needs it ({max(size >> 20, 1)} MiB)"
        else:
            text = f"pinned, in {amd_root()}"
        yield Finding(library.title, text)


def _compiler(toolchain: Toolchain) -> str:
    version = run_tool([*toolchain.compiler(), "--version"], "clang does not start").text
    command = [*toolchain.compiler(), "-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-x", "c++"]
    run_tool(
        [*command, "-idirafter", toolchain.include, "-"],
        "clang cannot compile against HIP and the C++ library",
        stdin=b"#include <cmath>\n#include <hip/hip_runtime_api.h>\n",
    )
    return version.splitlines()[0].partition(" (")[0]
