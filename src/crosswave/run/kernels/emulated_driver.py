"""Loads AMD's runtime into this process, on the emulated kernel driver."""

import ctypes
import os
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.environment import driver_settings, inherited_gpu, inherited_level
from crosswave.emulator.kernel_driver import DRIVER_LIBRARY, driver_folder, joined_library
from crosswave.emulator.runtime_library import runtime_folder
from crosswave.emulator.topology import topology_folder
from crosswave.gpus.models import Gpu
from crosswave.run.kernels.driver import Driver, load_library
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.runtimes import runtime_in


def load_on_driver(gpu: Gpu, reporter: Reporter) -> Driver:
    toolchain = ready_toolchain(reporter)
    hip_runtime = runtime_in(os.environ, toolchain).library
    if _is_loaded("libhsa-runtime64.so.1") or _is_loaded("libcrosswave-device.so"):
        return _already_started(gpu, hip_runtime)
    library = driver_folder(toolchain, reporter) / DRIVER_LIBRARY
    settings = driver_settings(gpu, toolchain, runtime_folder(toolchain, reporter))
    texts = map(os.fsencode, (*settings, str(topology_folder(gpu, 1))))
    load_library(library).crosswave_set_up_driver(*texts)
    joined = joined_library(toolchain, library, hip_runtime)
    return Driver(load_library(joined, os.RTLD_DEEPBIND))


def _already_started(gpu: Gpu, hip_runtime: Path) -> Driver:
    if inherited_level() == "driver" and inherited_gpu() == gpu:
        return Driver(load_library(hip_runtime))
    raise CrosswaveError(
        "this process has loaded a HIP runtime already, and AMD's cannot start beside it",
        hint=f"start Python with 'crosswave exec --gpu {gpu.name} --emulate driver'",
    )


def _is_loaded(soname: str) -> bool:
    try:
        ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True
