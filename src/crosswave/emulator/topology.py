"""The folder in sysfs by which Linux's compute driver describes a machine, for emulated GPUs.

Source: the kernel's kfd_topology.c. Node 0 is the host, and each GPU is a node after it.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from crosswave.gpus.models import Gpu
from crosswave.toolchain.cache import cache_root, digest, ensure_folder

# kfd/interface.h has the same two. A real GPU's render node has a lower number.
_FIRST_GPU_ID, _FIRST_RENDER_NODE = 4096, 224
_SYSTEM_MEMORY, _VISIBLE_VIDEO_MEMORY = 0, 1
_PCI_EXPRESS, _DATA_CACHE_OF_GPU = 2, 0b1001
_DOORBELL_KIND, _MAPS_RINGS_TWICE, _SRAM_ECC, _SVM, _REPORTS_EXCEPTIONS = 12, 14, 26, 27, 29
_NEWEST_FIRMWARE = 1023
_UNLISTED_CHIP = 0x7FFF  # The runtime knows old chips by their IDs, and others by their versions.

Properties = Mapping[str, int]


def topology_folder(gpu: Gpu, count: int) -> Path:
    files = {"generation_id": "1\n", "system_properties": _text({"platform_rev": 1})}
    files["module/initstate"] = "live\n"  # rocminfo asks.
    for node in range(count + 1):
        parts = _gpu_parts(gpu, node, count) if node else _host_parts(count)
        files |= {f"nodes/{node}/{part}properties": _text(values) for part, values in parts}
        files[f"nodes/{node}/gpu_id"] = f"{_FIRST_GPU_ID + node - 1 if node else 0}\n"
        files[f"nodes/{node}/name"] = f"{gpu.device_id.processor.name if node else ''}\n"

    def fill(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    return ensure_folder(cache_root() / "runtime" / digest(repr(files)), fill)


def _text(properties: Properties) -> str:
    return "".join(f"{name} {value}\n" for name, value in properties.items())


def _links(node: int, count: int) -> Iterator[tuple[str, Properties]]:
    others = [other for other in range(count + 1) if other != node]
    for index, other in enumerate(others):
        weight = 40 if node and other else 20
        link = {"type": _PCI_EXPRESS, "node_from": node, "node_to": other, "weight": weight}
        yield f"io_links/{index}/", link | {"max_bandwidth": 32_000, "flags": 1}


def _counts(count: int, caches: int) -> dict[str, int]:
    return {
        "mem_banks_count": 1,
        "caches_count": caches,
        "io_links_count": count,
        "p2p_links_count": 0,
    }


def _host_parts(count: int) -> Iterator[tuple[str, Properties]]:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    yield "", {"cpu_cores_count": os.cpu_count() or 1, "simd_count": 0, **_counts(count, 0)}
    yield "mem_banks/0/", {"heap_type": _SYSTEM_MEMORY, "size_in_bytes": memory, "width": 64}
    yield from _links(0, count)


def _gpu_parts(gpu: Gpu, node: int, count: int) -> Iterator[tuple[str, Properties]]:
    first_simd = 2**31 + (node << 12)
    yield "", _gpu_properties(gpu, node) | _counts(count, 2) | {"simd_id_base": first_simd}
    memory = {"heap_type": _VISIBLE_VIDEO_MEMORY, "size_in_bytes": gpu.memory_gib << 30}
    bus = {"width": gpu.memory_bus_bits, "mem_clk_max": gpu.memory_clock_mhz}
    yield "mem_banks/0/", memory | bus
    for index, kib in enumerate((16, gpu.l2_kib)):
        cache = {"processor_id_low": first_simd, "level": index + 1, "size": kib}
        yield f"caches/{index}/", cache | {"cache_line_size": 64, "type": _DATA_CACHE_OF_GPU}
    yield from _links(node, count)


def _gpu_properties(gpu: Gpu, node: int) -> dict[str, int]:
    processor = gpu.device_id.processor
    major, minor, stepping = processor.version
    simds = 2 if processor.pairs_compute_units else 4
    capabilities = 1 << _SVM | 1 << _REPORTS_EXCEPTIONS
    capabilities |= dict(gpu.device_id.features).get("sramecc", False) << _SRAM_ECC
    capabilities |= (
        2 << _DOORBELL_KIND if major > 8 else 1 << _DOORBELL_KIND | 1 << _MAPS_RINGS_TWICE
    )
    return {
        "cpu_cores_count": 0,
        "simd_count": gpu.compute_units * simds,
        "simd_per_cu": simds,
        "max_waves_per_simd": processor.waves_per_simd,
        "wave_front_size": processor.wave_size,
        "lds_size_in_kb": processor.lds_bytes >> 10,
        "array_count": 1,
        "simd_arrays_per_engine": 1,
        "cu_per_simd_array": gpu.compute_units,
        "max_slots_scratch_cu": 32,
        "gfx_target_version": major * 10_000 + minor * 100 + stepping,
        "vendor_id": 0x1002,
        "device_id": _UNLISTED_CHIP,
        "location_id": node << 8,
        "unique_id": node,
        "drm_render_minor": _FIRST_RENDER_NODE + node - 1,
        "num_gws": 64 if major > 8 else 0,
        "num_sdma_engines": 2,
        "num_sdma_queues_per_engine": 8,
        "num_cp_queues": 24,
        "num_xcc": 1,
        "max_engine_clk_fcompute": gpu.clock_mhz,
        "fw_version": _NEWEST_FIRMWARE,
        "sdma_fw_version": _NEWEST_FIRMWARE,
        "capability": capabilities,
    }
