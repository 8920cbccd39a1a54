"""A GEMM as every back end takes it, and what a back end gives back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Factor:
    """`stored` is C-contiguous, with three axes: one matrix for each batch, or one for them all.

    If `is_transposed`, the product uses the transpose of each.
    """

    stored: NDArray[Any]
    is_transposed: bool

    @property
    def shape(self) -> tuple[int, int]:
        """Of one matrix, as the product uses it."""
        _, rows, columns = self.stored.shape
        return (columns, rows) if self.is_transposed else (rows, columns)

    @property
    def row_stride(self) -> int:
        """Elements between the stored rows."""
        return int(self.stored.shape[2])

    @property
    def batch_stride(self) -> int:
        return self.stored[0].size if len(self.stored) > 1 else 0


@dataclass(frozen=True)
class Problem:
    """D = alpha A B + beta C for each batch. No size is zero.

    A and B are both float16, bfloat16 or float32. `c` is a C-contiguous array of float32 with the
    shape (batches, m, n), which a back end may overwrite. With a beta of 0 it must not be read.
    """

    a: Factor
    b: Factor
    c: NDArray[np.float32]
    alpha: float = 1.0
    beta: float = 0.0

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.a.stored.dtype

    @property
    def batches(self) -> int:
        return len(self.c)

    @property
    def sizes(self) -> tuple[int, int, int]:
        """M, N and K."""
        return self.a.shape[0], self.b.shape[1], self.a.shape[1]


@dataclass(frozen=True)
class GemmResult:
    """The product `d`, the device that computed it, the path that it took there, and why."""

    d: NDArray[Any]
    device: str
    path: str
    reason: str
