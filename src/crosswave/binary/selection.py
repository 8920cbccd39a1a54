"""Chooses among files of GPU code as AMD's runtime chooses within a bundle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crosswave.binary.contents import find_code
from crosswave.binary.device_code import DeviceCode
from crosswave.gpus.compatibility import Abi, Loader, obstacles
from crosswave.gpus.rocm import PORTABLE_CODE
from crosswave.gpus.targets import parse_target

_PORTABLE = "amdgcnspirv"


@dataclass(frozen=True)
class Verdict:
    code: DeviceCode
    obstacles: list[str]

    @property
    def tier(self) -> int:
        """HIP prefers native code, then generic code, then SPIR-V. Within a tier, the first."""
        processor = self.code.processor
        return int(processor.is_generic) if processor else 2


@dataclass(frozen=True)
class Candidate:
    """A file. Each of its `units`, a bundle or a lone code object, must have code that loads."""

    path: Path
    units: list[list[Verdict]]

    @property
    def choices(self) -> list[Verdict]:
        return [choice for unit in self.units if (choice := best_of(unit))]

    @property
    def loads(self) -> bool:
        return 0 < len(self.choices) == len(self.units)


def examine(path: Path, loader: Loader) -> Candidate:
    units: dict[object, list[Verdict]] = {}
    for code in find_code(path):
        unit = code.bundle or code.member
        units.setdefault(unit, []).append(Verdict(code, _obstacles(code, loader)))
    return Candidate(path, list(units.values()))


def best_of(unit: Iterable[Verdict]) -> Verdict | None:
    return min((v for v in unit if not v.obstacles), key=lambda v: v.tier, default=None)


def choose(candidates: Sequence[Candidate]) -> Candidate | None:
    loading = (candidate for candidate in candidates if candidate.loads)
    return min(loading, key=lambda c: max(choice.tier for choice in c.choices), default=None)


def _obstacles(code: DeviceCode, loader: Loader) -> list[str]:
    if code.target == _PORTABLE and loader.abi == Abi.HSA:
        too_old = loader.rocm and loader.rocm < PORTABLE_CODE
        return [f"SPIR-V needs ROCm {PORTABLE_CODE}"] if too_old else []
    if code.portable:
        return ["it was built with --jit, so Crosswave compiles it as the program runs"]
    if code.kind != "code-object":
        return ["it is not machine code yet"]
    if (wanted := code.for_loader) is None:
        return [f"it is for {code.target}, not for {loader.device.processor.name}"]
    found = obstacles(wanted, loader)
    if not found and not code.linked and wanted.abi == Abi.HSA:
        return ["it has not been linked"]
    # HIP goes by a bundle's label, and then the loader by the code's own header.
    label = parse_target(code.entry_target)
    if not found and label and obstacles(replace(wanted, target=label), loader):
        return [f"its bundle offers it as {label}"]
    return found
