"""Where a program runs: on the machine's AMD GPUs, or on the CPU as a named one."""

from dataclasses import dataclass
from pathlib import Path

from crosswave.devices.kfd import kfd_gpus
from crosswave.gpus.models import DEFAULT_GPU, GPUS, Gpu, find_gpu
from crosswave.gpus.targets import Target
from crosswave.toolchain.reporter import Reporter


@dataclass(frozen=True)
class Destination:
    """`emulated` is None for real hardware. `targets` are what to build for."""

    emulated: Gpu | None
    targets: tuple[Target, ...]
    count: int = 1


def choose_destination(name: str | None, reporter: Reporter, root: Path = Path("/")) -> Destination:
    if name is not None:
        gpu = find_gpu(name)
        return Destination(gpu, (gpu.target,))
    present = kfd_gpus(root)
    if usable := [gpu.target for gpu in present if gpu.target and not gpu.obstacle]:
        return Destination(None, tuple(dict.fromkeys(usable)))
    reason = (
        f"cannot use {present[0].name}: {present[0].obstacle}" if present else "no AMD GPU found"
    )
    gpu = GPUS[DEFAULT_GPU]
    reporter.note(f"{reason}; emulating {gpu.name} on the CPU (choose another with --gpu)")
    return Destination(gpu, (gpu.target,))
