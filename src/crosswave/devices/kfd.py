"""The AMD GPUs that Linux's compute driver (KFD) lists."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.targets import Target


@dataclass(frozen=True)
class KfdGpu:
    """`obstacle` says why programs cannot use the GPU, and is empty when they can."""

    name: str
    target: Target | None
    obstacle: str


def kfd_gpus(root: Path = Path("/")) -> list[KfdGpu]:
    nodes = (root / "sys/class/kfd/kfd/topology/nodes").glob("[0-9]*/properties")
    gpus = []
    for node in sorted(nodes, key=lambda path: int(path.parent.name)):
        try:
            text = node.read_text(errors="replace")
        except PermissionError:  # How the kernel hides a GPU from a container.
            continue
        properties = {key: int(value) for key, value in re.findall(r"(\w+) (\d+)", text)}
        if properties.get("simd_count"):
            gpus.append(_describe(properties, root))
    return gpus


def _describe(properties: dict[str, int], root: Path) -> KfdGpu:
    version = properties.get("gfx_target_version", 0)
    major, minor, stepping = version // 10000, version // 100 % 100, version % 100
    # AMD's runtime believes the override, so code has to be built for what it names.
    override = os.environ.get("HSA_OVERRIDE_GFX_VERSION", "")
    if match := re.fullmatch(r"(\d+)\.(\d+)\.(\d+)", override):
        major, minor, stepping = map(int, match.groups())
    if not major:
        return KfdGpu("an AMD GPU", None, "this kernel is too old to name its processor")
    name = f"gfx{major}{minor:x}{stepping:x}"
    if name not in PROCESSORS:
        return KfdGpu(name, None, "Crosswave cannot build for this processor")
    for node in ("dev/kfd", f"dev/dri/renderD{properties.get('drm_render_minor', 128)}"):
        if not os.access(root / node, os.R_OK | os.W_OK):
            cure = "join the 'render' group, or pass the device into the container"
            return KfdGpu(name, Target(PROCESSORS[name]), f"/{node} is not accessible ({cure})")
    return KfdGpu(name, Target(PROCESSORS[name]), "")
