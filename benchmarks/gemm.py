"""Times the emulated fp16 GEMM beside NumPy's fp32 product, on the same cores.

python -m benchmarks.gemm [--size N] [GPU...]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from crosswave.api.gemm import gemm
from crosswave.matrix.hip import prepare_gemm
from crosswave.matrix.problem import Factor, Problem
from crosswave.run.kernels.device import open_device

_GPUS = ("mi100", "mi210", "mi300x", "rx7900xtx", "rx9070xt", "rx6800xt", "rx580")
_REPEATS = 10
# OpenBLAS's threads spin for a while after a product, and would hold the cores.
_SETTLING_SECONDS = 0.2


def best_seconds(run: Callable[[], object]) -> float:
    time.sleep(_SETTLING_SECONDS)
    times = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024)
    parser.add_argument("gpus", nargs="*", default=_GPUS)
    arguments = parser.parse_args()
    size = arguments.size
    a, b = np.random.default_rng(0).standard_normal((2, size, size)).astype(np.float16)
    wide_a, wide_b = a.astype(np.float32), b.astype(np.float32)
    problem = Problem(
        Factor(a[None], False), Factor(b[None], False), np.empty((1, size, size), np.float32)
    )

    print("| GPU | Path | NumPy, ms | Kernel, ms | Share of NumPy's speed | With the copies |")
    print("|---|---|---|---|---|---|")
    for gpu in arguments.gpus:
        ready = prepare_gemm(problem, open_device(gpu))
        kernel = best_seconds(partial(ready.kernel, ready.grid, ready.block, ready.arguments))
        np.testing.assert_allclose(ready.d.get()[0], wide_a @ wide_b, atol=1e-5 * size)
        peer = best_seconds(partial(np.matmul, wide_a, wide_b))
        call = best_seconds(partial(gemm, a, b, gpu=gpu))
        figures = f"{1e3 * peer:.1f} | {1e3 * kernel:.1f} | {peer / kernel:.2f} | {peer / call:.2f}"
        print(f"| `{gpu}` | {ready.path} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
