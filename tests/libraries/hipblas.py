import ctypes as c
import itertools

import numpy as np
import pytest
from device import (
    LEFT,
    LETTERS,
    LOWER,
    NON_UNIT,
    RIGHT,
    TYPE_CODES,
    UNIT,
    UPPER,
    H,
    Library,
    N,
    T,
    addresses,
    applied,
    assert_close,
    hip,
    noise,
    on_device,
    padded,
    scalar,
    strided,
)  # fmt: skip
from ml_dtypes import bfloat16

NOT_INITIALIZED, INVALID_VALUE, NOT_SUPPORTED, INVALID_ENUM = 1, 3, 7, 10

library = Library("hipblas.so.2", "hipblas")


class Blas:
    """The routines for one type, with a handle and two scalars."""

    def __init__(self, letter, end=""):
        self.end = end
        self.letter, self.dtype = letter, LETTERS[letter]
        self.real, self.is_complex = np.finfo(self.dtype).dtype.type, letter in "CZ"
        self.handle = library.make("Create")
        self.alpha, self.beta = scalar(self.dtype, 0.5 - 2j), scalar(self.dtype, -1.5 + 1j)

    def __call__(self, names, *arguments, **options):
        """`names` may be that for real numbers, a slash, and that for complex ones."""
        name = names.split("/")[-self.is_complex]
        has_wide_form = not name.startswith(("get", "geqrf", "gels"))
        library(self.letter + name + self.end * has_wide_form, self.handle, *arguments, **options)

    def noise(self, *shape):
        return noise(self.dtype, *shape)

    def hermitian(self, size):
        half = self.noise(size, size)
        return half + half.conj().T


@pytest.fixture(params=[*LETTERS, "D_64", "C_64"])
def blas(request):
    return Blas(request.param[0], request.param[1:])


def triangle(matrix, fill):
    return np.triu(matrix) if fill == UPPER else np.tril(matrix)


def packed(matrix, fill):
    return on_device(matrix.T[triangle(np.ones(matrix.shape, bool), fill).T])


def banded(matrix, below, above):
    """The matrix without what lies outside the band, and BLAS's storage of it."""
    kept = np.triu(np.tril(matrix, above), -below)
    band = np.zeros((below + above + 1, matrix.shape[1]), matrix.dtype)
    rows, columns = kept.nonzero()
    band[above + rows - columns, columns] = kept[rows, columns]
    return kept, padded(band)


def test_reductions(blas):
    x, given = strided(blas.noise(37), 2)
    y, other = strided(blas.noise(37), -3)
    sizes = abs(x.real) + abs(x.imag)
    total, product, index = blas.real(0) + np.zeros(1, blas.real), blas.noise(1), np.zeros(1, "i")
    prefix = {"C": "Sc", "Z": "Dz"}.get(blas.letter, blas.letter)

    for name, expected in [("asum", sizes.sum()), ("nrm2", np.linalg.norm(x))]:
        library(prefix + name, blas.handle, 37, *given, total)
        assert_close(total, expected)
    for name, expected in [("dot/dotu", x @ y), ("dot/dotc", np.vdot(x, y))]:
        blas(name, 37, *given, *other, product)
        assert_close(product, expected)
    for name, expected in [("amax", sizes.argmax()), ("amin", sizes.argmin())]:
        library(f"I{blas.letter.lower()}{name}", blas.handle, 37, *given, index)
        assert index == expected + 1
        library(f"I{blas.letter.lower()}{name}", blas.handle, 0, *given, index)
        assert index == 0


def test_vector_updates(blas):
    u, v = blas.noise(2, 9)
    (x, first), (y, second) = strided(u, 2), strided(v, -3)
    cosine, sine = scalar(blas.real, 0.6), scalar(blas.real, 0.8)
    mixed = "s" if blas.letter == "C" else "d"

    blas("axpy", 9, blas.alpha, *first, *second)
    assert_close(y, v := blas.alpha * u + v)
    blas("swap", 9, *first, *second)
    blas("scal", 9, blas.beta, *first)
    blas(f"scal/{mixed}scal", 9, sine, *first)
    assert_close([x, y], [v := sine * blas.beta * v, u])
    blas(f"rot/{mixed}rot", 9, *first, *second, cosine, sine)
    assert_close([x, y], [0.6 * v + 0.8 * u, 0.6 * u - 0.8 * v])
    u, v, turn = x.copy(), y.copy(), blas.alpha
    blas("rot", 9, *first, *second, cosine, turn)
    assert_close([x, y], [0.6 * u + turn * v, 0.6 * v - turn.conj() * u])
    code = TYPE_CODES[blas.dtype]
    u, v, vectors = x.copy(), y.copy(), (first[0], code, 2, second[0], code, -3)
    library("RotEx_v2" + blas.end, blas.handle, 9, *vectors, cosine, turn, code, code)
    assert_close([x, y], [0.6 * u + turn * v, 0.6 * v - turn.conj() * u])
    blas("copy", 9, *first, *second)
    assert (y == x).all()


