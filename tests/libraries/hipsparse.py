import ctypes as c
import itertools

import numpy as np
import pytest
from device import LETTERS, TYPE_CODES, Library, assert_close, generator, noise, on_device, scalar
from scipy import linalg, sparse

INVALID_VALUE, ZERO_PIVOT = 3, 9
INDEX_CODES = {np.int32: 2, np.int64: 3}
OPERATIONS = [lambda a: a, lambda a: a.T, lambda a: a.conj().T]

library = Library("hipsparse.so.1", "hipsparse")
handle = library.make("Create")
every_type = pytest.mark.parametrize("letter", LETTERS)


def scattered(dtype, rows, columns):
    values = noise(dtype, rows, columns) * (generator.random((rows, columns)) < 0.4)
    values[1] = 0
    return values


def dominant(dtype, size):
    half = scattered(dtype, size, size)
    return half + half.conj().T + size * np.eye(size, dtype=dtype)


def arrays(dense, form="Csr", base=0, index=np.int32):
    matrix = getattr(sparse, f"{form.lower()}_array")(dense)
    indices = matrix.coords if form == "Coo" else (matrix.indptr, matrix.indices)
    return *(on_device(each + base, index) for each in indices), on_device(matrix.data)


def described(dense, form="Csr", base=0, index=np.int32, storage=None):
    storage = storage or arrays(dense, form, base, index)
    types = *[INDEX_CODES[index]] * (1 if form == "Coo" else 2), base, TYPE_CODES[dense.dtype.type]
    return library.make("Create" + form, *dense.shape, len(storage[2]), *storage, *types)


def dense(values, order="F"):
    array, code = on_device(values, order=order), TYPE_CODES[values.dtype.type]
    if array.ndim == 1:
        return array, library.make("CreateDnVec", len(array), array, code)
    ld, number = (len(array), 1) if order == "F" else (array.shape[1], 2)
    return array, library.make("CreateDnMat", *array.shape, ld, array, code, number)


def properties(**settings):
    made = library.make("CreateMatDescr")
    for name, value in settings.items():
        library(f"SetMat{name}", made, value)
    return made


def factors(dtype):
    return scalar(dtype, 2 - 1j), scalar(dtype, -0.5 + 3j), TYPE_CODES[dtype]


@every_type
@pytest.mark.parametrize("form", ["Csr", "Csc", "Coo"])
def test_products_with_dense_operands(letter, form):
    dtype = LETTERS[letter]
    alpha, beta, code = factors(dtype)
    for op, base, index in itertools.product(range(3), [0, 1], INDEX_CODES):
        meant = scattered(dtype, 7, 5)
        a = described(OPERATIONS[op](meant), form, base, index)
        (x, in_x), (y, in_y) = dense(noise(dtype, 5)), dense(noise(dtype, 7))
        (b, in_b), (d, in_d) = dense(noise(dtype, 3, 5)), dense(noise(dtype, 7, 3), "FC"[base])
        expected = alpha * meant @ x + beta * y, alpha * meant @ b.conj().T + beta * d

        library("SpMV", handle, op, alpha, a, in_x, beta, in_y, code, 0, None)
        library("SpMM", handle, op, 2, alpha, a, in_b, beta, in_d, code, 0, None)

        assert_close(y, expected[0])
        assert_close(d, expected[1])


@every_type
def test_the_older_product_and_the_sampled_one(letter):
    dtype = LETTERS[letter]
    (alpha, beta, code), a = factors(dtype), scattered(dtype, 7, 5)
    offsets, indices, values = storage = arrays(a, base=1)
    x, y = on_device(noise(dtype, 5)), on_device(np.zeros(7, dtype))
    (b, in_b), (d, in_d) = dense(noise(dtype, 7, 3)), dense(noise(dtype, 3, 5), "C")
    operand = properties(IndexBase=1), values, offsets, indices

    library(letter + "csrmv", handle, 0, 7, 5, len(values), alpha, *operand, x, beta, y)
    result = described(a, base=1, storage=storage)
    library("SDDMM", handle, 0, 0, alpha, in_b, in_d, beta, result, code, 0, None)

    assert_close(y, alpha * a @ x)
    assert_close(values, (alpha * b @ d + beta * a)[a != 0])


