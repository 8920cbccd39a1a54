"""cusolverSp and cusolverRf, as CUDA programs call them, against NumPy and SciPy."""

import ctypes as c

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

solver, cusparse = c.CDLL("libcusolver.so.11"), c.CDLL("libcusparse.so.12")
cudart = c.CDLL("libcudart.so.12")
TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
INVALID, ZERO_PIVOT = 3, 10


def call(name, *arguments, status=0):
    words = [c.c_void_p(a.ctypes.data) if isinstance(a, np.ndarray) else a for a in arguments]
    assert getattr(solver, f"cusolver{name}")(*words) == status


def made(name):
    call(name, c.byref(handle := c.c_void_p()))
    return handle


def shared(values):
    """A copy in managed memory, which serves the calls for the host and those for the device."""
    values, address = np.ascontiguousarray(values), c.c_void_p()
    assert cudart.cudaMallocManaged(c.byref(address), c.c_size_t(values.nbytes), 1) == 0
    copy = np.frombuffer((c.c_char * values.nbytes).from_address(address.value), values.dtype)
    copy[:] = values.ravel()
    return copy


def described(base=0):
    description = c.c_void_p()
    assert cusparse.cusparseCreateMatDescr(c.byref(description)) == 0
    assert cusparse.cusparseSetMatIndexBase(description, base) == 0
    return description


def csr(dense, base=0):
    """The count, the description, the values, the rows' starts and the columns."""
    a = sparse.csr_array(dense)
    return a.nnz, described(base), shared(a.data), shared(a.indptr + base), shared(a.indices + base)


def scattered(rows, columns, dtype=np.float64):
    """Its large entries are off the diagonal, so that LU must pivot."""
    random = np.random.default_rng(rows)
    a = random.normal(size=(rows, columns, 2)) @ [1, 1j] * (random.random((rows, columns)) < 0.08)
    a[random.permutation(rows)[:columns], range(columns)] += 6
    return (a if np.issubdtype(dtype, np.complexfloating) else a.real).astype(dtype)


def tolerance(letter, value=0.0):
    return c.c_float(value) if letter in "SC" else c.c_double(value)


def assert_close(found, wanted):
    error = np.abs(found - wanted).max() / np.abs(wanted).max()
    assert error < 200 * np.finfo(found.dtype).eps


@pytest.mark.parametrize("letter", TYPES)
@pytest.mark.parametrize("method", ["chol", "cholHost", "qr", "qrHost", "luHost"])
def test_a_system_is_solved_under_each_ordering(letter, method):
    a = given = scattered(60, 60, TYPES[letter])
    if "chol" in method:
        a = a @ a.conj().T
        given = np.tril(a) + np.triu(a != 0, 1).astype(a.dtype)  # The upper part is not read.
    b, singularity = shared(a @ np.arange(60).astype(a.dtype)), c.c_int()
    for reorder in range(4):
        x = shared(np.zeros_like(b))
        rest = b, tolerance(letter), reorder, x, c.byref(singularity)
        call(f"Sp{letter}csrlsv{method}", made("SpCreate"), 60, *csr(given, reorder % 2), *rest)

        assert singularity.value == -1
        assert_close(x, np.arange(60))


@pytest.mark.parametrize("method", ["chol", "qr", "luHost"])
def test_a_singular_matrix_is_reported_at_its_column(method):
    a, singularity = np.diag([1.0, 1, 1, 0, 1]), c.c_int()
    a[1:3, 1:3] = 1
    rest = shared(np.ones(5)), tolerance("D", 1e-12), 0, shared(np.ones(5)), c.byref(singularity)

    call(f"SpDcsrlsv{method}", made("SpCreate"), 5, *csr(a), *rest)

    assert singularity.value == 2


def test_a_column_outside_the_matrix_is_an_invalid_value():
    count, description, _, starts, columns = csr(np.eye(4))
    columns[2] = 4
    pattern = count, description, starts, columns

    call("SpXcsrsymamdHost", made("SpCreate"), 4, *pattern, np.zeros(4, "i4"), status=INVALID)


def test_orderings_are_as_good_as_scipys():
    line = sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(30, 30))
    mixed = np.random.default_rng(0).permutation(900)
    a = sparse.kronsum(line, line, "csr")[mixed][:, mixed]
    count, description, _, starts, columns = csr(a)

    def reordered(name):
        order = np.zeros(900, "i4")
        call(f"SpXcsr{name}Host", made("SpCreate"), 900, count, description, starts, columns, order)
        assert sorted(order) == list(range(900))
        return order

    def band(order):
        return np.abs(np.subtract(*a[order][:, order].nonzero())).max()

    order = reordered("symamd")
    assert (
        splu(a[order][:, order].tocsc(), "NATURAL").nnz < 1.2 * splu(a.tocsc(), "MMD_AT_PLUS_A").nnz
    )
    assert band(reordered("symrcm")) <= band(reverse_cuthill_mckee(a))


def test_a_pattern_is_permuted_and_tested_for_symmetry():
    a, handle, is_symmetric = scattered(20, 20), made("SpCreate"), c.c_int()
    p, q = (np.random.default_rng(seed).permutation(20).astype("i4") for seed in (1, 2))
    count, description, values, starts, columns = csr(a, 1)
    sources = np.arange(count, dtype="i4")

    call("SpXcsrpermHost", handle, 20, 20, count, description, starts, columns, p, q, sources, None)

    assert (
        sparse.csr_array((values[sources], columns - 1, starts - 1), a.shape) == a[p][:, q]
    ).all()
    for matrix, wanted in ((a, 0), (a + 2 * a.T, 1)):
        count, description, _, starts, columns = csr(matrix)
        pattern = count, description, starts, starts[1:], columns
        call("SpXcsrissymHost", handle, 20, *pattern, c.byref(is_symmetric))
        assert is_symmetric.value == wanted