def test_rotations_are_found(blas):
    pair = blas.noise(2)
    a, b, cosine, sine = pair[:1].copy(), pair[1:].copy(), noise(blas.real, 1), blas.noise(1)

    blas("rotg", a, b, cosine, sine)

    assert_close(a, cosine * pair[0] + sine * pair[1])
    assert_close(abs(a), np.linalg.norm(pair))
    if not blas.is_complex:
        weights, parameters, vectors = np.ones((2, 1), blas.dtype), blas.noise(5), on_device(pair)
        blas("rotmg", *weights, pair[:1].copy(), pair[1:], parameters)
        blas("rotm", 1, vectors, 1, vectors[1:], 1, parameters)
        assert_close(abs(vectors * np.sqrt(weights[:, 0])), [np.linalg.norm(pair), 0])


@pytest.mark.parametrize("op", [N, T, H])
def test_general_matrix_times_vector(blas, op):
    a, band = banded(blas.noise(7, 5), 2, 1)
    rows, columns = applied(op, a).shape
    x, given = strided(blas.noise(columns), -2)

    for name, sizes, storage in [("gemv", (), padded(a)), ("gbmv", (2, 1), band)]:
        y, result = strided(blas.noise(rows), 3)
        expected = blas.alpha * applied(op, a) @ x + blas.beta * y
        blas(name, op, 7, 5, *sizes, blas.alpha, *storage, *given, blas.beta, *result)
        assert_close(y, expected)


@pytest.mark.parametrize("fill", [UPPER, LOWER])
def test_hermitian_matrix_times_vector(blas, fill):
    a, _ = banded(blas.hermitian(6), 2, 2)
    x, given = strided(blas.noise(6), 2)
    band = banded(a, *((0, 2) if fill == UPPER else (2, 0)))[1]
    forms = [("symv/hemv", (), padded(triangle(a, fill))), ("sbmv/hbmv", (2,), band)]

    for name, sizes, storage in [*forms, ("spmv/hpmv", (), [packed(a, fill)])]:
        y, result = strided(blas.noise(6), -1)
        expected = blas.alpha * a @ x + blas.beta * y
        blas(name, fill, 6, *sizes, blas.alpha, *storage, *given, blas.beta, *result)
        assert_close(y, expected)


@pytest.mark.parametrize("fill", [UPPER, LOWER])
def test_updates_of_low_rank(blas, fill):
    (x, first), (y, second) = strided(blas.noise(6), 2), strided(blas.noise(6), -1)
    start, weight = blas.hermitian(6), scalar(blas.real, 3)
    one = blas.alpha * np.outer(x, y.conj())
    for name, change in [("ger/geru", blas.alpha * np.outer(x, y)), ("ger/gerc", one)]:
        a, lda = padded(start)
        blas(name, 6, 6, blas.alpha, *first, *second, a, lda)
        assert_close(a, start + change)

    for rank, operands, change in [
        ("", (weight, *first), 3 * np.outer(x, x.conj())),
        ("2", (blas.alpha, *first, *second), one + one.conj().T),
    ]:
        (a, lda), flat = padded(start), packed(start, fill)
        blas(f"syr{rank}/her{rank}", fill, 6, *operands, a, lda)
        blas(f"spr{rank}/hpr{rank}", fill, 6, *operands, flat)
        assert_close(a, start + triangle(change, fill))
        assert_close(flat, packed(start + change, fill))


@pytest.mark.parametrize("fill", [UPPER, LOWER])
def test_symmetric_matrices_and_vectors(blas, fill):
    (x, first), (y, second) = strided(blas.noise(6), 2), strided(blas.noise(6), -1)
    start = (half := blas.noise(6, 6)) + half.T
    a, lda = padded(triangle(start, fill))

    expected = blas.alpha * start @ x + blas.beta * y
    blas("symv", fill, 6, blas.alpha, a, lda, *first, blas.beta, *second)
    assert_close(y, expected)
    blas("syr", fill, 6, blas.alpha, *first, a, lda)
    blas("syr2", fill, 6, blas.beta, *first, *second, a, lda)
    change = blas.alpha * np.outer(x, x) + blas.beta * (np.outer(x, y) + np.outer(y, x))
    assert_close(a, triangle(start + change, fill))


