"""Times a warm launch from Python, and the wait for its end, beside PyOpenCL's on PoCL."""

import argparse
import os
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import crosswave

_SOURCE = """
__kernel void saxpy(int n, float a, __global const float* x, __global float* y) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
"""
_THREADS, _LAUNCHES, _ROUNDS = 256, 500, 9

Launches = dict[str, Callable[[], object]]


def _emulated(gpu: str) -> Launches:
    kernel = crosswave.compile(_SOURCE, "saxpy", gpu=gpu)
    x, y = np.ones(_THREADS, np.float32), np.zeros(_THREADS, np.float32)
    on_x, on_y = kernel.module.to_device(x), kernel.module.to_device(y)
    return {
        "NumPy arrays": lambda: kernel((1,), (_THREADS,), (_THREADS, 2.0, x, y)),
        "resident arrays": lambda: kernel((1,), (_THREADS,), (_THREADS, 2.0, on_x, on_y)),
    }


def _pocl(prefix: Path) -> Launches:
    os.environ["OCL_ICD_VENDORS"] = str(prefix / "etc/OpenCL/vendors")
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"  # For its linker.
    import pyopencl as cl  # Its loader reads the environment once.

    platform = next(p for p in cl.get_platforms() if "PoCL" in p.version)
    context = cl.Context(platform.get_devices())
    queue, kernel = cl.CommandQueue(context), cl.Program(context, _SOURCE).build().saxpy
    kernel.set_scalar_arg_dtypes([np.dtype(np.int32), np.dtype(np.float32), None, None])
    x, y = np.ones(_THREADS, np.float32), np.zeros(_THREADS, np.float32)
    on_x, on_y = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a.data) for a in (x, y))

    def launch() -> Any:  # noqa: ANN401
        return kernel(queue, (_THREADS,), (_THREADS,), _THREADS, 2.0, on_x, on_y)

    def with_copies() -> None:
        cl.enqueue_copy(queue, on_x, x, is_blocking=False)
        cl.enqueue_copy(queue, on_y, y, is_blocking=False)
        launch()
        cl.enqueue_copy(queue, y, on_y)

    return {"NumPy arrays": with_copies, "resident arrays": lambda: launch().wait()}


def _microseconds(launch: Callable[[], object]) -> float:
    launch()
    rounds = timeit.repeat(launch, number=_LAUNCHES, repeat=_ROUNDS)
    return statistics.median(rounds) / _LAUNCHES * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, nargs="?", help="a conda environment with pocl-cpu")
    parser.add_argument("--gpu", default="mi210", help="the GPU to emulate")
    arguments = parser.parse_args()
    peer = _pocl(arguments.prefix) if arguments.prefix else {}
    for name, launch in _emulated(arguments.gpu).items():
        beside = f"; PoCL {_microseconds(peer[name]):.1f} us" if peer else ""
        print(f"{name}: {_microseconds(launch):.1f} us{beside}")


if __name__ == "__main__":
    main()
