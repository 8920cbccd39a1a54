"""hipInfo, from HIP's samples and its SDK for Windows."""

from collections.abc import Iterator

from crosswave.devices.model import AMD, NVIDIA, PciAddress, Sighting
from crosswave.devices.reports.text import Section


def read(report: Section) -> Iterator[Sighting]:
    heading = r"^device# ?\d+$"
    for device in report.split(heading if report.has(heading) else "^Name ?:"):
        if not device.has("^(?:multiProcessorCount|gcnArchName) ?:"):
            continue
        # Before ROCm 4 there was only a number.
        old = device.number("gcnArch")
        target = device.value("gcnArchName") or (f"gfx{old}" if old else "")
        is_nvidia = not target and device.has("^Name.*(?:NVIDIA|GeForce|Tesla|Quadro)")
        if is_nvidia:
            target = f"sm_{device.number('major')}{device.number('minor')}"
        domain, bus, slot = map(device.number, ("pciDomainID", "pciBusID", "pciDeviceID"))
        memory = device.find(r"^totalGlobalMem ?: ?(\d{1,6}(?:[.,]\d{1,6})?) ?GB")
        wave_size = device.number("warpSize")
        yield Sighting(
            "hip",
            index=device.number("device#"),
            name=device.value("Name"),
            vendor=NVIDIA if is_nvidia else AMD,
            pci=PciAddress(domain, bus, slot) if domain or bus or slot else None,
            target=target,
            units=device.number("multiProcessorCount"),
            counts_pairs=not is_nvidia,
            wave_sizes=(wave_size,) if wave_size else (),
            clock_mhz=device.number("clockRate"),
            memory_bytes=round(float(memory[1].replace(",", ".")) * 2**30) if memory else 0,
            memory_clock_mhz=device.number("memoryClockRate"),
            memory_bus_bits=device.number("memoryBusWidth"),
        )
