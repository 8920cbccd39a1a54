"""The environment in which a project's own build system takes our toolkit for CUDA or ROCm."""

import os
from collections.abc import Sequence

from crosswave.build.libraries import interface_folder
from crosswave.build.options import LINES_VARIABLE, TARGETS_VARIABLE, WARP_VARIABLE, Warp
from crosswave.build.shared_libraries import loaded_folder
from crosswave.build.toolkit import ROCM_FOLDER, toolkit_folder
from crosswave.cuda.level import RELEASE_VARIABLE, Release
from crosswave.gpus.targets import Target, check_bundle
from crosswave.run.destination import Destination
from crosswave.run.launch import program_environment
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

# Where Makefiles, CMake's old and new modules, and Python's builders look for the toolkit.
_ROOT_VARIABLES = ("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDA_BIN_PATH", "CUDAToolkit_ROOT")
_NCCL_VARIABLES = ("NCCL_ROOT", "NCCL_HOME")
_ROCM_VARIABLES = ("ROCM_PATH", "ROCM_HOME", "ROCM_ROOT")
_SEARCH_VARIABLES = {
    "PATH": "bin",
    "CPATH": "include",
    "LIBRARY_PATH": "lib64",
    "CMAKE_PREFIX_PATH": ROCM_FOLDER,
}


def project_environment(
    destination: Destination,
    more_targets: Sequence[Target],
    warp: Warp,
    release: Release,
    reporter: Reporter,
    is_observed: bool = False,
) -> dict[str, str]:
    targets = dict.fromkeys([*destination.targets, *more_targets])
    check_bundle(targets)
    environment = program_environment(destination, reporter, is_observed)
    environment |= {LINES_VARIABLE: "1"} if is_observed else {}
    toolchain = ready_toolchain(reporter)
    # GNU ld also searches this path, for what a shared library needs. Only the loader splits it at
    # a semicolon, so the loader finds the runtime and the linker finds the interface.
    runtime, _, rest = environment["LD_LIBRARY_PATH"].partition(os.pathsep)
    ours = f"{interface_folder(toolchain)}:{loaded_folder(toolchain, release)}"
    environment["LD_LIBRARY_PATH"] = f"{runtime};{runtime}:{ours}:{rest}"
    toolkit = toolkit_folder(toolchain, warp, release)
    environment |= dict.fromkeys((*_ROOT_VARIABLES, *_NCCL_VARIABLES), str(toolkit))
    # An installed ROCm keeps its place: it has more libraries, and it is found by ROCM_PATH.
    rocm = toolkit / ROCM_FOLDER if toolchain.has_private_hip else toolchain.hip_root
    environment |= dict.fromkeys(_ROCM_VARIABLES, str(rocm))
    environment.setdefault("PATH", os.defpath)
    for name, folder in _SEARCH_VARIABLES.items():
        search = [str(toolkit / folder), environment.get(name, "")]
        environment[name] = os.pathsep.join(filter(None, search))
    return environment | {
        "CUDACXX": str(toolkit / "bin/nvcc"),
        "HIPCXX": str(toolkit / ROCM_FOLDER / "bin/clang++"),
        TARGETS_VARIABLE: ",".join(map(str, targets)),
        WARP_VARIABLE: warp,
        RELEASE_VARIABLE: release,
    }
