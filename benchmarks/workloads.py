"""The inputs of each kernel in kernels.h, and its result according to NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


@dataclass(frozen=True)
class Workload:
    """`outliers` is the share of results that may differ, where rounding decides a branch."""

    name: str
    n: int
    grid: tuple[int, int]
    block: tuple[int, int]
    input_shapes: list[tuple[int, ...]]
    reference: Callable[..., Array]
    outliers: float = 0

    def inputs(self) -> list[Array]:
        generator = np.random.default_rng(1)
        return [generator.random(shape, dtype=np.float32) for shape in self.input_shapes]

    def expected(self) -> Array:
        wide = (values.astype(np.float64) for values in self.inputs())
        return self.reference(*wide).astype(np.float32).ravel()

    def check(self, who: str, result: Array, expected: Array) -> None:
        close = np.isclose(result, expected, rtol=1e-4, atol=1e-5 * float(abs(expected).max()))
        if (wrong := np.count_nonzero(~close)) > self.outliers * expected.size:
            raise SystemExit(f"{self.name} on {who}: {wrong} of {expected.size} results are wrong")


def _mandelbrot() -> Array:
    axis = np.arange(1024) * 3 / 1024
    c = (axis - 2 + 1j * (axis[:, None] - 1.5)).ravel()
    steps, inside, z = np.zeros(c.size), np.arange(c.size), np.zeros_like(c)
    for _ in range(256):
        steps[inside] += 1
        z = z * z + c[inside]
        inside, z = inside[abs(z) <= 2], z[abs(z) <= 2]
    return steps


def _stencil(a: Array) -> Array:
    neighbours = a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]
    return np.pad(0.2 * (a[1:-1, 1:-1] + neighbours), 1)


def _nbody(bodies: Array) -> Array:
    pull = np.zeros_like(bodies)
    for index, body in enumerate(bodies):
        distances = bodies[:, :3] - body[:3]
        pull[index, :3] = bodies[:, 3] * ((distances**2).sum(axis=1) + 0.01) ** -1.5 @ distances
    return pull


def _transcendental(x: Array) -> Array:
    result: Array = np.exp(-x) * np.sin(20 * x) + np.log(1 + x) * np.cos(9 * x) + np.sqrt(x)
    return result


_LONG = 1 << 22
_LINE = (_LONG // 256, 1), (256, 1)

WORKLOADS = (
    Workload("saxpy", _LONG, *_LINE, [(_LONG,)] * 2, lambda x, y: 2.5 * x + y),
    Workload("matmul", 512, (16, 16), (32, 32), [(512, 512)] * 2, np.matmul),
    Workload("mandelbrot", 1024, (64, 64), (16, 16), [], _mandelbrot, outliers=0.002),
    Workload("reduction", _LONG, *_LINE, [(_LONG // 256, 256)], lambda x: x.sum(axis=1)),
    Workload("stencil", 2048, (64, 256), (32, 8), [(2048, 2048)], _stencil),
    Workload("nbody", 4096, (16, 1), (256, 1), [(4096, 4)], _nbody),
    Workload("transcendental", _LONG, *_LINE, [(_LONG,)], _transcendental),
    Workload("sgemm", 1024, (8, 8), (16, 16), [(1024, 1024)] * 2, np.matmul),
)
