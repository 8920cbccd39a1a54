"""Runs the same kernels on the emulator and on PoCL, and prints how many times faster ours is."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.emulated import REPEATS, time_emulated
from benchmarks.workloads import WORKLOADS, Array, Workload
from crosswave.emulator.host import usable_isas


class Pocl:
    def __init__(self, prefix: Path) -> None:
        os.environ["OCL_ICD_VENDORS"] = str(prefix / "etc/OpenCL/vendors")
        os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"  # For its linker.
        import pyopencl  # Its loader reads the environment once.

        platform = next(p for p in pyopencl.get_platforms() if "PoCL" in p.version)
        context = pyopencl.Context(platform.get_devices())
        self.title = f"{platform.version.split(',')[0]} on {context.devices[0].name}"
        self._queue = pyopencl.CommandQueue(context)
        source = Path(__file__).with_name("kernels.h").read_text()
        self._program = pyopencl.Program(context, source).build()

    def time(self, workload: Workload, expected: Array) -> float:
        import pyopencl

        result, queue = np.zeros_like(expected), self._queue
        buffers = [
            pyopencl.Buffer(queue.context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=values.data)
            for values in (result, *workload.inputs())
        ]
        kernel = pyopencl.Kernel(self._program, workload.name)
        kernel.set_args(*buffers, np.int32(workload.n))
        threads = tuple(g * b for g, b in zip(workload.grid, workload.block, strict=True))
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            pyopencl.enqueue_nd_range_kernel(queue, kernel, threads, workload.block).wait()
            times.append(time.perf_counter() - start)
        pyopencl.enqueue_copy(queue, result, buffers[0])
        workload.check("PoCL", result, expected)
        return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="a conda environment that has pocl-cpu 7.1")
    parser.add_argument("kernels", nargs="*", help="run only these")
    parser.add_argument("--gpu", default="rx7900xtx,mi210", help="the GPUs to emulate")
    arguments = parser.parse_args()
    pocl = Pocl(arguments.prefix)
    isas = [isa for isa in usable_isas() if isa != "sse2"] or ["sse2"]
    columns = [(gpu, isa) for isa in isas for gpu in arguments.gpu.split(",")]

    print(f"{pocl.title}, {len(os.sched_getaffinity(0))} cores. Milliseconds, and speed over PoCL.")
    print(f"{'':16}{'PoCL':>8}", *(f"{gpu + ' ' + isa:>18}" for gpu, isa in columns))
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for workload in WORKLOADS:
            if arguments.kernels and workload.name not in arguments.kernels:
                continue
            expected = workload.expected()
            theirs = pocl.time(workload, expected)
            ours = [time_emulated(workload, expected, g, Path(scratch), isa) for g, isa in columns]
            ratios.append([theirs / seconds for seconds in ours])
            cells = (f"{1000 * seconds:10.2f} {theirs / seconds:6.2f}x" for seconds in ours)
            print(f"{workload.name:16}{1000 * theirs:8.2f}", *cells, flush=True)
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':24}", *(f"{mean:17.2f}x" for mean in means))


if __name__ == "__main__":
    main()
