"""Times a workload on PoCL and as OpenMP loops, and measures the machine's limits."""

import ctypes
import os
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.emulated import REPEATS
from benchmarks.references import Array
from benchmarks.workloads import Workload

_STREAMED = 1 << 24
_SLOW = 0.02


def _fastest(call: Callable[[], object]) -> float:
    """A call that is slow is also steady, and needs few repeats."""
    times = timeit.repeat(call, repeat=3, number=1)
    return min(times + timeit.repeat(call, repeat=REPEATS * (min(times) < _SLOW), number=1))


class Pocl:
    def __init__(self, prefix: Path, *, only_avx2: bool) -> None:
        os.environ["OCL_ICD_VENDORS"] = str(prefix / "etc/OpenCL/vendors")
        os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"  # For its linker.
        if only_avx2:
            os.environ["POCL_KERNELLIB_NAME"] = "avx2"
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
        seconds = _fastest(
            lambda: pyopencl.enqueue_nd_range_kernel(queue, kernel, threads, workload.block).wait()
        )
        pyopencl.enqueue_copy(queue, result, buffers[0])
        workload.check("PoCL", result, expected)
        return seconds


class OpenMP:
    """Needs a C compiler with OpenMP, which CC may name."""

    def __init__(self, scratch: Path, *, only_avx2: bool) -> None:
        compiler, library = os.environ.get("CC", "gcc"), scratch / "openmp.so"
        flags = ["-O3", "-march=native", "-fopenmp", *["-mno-avx512f"] * only_avx2]
        source = Path(__file__).with_name("openmp.c")
        command: list[str | Path] = [compiler, *flags, "-shared", "-fPIC", source, "-lm"]
        subprocess.run([*command, "-o", library], check=True)
        self.title = " ".join([compiler, *flags])
        self._library = ctypes.CDLL(str(library))

    def time(self, workload: Workload, expected: Array) -> float:
        result = np.zeros_like(expected)
        seconds = self._time(workload.name, [result, *workload.inputs()], workload.n)
        workload.check("OpenMP", result, expected)
        return seconds

    def bytes_a_second(self) -> float:
        """The best of STREAM's copy and triad, with ordinary stores and with non-temporal ones."""
        padded = [np.random.default_rng(n).random(_STREAMED + 16, np.float32) for n in range(3)]
        arrays = [array[-array.ctypes.data % 64 // 4 :][:_STREAMED] for array in padded]
        return arrays[0].nbytes * max(
            count / self._time(name + stores, arrays[:count], 0)
            for name, count in (("copy", 2), ("saxpy", 3))
            for stores in ("", "_past_cache")
        )

    def flops(self) -> float:
        function, sums = self._library.multiply_add, np.zeros(16, np.float32)
        function.restype, arguments = ctypes.c_double, (ctypes.c_float(0.5), sums.ctypes)
        return float(function(*arguments)) / _fastest(lambda: function(*arguments))

    def _time(self, name: str, arrays: list[Array], n: int) -> float:
        function, pointers = getattr(self._library, name), [array.ctypes for array in arrays]
        return _fastest(lambda: function(*pointers, n, arrays[0].size))
