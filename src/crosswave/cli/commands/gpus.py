"""List the GPUs that can be emulated by name.

Any target ID, such as gfx1030 or gfx90a:xnack+, also works as a GPU.
"""

import json
from collections.abc import Sequence

from crosswave.cli.arguments import command_parser
from crosswave.cli.terminal import print_table
from crosswave.gpus.models import GPUS, Gpu

_HEADINGS = ("NAME", "TARGET", "WAVE", "UNITS", "CLOCK", "MEMORY", "ARCHITECTURE", "PRODUCT")


def main(words: Sequence[str]) -> int:
    parser = command_parser("gpus", __doc__)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    if parser.parse_args(words).json:
        print(json.dumps({"version": 1, "gpus": list(map(_record, GPUS.values()))}, indent=2))
    else:
        print_table([_HEADINGS, *map(_row, GPUS.values())])
    return 0


def _record(gpu: Gpu) -> dict[str, str | int]:
    return {
        "name": gpu.name,
        "product": gpu.title,
        "target": str(gpu.target),
        "architecture": gpu.target.processor.architecture,
        "wave_size": gpu.target.processor.wave_size,
        "compute_units": gpu.compute_units,
        "clock_mhz": gpu.clock_mhz,
        "memory_bytes": gpu.memory_gib << 30,
    }


def _row(gpu: Gpu) -> list[str]:
    processor = gpu.target.processor
    sizes = [str(processor.wave_size), str(gpu.compute_units)]
    sizes += [f"{gpu.clock_mhz} MHz", f"{gpu.memory_gib} GiB"]
    return [gpu.name, str(gpu.target), *sizes, processor.architecture, gpu.title]
