"""Measure what --check costs in a kernel's time and in the program's peak memory."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.emulated import crosswave
from benchmarks.references import Array
from benchmarks.workloads import WORKLOADS, Workload
from crosswave.cli.terminal import print_table

# Runs a program, and prints its peak memory in KiB after its own output.
PEAK_MEMORY = (
    "import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
    "_, status, usage = os.wait4(child, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
)


@dataclass(frozen=True)
class Cost:
    seconds: float  # Of the fastest launch.
    kib: float


def measure(
    workload: Workload, expected: Array, flags: list[str], repeats: int, scratch: Path
) -> Cost:
    files = []
    for index, values in enumerate([np.zeros_like(expected), *workload.inputs()]):
        files.append(scratch / f"array{index}")
        values.tofile(files[-1])
    command = ["exec", *flags, sys.executable, "-S", "-c", PEAK_MEMORY, str(scratch / "runner")]
    for count in (1, repeats):  # The first run compiles the kernel.
        numbers = map(str, (count, *workload.grid, *workload.block, workload.n))
        printed = crosswave(*command, workload.name, *numbers, *files, cores=1)
    workload.check(" ".join(flags), np.fromfile(files[0], np.float32), expected)
    *seconds, kib = map(float, printed.split())
    return Cost(min(seconds), kib)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", metavar="KERNEL", nargs="*", help="default: all")
    parser.add_argument("--gpu", default="mi210", help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=10, help="default: %(default)s")
    arguments = parser.parse_args()
    plain = ["--gpu", arguments.gpu]
    table, ratios = [["KERNEL", "ms", "CHECKED", "RATIO", "MiB", "CHECKED", "RATIO"]], []
    with tempfile.TemporaryDirectory(prefix="crosswave-") as name:
        scratch, source = Path(name), Path(__file__).with_name("runner.cu")
        crosswave("build", source, "--target", arguments.gpu, "-o", scratch / "runner")
        for workload in WORKLOADS:
            if arguments.names and workload.name not in arguments.names:
                continue
            expected = workload.expected()
            off, on = (
                measure(workload, expected, flags, arguments.repeats, scratch)
                for flags in (plain, [*plain, "--check", "--ignore", "leak"])
            )
            ratios.append((on.seconds / off.seconds, on.kib / off.kib))
            times = off.seconds * 1e3, on.seconds * 1e3, ratios[-1][0]
            sizes = off.kib / 1024, on.kib / 1024, ratios[-1][1]
            table.append([workload.name, *(f"{number:.1f}" for number in (*times, *sizes))])
            print(*table[-1], file=sys.stderr)
    time, memory = (f"{statistics.geometric_mean(each):.1f}" for each in zip(*ratios, strict=True))
    print_table([*table, ["geometric mean", "", "", time, "", "", memory]])


if __name__ == "__main__":
    main()
