"""Makes one device of what several APIs say, believing the one that is best placed to know."""

from collections.abc import Iterable
from typing import TypeVar

from crosswave.devices import chips
from crosswave.devices.merge import address_of, uuid_of
from crosswave.devices.model import AMD, APIS, Device, Sighting
from crosswave.gpus.models import GPUS
from crosswave.gpus.processors import KNOWN_PROCESSORS

Value = TypeVar("Value")

# These get the processor's name from AMD's runtime, which believes an override.
_OVERRIDDEN_APIS = ("hsa", "hip", "opencl")
# Every AMD GPU since GCN has this many lanes in a compute unit.
_AMD_CORES = 64


def describe(group: Iterable[Sighting]) -> Device:
    seen = tuple(sorted(group, key=lambda sighting: APIS.index(sighting.api)))
    kind, vendor = seen[0].kind, _first(s.vendor for s in seen)
    target, overridden_as = _targets(seen)
    processor = target.partition(":")[0]
    known = KNOWN_PROCESSORS.get(processor)
    rates = chips.rates_of(processor, _first(s.chip_id for s in seen) or 0)

    units = _compute_units(seen, processor)
    cores = rates.cores if rates else _AMD_CORES if (vendor, kind) == (AMD, "gpu") else 0
    clock = _first(s.clock_mhz for s in seen)
    per_clock = rates.flops if rates else {"fp32": 2 * cores} if cores else {}
    flops = {name: rate * units * clock * 1e6 for name, rate in per_clock.items() if clock}
    waves = known.wave_sizes if known else _first(s.wave_sizes for s in seen) or ()
    name = _name(seen, processor)
    memory_clock, bus_bits = _memory_interface(seen, name, processor, units)
    addresses = sorted(filter(None, map(address_of, seen)), key=lambda pci: pci.count(None))
    counted = (s.cooperative_units for s in seen if s.cooperative_units is not None)
    return Device(
        name=name,
        kind=kind,
        vendor=vendor,
        target=target or None,
        overridden_as=overridden_as,
        architecture=rates.architecture if rates else None,
        pci=_first(addresses),
        uuid=_first(map(uuid_of, seen)),
        compute_units=units or None,
        work_group_processors=units // 2 if units and chips.is_paired(processor) else None,
        # AMD's runtime gives the ordinary count, unless a variable that no report shows is set.
        cooperative_units=next(counted, units if known and units else None),
        cores=units * cores or None,
        wave_size=_first(waves),
        wave_sizes=waves,
        clock_mhz=clock,
        memory_bytes=_first(s.memory_bytes for s in seen),
        memory_clock_mhz=memory_clock or None,
        memory_bus_bits=bus_bits or None,
        peak_flops=flops if units else {},
        peak_bandwidth=chips.bandwidth(processor, memory_clock, bus_bits),
        matrix_expected=rates.has_matrix if rates else None,
        sightings=seen,
    )


def _first(values: Iterable[Value | None]) -> Value | None:
    return next(filter(None, values), None)


def _targets(seen: tuple[Sighting, ...]) -> tuple[str, str | None]:
    """The true target ID, and the processor that an override puts in its place."""
    claims = [(s.api, claim) for s in seen if (claim := chips.claimed_target(s))]
    named = [(api, claim.partition(":")[0]) for api, claim in claims]
    runtimes = [name for api, name in named if api in _OVERRIDDEN_APIS and name.startswith("gfx")]
    real = _first(
        [
            *(name for api, name in named if api not in _OVERRIDDEN_APIS or name not in runtimes),
            *map(chips.processor_with_id, seen),
            *map(chips.processor_of_product, seen),
            *runtimes,
        ]
    )
    agreeing = [claim for _, claim in claims if claim.partition(":")[0] == real]
    return max(agreeing, key=len, default=real or ""), _first(r for r in runtimes if r != real)


def _compute_units(seen: tuple[Sighting, ...], processor: str) -> int:
    """A count of the units themselves comes before one that must be doubled."""
    counts = [(chips.counts_pairs(s, processor), s.units) for s in seen if s.units]
    pairs, units = min(counts, key=lambda count: count[0], default=(False, 0))
    return 2 * units if pairs else units


def _name(seen: tuple[Sighting, ...], processor: str) -> str:
    """AMD's runtime calls many cards just "AMD Radeon Graphics"; another API may know better."""
    names = [s.name for s in seen if s.name and s.name != s.target]
    numbered = [name for name in names if any(map(str.isdigit, name.partition("(")[0]))]
    unnamed = " ".join(filter(None, [seen[0].vendor, processor, "GPU"]))
    return _first([*numbered, *names]) or unnamed


def _memory_interface(
    seen: tuple[Sighting, ...], name: str, processor: str, units: int
) -> tuple[int, int]:
    """Clock and width. Where no API has both, a card known by name has its published ones."""
    for sighting in seen:
        if sighting.memory_clock_mhz and sighting.memory_bus_bits:
            return sighting.memory_clock_mhz, sighting.memory_bus_bits
    words = set(name.split()) | {AMD}
    for gpu in GPUS.values():
        same_chip = (gpu.target.processor.name, gpu.compute_units) == (processor, units)
        if same_chip and not gpu.integrated and words >= set(gpu.title.split()):
            return gpu.memory_clock_mhz, gpu.memory_bus_bits
    return _first(s.memory_clock_mhz for s in seen) or 0, 0