def test_a_product_of_sparse_matrices():
    a, b, size = scattered(float, 7, 5), scattered(float, 5, 6), np.zeros(3, np.int64)
    result, expected = described(np.zeros((7, 6))), arrays(2 * a @ b)
    operands = handle, 0, 0, np.array(2.0), described(a), described(b), np.array(0.0), result, 1, 0
    call = *operands, library.make("SpGEMM_createDescr")

    for step in ("workEstimation", "compute"):
        library(f"SpGEMM_{step}", *call, size, None)
        library(f"SpGEMM_{step}", *call, size, on_device(np.zeros(size[0], "b")))
    library("SpMatGetSize", result, size, size[1:], size[2:])
    found = [on_device(each * 0) for each in expected]
    library("CsrSetPointers", result, *found)
    library("SpGEMM_copy", *call)

    assert list(size) == [7, 6, len(expected[2])]
    np.testing.assert_allclose(np.hstack(found), np.hstack(expected))


@every_type
def test_triangular_systems(letter):
    dtype = LETTERS[letter]
    alpha, _, code = factors(dtype)
    for op, is_upper, is_unit in itertools.product(range(3), [0, 1], [0, 1]):
        a = dominant(dtype, 6)
        (offsets, indices, values), matrix = arrays(a), described(a)
        for attribute, value in enumerate([is_upper, is_unit]):
            library("SpMatSetAttribute", matrix, attribute, np.array(value, "i"), 4)
        (b, in_b), (x, in_x) = dense(noise(dtype, 6, 2)), dense(noise(dtype, 6, 2), "C")
        (y, in_y), z = dense(noise(dtype, 6)), on_device(noise(dtype, 6))
        older = properties(FillMode=is_upper, DiagType=is_unit), values, offsets, indices

        state = library.make("SpSM_createDescr")
        library("SpSM_solve", handle, op, 0, alpha, matrix, in_b, in_x, code, 0, state, None)
        state = library.make("SpSV_createDescr")
        library("SpSV_solve", handle, op, alpha, matrix, dense(b[:, 0])[1], in_y, code, 0, state)
        rest = library.make("CreateCsrsv2Info"), b, z, 0, None
        library(letter + "csrsv2_solve", handle, op, 6, len(values), alpha, *older, *rest)

        expected = linalg.solve_triangular(a, alpha * b, op, not is_upper, is_unit)
        assert_close(x, expected)
        assert_close([y, z], [expected[:, 0]] * 2)


def incomplete(letter, name, a, steps=("_analysis", "")):
    """The factors, in one dense matrix, and the state that knows of zero pivots."""
    (offsets, indices, values), state = arrays(a, base=1), library.make(f"CreateCsr{name}Info")
    matrix = len(a), len(values), properties(IndexBase=1), values, offsets, indices
    for step in steps:
        library(f"{letter}csr{name}{step}", handle, *matrix, state, 0, None)
    return sparse.csr_array((values, indices - 1, offsets - 1)).toarray(), state


@every_type
def test_incomplete_factors_agree_with_the_matrix_where_it_has_entries(letter):
    a, position = dominant(LETTERS[letter], 9), c.c_int()

    (both, state), (half, _) = incomplete(letter, "ilu02", a), incomplete(letter, "ic02", a)

    library("Xcsrilu02_zeroPivot", handle, state, c.byref(position))
    assert position.value == -1
    lower = np.tril(both, -1) + np.eye(9, dtype=a.dtype)
    assert_close((lower @ np.triu(both))[a != 0], a[a != 0])
    assert_close((np.tril(half) @ np.tril(half).conj().T)[a != 0], a[a != 0])