def triangles(blas):
    """A banded triangular matrix as it is stored, the flags for it, and what they make of it."""
    for fill, op, diagonal in itertools.product([UPPER, LOWER], [N, T, H], [NON_UNIT, UNIT]):
        a, _ = banded(triangle(blas.noise(6, 6) + 3 * np.eye(6, dtype=blas.dtype), fill), 2, 2)
        meant = a - np.diag(a.diagonal() - 1) if diagonal == UNIT else a
        yield a, (fill, op, diagonal), applied(op, meant)


def test_triangles_and_vectors(blas):
    for a, flags, meant in triangles(blas):
        band = banded(a, *((0, 2) if flags[0] == UPPER else (2, 0)))[1]
        for form, storage in [("r", padded(a)), ("b", (2, *band)), ("p", [packed(a, flags[0])])]:
            x, given = strided(start := blas.noise(6), -2)
            blas(f"t{form}mv", *flags, 6, *storage, *given)
            assert_close(x, meant @ start)
            blas(f"t{form}sv", *flags, 6, *storage, *given)
            assert_close(x, start)


@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_triangles_and_matrices(blas, side):
    shape = (6, 4) if side == LEFT else (4, 6)
    for a, flags, meant in triangles(blas):
        (a, lda), (b, ldb), (x, ldx) = map(padded, (a, blas.noise(*shape), blas.noise(*shape)))
        blas("trmm", side, *flags, *shape, blas.alpha, a, lda, b, ldb, x, ldx)
        assert_close(x, blas.alpha * (meant @ b if side == LEFT else b @ meant))
        y, _ = padded(x)
        blas("trsm", side, *flags, *shape, blas.beta, a, lda, x, ldx)
        lists = addresses([a]), lda, addresses([y]), ldx
        blas("trsmBatched", side, *flags, *shape, blas.beta, *lists, 1)
        assert_close([x, y], [blas.alpha * blas.beta * b] * 2)


@pytest.mark.parametrize("hermitian", [False, True])
@pytest.mark.parametrize("fill", [UPPER, LOWER])
def test_symmetric_products(blas, fill, hermitian):
    flip = H if hermitian and blas.is_complex else T
    kind = "he" if flip == H else "sy"
    start = (half := blas.noise(5, 5)) + applied(flip, half)
    (a, lda), (b, ldb), (x, ldx) = (padded(blas.noise(3, 5)) for _ in range(3))
    p, q = (scalar(blas.real, 2), scalar(blas.real, -3)) if flip == H else (blas.alpha, blas.beta)
    one = blas.alpha * applied(flip, a) @ b
    other = applied(H, one) if flip == H else one.T

    expected = blas.alpha * b @ start + blas.beta * x
    stored = padded(triangle(start, fill))
    blas(f"{kind}mm", RIGHT, fill, 3, 5, blas.alpha, *stored, b, ldb, blas.beta, x, ldx)
    assert_close(x, expected)
    for name, operands, change in [
        ("rk", (p, a, lda), p * applied(flip, a) @ a),
        ("r2k", (blas.alpha, a, lda, b, ldb), one + other),
        ("rkx", (scalar(blas.dtype, 2), a, lda, *padded(3 * a)), 6 * applied(flip, a) @ a),
    ]:
        y, ldy = padded(start)
        blas(kind + name, fill, flip, 5, 3, *operands, q, y, ldy)
        assert_close(y, start + triangle(change + (q - 1) * start, fill))


@pytest.mark.parametrize(("op_a", "op_b"), list(itertools.product([N, T, H], repeat=2)))
def test_products_and_sums(blas, op_a, op_b):
    left, right, start = blas.noise(5, 7), blas.noise(7, 4), blas.noise(5, 4)
    a, b = padded(applied(op_a, left)), padded(applied(op_b, right))
    x, ldx = padded(start)

    blas("gemm", op_a, op_b, 5, 4, 7, blas.alpha, *a, *b, blas.beta, x, ldx)
    assert_close(x, blas.alpha * left @ right + blas.beta * start)
    b = padded(applied(op_b, start))
    blas("geam", op_a, op_b, 5, 4, blas.alpha, *a, blas.beta, *b, x, ldx)
    assert_close(x, blas.alpha * left[:, :4] + blas.beta * start)
    assert (x.base[5:] == 99).all()


