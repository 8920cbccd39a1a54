"""AMD's libraries through ctypes, and NumPy arrays in the device's memory.

The files beside this one are run by test_maths_libraries.py, under `crosswave exec`.
"""

import ctypes as c

import ml_dtypes
import numpy as np

LETTERS = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
TYPE_CODES = {
    np.float32: 0,
    np.float64: 1,
    np.float16: 2,
    np.int8: 3,
    np.complex64: 4,
    np.complex128: 5,
    np.int32: 10,
    ml_dtypes.bfloat16: 14,
    ml_dtypes.float8_e4m3fn: 28,
    ml_dtypes.float8_e5m2: 29,
}
N, T, H = 111, 112, 113
UPPER, LOWER, NON_UNIT, UNIT, LEFT, RIGHT = 121, 122, 131, 132, 141, 142

generator = np.random.default_rng(7)


class Library:
    """A call must return `status`. Integers go as 64 bits, which serves for every width."""

    def __init__(self, name, prefix):
        self.file, self.prefix = c.CDLL(f"lib{name}"), prefix

    def __call__(self, name, *arguments, status=0):
        routine = getattr(self.file, self.prefix + name)
        assert routine(*map(_argument, arguments)) == status

    def make(self, name, *arguments):
        handle = c.c_void_p()
        self(name, c.byref(handle), *arguments)
        return handle


def _argument(value):
    if isinstance(value, np.ndarray):
        return c.c_void_p(value.ctypes.data)
    return c.c_int64(value) if isinstance(value, int) else value


hip = Library("amdhip64.so", "hip")


def on_device(values, dtype=None, order="F"):
    values = np.asarray(values, dtype)
    address = hip.make("MallocManaged", max(values.nbytes, 1), 1).value
    memory = (c.c_char * values.nbytes).from_address(address)
    array = np.ndarray(values.shape, values.dtype, memory, order=order)
    array[...] = values
    return array


def noise(dtype, *shape):
    parts = generator.uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def padded(values):
    """A matrix on the device, and its leading dimension, which is more than its rows."""
    rows = len(values)
    whole = on_device(np.concatenate([values, np.full_like(values[:1], 99).repeat(3, 0)]))
    return whole[:rows], rows + 3


def strided(values, step):
    """A vector with that step, as NumPy sees it, and as BLAS is given it."""
    whole = on_device(np.full(len(values) * abs(step), 99, values.dtype))
    view = whole[:: abs(step)][:: np.sign(step)]
    view[:] = values
    return view, (whole, step)


def addresses(arrays):
    return on_device([array.ctypes.data for array in arrays], np.uint64)


def scalar(dtype, value):
    return np.array(value if np.dtype(dtype).kind == "c" else np.real(value), dtype)


def applied(operation, matrix):
    return {N: matrix, T: matrix.T, H: matrix.conj().T}[operation]


def assert_close(found, expected, epsilons=100):
    hip("DeviceSynchronize")
    found = np.asarray(found)
    tolerance = epsilons * float(ml_dtypes.finfo(found.dtype).eps)
    scale = max(np.abs(expected).max(initial=0), 1)
    np.testing.assert_allclose(found.astype(complex), expected, rtol=0, atol=tolerance * scale)
