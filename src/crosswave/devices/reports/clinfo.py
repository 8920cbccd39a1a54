"""The two programs called clinfo: AMD's, and the common one, also with --raw, --json or --list."""

import re
from collections.abc import Iterator

from crosswave.devices.model import AMD, NVIDIA, VENDORS, Kind, PciAddress, Sighting
from crosswave.devices.pci import parse_address
from crosswave.devices.reports.text import Section

_PLATFORM = r"Platform Name|CL_PLATFORM_NAME|Platform #\d+"
_NAME = r"Device Name|CL_DEVICE_NAME|[-+` ]*Device #\d+"
_AMD_START = r"^Device Type ?: ?CL_DEVICE_TYPE"
_UNITS = "Max compute units|CL_DEVICE_MAX_COMPUTE_UNITS"
_BOARD = r"Board name|Device Board Name \(AMD\)|CL_DEVICE_BOARD_NAME_AMD"
_TOPOLOGY = r"Device (?:Topology|PCI bus info)(?: \(\w+\))?|CL_DEVICE_(?:TOPOLOGY|PCI_BUS_INFO)_\w+"
_WAVE = r"Wavefront width \(AMD\)|Warp size \(NV\)|CL_DEVICE_(?:WAVEFRONT_WIDTH_AMD|WARP_SIZE_NV)"
_SIZE_CONTROL = "cl_intel_required_subgroup_size"


def read(report: Section) -> Iterator[Sighting]:
    platform, index = "", 0
    for part in report.split(rf"^(?:{_PLATFORM}|{_NAME})\b|{_AMD_START}"):
        if re.match(_PLATFORM, part.text, re.IGNORECASE):
            platform, index = part.value(_PLATFORM), 0
        # The names that close a report, under "NULL platform behavior", are repeats.
        elif part.value(f"{_UNITS}|Device Vendor") or part.has(r"^[-+` ]+Device #"):
            yield _describe(part, platform, index)
            index += 1


def _describe(device: Section, platform: str, index: int) -> Sighting:
    name = device.value("Name" if device.has(_AMD_START) else _NAME)
    board = device.value(_BOARD).replace("(n/a)", "")
    kind = _kind(device.value("Device Type|CL_DEVICE_TYPE"), name)
    on_amd_runtime = kind == "gpu" and bool(board or name.startswith("gfx") or "AMD" in platform)
    vendor = VENDORS.get(device.number("(?:Device )?Vendor ID|CL_DEVICE_VENDOR_ID"), "")
    if not vendor and kind == "gpu":
        vendor = AMD if on_amd_runtime or "AMD" in name else NVIDIA if NVIDIA in platform else ""
    wave_size = device.number(_WAVE)
    extensions = device.value("(?:Device )?Extensions|CL_DEVICE_EXTENSIONS")
    return Sighting(
        "opencl",
        platform=platform,
        index=index,
        driver=device.value("Driver Version|CL_DRIVER_VERSION"),
        name=board or name,
        kind=kind,
        vendor=vendor,
        pci=_address(device.value(_TOPOLOGY)),
        uuid=device.value("Device UUID|CL_DEVICE_UUID_KHR"),
        chip_id=device.number(r"Device PCI-e ID \(AMD\)|CL_DEVICE_PCIE_ID_AMD") & 0xFFFF,
        target=name if on_amd_runtime else _nvidia_target(device),
        units=device.number(_UNITS),
        counts_pairs=on_amd_runtime,
        wave_sizes=(wave_size,) if wave_size else (),
        clock_mhz=device.number("Max clock frequency|CL_DEVICE_MAX_CLOCK_FREQUENCY"),
        memory_bytes=device.number("Global memory size|CL_DEVICE_GLOBAL_MEM_SIZE"),
        subgroup_size_control=_SIZE_CONTROL in extensions if extensions else None,
    )


def _kind(device_type: str, name: str) -> Kind:
    if not device_type:
        return "cpu" if re.search(r"(?i)cpu|pthread|llvmpipe|processor", name) else "gpu"
    return "gpu" if "GPU" in device_type else "cpu" if "CPU" in device_type else "accelerator"


def _address(text: str) -> PciAddress | None:
    # AMD's program prints the bus as a signed byte.
    if found := re.search(r"B#(-?\d{1,10}), ?D#(\d{1,2}), ?F#(\d)", text):
        return PciAddress(None, int(found[1]) & 0xFF, int(found[2]), int(found[3]))
    return parse_address(text)


def _nvidia_target(device: Section) -> str:
    level = device.value(r"Compute Capability \(NV\)").replace(".", "") or "".join(
        device.value(f"CL_DEVICE_COMPUTE_CAPABILITY_{part}_NV") for part in ("MAJOR", "MINOR")
    )
    return f"sm_{level}" if level else ""