def test_an_operand_whose_factor_is_zero_is_not_read(blas):
    zero, (a, lda) = scalar(blas.dtype, 0), padded(blas.noise(3, 3))
    x = on_device(np.full((3, 3), np.nan, blas.dtype))

    blas("gemm", N, N, 3, 3, 3, blas.alpha, a, lda, a, lda, zero, x, 3)
    blas("gemm", N, N, 3, 3, 3, zero, None, 3, None, 3, blas.beta, x, 3)
    assert_close(x, blas.beta * blas.alpha * a @ a)
    blas("geam", T, N, 3, 3, blas.alpha, a, lda, zero, None, 3, x, 3)
    assert_close(x, blas.alpha * a.T)


@pytest.mark.parametrize("side", [LEFT, RIGHT])
def test_scaling_by_a_diagonal(blas, side):
    (a, lda), (y, ldy) = padded(blas.noise(4, 6)), padded(blas.noise(4, 6))
    x, given = strided(blas.noise(4 if side == LEFT else 6), -2)

    blas("dgmm", side, 4, 6, a, lda, *given, y, ldy)

    assert_close(y, np.diag(x) @ a if side == LEFT else a @ np.diag(x))


def test_batches_of_products(blas):
    a, b, start = on_device(blas.noise(4, 5, 3)), on_device(blas.noise(4, 2)), blas.noise(5, 2, 3)
    expected = blas.alpha * np.einsum("kib,kj->ijb", a.conj(), b) + blas.beta * start
    x, y, u, v = (on_device(start) for _ in range(4))
    lists = addresses(a.T), 4, addresses([b] * 3)
    backwards = addresses(a.T), 4, addresses([on_device(b[::-1])] * 3), -1

    blas("gemmStridedBatched", H, N, 5, 2, 4, blas.alpha, a, 4, 20, b, 4, 0, blas.beta, x, 5, 10, 3)
    blas("gemmBatched", H, N, 5, 2, 4, blas.alpha, *lists, 4, blas.beta, addresses(y.T), 5, 3)
    blas("gemvStridedBatched", H, 4, 5, blas.alpha, a, 4, 20, b, 1, 0, blas.beta, u, 1, 10, 3)
    blas("gemvBatched", H, 4, 5, blas.alpha, *backwards, blas.beta, addresses(v.T), 1, 3)

    assert_close([x, y], [expected] * 2)
    assert_close([u[:, 0], v[:, 0]], [expected[:, 0]] * 2)


@pytest.mark.parametrize(
    ("inputs", "output", "scalars", "compute"),
    [
        (np.float16, np.float16, np.float16, 0),
        (np.float16, np.float32, np.float32, 2),
        (bfloat16, bfloat16, np.float32, 2),
        (np.int8, np.int32, np.int32, 9),
    ],
)
def test_mixed_products_are_rounded_once(inputs, output, scalars, compute):
    depth = 4001 if inputs == np.int8 else 41  # The sums are exact, and need all of their bits.
    a, b = ((abs(noise(float, depth, 3)) * 27 + 100).round().astype(inputs) for _ in range(2))
    if inputs != np.int8:
        a, b = (a / 128).astype(inputs), (b / 128).astype(inputs)
    (a, lda), (b, ldb), x = padded(a), padded(b), on_device(np.ones((3, 3), output))
    operands = a, TYPE_CODES[inputs], lda, b, TYPE_CODES[inputs], ldb
    factors, result = np.array([2, -3], scalars), (x, TYPE_CODES[output], 3, compute, 160)

    library(
        "GemmEx_v2", Blas("S").handle, T, N, 3, 3, depth, factors, *operands, factors[1:], *result
    )

    assert (x == (2 * a.T.astype(float) @ b.astype(float) - 3).astype(output)).all()


def test_vectors_of_halves():
    handle, u, v = library.make("Create"), noise(np.float16, 9), noise(np.float16, 9)
    (_, (x, incx)), (result, (y, incy)) = strided(u, 2), strided(v, -1)
    two, total = scalar(np.float32, 2), np.zeros(1, np.float32)

    library("DotEx_v2", handle, 9, x, 2, incx, y, 2, incy, total, 0, 0)
    assert_close(total, u.astype(float) @ v)
    library("Nrm2Ex_v2", handle, 9, x, 2, incx, total, 0, 0)
    assert_close(total, np.linalg.norm(u.astype(float)))
    library("ScalEx_v2", handle, 9, two, 0, x, 2, incx, 0)
    library("AxpyEx_v2", handle, 9, two, 0, x, 2, incx, y, 2, incy, 0)
    assert (result == (4 * u.astype(float) + v).astype(np.float16)).all()


