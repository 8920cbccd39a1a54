"""Named GPUs, and the GPU that a bare target ID stands for."""

import difflib
import re
from dataclasses import dataclass, replace
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.tables import read_table
from crosswave.gpus.targets import Target, parse_target

DEFAULT_GPU = "rx7900xtx"

# How Linux sets a device up unless told otherwise.
_USUAL_SETTINGS = {"sramecc": True, "xnack": False}


@dataclass(frozen=True)
class Gpu:
    name: str
    title: str
    target: Target
    compute_units: int
    clock_mhz: int
    memory_gib: int
    memory_clock_mhz: int
    memory_bus_bits: int
    l2_kib: int
    integrated: bool

    @property
    def device_id(self) -> Target:
        """The ID that the device reports: a real processor, with every feature set."""
        return usual_device(self.target)


GPUS = {
    row["name"]: Gpu(
        name=row["name"],
        title=row["title"],
        target=Target(PROCESSORS[row["processor"]]),
        compute_units=int(row["compute_units"]),
        clock_mhz=int(row["clock_mhz"]),
        memory_gib=int(row["memory_gib"]),
        memory_clock_mhz=int(row["memory_clock_mhz"]),
        memory_bus_bits=int(row["memory_bus_bits"]),
        l2_kib=int(row["l2_kib"]),
        integrated=row["integrated"] == "yes",
    )
    for row in read_table(Path(__file__).with_name("models.tsv"))
}


def usual_device(target: Target) -> Target:
    """A real processor that runs `target`, with the features left open as Linux sets them."""
    processor = target.processor.members[0]
    settings = _USUAL_SETTINGS | dict(target.features)
    return Target(processor, tuple((name, settings[name]) for name in processor.features))


def check_supported(target: Target) -> None:
    if target.processor.name not in PROCESSORS:
        raise CrosswaveError(
            f"{target} is too old to build for or to emulate", hint="targets start at gfx8"
        )


def find_gpu(text: str) -> Gpu:
    """The GPU for a name, in any case and spacing, or for a target ID."""
    if named := GPUS.get(re.sub(r"amd|radeon|instinct|[\s_-]", "", text.lower())):
        return named
    target = parse_target(text)
    if target is None:
        close = difflib.get_close_matches(text.lower(), [*GPUS, *PROCESSORS], n=1)
        guess = f"did you mean {close[0]}? " if close else ""
        raise CrosswaveError(
            f"'{text}' is neither a known GPU nor a target ID",
            hint=f"{guess}'crosswave gpus' lists the names; IDs look like gfx90a:xnack-",
        )
    check_supported(target)
    processor = target.processor.members[0]
    for gpu in GPUS.values():
        if gpu.target.processor == processor:
            return replace(gpu, name=str(target), target=target)
    return Gpu(
        name=str(target),
        title=f"AMD {processor.name} (nominal figures)",
        target=target,
        compute_units=32,
        clock_mhz=1500,
        memory_gib=8,
        memory_clock_mhz=1000,
        memory_bus_bits=256,
        l2_kib=2048,
        integrated=False,
    )
