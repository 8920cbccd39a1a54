"""rocminfo. It lists CPUs and NPUs too, which run no kernels through HSA."""

import re
from collections.abc import Iterator

from crosswave.devices.model import AMD, PciAddress, Sighting
from crosswave.devices.reports.text import Section

# An agent starts at its name. Its heading is often lost, as when the report went through grep.
_AGENT = r"^Name ?:(?! ?(?:amdgcn|AMD:AMDGPU))"
_OWN_LABELS = r"^(?:Marketing Name|Compute Unit|Chip ID|Vendor Name|Uuid) ?:|^Name ?: ?amdgcn"


def read(report: Section) -> Iterator[Sighting]:
    for position, agent in enumerate(report.split(_AGENT)):
        agent = Section(agent.text.partition("Done ***")[0])
        names = agent.values("Name")
        if not (names and re.match(r"(?i)gfx\d", names[0]) and agent.has(_OWN_LABELS)):
            continue
        if agent.value("Device Type").upper().startswith(("CPU", "CL_")):
            continue
        isas = [name for name in names if name.startswith("amdgcn") and "generic" not in name]
        wave_size = agent.number("Wavefront Size")
        pools = [pool.number("Size") for pool in agent.split("^Segment ?: ?GLOBAL")]
        yield Sighting(
            "hsa",
            index=agent.number("Node") or position,
            name=agent.value("Marketing Name"),
            vendor=AMD,
            pci=PciAddress.unpack(agent.number("BDFID"), None),
            uuid=agent.value("Uuid"),
            chip_id=agent.number("Chip ID"),
            target=[*isas, names[0]][0],
            units=agent.number("Compute Unit"),
            wave_sizes=(wave_size,) if wave_size else (),
            clock_mhz=agent.number(r"Max Clock Freq(?:\.|uency) \(MHz\)"),
            memory_bytes=1024 * max(pools, default=0),
        )
