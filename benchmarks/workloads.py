"""The launch and the inputs of each kernel in kernels.h, and the check of its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks import references
from benchmarks.references import Array

Maker = Callable[[np.random.Generator], list[Array]]


@dataclass(frozen=True)
class Workload:
    """`outliers` is the share of results that may differ, where rounding decides a branch.

    A kernel that `streams` is limited by memory, and one with `flops` by multiply-adds.
    """

    name: str
    n: int
    grid: tuple[int, int]
    block: tuple[int, int]
    make_inputs: Maker
    reference: Callable[..., Array]
    outliers: float = 0
    tolerance: float = 1e-5
    streams: bool = False
    flops: int = 0

    def inputs(self) -> list[Array]:
        return self.make_inputs(np.random.default_rng(1))

    def expected(self) -> Array:
        wide = (a.astype(np.float64) if a.dtype.kind == "f" else a for a in self.inputs())
        result = self.reference(*wide)
        return result.astype(np.float32 if result.dtype.kind == "f" else np.uint32).ravel()

    def check(self, who: str, result: Array, expected: Array) -> None:
        if expected.dtype.kind == "f":
            close = np.isclose(result, expected, 1e-4, self.tolerance * float(abs(expected).max()))
        else:
            close = result.view(expected.dtype) == expected
        if (wrong := np.count_nonzero(~close)) > self.outliers * expected.size:
            raise SystemExit(f"{self.name} on {who}: {wrong} of {expected.size} results are wrong")


def _floats(*shapes: int | tuple[int, ...]) -> Maker:
    return lambda generator: [generator.random(shape, np.float32) for shape in shapes]


def _words(*shape: int) -> Maker:
    return lambda generator: [generator.integers(0, 1 << 32, shape, np.uint32)]


def _line(threads: int) -> tuple[tuple[int, int], tuple[int, int]]:
    return (threads // 256, 1), (256, 1)


_M = 1 << 20
_SQUARE_512, _SQUARE_1024, _SQUARE_2048 = (512, 512), (1024, 1024), (2048, 2048)

# fmt: off
WORKLOADS = (
    Workload("copy", 16 * _M, *_line(16 * _M), _floats(16 * _M), np.copy, streams=True),
    Workload("saxpy", 16 * _M, *_line(16 * _M), _floats(16 * _M, 16 * _M),
             lambda x, y: 2.5 * x + y, streams=True),
    Workload("stencil", 4096, (128, 512), (32, 8), _floats((4096, 4096)), references.stencil,
             streams=True),
    Workload("transpose", 2048, (64, 64), (32, 8), _floats(_SQUARE_2048), np.transpose),
    Workload("reduction", 4 * _M, *_line(4 * _M), _floats((4 * _M // 256, 256)),
             partial(np.sum, axis=1)),
    Workload("scan", 0, *_line(2 * _M), _words(4 * _M // 512, 512), partial(np.cumsum, axis=1)),
    Workload("sort", 0, *_line(_M // 2), _words(_M // 512, 512), np.sort),
    Workload("histogram", 16384, *_line(256 * 256), _words(256, 16384), references.histogram),
    Workload("sparse", 0, *_line(_M // 4), partial(references.sparse_inputs, rows=_M // 4),
             references.sparse),
    Workload("lookup", _M, *_line(_M), partial(references.lookup_inputs, slots=_M),
             references.lookup),
    Workload("hashing", 0, *_line(2 * _M), _words(2 * _M), references.hashing),
    Workload("convolution", 1024, (32, 128), (32, 8), _floats(_SQUARE_1024, (7, 7)),
             references.convolution, flops=2 * 49 * _M),
    Workload("matmul", 512, (16, 16), (32, 32), _floats(_SQUARE_512, _SQUARE_512), np.matmul,
             flops=2 * 512**3),
    Workload("sgemm", 1024, (8, 8), (16, 16), _floats(_SQUARE_1024, _SQUARE_1024), np.matmul,
             flops=2 * 1024**3),
    Workload("nbody", 4096, *_line(4096), _floats((4096, 4)), references.nbody,
             flops=20 * 4096**2),
    Workload("mandelbrot", 1024, (64, 64), (16, 16), _floats(), references.mandelbrot,
             outliers=0.002),
    Workload("rays", 512, (32, 32), (16, 16), references.spheres, partial(references.rays, n=512),
             outliers=0.002, tolerance=1e-3),
    Workload("transcendental", 4 * _M, *_line(4 * _M), _floats(4 * _M), references.transcendental),
)
# fmt: on
