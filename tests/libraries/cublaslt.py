"""What our cuBLASLt makes of hipBLASLt, under NVIDIA's names and numbers."""

import ctypes as c

import numpy as np
import pytest
from device import TYPE_CODES, Library, assert_close, noise, on_device
from ml_dtypes import bfloat16, finfo, float8_e4m3fn, float8_e5m2

COUNT, STRIDE = 5, 6
POINTER_MODE, EPILOGUE, BIAS, BIAS_STRIDE, AUX, AUX_LD, AUX_STRIDE = 2, 7, 8, 10, 11, 12, 13
ALPHA_STRIDE, A_SCALE, B_SCALE, D_SCALE, AMAX = 14, 17, 18, 20, 21
AUX_TYPE, A_SCALE_MODE, B_SCALE_MODE = 22, 31, 32
WITH_BIAS, RELU_BIAS, GELU_AUX_BIAS, DRELU = 4, 6, 164, 136
INVALID_VALUE, NOT_SUPPORTED = 7, 15

lt = Library("cublasLt.so.12", "cublasLt")
handle = lt.make("Create")


def described(kind, arguments, attributes):
    descriptor, size = lt.make(f"{kind}Create", *arguments), c.c_size_t()
    for attribute, value in attributes.items():
        stored = np.array(value.ctypes.data if isinstance(value, np.ndarray) else value)
        lt(f"{kind}GetAttribute", descriptor, attribute, None, 0, c.byref(size))
        lt(f"{kind}SetAttribute", descriptor, attribute, stored, size.value)
    return descriptor


def layout(matrix):
    """The matrices of a batch lie along the last axis."""
    rows, columns, count = (*matrix.shape, 1)[:3]
    shape = TYPE_CODES[matrix.dtype.type], rows, columns, rows
    return described("MatrixLayout", shape, {COUNT: count, STRIDE: rows * columns})


def matmul(a, b, start, d, attributes, alpha=1.0, beta=0.0, types=(68, np.float32), status=0):
    """`start` may be a type alone, for a C that is null."""
    how = described("MatmulDesc", (types[0], TYPE_CODES[types[1]]), attributes)
    shapes = [layout(x) for x in (a, b, d.astype(start) if isinstance(start, type) else start, d)]
    best, found = np.zeros(24, "i"), c.c_int()
    asked = lt.make("MatmulPreferenceCreate"), 1, best, c.byref(found)
    lt("MatmulAlgoGetHeuristic", handle, how, *shapes, *asked)
    alpha, beta = (np.array(x, types[1]) if isinstance(x, float) else x for x in (alpha, beta))
    start = None if isinstance(start, type) else start
    operands = alpha, a, shapes[0], b, shapes[1], beta, start, shapes[2], d, shapes[3]
    lt("Matmul", handle, how, *operands, best, None, 0, None, status=status)
    return d


def operands(*types, batch=()):
    shapes = (16, 32), (32, 8), (16, 8), (16, 8)
    return [on_device(noise(t, *s, *batch)) for t, s in zip(types, shapes, strict=True)]


def product(a, b):
    return np.einsum("ik...,kj...->ij...", a.astype(float), b.astype(float))


@pytest.mark.parametrize("mode", [0, 1])
def test_halves_with_scalars_of_halves_on_either_side(mode):
    a, b, start, d = operands(*[np.float16] * 4)
    alpha, beta = (on_device([value], np.float16) for value in (2**-20, -3))

    matmul(a, b, start, d, {POINTER_MODE: mode}, beta, beta, (64, np.float16))
    assert_close(d, -3 * (product(a, b) + start), 2)
    a *= 2**14
    matmul(a, b, np.float16, d, {POINTER_MODE: mode}, alpha, on_device([-0.0], "e"), (64, np.half))
    assert_close(d * 64, product(a, b) * 2**-14, 2)


def test_a_bias_and_a_vector_of_alphas_for_each_matrix_of_a_batch():
    a, b, start, d = operands(*[bfloat16] * 4, batch=[3])
    bias, alphas = on_device(noise(bfloat16, 20, 3)), on_device(noise(np.float32, 18, 3))
    aux = on_device(np.zeros((16, 8, 3), "f"))
    strides = {BIAS: bias, BIAS_STRIDE: 20, ALPHA_STRIDE: 18, POINTER_MODE: 4}
    kept = {AUX: aux, AUX_LD: 16, AUX_STRIDE: 128, AUX_TYPE: 0, EPILOGUE: GELU_AUX_BIAS}
    expected = alphas[:16, None] * product(a, b) + 2 * start + bias[:16, None]

    matmul(a, b, start, d, strides | {EPILOGUE: RELU_BIAS}, alphas, 2.0)
    assert_close(d, expected.clip(0), 1)
    matmul(a, b, start, d, strides | kept, alphas, 2.0)
    assert_close(aux, expected)
    matmul(a, b, start, d, {POINTER_MODE: 3}, alphas, None)
    assert_close(d, alphas[:16, :1, None] * product(a, b), 1)


