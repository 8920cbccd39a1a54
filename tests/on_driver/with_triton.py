"""Compiles three kernels with Triton's AMD back end, and launches them through HIP.

with_triton.py PROCESSOR WAVE_SIZE, under `crosswave exec`. It names each that is right.
"""

import ctypes
import sys
from ctypes import byref, c_void_p

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

hip = ctypes.CDLL("libamdhip64.so.6")
TARGET = GPUTarget("hip", sys.argv[1], int(sys.argv[2]))
TYPES = {"float32": "*fp32", "float16": "*fp16"}


@triton.jit
def add(out, x, y, count, span: tl.constexpr):
    at = tl.program_id(0) * span + tl.arange(0, span)
    tl.store(out + at, tl.load(x + at, at < count) + tl.load(y + at, at < count), at < count)


@triton.jit
def softmax(out, x, width, span: tl.constexpr):
    columns = tl.arange(0, span)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, columns < width, -float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), columns < width)


@triton.jit
def matmul(out, a, b, height, width, depth, span: tl.constexpr):
    rows = (tl.program_id(0) * span + tl.arange(0, span))[:, None]
    columns = (tl.program_id(1) * span + tl.arange(0, span))[None, :]
    sums = tl.zeros((span, span), tl.float32)
    for start in range(0, depth, 32):
        steps = start + tl.arange(0, 32)
        across, down = steps[None, :], steps[:, None]
        left = tl.load(a + rows * depth + across, (rows < height) & (across < depth), 0.0)
        right = tl.load(b + down * width + columns, (down < depth) & (columns < width), 0.0)
        sums = tl.dot(left, right, sums)
    tl.store(out + rows * width + columns, sums, (rows < height) & (columns < width))


def check(kernel, grid, span, expected, *given):
    values = [np.zeros(expected.shape, np.float32), *given]
    kinds = ["i32" if isinstance(v, int) else TYPES[v.dtype.name] for v in values]
    signature = dict(zip(kernel.arg_names, [*kinds, "constexpr"], strict=True))
    compiled = triton.compile(ASTSource(kernel, signature, {"span": span}), TARGET)

    words = [c_void_p(v if isinstance(v, int) else None) for v in values]
    for word, array in zip(words, values, strict=True):
        if not isinstance(array, int):
            assert hip.hipMalloc(byref(word), array.nbytes) == 0
            assert hip.hipMemcpyHtoD(word, c_void_p(array.ctypes.data), array.nbytes) == 0
    words += [c_void_p(), c_void_p()]  # Triton's own scratch memory, which these do not use.
    module, function, facts = c_void_p(), c_void_p(), compiled.metadata
    assert hip.hipModuleLoadData(byref(module), compiled.asm["hsaco"]) == 0
    assert hip.hipModuleGetFunction(byref(function), module, facts.name.encode()) == 0
    arguments = (c_void_p * len(words))(*map(ctypes.addressof, words))
    shape = *grid, 1, facts.num_warps * TARGET.warp_size, 1, 1, facts.shared
    assert hip.hipModuleLaunchKernel(function, *shape, None, arguments, None) == 0
    assert hip.hipMemcpyDtoH(c_void_p(values[0].ctypes.data), words[0], values[0].nbytes) == 0

    np.testing.assert_allclose(values[0], expected, 1e-4, 1e-6)
    sys.stdout.write(f"{facts.name}\n")


random = np.random.default_rng(0)
x, y = random.normal(size=(2, 30, 781)).astype(np.float32)
check(add, (triton.cdiv(x.size, 1024), 1), 1024, x + y, x, y, x.size)
check(softmax, (30, 1), 1024, np.exp(x) / np.exp(x).sum(1, keepdims=True), x, 781)
a, b = (random.random(shape).astype(np.float16) for shape in ((100, 90), (90, 150)))
check(matmul, (2, 3), 64, a.astype(float) @ b.astype(float), a, b, 100, 150, 90)