@pytest.mark.parametrize("pivoting", [True, False])
def test_batches_of_factorisations(blas, pivoting):
    start = blas.noise(4, 4, 3) + (0 if pivoting else 4) * np.eye(4, dtype=blas.dtype)[..., None]
    start[:, 1, 2] = 0
    a, inverse, b = on_device(start), on_device(start), on_device(sides := blas.noise(4, 2, 2))
    pivots = on_device(np.zeros(12, "i")) if pivoting else None
    infos, info = on_device([9, 9, 9], "i"), np.ones(1, "i")

    blas("getrfBatched", 4, addresses(a.T), 4, pivots, infos, 3)
    assert list(infos) == [0, 0, 2]
    blas("getrsBatched", H, 4, 2, addresses(a.T), 4, pivots, addresses(b.T), 4, info, 2)
    blas("getriBatched", 4, addresses(a.T), 4, pivots, addresses(inverse.T), 4, infos, 2)

    assert info == 0
    for i in range(2):
        assert_close(start[..., i].conj().T @ b[..., i], sides[..., i], 1000)
        assert_close(start[..., i] @ inverse[..., i], np.eye(4), 1000)


def test_batches_of_least_squares(blas):
    start, side = blas.noise(6, 3), blas.noise(6, 1)
    a, r, b, tau = map(on_device, (start, start, side, blas.noise(3)))
    info = np.ones(1, "i")

    blas("gelsBatched", N, 6, 3, 1, addresses([a]), 6, addresses([b]), 6, info, None, 1)
    blas("geqrfBatched", 6, 3, addresses([r]), 6, addresses([tau]), info, 1)

    assert_close(b[:3], np.linalg.lstsq(start, side)[0])
    assert_close(np.triu(r[:3]), np.linalg.qr(start, "r"))


def test_copies_keep_steps_and_leading_dimensions():
    source, back = noise(float, 5, 4).copy("F"), np.zeros(8)
    a, lda = padded(np.zeros((3, 4)))

    library("SetMatrix", 3, 4, 8, source, 5, a, lda)
    library("GetVector", 4, 8, a[1:], lda, back, 2)

    assert (a == source[:3]).all()
    assert (back[::2] == source[1]).all()


def test_a_scalar_is_read_at_the_call_on_the_host_and_in_order_on_the_device():
    blas, stream = Blas("D"), hip.make("StreamCreate")
    x, total, factor = on_device([1.0, 2.0]), on_device([0.0]), np.array(3.0)
    library("SetStream", blas.handle, stream)
    graph = c.c_void_p()

    hip("StreamBeginCapture", stream, 0)
    blas("scal", 2, factor, x, 1)
    library("SetPointerMode", blas.handle, 1)
    blas("asum", 2, x, 1, total)
    blas("scal", 2, total, x, 1)
    hip("StreamEndCapture", stream, c.byref(graph))
    factor[...] = 0
    assert list(x) == [1, 2]
    executable = hip.make("GraphInstantiateWithFlags", graph, 0)
    for _ in range(2):
        hip("GraphLaunch", executable, stream)

    assert_close(x, [81 * 243, 162 * 243])


def test_wrong_arguments_give_a_status_and_change_nothing(capfd):
    blas, x = Blas("S"), on_device(np.ones((3, 3), "f"))

    def gemm(status, op=N, m=3, lda=3, alpha=blas.alpha):
        blas("gemm", op, N, m, 3, 3, alpha, x, lda, x, 3, blas.beta, x, 3, status=status)

    gemm(INVALID_VALUE, lda=2)
    gemm(INVALID_VALUE, m=-1)
    gemm(INVALID_VALUE, alpha=None)
    gemm(INVALID_ENUM, op=1)
    gemm(0, m=0)
    blas("gemv", N, 3, 3, blas.alpha, x, 3, x, 0, blas.beta, x, 1, status=INVALID_VALUE)
    mixed = blas.alpha, x, 0, 3, x, 2, 3, blas.beta, x, 0, 3, 2, 160
    library("GemmEx_v2", blas.handle, N, N, 3, 3, 3, *mixed, status=NOT_SUPPORTED)
    library("ScalEx_v2", blas.handle, 3, blas.alpha, 0, x, 0, 1, 2, status=NOT_SUPPORTED)
    library("SetAtomicsMode", blas.handle, 2, status=INVALID_ENUM)
    library("Destroy", blas.handle)
    gemm(NOT_INITIALIZED)

    assert (x == 1).all()
    assert "hipblasSgemm: the leading dimension of A is 2, less than 3" in capfd.readouterr().err
