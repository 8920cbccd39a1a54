"""The AMD and NVIDIA cards on the PCI bus, which Linux lists even when no driver serves them."""

import re
from collections.abc import Iterator
from pathlib import Path

from crosswave.devices.model import AMD, NVIDIA, PciAddress, Sighting

DEVICES = "sys/bus/pci/devices"
_VENDORS = {0x1002: AMD, 0x10DE: NVIDIA}
_CLASSES = (0x03, 0x12)  # Display controllers, and processing accelerators such as the MI300.


def parse_address(text: str) -> PciAddress | None:
    """Finds one such as 0000:03:00.0 or 03:00.0."""
    found = re.search(r"(?i)\b(?:([\da-f]{4,8}):)?([\da-f]{2}):([\da-f]{2})\.([0-7])\b", text)
    if not found:
        return None
    domain, *rest = found.groups()
    return PciAddress(int(domain, 16) if domain else None, *(int(part, 16) for part in rest))


def pci_cards(root: Path) -> Iterator[Sighting]:
    """The `driver` of each is the kernel module that holds it."""
    for index, card in enumerate(sorted((root / DEVICES).glob("*"))):
        vendor, chip, kind = (
            int((card / n).read_text(), 16) for n in ("vendor", "device", "class")
        )
        if vendor in _VENDORS and kind >> 16 in _CLASSES:
            driver = card / "driver"
            yield Sighting(
                "pci",
                index=index,
                driver=driver.readlink().name if driver.is_symlink() else "",
                vendor=_VENDORS[vendor],
                pci=parse_address(card.name),
                chip_id=chip,
            )
