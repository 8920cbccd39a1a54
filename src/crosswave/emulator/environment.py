"""The variables that tell the runtime which GPU it is. device/settings.cpp reads them."""

import os
import re
import sys
from pathlib import Path

from crosswave.binary.debug_files import debug_root
from crosswave.emulator.adapter_libraries import adapter_prefix
from crosswave.emulator.host import compiler_key, host_isa
from crosswave.emulator.runtime_library import hosted_library_in, library_in
from crosswave.gpus.models import Gpu, find_gpu
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.targets import loadable_targets
from crosswave.toolchain.cache import cache_root, digest, digest_files
from crosswave.toolchain.cache_locks import lock_file
from crosswave.toolchain.layout import Toolchain

_EMULATOR = Path(__file__).parent
_COMPILER = ("compiler/**/*.py", "isa/**/*.py", "*/**/*.tsv", "helper.py", "host.py")
_DEVICE_VARIABLE = "CROSSWAVE_EMULATED_DEVICE"
_OBSERVER_VARIABLE = "CROSSWAVE_EMULATOR_OBSERVER"
TOPOLOGY_VARIABLE = "CROSSWAVE_EMULATED_TOPOLOGY"
# These two are for the observer: the folder for its records, and the most bytes of snapshots.
FINDINGS_VARIABLE = "CROSSWAVE_EMULATOR_FINDINGS"
SNAPSHOTS_VARIABLE = "CROSSWAVE_EMULATOR_SNAPSHOTS"


def emulator_settings(
    gpu: Gpu,
    count: int,
    toolchain: Toolchain,
    runtime: Path,
    observer: Path | None = None,
    level: str = "",
) -> dict[str, str]:
    """`runtime` is the folder of the runtime library, and `observer` a library for it to load.

    `level` is as for --emulate. By default, code runs from its IR if it has any.
    """
    # A command inside `exec --check` is checked too.
    if not observer and (inherited := os.environ.get(_OBSERVER_VARIABLE)):
        observer = Path(inherited)
    device, helper = _settings(gpu, count, toolchain, library_in(runtime), observer, level)
    settings = {_DEVICE_VARIABLE: device, "CROSSWAVE_EMULATOR_HELPER": helper}
    return settings | ({_OBSERVER_VARIABLE: str(observer)} if observer else {})


def driver_settings(gpu: Gpu, toolchain: Toolchain, runtime: Path) -> tuple[str, str]:
    """The same two texts, for `crosswave_set_up_driver`."""
    return _settings(gpu, 1, toolchain, library_in(runtime), None, "driver")


def inherited_level(is_observed: bool = False) -> str:
    """AMD's own runtime cannot be observed, so then the same machine code runs under ours."""
    level = _inherited("level")
    return "isa" if is_observed and level == "driver" else level


def inherited_gpu() -> Gpu | None:
    """The one that this process was started as, by `crosswave exec`."""
    return find_gpu(name) if (name := _inherited("name")) else None


def _inherited(key: str) -> str:
    found = re.search(rf"^{key}=(.+)", os.environ.get(_DEVICE_VARIABLE, ""), re.MULTILINE)
    return found[1] if found else ""


def inherited_records() -> Path | None:
    """The folder for the checkers' records, if this process runs under `--check` or `compare`."""
    return Path(folder) if (folder := os.environ.get(FINDINGS_VARIABLE)) else None


def hosted_settings(
    gpu: Gpu, toolchain: Toolchain, runtime: Path, observer: Path | None, level: str
) -> tuple[str, str]:
    """The same two texts, for `crosswave_add_device`."""
    return _settings(gpu, 1, toolchain, hosted_library_in(runtime, bool(observer)), observer, level)


def _settings(
    gpu: Gpu, count: int, toolchain: Toolchain, library: Path, observer: Path | None, level: str
) -> tuple[str, str]:
    mode = "observed" if observer else "plain"
    isa, device = host_isa(), gpu.device_id
    processor = device.processor
    compiler = digest_files(path for part in _COMPILER for path in _EMULATOR.glob(part))
    kernels = digest(compiler, *library.parts[-2:], isa.name, mode, compiler_key())
    settings = {
        "count": count,
        "level": level or inherited_level(bool(observer)),
        "name": gpu.name,
        "title": gpu.title,
        "target": device,
        "loads": "|".join(",".join(map(str, tier)) for tier in loadable_targets(device)),
        "processors": ",".join(f"{each.elf_number}:{name}" for name, each in PROCESSORS.items()),
        "major": processor.version[0],
        "minor": processor.version[1],
        "elf_number": processor.elf_number,
        "wave_size": processor.wave_size,
        "compute_units": gpu.compute_units,
        "paired_units": int(processor.pairs_compute_units),
        "waves_per_simd": processor.waves_per_simd,
        "vgpr_file": processor.vgpr_file,
        "vgpr_granule": processor.vgpr_granule,
        "shared_bytes": processor.lds_bytes,
        "clock_mhz": gpu.clock_mhz,
        "memory_bytes": gpu.memory_gib << 30,
        "memory_clock_mhz": gpu.memory_clock_mhz,
        "memory_bus_bits": gpu.memory_bus_bits,
        "l2_bytes": gpu.l2_kib << 10,
        "integrated": int(gpu.integrated),
        "ecc": int(dict(device.features).get("sramecc", False)),
        "kernel_cache": cache_root() / "kernels" / kernels,
        "debug_root": debug_root(),
        "cache_locks": lock_file(cache_root()),
        "runtime_folder": library.parent,
        "adapter_prefix": adapter_prefix(toolchain),
    }
    # -P keeps a file in the program's folder from standing in for a module.
    helper = [sys.executable, "-P", "-m", "crosswave.emulator.helper", str(toolchain.root)]
    helper += [str(toolchain.rocm or "-"), isa.name, str(library)]
    helper += [str(observer)] if observer else []
    return "\n".join(f"{key}={value}" for key, value in settings.items()), "\n".join(helper)
