"""Target IDs, such as `gfx90a:sramecc+:xnack-`, and which of them a device can load."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import PROCESSORS, Processor, find_processor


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
    """The target that `text` names, or None if it names no processor."""
    name, *switches = text.strip().lower().split(":")
    processor = find_processor(name)
    if processor is None:
        return None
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
