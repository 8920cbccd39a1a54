"""What our cuBLAS makes of hipBLAS's routines, under NVIDIA's names and numbers."""

import ctypes as c

import numpy as np
import pytest
from device import LETTERS, TYPE_CODES, Library, addresses, assert_close, noise, on_device, strided
from ml_dtypes import bfloat16

N, T = 0, 1
INVALID_VALUE, COMPUTE_32F, DEFAULT_TENSOR_OP = 7, 68, 99

blas = Library("cublas.so.12", "cublas")
handle = blas.make("Create_v2")


@pytest.fixture(params=["", "_64"])
def end(request):
    return request.param


@pytest.mark.parametrize(
    ("inputs", "output", "scalars", "compute_types"),
    [
        (np.float16, np.float16, np.float16, [64, 65]),
        (np.float16, np.float16, np.float32, [68, 69]),
        (np.float16, np.float32, np.float32, [68]),
        (bfloat16, bfloat16, np.float32, [68]),
        (bfloat16, np.float32, np.float32, [68]),
        (np.float32, np.float32, np.float32, [68, 69, 74, 75, 77, 78]),
        (np.float64, np.float64, np.float64, [70, 71]),
        (np.complex64, np.complex64, np.complex64, [68, 77]),
        (np.int8, np.int32, np.int32, [72, 73]),
    ],
)
def test_products_in_every_compute_type(end, inputs, output, scalars, compute_types):
    a, b = (on_device((noise(float, 4, n, 2) * 3).round(), inputs) for n in (5, 3))
    expected = 2 * np.einsum("kib,kjb->ijb", a.real.astype(float), b.real.astype(float)) - 3
    factors, given, made = np.array([2, -3], scalars), TYPE_CODES[inputs], TYPE_CODES[output]
    start = handle, T, N, 5, 3, 4, factors

    for compute in compute_types:
        x, y, z = (on_device(np.ones((5, 3, 2)), output) for _ in range(3))
        beta, how = factors[1:], (compute, DEFAULT_TENSOR_OP)
        blas(f"GemmEx{end}", *start, a, given, 4, b, given, 4, beta, x, made, 5, *how)
        lists = addresses(a.T), given, 4, addresses(b.T), given, 4, beta, addresses(y.T), made, 5
        blas(f"GemmBatchedEx{end}", *start, *lists, 2, *how)
        steps = a, given, 4, 20, b, given, 4, 12, beta, z, made, 5, 15
        blas(f"GemmStridedBatchedEx{end}", *start, *steps, 2, *how)

        assert (x[..., 0] == expected[..., 0]).all()
        assert (y == expected).all() and (z == expected).all()


@pytest.mark.parametrize(
    ("name", "dtype"), [("S", np.float32), ("D", np.float64), ("", np.float16)]
)
def test_groups_of_products(end, name, dtype):
    def sizes(*values):
        return np.array(values, np.int64 if end else np.int32)

    def listed(matrices):
        return addresses(matrices), *([] if name else [TYPE_CODES[dtype]])

    def multiply(last_ld, status=0):
        start = np.array([N, T], "i"), np.array([N, N], "i"), sizes(2, 5), sizes(3, 1), sizes(4, 6)
        inputs = alphas, *listed(a), sizes(2, 6), *listed(b), sizes(4, 6), betas
        rest = *listed(x), sizes(2, last_ld), 2, sizes(2, 1), *([] if name else [COMPUTE_32F])
        routine = f"{name}gemmGroupedBatched" if name else "GemmGroupedBatchedEx"
        blas(routine + end, handle, *start, *inputs, *rest, status=status)

    a = [on_device(noise(dtype, *shape)) for shape in [(2, 4), (2, 4), (6, 5)]]
    b = [on_device(noise(dtype, *shape)) for shape in [(4, 3), (4, 3), (6, 1)]]
    x = [on_device(np.ones(shape), dtype) for shape in [(2, 3), (2, 3), (5, 1)]]
    alphas, betas = np.array([[2, 3], [0, -1]], dtype if name else "f")

    multiply(last_ld=4, status=INVALID_VALUE)
    assert (x[0] == 1).all()
    multiply(last_ld=5)

    assert_close(x[:2], [2 * a[i].astype(float) @ b[i] for i in range(2)], 4)
    assert_close(x[2], 3 * a[2].T.astype(float) @ b[2] - 1, 4)


