"""The AMD GPUs that Linux's compute driver (KFD) lists."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from crosswave.devices.chips import claimed_target, gfx_name, processor_with_id
from crosswave.devices.model import AMD, PciAddress, Problem, Sighting
from crosswave.gpus.overrides import VARIABLE
from crosswave.gpus.processors import KNOWN_PROCESSORS, PROCESSORS
from crosswave.gpus.targets import Target

NODES = "sys/class/kfd/kfd/topology/nodes"
PERMISSION_CURE = "join the 'render' group, or pass the device into the container"
_SRAM_ECC = 0x04000000


@dataclass(frozen=True)
class KfdGpu:
    """`obstacle` says why programs cannot use the GPU, and is empty when they can."""

    name: str
    target: Target | None
    obstacle: str


def kfd_gpus(root: Path = Path("/")) -> list[KfdGpu]:
    """What to build for. AMD's runtime believes an override, so that is what counts here."""
    gpus = []
    for node in kfd_nodes(root):
        real = claimed_target(node).partition(":")[0] or processor_with_id(node)
        name = overriding_processor(node, os.environ) or real
        if not name:
            gpus.append(KfdGpu("an AMD GPU", None, "this kernel is too old to name its processor"))
        elif name not in PROCESSORS:
            gpus.append(KfdGpu(name, None, "Crosswave cannot build for this processor"))
        else:
            obstacles = (f"{problem.message} ({problem.cure})" for problem in node.problems)
            gpus.append(KfdGpu(name, Target(PROCESSORS[name]), next(obstacles, "")))
    return gpus


def overriding_processor(node: Sighting, environment: Mapping[str, str]) -> str:
    value = environment.get(f"{VARIABLE}_{node.index}") or environment.get(VARIABLE, "")
    match = re.fullmatch(r"(\d{1,2})\.(\d{1,2})\.(\d{1,2})", value)
    return gfx_name(*map(int, match.groups())) if match else ""


def kfd_nodes(root: Path) -> Iterator[Sighting]:
    """The index of each is its node's number."""
    for folder in sorted((root / NODES).glob("[0-9]*"), key=lambda path: int(path.name)):
        try:
            text = (folder / "properties").read_text(errors="replace")
        except PermissionError:  # How the kernel hides a GPU from a container.
            continue
        if (bank := folder / "mem_banks/0/properties").exists():
            text += "\n" + bank.read_text(errors="replace")
        properties = read_properties(text)
        if node := describe_node(properties):
            files = ("dev/kfd", f"dev/dri/renderD{properties.get('drm_render_minor', 128)}")
            closed = [name for name in files if not os.access(root / name, os.R_OK | os.W_OK)]
            problems = [Problem(f"/{n} is not accessible", PERMISSION_CURE, True) for n in closed]
            yield replace(node, index=int(folder.name), problems=tuple(problems[:1]))


def read_properties(text: str) -> dict[str, int]:
    """Where a name comes twice, the first counts."""
    pairs = re.findall(r"\b([a-z_]{1,40})[ \t:=]{1,80}(\d{1,20})\b", text)
    return {name: int(value) for name, value in reversed(pairs)}


def describe_node(properties: dict[str, int]) -> Sighting | None:
    """None for a CPU."""
    if not properties.get("simd_count"):
        return None
    version = properties.get("gfx_target_version", 0)
    target = gfx_name(version // 10000, version // 100 % 100, version % 100) if version else ""
    known = KNOWN_PROCESSORS.get(target)
    # XNACK is left open, as each process chooses it.
    if known and "sramecc" in known.features and "capability" in properties:
        target += ":sramecc" + ("+" if properties["capability"] & _SRAM_ECC else "-")
    simds, wave_size = properties.get("simd_per_cu"), properties.get("wave_front_size")
    return Sighting(
        "kfd",
        vendor=AMD,
        pci=PciAddress.unpack(properties.get("location_id", 0), properties.get("domain")),
        uuid=f"{properties.get('unique_id', 0):016x}",
        chip_id=properties.get("device_id", 0),
        target=target,
        units=properties["simd_count"] // simds if simds else 0,
        wave_sizes=(wave_size,) if wave_size else (),
        clock_mhz=properties.get("max_engine_clk_fcompute", 0),
        memory_bytes=properties.get("size_in_bytes") or properties.get("local_mem_size", 0),
        memory_clock_mhz=properties.get("mem_clk_max", 0),
        memory_bus_bits=properties.get("width", 0),
    )
