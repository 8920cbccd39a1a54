"""Holds AMD's own rocBLAS, rocRAND and rocFFT against NumPy and rocRAND's generators for the host.

amd_libraries.py ROCM_MAJOR NAME..., under `crosswave exec`. It times the first call of each check.
"""

import ctypes
import sys
import time
from ctypes import byref, c_double, c_float, c_size_t, c_void_p

import numpy as np

MAJOR, NAMES = int(sys.argv[1]), sys.argv[2:]
hip = ctypes.CDLL(f"libamdhip64.so.{MAJOR}")
random = np.random.default_rng(0)


def call(function, *arguments):
    assert function(*arguments) == 0, function.__name__


def on_device(array):
    address = c_void_p()
    call(hip.hipMalloc, byref(address), c_size_t(array.nbytes))
    call(hip.hipMemcpyHtoD, address, c_void_p(array.ctypes.data), c_size_t(array.nbytes))
    return address


def timed(name, like, address, function, *arguments):
    """Gives what the call has left at the address."""
    start, result = time.perf_counter(), np.empty_like(like)
    call(function, *arguments)
    call(hip.hipDeviceSynchronize)
    sys.stdout.write(f"{name}: {time.perf_counter() - start:.1f} s\n")
    call(hip.hipMemcpyDtoH, c_void_p(result.ctypes.data), address, c_size_t(result.nbytes))
    return result


def rocblas():
    library, handle, plain = ctypes.CDLL(f"librocblas.so.{MAJOR - 2}"), c_void_p(), 111
    call(library.rocblas_create_handle, byref(handle))
    for letter, kind in zip("sdh", (np.float32, np.float64, np.float16), strict=True):
        for m, n, k, turns_a, turns_b in [
            (256, 256, 256, 0, 0),
            (131, 77, 45, 1, 0),
            (70, 513, 9, 0, 1),
        ]:
            # Small integers, so that every sum is exact even in halves.
            a, b, c = (
                random.integers(-2, 3, size).astype(kind) for size in ((m, k), (k, n), (m, n))
            )
            left, right = (x if turns else x.T for x, turns in ((a, turns_a), (b, turns_b)))
            alpha, beta = (np.array(x, kind).ctypes for x in (2, 3))
            operands = [w for x in (left, right) for w in (on_device(x.copy()), x.shape[1])]
            out, name = on_device(c.T.copy()), f"rocblas_{letter}gemm"
            arguments = plain + turns_a, plain + turns_b, m, n, k, alpha, *operands, beta, out, m
            result = timed(
                f"{name} {m}x{n}x{k}", c.T.copy(), out, library[name], handle, *arguments
            )
            np.testing.assert_array_equal(result.T, 2 * a.astype(float) @ b + 3 * c)


def rocrand():
    library, count = ctypes.CDLL("librocrand.so.1"), 20_000
    kinds = {"xorwow": 401, "mrg32k3a": 402, "mtgp32": 403, "philox": 404, "sobol32": 501}
    draws = [("generate", np.uint32, ()), ("generate_normal", np.float32, map(c_float, (1, 2)))]
    draws += [("generate_normal_double", np.float64, map(c_double, (1, 2)))]
    draws = [(f"rocrand_{name}", kind, list(more)) for name, kind, more in draws]
    for title, number in kinds.items():
        device, host = c_void_p(), c_void_p()
        call(library.rocrand_create_generator, byref(device), number)
        call(library.rocrand_create_generator_host_blocking, byref(host), number)
        for name, kind, more in draws:
            expected, rest = np.zeros(count, kind), (c_size_t(count), *more)
            call(library[name], host, expected.ctypes, *rest)
            out = on_device(np.zeros_like(expected))
            result = timed(f"{name} {title}", expected, out, library[name], device, out, *rest)
            # For Sobol's numbers its inverse of erf loses half its digits near the mean.
            loosest = 4e-3 if title == "sobol32" else 1e-4
            np.testing.assert_allclose(result, expected, 0, loosest if more else 0)


def rocfft():
    library, forward, out_of_place = ctypes.CDLL("librocfft.so.0"), 0, 1
    call(library.rocfft_setup)
    for shape, kind in [((1024,), "c8"), ((360,), "c16"), ((64, 48), "c8"), ((127,), "c8")]:
        signal = (random.random(shape) + 1j * random.random(shape)).astype(kind)
        plan, sizes = c_void_p(), (c_size_t * len(shape))(*reversed(shape))
        form = out_of_place, forward, int(kind == "c16"), c_size_t(len(shape)), sizes
        call(library.rocfft_plan_create, byref(plan), *form, c_size_t(1), None)
        source, out = on_device(signal), on_device(signal)
        arguments = plan, byref(source), byref(out), None
        result = timed(f"rocfft {shape}", signal, out, library.rocfft_execute, *arguments)
        error = np.abs(result - np.fft.fftn(signal.astype("c16"))).max()
        assert error < 4 * signal.size * np.finfo(kind).eps


for chosen in NAMES:
    {"rocblas": rocblas, "rocrand": rocrand, "rocfft": rocfft}[chosen]()
