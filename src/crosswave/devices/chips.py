"""Which chip a device is, and how much it can do in a clock."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from crosswave.devices.model import AMD, NVIDIA, Sighting
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import KNOWN_PROCESSORS
from crosswave.gpus.products import processor_named
from crosswave.gpus.tables import read_table, split_cell
from crosswave.gpus.targets import parse_target

_CHIPS = {row["processor"]: row for row in read_table(Path(__file__).with_name("chips.tsv"))}
_RATES = {row.pop("key"): row for row in read_table(Path(__file__).with_name("rates.tsv"))}
_NVIDIA_PRODUCTS = read_table(Path(__file__).with_name("nvidia.tsv"))
# As in gfx1103_r1, RX 6750 GRE 12GB and RX 580 2048SP.
_EDITION = re.compile(r"(?i)(?:_r\d| \d{1,3} ?GB| 2048SP| 50th Anniversary)\b")
# Transfers in one cycle of the memory clock that drivers report.
_TRANSFERS = {"ddr4": 2, "hbm2": 2, "hbm3": 4, "gddr5": 4, "gddr6": 16}
# GDDR6 runs at 12 to 20 Gbit/s. A figure above this is its command clock, which is twice as fast.
_FASTEST_GDDR6_MHZ = 1400
_WIDEST_GDDR_BITS = 512


@dataclass(frozen=True)
class Rates:
    """Of one compute unit or SM. `flops` are in a clock, by precision."""

    architecture: str
    cores: int
    flops: dict[str, int]
    has_matrix: bool


def gfx_name(major: int, minor: int, stepping: int) -> str:
    return f"gfx{major}{minor:x}{stepping:x}"


def claimed_target(sighting: Sighting) -> str:
    """The API's target ID in today's spelling, even of a processor that is newer than our table."""
    with suppress(CrosswaveError):
        if target := parse_target(sighting.target):
            return str(target)
    found = re.search(r"gfx[0-9a-f]{3,4}\b|sm_\d+", sighting.target)
    return found[0] if found and found[0] != "gfx000" else ""


def processor_with_id(sighting: Sighting) -> str:
    """No override changes the PCI ID."""
    chip_id = f"{sighting.chip_id:04x}"
    for name, row in _CHIPS.items() if sighting.vendor == AMD else ():
        if any(fnmatchcase(chip_id, pattern) for pattern in split_cell(row["ids"])):
            return name
    return ""


def processor_of_product(sighting: Sighting) -> str:
    if sighting.vendor == NVIDIA:
        rows = (row for row in _NVIDIA_PRODUCTS if re.search(row["pattern"], sighting.name))
        return next((row["target"] for row in rows), "")
    if sighting.vendor != AMD or sighting.kind != "gpu":
        return ""
    found = processor_named(_EDITION.sub("", sighting.name))
    if not found and not claimed_target(sighting):  # AMD's older OpenCL gives a chip's name there.
        found = processor_named(sighting.target)
    return found.name if found else ""


def processor_of(sighting: Sighting) -> str:
    claimed = claimed_target(sighting).partition(":")[0]
    return processor_with_id(sighting) or claimed or processor_of_product(sighting)


def is_paired(processor: str) -> bool:
    """Whether two compute units make a work-group processor."""
    return processor in KNOWN_PROCESSORS and KNOWN_PROCESSORS[processor].pairs_compute_units


def counts_pairs(sighting: Sighting, processor: str) -> bool:
    """Whether the API's units are work-group processors. Twice as many must fit on the chip."""
    most = int(_CHIPS.get(processor, {}).get("units") or 2 * sighting.units)
    paired = is_paired(processor) if processor in KNOWN_PROCESSORS else sighting.wave_sizes == (32,)
    return sighting.counts_pairs and paired and 2 * sighting.units <= most


def rates_of(processor: str, chip_id: int = 0) -> Rates | None:
    known = KNOWN_PROCESSORS.get(processor)
    keys = [f"{chip_id:04x}", processor, known.architecture] if known else [processor]
    row = next((dict(_RATES[key]) for key in keys if key in _RATES), None)
    if row is None:
        return None
    architecture, cores = row.pop("architecture"), int(row.pop("cores"))
    flops = {precision: int(rate) for precision, rate in row.items() if rate.isdigit()}
    return Rates(
        known.architecture if known else architecture, cores, flops, row["matrix_fp16"] != ""
    )


def bandwidth(processor: str, clock_mhz: int, bus_bits: int) -> float | None:
    """In bytes a second. Unknown on recent APUs, whose clock does not tell DDR5 from LPDDR5."""
    memory = _CHIPS.get(processor, {}).get("memory", "")
    transfers = 2 if processor.startswith("sm_") else _TRANSFERS.get(memory, 0)
    if memory == "gddr5" and bus_bits > _WIDEST_GDDR_BITS:  # Fiji and Vega M have HBM.
        transfers = 2
    if memory == "gddr6" and clock_mhz > _FASTEST_GDDR6_MHZ:
        transfers //= 2
    return clock_mhz * 1e6 * transfers * bus_bits / 8 or None
