"""vulkaninfo's text, summary and JSON, and the profiles that vulkan.gpuinfo.org exports."""

import re
from collections.abc import Iterator

from crosswave.devices.model import VENDORS, MatrixShape, PciAddress, Sighting
from crosswave.devices.probes.vulkan import COMPONENTS, COOPERATIVE_MATRIX, KINDS, sizes_between
from crosswave.devices.reports.text import Section, leading_number

_NUMBERED = r"^GPU(\d{1,4}):?$"
_COMPUTE_STAGE = 0x20
_MESA_VENDOR = 0x10005
_TYPE_SPELLINGS = {"bfloat": "bf", "float": "fp", "sint": "int"}


def read(report: Section) -> Iterator[Sighting]:
    heading = next(filter(report.has, [_NUMBERED, "^apiVersion ?="]), "^deviceName ?=")
    for position, device in enumerate(report.split(heading)):
        if device.value("deviceName"):
            number = device.find(_NUMBERED)
            yield _describe(device, int(number[1]) if number else position)


def read_json(document: Section) -> Iterator[Sighting]:
    """A document describes one device, with its members in any order."""
    if document.number("vendorID"):
        yield _describe(document, 0)


def _describe(device: Section, index: int) -> Sighting:
    vendor, device_type = device.number("vendorID"), device.value("deviceType")
    is_cpu = "CPU" in device_type or KINDS.get(leading_number(device_type)) == "cpu"
    # A profile from gpuinfo.org has the device's name only in its label.
    name = device.value("deviceName") or device.value("label").partition(" driver ")[0]
    parts = ("Domain", "Bus", "Device", "Function")
    address = PciAddress(*(device.number(f"pci{part}") for part in parts))
    sizes = map(device.number, ("minSubgroupSize", "maxSubgroupSize", "subgroupSize"))
    heaps = [heap for heap in device.split(r"^memoryHeaps\[") if heap.has("HEAP_DEVICE_LOCAL")]
    lists_extensions = device.has(r"^(?:Device Extensions|extensions ?:|extensionName)")
    advertised = device.has(rf"\b{COOPERATIVE_MATRIX}\b")
    return Sighting(
        "vulkan",
        platform=device.value("driverName"),
        index=index,
        driver=device.value("driverInfo"),
        name=name,
        kind="cpu" if is_cpu or vendor == _MESA_VENDOR or "llvmpipe" in name else "gpu",
        vendor=VENDORS.get(vendor) or next((v for v in VENDORS.values() if v in name), ""),
        pci=address if any(address) else None,
        uuid=_uuid(device.value("deviceUUID")),
        chip_id=device.number("deviceID"),
        units=device.number("activeComputeUnitCount|shaderSMCount"),
        wave_sizes=sizes_between(*sizes),
        memory_bytes=max((heap.number("size") for heap in heaps), default=0),
        subgroup_size_control=_controls_size(device) if lists_extensions else None,
        cooperative_matrix=advertised if advertised or lists_extensions else None,
        matrix_shapes=tuple(filter(None, map(_shape, device.split("^MSize")))),
    )


def _uuid(text: str) -> str:
    """JSON has it as sixteen numbers."""
    if re.fullmatch(r"(?:\d{1,3} ){15}\d{1,3}", text):
        return "".join(f"{int(byte):02x}" for byte in text.split())
    return text


def _controls_size(device: Section) -> bool:
    """GCN has the feature, but no stage may use it."""
    found = device.find(r"^requiredSubgroupSizeStages ?[:=] ?(.*(?:\n+SHADER_STAGE.*)*)")
    stages = found[1] if found else ""
    return "COMPUTE" in stages or bool(leading_number(stages) & _COMPUTE_STAGE)


def _shape(entry: Section) -> MatrixShape | None:
    m, n, k = (entry.number(f"{side}Size") for side in "MNK")
    types = [_component(entry.value(f"{part}Type")) for part in ("A", "B", "C", "Result")]
    return MatrixShape(m, n, k, *types) if all([m, n, k, *types]) else None


def _component(text: str) -> str:
    if found := re.search(r"TYPE_(BFLOAT|FLOAT|SINT|UINT)(\d+(?:_E\dM\d)?)", text):
        return _TYPE_SPELLINGS.get(found[1].lower(), "uint") + found[2].lower()
    return COMPONENTS.get(leading_number(text), text) if text[:1].isdigit() else text
