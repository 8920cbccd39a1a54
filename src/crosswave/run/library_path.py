"""The folders in which a program finds AMD's own runtime and maths libraries."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from crosswave.diagnostics import CrosswaveError, Place
from crosswave.gpus.targets import Target
from crosswave.run.library_fronts import front_folders, has_whole_front
from crosswave.toolchain.amd_libraries import Supply, amd_libraries
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.runtimes import ROCM_GUIDE, ready_runtime

SYSTEM_LOADER = "/lib64/ld-linux-x86-64.so.2"

_OF_ROCM = re.compile(
    r"lib(amdhip64|hiprtc|rccl|MIOpen|(?:hip|roc)(?:blas(?:lt)?|fft|rand|solver|sparse))\.so.*"
)


def amd_library_folders(
    targets: Sequence[Target], toolchain: Toolchain, reporter: Reporter, program: Path | None = None
) -> list[Path]:
    """What goes first on LD_LIBRARY_PATH, for a program to run on AMD's runtime as these GPUs.

    The runtime is downloaded now, and so are the maths libraries that `program` links. Any other
    has a front among the folders, which gets it at the first call or says what to install.
    """
    processors = list(dict.fromkeys(target.processor for target in targets))
    runtime = ready_runtime(processors, toolchain, reporter)
    supply = Supply(processors, runtime.version)
    linked = _linked(program, [*runtime.folders, *supply.users_folders]) if program else {}
    lacking = [soname for soname, file in linked.items() if not file]
    if not toolchain.has_private_hip:
        _refuse_any(lacking, program, f"the ROCm in {toolchain.rocm}")
        return [*runtime.folders]
    pinned = {name: each for each in amd_libraries().values() for name in each.sonames}
    _refuse_any([name for name in lacking if name not in pinned], program, "this machine")
    # What the program's RUNPATH leads to must not be hidden.
    supply.users_folders += [Path(linked[name]).parent for name in pinned if linked.get(name)]
    for library in (pinned[name] for name in lacking):
        # One that cannot be had stops the program only if it is called.
        if not (has_whole_front(library.name, toolchain) and supply.objection(library)):
            supply.fetch(library, reporter)
    return [*runtime.folders, *supply.folders(), *front_folders(supply, toolchain)]


def _linked(program: Path, folders: Sequence[Path]) -> dict[str, str]:
    """The file that `ldd` would list for each of ROCm's libraries, or else an empty string."""
    file = str(program.resolve())
    if subprocess.run([SYSTEM_LOADER, "--verify", file], capture_output=True).returncode:
        return {}  # A script, or a static program, on which the listing would crash.
    search = os.pathsep.join(map(str, folders))
    environment = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": search}
    command = [SYSTEM_LOADER, file]
    listed = subprocess.run(command, capture_output=True, env=environment, check=False).stdout
    found = re.findall(r"\t(\S+) => (?:not found|(.*) \(0x)", os.fsdecode(listed))
    return {soname: path for soname, path in found if _OF_ROCM.fullmatch(soname)}


def _refuse_any(sonames: Sequence[str], program: Path | None, where: str) -> None:
    if sonames:
        raise CrosswaveError(
            f"it needs AMD's {', '.join(sonames)}, which {where} lacks",
            hint="install those libraries from the release of ROCm that it was built for "
            f"({ROCM_GUIDE}), or build it again",
            place=Place(str(program)),
        )