def test_integers_saturate():
    a, b, _, d = (on_device(x * 9, np.int8) for x in operands(*[float] * 4))

    matmul(a, b, np.int8, d, {}, 0.7, types=(72, np.float32))

    assert (d == (product(a, b) * np.float32(0.7)).round().clip(-128, 127)).all()
    assert d.max() == 127


@pytest.mark.parametrize("output", [np.float32, np.float16, bfloat16])
@pytest.mark.parametrize("second", [float8_e4m3fn, float8_e5m2])
def test_8_bit_floats_with_scales(second, output):
    a, b, start, d = operands(float8_e4m3fn, second, output, output)
    rows, columns = (on_device(noise(np.float32, size)) for size in d.shape)
    bias = on_device(noise(bfloat16 if output == np.float32 else output, 16))
    scales = {A_SCALE: rows, B_SCALE: columns}

    matmul(a, b, start, d, scales | {EPILOGUE: WITH_BIAS, BIAS: bias}, 2.0, 3.0)
    terms = 3 * start.astype(float) + bias[:, None].astype(float)
    assert_close(d, 2 * rows[0] * columns[0] * product(a, b) + terms, 4)
    matmul(a, b, start, d, scales | {A_SCALE_MODE: 3, B_SCALE_MODE: 3})
    assert_close(d, np.outer(rows, columns) * product(a, b), 4)


@pytest.mark.parametrize("dtype", [float8_e4m3fn, float8_e5m2])
@pytest.mark.parametrize("scale", [1, 0.75, 1.0625, 1.125, 3])
def test_a_result_of_8_bits_is_scaled_rounded_and_saturated(dtype, scale):
    every = np.arange(256, dtype=np.uint8).view(dtype)[:, None]
    a, one = on_device(every[np.isfinite(every.astype(float))][:, None]), on_device([[1]], dtype)
    d, largest, limit = on_device(a), on_device([0], "f"), float(finfo(dtype).max)
    attributes = {D_SCALE: on_device([scale], "f"), AMAX: largest}

    matmul(a, one, np.float16, d, attributes)

    expected = (a.astype(float) * scale).clip(-limit, limit).astype(dtype)
    assert (d.astype(float) == expected.astype(float)).all() and largest == limit
    matmul(a, one, on_device(a, np.float16), d, attributes, beta=1.0, status=NOT_SUPPORTED)


def test_a_bit_mask_is_refused_as_it_is_asked_for():
    how = described("MatmulDesc", (68, 0), {})

    lt("MatmulDescSetAttribute", how, EPILOGUE, np.array(DRELU), 4, status=NOT_SUPPORTED)


def test_an_algorithm_that_the_program_makes_and_tunes():
    a, b, _, d = operands(*[np.float32] * 4)
    how, shapes = described("MatmulDesc", (68, 0), {}), [layout(x) for x in (a, b, d, d)]
    ids, count, size = np.full(4, -1, "i"), c.c_int(), c.c_size_t(9)
    algorithm, outcome, value = np.zeros(8, "q"), np.full(24, -1, "i"), np.zeros(1, "i")
    tile, splits, tiles, state = 1, 2, 6, 18

    lt("MatmulAlgoGetIds", handle, 68, 0, 0, 0, 0, 0, 4, ids, c.byref(count))
    lt("MatmulAlgoInit", handle, 68, 0, 0, 0, 0, 0, int(ids[count.value - 1]), algorithm)
    lt("MatmulAlgoCapGetAttribute", algorithm, tiles, None, 0, c.byref(size))
    lt("MatmulAlgoConfigSetAttribute", algorithm, tile, np.array(15), 4)
    lt("MatmulAlgoConfigSetAttribute", algorithm, tile, np.array(15), 8, status=INVALID_VALUE)
    lt("MatmulAlgoCheck", handle, how, *shapes, algorithm, outcome)
    lt("MatmulAlgoCheck", handle, how, *shapes[::-1], algorithm, outcome, status=INVALID_VALUE)
    factors = np.array([1, 0], "f")
    matrices = a, shapes[0], b, shapes[1], factors[1:], d, shapes[2], d, shapes[3]
    lt("Matmul", handle, how, factors, *matrices, algorithm, None, 0, None)

    assert_close(d, product(a, b))
    assert (size.value, outcome[state]) == (0, 0)
    for attribute, expected in [(tile, 15), (splits, 1)]:
        lt("MatmulAlgoConfigGetAttribute", algorithm, attribute, value, 4, None)
        assert value == expected