@pytest.mark.parametrize(("corner", "step"), [(0, "_analysis"), (4, "")])
def test_a_zero_pivot_is_reported(corner, step):
    _, state = incomplete("D", "ilu02", np.array([[1.0, 2], [2, corner]]), [step])
    position = c.c_int()

    library("Xcsrilu02_zeroPivot", handle, state, c.byref(position), status=ZERO_PIVOT)

    assert position.value == 2


@every_type
def test_tridiagonal_systems(letter):
    lower, middle, upper, start = (on_device(noise(LETTERS[letter], 7, 2)) for _ in range(4))
    middle += 3
    x, y = on_device(start), on_device(start)
    first, second = (
        np.diag(lower[1:5, i], -1) + np.diag(middle[:5, i]) + np.diag(upper[:4, i], 1)
        for i in range(2)
    )

    library(letter + "gtsv2", handle, 5, 2, lower, middle, upper, x, 7, None)
    library(letter + "gtsv2StridedBatch", handle, 5, lower, middle, upper, y, 2, 7, None)

    assert_close(first @ x[:5], start[:5])
    assert_close(np.c_[first @ y[:5, 0], second @ y[:5, 1]], start[:5])


@pytest.mark.parametrize("form", ["Csr", "Csc", "Coo"])
def test_to_and_from_dense(form):
    a, size = scattered(np.complex64, 7, 5), np.zeros(3, np.int64)
    expected, result = arrays(a, form, 1), described(a * 0, form, 1)
    found, (back, in_back) = [on_device(each * 0) for each in expected], dense(a + 1, "C")

    library("DenseToSparse_analysis", handle, dense(a)[1], result, 0, None)
    library("SpMatGetSize", result, size, size[1:], size[2:])
    library(form + "SetPointers", result, *found)
    library("DenseToSparse_convert", handle, dense(a)[1], result, 0, None)
    library("SparseToDense", handle, result, in_back, 0, None)

    assert size[2] == np.count_nonzero(a)
    assert (np.hstack(found) == np.hstack(expected)).all()
    assert (back == a).all()


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_the_older_ways_to_and_from_dense(form):
    a, by_columns, total = on_device(scattered(np.float32, 7, 5)), form == "csc", c.c_int()
    expected, shape = arrays(a, form, 1), (7, 5, properties(IndexBase=1))
    offsets, indices, values = found = [on_device(each * 0) for each in expected]
    storage = (values, indices, offsets) if by_columns else (values, offsets, indices)
    counts, back = on_device(offsets[1:]), on_device(a + 1)

    library("Snnz", handle, by_columns, *shape, a, 7, counts, c.byref(total))
    library(f"Sdense2{form}", handle, *shape, a, 7, counts, *storage)
    library(f"S{form}2dense", handle, *shape, *storage, back, 7)

    assert (total.value, list(counts)) == (len(values), list(np.diff(expected[0])))
    assert (np.hstack(found) == np.hstack(expected)).all()
    assert (back == a).all()


def test_sorting_and_changing_formats():
    a = scattered(float, 7, 5)
    (offsets, indices, values), by_columns = arrays(a, base=1), arrays(a, "Csc", 1)
    size, rows = len(values), arrays(a, "Coo", 1)[0]
    shuffle = generator.permutation(size)
    i, j, order, starts = map(on_device, (rows[shuffle], indices[shuffle], rows, offsets * 0))
    new = [on_device(each * 0) for each in by_columns]

    library("CreateIdentityPermutation", handle, size, order)
    library("XcoosortByRow", handle, 7, 5, size, i, j, order, None)
    assert (np.array([i, j, shuffle[order]]) == [rows, indices, range(size)]).all()
    library("Xcoo2csr", handle, i, size, 7, starts, 1)
    library("Xcsr2coo", handle, offsets, size, 7, order, 1)
    assert (np.r_[starts, order] == np.r_[offsets, rows]).all()
    j[:] = indices[np.lexsort((-indices, rows))]
    library("Xcsrsort", handle, 7, 5, size, properties(IndexBase=1), offsets, j, None, None)
    assert (j == indices).all()
    operands = values, offsets, indices, new[2], *new[:2]
    library("Csr2cscEx2", handle, 7, 5, size, *operands, 1, 1, 1, 1, None)
    assert (np.hstack(new) == np.hstack(by_columns)).all()


