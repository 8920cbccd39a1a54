"""Where a program runs: on the machine's AMD GPUs, or on the CPU as a named one."""

import os
from dataclasses import dataclass
from pathlib import Path

from crosswave.build.options import TARGETS_VARIABLE
from crosswave.build.targeting import parse_targets
from crosswave.devices.kfd import kfd_gpus
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.environment import inherited_gpu, inherited_records
from crosswave.gpus.models import DEFAULT_GPU, GPUS, Gpu, find_gpu
from crosswave.gpus.targets import Target
from crosswave.toolchain.reporter import Reporter

_MOST_GPUS = 16


@dataclass(frozen=True)
class Destination:
    """`emulated` is None for real hardware. `targets` are what to build for.

    `level` is what --emulate says.
    """

    emulated: Gpu | None
    targets: tuple[Target, ...]
    count: int = 1
    level: str = ""


def choose_destination(
    name: str | None, reporter: Reporter, root: Path = Path("/"), count: int | None = None
) -> Destination:
    if count is not None and not 1 <= count <= _MOST_GPUS:
        raise CrosswaveError(f"cannot emulate {count} GPUs", hint=f"give --count 1 to {_MOST_GPUS}")
    # Inside `exec --check`, nothing may slip away to a real GPU.
    if gpu := find_gpu(name) if name is not None else inherited_records() and inherited_gpu():
        return Destination(gpu, (gpu.target,), count or 1)
    present = kfd_gpus(root)
    if usable := [gpu.target for gpu in present if gpu.target and not gpu.obstacle]:
        if count is not None:
            raise CrosswaveError(
                "--count is for emulated GPUs, and this machine has a real one",
                hint="add --gpu to emulate, or choose real GPUs with HIP_VISIBLE_DEVICES",
            )
        return Destination(None, tuple(dict.fromkeys(usable)))
    reason = (
        f"cannot use {present[0].name}: {present[0].obstacle}" if present else "no AMD GPU found"
    )
    gpu = GPUS[DEFAULT_GPU]
    reporter.note(f"{reason}; emulating {gpu.name} on the CPU (choose another with --gpu)")
    return Destination(gpu, (gpu.target,), count or 1)


def default_targets() -> tuple[Target, ...]:
    """What a compiler builds for when its command line does not say."""
    if listed := os.environ.get(TARGETS_VARIABLE):
        return parse_targets([listed])
    return choose_destination(None, Reporter()).targets