@pytest.mark.parametrize("op", [N, T])
@pytest.mark.parametrize("name", ["HSH", "HSS", "TST", "TSS"])
def test_matrices_of_16_bits_times_vectors(end, name, op):
    inputs, _, output = ({"H": np.float16, "T": bfloat16, "S": np.float32}[n] for n in name)
    rows, columns = (5, 3) if op == N else (3, 5)
    a, x = on_device(noise(inputs, 5, 3, 2)), on_device(noise(inputs, 2 * columns, 2))
    y, z = (on_device(np.ones((3 * rows, 2)), output) for _ in range(2))
    factors, expected = np.array([2, -3], "f"), np.ones(y.shape)
    form = "ikb,kb->ib" if op == N else "kib,kb->ib"
    expected[::3] = 2 * np.einsum(form, a.astype(float), x[::2].astype(float)) - 3
    start = handle, op, 5, 3, factors

    lists = addresses(a.T), 5, addresses(x.T), 2, factors[1:], addresses(y.T), 3
    blas(f"{name}gemvBatched{end}", *start, *lists, 2)
    steps = a, 5, 15, x, 2, len(x), factors[1:], z, 3, len(z)
    blas(f"{name}gemvStridedBatched{end}", *start, *steps, 2)

    assert_close([y, z], [expected] * 2, 4)


@pytest.mark.parametrize("letter", LETTERS)
def test_inverses_leave_their_inputs_alone(letter):
    values = noise(LETTERS[letter], 4, 3, 3) + 3 * np.eye(4, 3, dtype="f")[::-1, :, None]
    values[:, 1, 2] = 0
    a, inverses, infos = on_device(values), on_device(values * 0), on_device([9, 9, 9], "i")
    arguments = addresses(a.T), 4, addresses(inverses.T), 4, infos, 3

    blas(f"{letter}matinvBatched", handle, 3, *arguments)

    assert (a == values).all() and infos.tolist() == [0, 0, 2]
    assert_close(inverses[:3, :, :2].T, np.linalg.inv(values[:3, :, :2].T), 1000)


@pytest.mark.parametrize("dtype", LETTERS.values())
def test_vectors_whose_type_is_an_argument(end, dtype):
    (x, (first, _)), (y, (second, _)) = strided(noise(dtype, 9), 2), strided(noise(dtype, 9), -3)
    code, sizes, before = TYPE_CODES[dtype], abs(x.real) + abs(x.imag), x.copy()
    index, total = np.full(1, -1, np.int64 if end else np.int32), sizes[:1] * 0

    for name, expected in [("IamaxEx", sizes.argmax()), ("IaminEx", sizes.argmin())]:
        blas(name + end, handle, 9, first, code, 2, index)
        assert index == expected + 1
    blas(f"AsumEx{end}", handle, 9, first, code, 2, total, TYPE_CODES[total.dtype.type], code)
    assert_close(total, sizes.sum())
    blas(f"SwapEx{end}", handle, 9, first, code, 2, second, code, -3)
    assert (y == before).all() and (x != before).all()
    blas(f"CopyEx{end}", handle, 9, second, code, -3, first, code, 2)
    assert (x == before).all()


def test_complex_products_under_their_other_names(end):
    a, one = on_device(noise(np.complex64, 3, 3)), np.array([1, 0], np.complex64)
    for name, types in [("Cgemm3m", []), ("CgemmEx", [4]), ("Cgemm3mEx", [4])]:
        x, operand = on_device(a * 0), (a, *types, 3)
        blas(name + end, handle, N, T, 3, 3, 3, one, *operand, *operand, one[1:], x, *types, 3)
        assert_close(x, a @ a.T)


def test_wide_copies():
    values, there = np.arange(12.0).reshape(3, 4).T, on_device(np.zeros((3, 3)))
    back = np.zeros(6)

    blas("SetMatrix_64", 2, 3, 8, values, 4, there, 3)
    blas("GetVector_64", 3, 8, there, 3, back, 2)

    assert (there[:2] == values[:2]).all() and not there[2].any()
    assert back.tolist() == [0, 0, 4, 0, 8, 0]


def test_settings_are_read_back():
    found = c.c_int(9)
    for name in ("SmCountTarget", "EmulationStrategy"):
        blas(f"Get{name}", handle, c.byref(found))
        assert found.value == 0
        blas(f"Set{name}", handle, 2)
        blas(f"Set{name}", handle, -1, status=INVALID_VALUE)
        blas(f"Get{name}", handle, c.byref(found))
        assert found.value == 2
