"""CUDA's deviceQuery and deviceQueryDrv, on an NVIDIA GPU or ported to an AMD one.

Its count of cores comes from NVIDIA's table even on AMD, so it is never read.
"""

import re
from collections.abc import Iterator

from crosswave.devices.model import AMD, NVIDIA, PciAddress, Sighting
from crosswave.devices.reports.text import Section
from crosswave.gpus.products import processor_named

_HEADING = r"^Device (\d{1,4}) ?: ?[\"“”](.*)[\"“”]"
_FIRST_RDNA = 10


def read(report: Section) -> Iterator[Sighting]:
    for device in report.split(_HEADING):
        heading = device.find(_HEADING)
        level = device.find(r"Capability Major/Minor version number ?: ?(\d{1,3})\.(\d{1,3})")
        if not heading or not level:
            continue
        name, wave_size = heading[2], device.number("Warp size")
        # HIP gives an AMD GPU's own version as its capability, and the numbers overlap NVIDIA's.
        is_amd = bool(re.search("AMD|Radeon|Instinct", name)) or wave_size == 64
        is_amd |= not name or device.has(r"thread block.{0,20}\(1024, ?1024, ?1024\)")
        units = device.find(r"^\( ?(\d{1,5})\) (?:Multiprocessors|Compute Units)")
        memory = device.find(r"^Total amount of global memory ?:.{0,30}\((\d{1,20}) bytes")
        clock = device.find(r"^GPU (?:Max )?Clock \w+ ?: ?(\d{1,6}(?:\.\d{1,6})?) ?([MG])Hz")
        pci = device.find(r"^Device PCI .{0,40}: ?(?:(\d{1,9}) ?/ ?)?(\d{1,3}) ?/ ?(\d{1,3})$")
        address = PciAddress(int(pci[1] or 0), int(pci[2]), int(pci[3])) if pci else None
        yield Sighting(
            "hip" if is_amd else "cuda",
            index=int(heading[1]),
            name=name,
            vendor=AMD if is_amd else NVIDIA,
            pci=address if address and any(address) else None,
            target="" if is_amd else f"sm_{level[1]}{level[2]}",
            units=int(units[1]) if units else 0,
            counts_pairs=is_amd and (int(level[1]) >= _FIRST_RDNA or bool(processor_named(name))),
            wave_sizes=(wave_size,) if wave_size else (),
            clock_mhz=round(float(clock[1]) * (1000 if clock[2] == "G" else 1)) if clock else 0,
            memory_bytes=int(memory[1]) if memory else 0,
            memory_clock_mhz=device.number("Memory Clock rate"),
            memory_bus_bits=device.number("Memory Bus Width"),
        )
