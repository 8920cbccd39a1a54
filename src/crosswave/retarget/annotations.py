"""Reads what NVVM says of kernels in its metadata."""

from collections.abc import Iterator

from crosswave.llvm.api import api, sized
from crosswave.llvm.module import Module
from crosswave.llvm.values import Value


def annotated(module: Module, wanted: str) -> Iterator[tuple[Value, Value]]:
    """Each function that has this key, and the value."""
    for annotation in module.metadata("nvvm.annotations"):
        subject, *pairs = annotation.elements or [Value(0)]  # Its kernel may be gone.
        for key, value in zip(pairs[::2], pairs[1::2], strict=True):
            if sized(api.GetMDString, key) == wanted.encode():
                yield subject, value


def grid_constants(module: Module) -> dict[Value, list[int]]:
    """By kernel, the parameters that are `__grid_constant__`. They count from 1."""
    marked = annotated(module, "grid_constant")
    return {kernel: [index.number for index in indices.elements] for kernel, indices in marked}