def test_cholesky_in_steps_gives_numpys_factor():
    a = scattered(40, 40, np.complex128)
    a, handle, info = a @ a.conj().T, made("SpCreate"), made("SpCreateCsrcholInfo")
    matrix, diagonal, x = csr(a), shared(np.zeros(40)), shared(a[:, 0])
    call("SpZcsrcholSolve", handle, 40, x, x, info, None, status=INVALID)

    call("SpXcsrcholAnalysis", handle, 40, *matrix[:2], *matrix[3:], info)
    call("SpZcsrcholFactor", handle, 40, *matrix, info, None)
    call("SpZcsrcholDiag", handle, info, diagonal)
    call("SpZcsrcholSolve", handle, 40, x, x, info, None)

    assert_close(diagonal, np.linalg.cholesky(a).diagonal().real)
    assert_close(x, np.eye(40)[0])


def test_qr_in_steps_finds_least_squares_with_a_shift_and_in_a_batch():
    a, handle, info = scattered(50, 30), made("SpCreate"), made("SpCreateCsrqrInfo")
    count, description, values, *pattern = matrix = csr(a)
    b, x = shared(np.cos(np.arange(100))), shared(np.zeros(60))

    call("SpXcsrqrAnalysis", handle, 50, 30, count, description, *pattern, info)
    call("SpDcsrqrSetup", handle, 50, 30, *matrix, c.c_double(0.25), info)
    call("SpDcsrqrFactor", handle, 50, 30, count, b, x, info, None)
    assert_close(x[:30], np.linalg.lstsq(a - 0.25 * np.eye(50, 30), b[:50], rcond=None)[0])

    both = shared([values, 2 * values])
    call(
        "SpDcsrqrsvBatched", handle, 50, 30, count, description, both, *pattern, b, x, 2, info, None
    )
    assert_close(x[30:], np.linalg.lstsq(2 * a, b[50:], rcond=None)[0])


def factors_of(a):
    """P, Q, and L without its ones and U, each as its count, starts, columns and values."""
    n, handle, info, matrix = len(a), made("SpCreate"), made("SpCreateCsrluInfoHost"), csr(a)
    call("SpXcsrluAnalysisHost", handle, n, *matrix[:2], *matrix[3:], info)
    call("SpDcsrluFactorHost", handle, n, *matrix, info, c.c_double(1), None)
    counts = c.c_int(), c.c_int()
    call("SpXcsrluNnzHost", handle, *map(c.byref, counts), info)
    p, q = shared(np.zeros(n, "i4")), shared(np.zeros(n, "i4"))
    lower, upper = (
        (k.value, np.zeros(n + 1, "i4"), np.zeros(k.value, "i4"), np.zeros(k.value)) for k in counts
    )
    places = [word for _, *arrays in (lower, upper) for word in (matrix[1], arrays[2], *arrays[:2])]
    call("SpDcsrluExtractHost", handle, p, q, *places, info, None)
    return p, q, lower, upper


def dense(starts, columns, values):
    return sparse.csr_array((values, columns, starts), (len(starts) - 1,) * 2).toarray()


def compressed(matrix, by_columns=False):
    count, _, values, starts, columns = csr(matrix.T if by_columns else matrix)
    return count, starts, columns, values


@pytest.mark.parametrize(("by_columns", "unit"), [(0, 2), (1, 0), (0, 1)])
def test_refactoring_solves_for_new_values(by_columns, unit):
    a, handle = scattered(50, 50), made("RfCreate")
    p, q, lower, upper = factors_of(a)
    lower, upper = dense(*lower[1:]) + np.eye(50), dense(*upper[1:])
    assert_close(lower @ upper, a[p][:, q])
    if unit == 1:
        lower, upper = lower * upper.diagonal(), upper / upper.diagonal()[:, None]
    lower -= np.eye(50) * (unit == 2)
    call("RfSetMatrixFormat", handle, by_columns, unit)
    given = [word for matrix in (a, lower, upper) for word in compressed(matrix, by_columns)]
    call("RfSetupHost", 50, *given, p, q, handle)
    call("RfAnalyze", handle)

    for matrix in (a, a * (1 + 0.1 * np.cos(a))):
        if matrix is not a:
            call("RfResetValues", 50, *compressed(matrix, by_columns), p, q, handle)
            call("RfRefactor", handle)
        x = shared(matrix @ np.arange(50))
        call("RfSolve", handle, p, q, 1, None, 50, x, 50)
        assert_close(x, np.arange(50))

    count, *arrays = c.c_int(), c.POINTER(c.c_int)(), c.POINTER(c.c_int)(), c.POINTER(c.c_double)()
    call("RfExtractBundledFactorsHost", handle, c.byref(count), *map(c.byref, arrays))
    both = dense(arrays[0][:51], arrays[1][: count.value], arrays[2][: count.value])
    assert_close((np.tril(both, -1) + np.eye(50)) @ np.triu(both), matrix[p][:, q])


def test_a_zero_pivot_is_an_error_unless_it_is_boosted():
    a, handle, report = np.array([[2.0, 1], [1, 3]]), made("RfCreate"), c.c_int()
    p, q, lower, upper = factors_of(a)
    call("RfSetupHost", 2, *compressed(a), *lower, *upper, p, q, handle)
    call("RfResetValues", 2, *compressed(np.ones((2, 2))), p, q, handle)

    call("RfRefactor", handle, status=ZERO_PIVOT)
    call("RfSetNumericProperties", handle, c.c_double(1e-12), c.c_double(0.5))
    call("RfRefactor", handle)
    call("RfGetNumericBoostReport", handle, c.byref(report))
    assert report.value == 1
