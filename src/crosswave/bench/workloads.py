"""The benchmarks. Inputs are small whole numbers, so that every right answer is exact."""

from collections.abc import Callable
from functools import partial

import numpy as np

from crosswave.bench.gemm import gemm_job
from crosswave.bench.jobs import CPU_DIVISOR, Job, Setting, whole_numbers
from crosswave.bench.results import MEMORY, Result

_MATRIX_SIZES = 320, 640, 320  # M, N and K of NVIDIA's matrixMul sample.
_CHAINS, _STEPS = 8, 64  # Of multiply_add.
_LARGEST_COPY = 512 << 20  # Twice the largest cache of a GPU.


def _matrix_mul(name: str, s: Setting) -> Job:
    (m, n, k), tile = _MATRIX_SIZES, s.backend.tile
    a, b, c = s.placed(whole_numbers(1, m, k)), s.placed(whole_numbers(2, k, n)), s.spoiled(m, n)
    arguments = np.int32(n), np.int32(k), a[0], b[0], c[0]
    action = s.backend.launcher("matrix_mul", [n // tile, m // tile], [tile, tile], arguments)
    traffic = 4 * (m * k + k * n + m * n)
    blank = Result(name, f"{m}x{n}x{k}, tile {tile}", "operations", "fp32", 2 * m * n * k, traffic)
    return Job(blank, action, [a, b], c, lambda _: a[1] @ b[1])


def _multiply_add(name: str, s: Setting) -> Job:
    row = s.backend.row
    n = s.fitting((1 << 22) // (CPU_DIVISOR if s.run.cpu_time else 1), 4) // row * row
    out = s.spoiled(n)
    action = s.over(n, "multiply_add", np.float32(1), np.float32(3), out[0])
    blank = Result(name, f"{n:,}", "operations", "fp32", 2 * _CHAINS * _STEPS * n, 4 * n)
    sums = _CHAINS * (np.arange(n) % row + 3 * _STEPS) + sum(range(_CHAINS))
    return Job(blank, action, [], out, lambda _: sums)


def _saxpy(count: int, name: str, s: Setting) -> Job:
    n = s.fitting(count, 8)
    x, y = s.placed(whole_numbers(1, n)), s.placed(whole_numbers(2, n))
    action = s.over(n, "saxpy", np.int32(n), np.float32(2), x[0], y[0])
    blank = Result(name, f"{n:,}", "bytes", MEMORY, 2 * n, 12 * n)
    output = y[0], np.empty(n, np.float32)
    return Job(blank, action, [x, y], output, lambda times: y[1] + 2 * times * x[1])


def _vector_add(count: int, name: str, s: Setting) -> Job:
    n = s.fitting(count, 12)
    a, b, c = s.placed(whole_numbers(1, n)), s.placed(whole_numbers(2, n)), s.spoiled(n)
    action = s.over(n, "vector_add", np.int32(n), a[0], b[0], c[0])
    blank = Result(name, f"{n:,}", "bytes", MEMORY, n, 12 * n)
    return Job(blank, action, [a, b], c, lambda _: a[1] + b[1])


def _copy(name: str, s: Setting) -> Job:
    n = s.fitting(_LARGEST_COPY // 4 // (CPU_DIVISOR // 2 if s.run.cpu_time else 1), 8)
    source, to = s.placed(whole_numbers(1, n)), s.spoiled(n)
    blank = Result(name, _mebibytes(4 * n), "bytes", MEMORY, 0, 8 * n)  # Read, and written.
    action = s.backend.copier(to[0], source[0], 4 * n)
    return Job(blank, action, [source], to, lambda _: source[1], has_transfers=False)


def _transfer(is_upload: bool, name: str, s: Setting) -> Job:
    n = s.fitting(_LARGEST_COPY // 4 // CPU_DIVISOR, 4)
    values = whole_numbers(1, n)
    buffer, _ = s.spoiled(n) if is_upload else s.placed(values)
    landing = np.full(n, np.nan, np.float32)

    def action() -> None:
        s.backend.upload(buffer, values) if is_upload else s.backend.download(landing, buffer)

    blank = Result(name, _mebibytes(4 * n), "bytes", "", 0, 4 * n)
    return Job(
        blank, action, [], (buffer, landing), lambda _: values, by_host=True, has_transfers=False
    )


def _launch(name: str, s: Setting) -> Job:
    launch = s.backend.launcher("nothing", [1], [1], [np.int32(0)])

    def there_and_back() -> None:
        launch()
        s.backend.finish()

    return Job(Result(name, "empty kernel"), there_and_back, by_host=True, has_transfers=False)


def _mebibytes(size: int) -> str:
    return f"{size / 2**20:g} MiB"


# Each makes its job from its name. It gives None where the API cannot run it.
WORKLOADS: dict[str, Callable[[str, Setting], Job | None]] = {
    "matrixMul": _matrix_mul,
    "gemm-fp16": partial(gemm_job, "fp16"),
    "gemm-bf16": partial(gemm_job, "bf16"),
    "gemm-fp32": partial(gemm_job, "fp32"),
    "fma": _multiply_add,
    "saxpy-50k": partial(_saxpy, 50_000),
    "saxpy-5M": partial(_saxpy, 5_000_000),
    "vectorAdd-50k": partial(_vector_add, 50_000),
    "vectorAdd-5M": partial(_vector_add, 5_000_000),
    "copy": _copy,
    "upload": partial(_transfer, True),
    "download": partial(_transfer, False),
    "launch": _launch,
}