def test_sparse_vectors():
    alpha, beta, code = factors(np.complex128)
    places, values = on_device([1, 4, 5], "i"), on_device(start := noise(complex, 3))
    x, (y, in_y) = (
        library.make("CreateSpVec", 6, 3, places, values, 2, 0, code),
        dense(noise(complex, 6)),
    )
    expected, product = beta * y, np.zeros(1, complex)
    expected[places] += alpha * start

    library("Axpby", handle, alpha, x, beta, in_y)
    library("SpVV", handle, 2, x, in_y, product, code, None)
    library("Gather", handle, in_y, x)
    assert_close(y, expected)
    assert_close(product, np.vdot(start, expected[places]))
    assert (values == y[places]).all()
    values[:] = expected[places] = start
    library("Scatter", handle, x, in_y)
    assert_close(y, expected)


@every_type
@pytest.mark.parametrize("base", [0, 1])
def test_the_older_routines_for_sparse_vectors(letter, base):
    dtype, places = LETTERS[letter], np.array([4, 0, 5])
    first, whole, alpha = noise(dtype, 3), noise(dtype, 7), scalar(dtype, 2 - 1j)
    indices, product = on_device(places + base, "i"), np.zeros(1, dtype)

    def check(name, arguments, new_x=first, new_y=whole[places]):
        x, y, expected = on_device(first), on_device(whole), whole.copy()
        expected[places] = new_y
        library(letter + name, handle, 3, *arguments(x, y), base)
        assert_close(x, new_x)
        assert_close(y, expected)

    check("axpyi", lambda x, y: (alpha, x, indices, y), new_y=whole[places] + alpha * first)
    check("gthr", lambda x, y: (y, x, indices), whole[places])
    check("gthrz", lambda x, y: (y, x, indices), whole[places], 0)
    check("sctr", lambda x, y: (x, indices, y), new_y=first)
    check("doti", lambda x, y: (x, indices, y, product))
    assert_close(product, first @ whole[places])
    if letter in "CZ":
        check("dotci", lambda x, y: (x, indices, y, product))
        assert_close(product, np.vdot(first, whole[places]))
    else:
        cosine, sine = scalar(dtype, 0.6), scalar(dtype, 0.8)
        turned = linalg.blas.drot(first, whole[places], 0.6, 0.8)
        check("roti", lambda x, y: (x, indices, y, cosine, sine), *turned)


def test_shapes_that_disagree_are_refused():
    one, (y, in_y) = np.array(1.0), dense(np.ones(4))

    operands = one, described(np.ones((4, 3))), in_y, one, in_y
    library("SpMV", handle, 0, *operands, 1, 0, None, status=INVALID_VALUE)

    assert (y == 1).all()


def test_a_workspace_must_be_as_large_as_was_said():
    one, (y, in_y), size = np.array(1.0), dense(np.ones(4)), np.zeros(1, np.int64)
    call = (
        library.make("Create"),
        0,
        one,
        described(np.eye(4)),
        dense(np.ones(4))[1],
        one,
        in_y,
        1,
        0,
    )
    library("SpMV_bufferSize", *call, size)

    for work in (None, np.zeros(size[0], "b"), on_device(np.zeros(size[0] - 1, "b"))):
        library("SpMV_preprocess", *call, work, status=INVALID_VALUE)
        library("SpMV", *call, work, status=INVALID_VALUE)
    library("SpMV", *call, on_device(np.zeros(size[0], "b")))

    assert (y == 2).all()


def test_settings_that_mean_nothing_are_refused():
    library("SetPointerMode", handle, 2, status=INVALID_VALUE)
    library("SetMatFillMode", library.make("CreateMatDescr"), 2, status=INVALID_VALUE)
    library("SpMatSetAttribute", described(np.eye(2)), 2, np.zeros(1, "i"), 4, status=INVALID_VALUE)
