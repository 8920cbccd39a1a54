"""Target IDs, such as `gfx90a:sramecc+:xnack-`, and which of them a device can load."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import KNOWN_PROCESSORS, PROCESSORS, Processor, find_processor

_ISA_PREFIX = re.compile(r"^(?:hip(?:v4)?-|hcc-)?amdgcn-\w*-\w*-\w*-")
# Where e_flags hold each feature: one bit up to version 3, and two bits from version 4.
_OLD_BITS = {"xnack": 0x100, "sramecc": 0x200}
_SHIFTS = {"xnack": 8, "sramecc": 10}
_OFF, _ON = 2, 3


@dataclass(frozen=True)
class Target:
    """A processor, and the features set to on or off. A feature left out means "any"."""

    processor: Processor
    features: tuple[tuple[str, bool], ...] = ()

    @property
    def switches(self) -> list[tuple[str, str]]:
        return [(feature, "+" if on else "-") for feature, on in self.features]

    def __str__(self) -> str:
        return ":".join([self.processor.name, *(name + sign for name, sign in self.switches)])


def parse_target(text: str) -> Target | None:
    """The target that `text` names, or None if it names no processor.

    It may be a whole ISA name, or have the old spelling, `gfx906+xnack`, where absent means off.
    """
    name, *switches = _ISA_PREFIX.sub("", text.strip().lower()).split(":")
    name, *old_features = name.replace("sram-ecc", "sramecc").split("+")
    processor = find_processor(name)
    if processor is None:
        return None
    if old_features:
        switches += [f"{feature}+" for feature in old_features]
        switches += [f"{feature}-" for feature in processor.features if feature not in old_features]
    features: dict[str, bool] = {}
    for switch in switches:
        feature, sign = switch[:-1], switch[-1:]
        if sign not in ("+", "-") or feature not in processor.features or feature in features:
            allowed = " and ".join(f"{name}+ or {name}-" for name in processor.features)
            allowed = f"{allowed}, once each" if allowed else "no features"
            raise CrosswaveError(
                f"target '{text}' cannot have '{switch}'",
                hint=f"{processor.name} takes {allowed}",
            )
        features[feature] = sign == "+"
    return Target(processor, tuple(sorted(features.items())))


def target_of_flags(e_flags: int, version: int) -> Target | None:
    """The target in an ELF header. PAL's and Mesa's code objects count as version 3 here."""
    numbered = (p for p in KNOWN_PROCESSORS.values() if p.elf_number == e_flags & 0xFF)
    if (processor := next(numbered, None)) is None:
        return None
    if version <= 3:
        return Target(
            processor, tuple((f, bool(e_flags & _OLD_BITS[f])) for f in processor.features)
        )
    states = {feature: e_flags >> _SHIFTS[feature] & 3 for feature in processor.features}
    return Target(processor, tuple((f, s == _ON) for f, s in states.items() if s in (_OFF, _ON)))


def check_bundle(targets: Iterable[Target]) -> None:
    """One bundle cannot hold both "any" and a fixed setting of a processor's feature."""
    for first, second in itertools.combinations(targets, 2):
        same_features = dict(first.features).keys() == dict(second.features).keys()
        if first.processor == second.processor and not same_features:
            raise CrosswaveError(
                f"targets {first} and {second} cannot share a program",
                hint="give a feature in every ID of that processor, or in none",
            )


def loadable_targets(device: Target) -> list[list[Target]]:
    """Every target that runs on `device`, in tiers. HIP takes the first match of the best tier."""
    processors = [device.processor]
    if device.processor.generic:
        processors.append(PROCESSORS[device.processor.generic])
    tiers = []
    for processor in processors:
        settings = [setting for setting in device.features if setting[0] in processor.features]
        sizes = range(len(settings) + 1)
        subsets = (subset for size in sizes for subset in itertools.combinations(settings, size))
        tiers.append([Target(processor, subset) for subset in subsets])
    return tiers
