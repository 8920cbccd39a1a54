"""Finds the sightings that are of one physical device: by PCI address or UUID, never by name."""

import re
from collections.abc import Iterable

from crosswave.devices.chips import processor_of
from crosswave.devices.model import AMD, PciAddress, Sighting


def group(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    groups: list[list[Sighting]] = []
    for sighting in sightings:
        home = None
        for members in list(groups):
            joining = home or [sighting]
            linked = any(_linked(sighting, member) for member in members)
            if not linked or any(_differ(a, b) for a in joining for b in members):
                continue
            if home is None:
                home = members
                home.append(sighting)
            else:  # It has one group's address and another's UUID.
                home += members
                groups.remove(members)
        if home is None:
            groups.append([sighting])
    return groups


def uuid_of(sighting: Sighting) -> str:
    """As bare hexadecimal digits. Empty for a placeholder, such as GPU-XX or a blanked-out one."""
    digits = sighting.uuid.lower().removeprefix("gpu-").replace("-", "")
    real = re.fullmatch(r"[0-9a-f]{16}|[0-9a-f]{32}", digits) and len(set(digits)) > 1
    return digits if real and int(digits, 16) > 0xFFFF else ""


def address_of(sighting: Sighting) -> PciAddress | None:
    """AMD's graphics drivers make their UUID of the address, as four little-endian words."""
    words = re.fullmatch(r"(..)0{6}(..)0{6}([01].)0{6}(0[0-7])0{6}", uuid_of(sighting))
    if sighting.pci or sighting.vendor != AMD or not words:
        return sighting.pci
    return PciAddress(*(int(word, 16) for word in words.groups()))


def _same_address(a: PciAddress, b: PciAddress) -> bool:
    return all(x == y or x is None or y is None for x, y in zip(a, b, strict=True))


def _linked(a: Sighting, b: Sighting) -> bool:
    here, there = address_of(a), address_of(b)
    if here and there:
        return _same_address(here, there)
    return bool(uuid_of(a)) and uuid_of(a) == uuid_of(b)


def _differ(a: Sighting, b: Sighting) -> bool:
    """Partitions of one card share an address, and so do cards in reports of two machines."""
    if (a.api, a.source, a.platform) == (b.api, b.source, b.platform) and a.index != b.index:
        return True
    here, there = address_of(a), address_of(b)
    if a.kind != b.kind or (here and there and not _same_address(here, there)):
        return True
    if _both_differ(a.vendor, b.vendor) or _both_differ(a.chip_id, b.chip_id):
        return True
    return _both_differ(processor_of(a), processor_of(b)) and not _may_be_override(a, b)


def _may_be_override(a: Sighting, b: Sighting) -> bool:
    """Under one, a runtime names another processor, most often a close one, but counts the same."""
    if a.units and b.units:
        return a.units in (b.units, 2 * b.units) or b.units == 2 * a.units
    return "pci" in (a.api, b.api) or processor_of(a)[:-1] == processor_of(b)[:-1]


def _both_differ(a: object, b: object) -> bool:
    return bool(a and b and a != b)
