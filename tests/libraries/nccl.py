"""Our libnccl on the emulator's RCCL, with one thread for three ranks."""

import ctypes as c
import itertools

import numpy as np
import pytest
from device import Library, hip, noise, on_device
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2

TYPES = [
    *(np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64),
    *(np.float16, np.float32, np.float64, bfloat16, float8_e4m3fn, float8_e5m2),
]
SUM, PRODUCT, MAXIMUM, MINIMUM, MEAN = range(5)
FLOAT, INVALID_ARGUMENT, INVALID_USAGE = 7, 4, 5
RANKS = range(3)

nccl = Library("nccl.so.2", "nccl")


def communicators():
    handles = (c.c_void_p * 3)()
    nccl("CommInitAll", handles, 3, None)
    return [c.c_void_p(handle) for handle in handles]


world = communicators()


def on_each(name, arguments, ranks=world):
    """`arguments` gives those of one rank. Each rank has its device's default stream."""
    nccl("GroupStart")
    for rank, communicator in enumerate(ranks):
        nccl(name, *arguments(rank), communicator, None)
    nccl("GroupEnd")
    wait()


def wait():
    for device in reversed(RANKS):
        hip("SetDevice", device)
        hip("DeviceSynchronize")


def asked(name, communicator):
    answer = c.c_int(-1)
    nccl(name, communicator, c.byref(answer))
    return answer.value


def values_of(dtype, *shape):
    """Integers span their type. Floats have few digits, so that only the last step rounds."""
    if issubclass(dtype, np.integer):
        return np.random.default_rng(1).integers(0, 2**64, shape, np.uint64).astype(dtype)
    return ((noise(float, *shape) * 7).round() * 0.75).astype(dtype)


def reduced(values, reduction):
    is_integer = issubclass(values.dtype.type, np.integer)
    wide = values if is_integer else values.astype(float)
    total = [np.add, np.multiply, np.maximum, np.minimum, np.add][reduction].reduce(
        wide, dtype=wide.dtype
    )
    if reduction == MEAN:
        total = (total - np.fmod(total, 3)) // 3 if is_integer else total / 3
    return total.astype(values.dtype)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("reduction", [SUM, PRODUCT, MAXIMUM, MINIMUM, MEAN])
def test_each_reduction_of_each_type(dtype, reduction):
    values = values_of(dtype, 3, 50)
    if reduction == MEAN and not issubclass(dtype, np.integer):
        values = (values.astype(float).round().clip(-2, 2) * 3).astype(dtype)
    data = on_device(values, order="C")

    on_each("AllReduce", lambda r: (data[r], data[r], 50, TYPES.index(dtype), reduction))

    assert (data == reduced(values, reduction)).all()


@pytest.mark.parametrize("dtype", TYPES)
def test_a_sum_with_a_factor_for_each_rank(dtype):
    values, factors, code = values_of(dtype, 3, 9), on_device([1, 2, 4], dtype), TYPES.index(dtype)
    data, made = on_device(values, order="C"), [c.c_int() for _ in RANKS]
    for r in RANKS:
        nccl("RedOpCreatePreMulSum", c.byref(made[r]), factors[r:], code, r % 2, world[r])

    on_each("AllReduce", lambda r: (data[r], data[r], 9, code, made[r]))

    assert (data == reduced(values * factors[:, None], SUM)).all()
    nccl("RedOpDestroy", made[0], world[0])
    nccl("AllReduce", data, data, 9, code, made[0], world[0], None, status=INVALID_ARGUMENT)


@pytest.mark.parametrize("size", [1, 100_003])
@pytest.mark.parametrize("in_place", [False, True])
def test_each_collective(size, in_place):
    values = values_of(np.float32, 3, 3, size)

    def after(name, arguments):
        given = on_device(values, order="C")
        made = given if in_place else on_device(values, order="C")
        on_each(name, lambda r: arguments(r, given[r], made[r]))
        assert in_place or (given == values).all()
        return made

    found = after("AllReduce", lambda r, x, y: (x, y, size, FLOAT, SUM))
    assert (found[:, 0] == values.sum(0)[0]).all() and (found[:, 1:] == values[:, 1:]).all()
    found = after("Reduce", lambda r, x, y: (x, y if r == 1 else None, 3 * size, FLOAT, SUM, 1))
    assert (found == [values[0], values.sum(0), values[2]]).all()
    found = after("Broadcast", lambda r, x, y: (x if r == 2 else None, y, 3 * size, FLOAT, 2))
    assert (found == values[2]).all()
    found = after("Bcast", lambda r, x, y: (y, 3 * size, FLOAT, 1))
    assert (found == values[1]).all()
    found = after("AllGather", lambda r, x, y: (x[r], y, size, FLOAT))
    assert (found == values[RANKS, RANKS]).all()
    found = after("ReduceScatter", lambda r, x, y: (x, y[r], size, FLOAT, SUM))
    assert (found[RANKS, RANKS] == values.sum(0)).all()


def test_sends_and_receives_keep_their_order_beside_a_collective():
    size = 70_000
    values = values_of(np.float32, 3, 3, 2, size)
    given, made = on_device(values, order="C"), on_device(values * 0, order="C")
    totals = on_device([1, 2, 4], "f")

    nccl("GroupStart")
    for r in RANKS:
        for half, peer in itertools.product(range(2), RANKS):
            nccl("Recv", made[r, peer, half], size, FLOAT, peer, world[r], None)
            nccl("Send", given[r, peer, half], size, FLOAT, peer, world[r], None)
        nccl("AllReduce", totals[r:], totals[r:], 1, FLOAT, SUM, world[r], None)
    nccl("GroupEnd")
    wait()

    assert (made == values.swapaxes(0, 1)).all() and (totals == 7).all()


def test_a_split_orders_its_ranks_by_key():
    parts, data = [c.c_void_p(1) for _ in RANKS], on_device([1, 2], "f")

    nccl("GroupStart")
    for r, (colour, key) in enumerate([(5, 9), (-1, 0), (5, 3)]):
        nccl("CommSplit", world[r], colour, key, c.byref(parts[r]), None)
    nccl("GroupEnd")
    pair = parts[2], parts[0]
    on_each("Bcast", lambda r: (data[r:], 1, FLOAT, 1), pair)

    assert parts[1].value is None and (data == 2).all()
    for name, expected in [("UserRank", [0, 1]), ("CuDevice", [2, 0]), ("Count", [2, 2])]:
        assert [asked(f"Comm{name}", part) for part in pair] == expected


def test_after_a_disagreement_the_others_go_on_without_a_rank():
    ranks, data = communicators(), on_device(np.ones(6), "f")
    pair = [c.c_void_p(), c.c_void_p()]

    on_each("AllReduce", lambda r: (data[r:], data[r:], 1 + r // 2, FLOAT, SUM), ranks)

    assert [asked("CommGetAsyncError", rank) for rank in ranks] == [INVALID_USAGE] * 3
    nccl("Bcast", data, 1, FLOAT, 0, ranks[0], None, status=INVALID_USAGE)
    nccl("GroupStart")
    for r in range(2):
        nccl("CommShrink", ranks[r], np.array([2], "i"), 1, c.byref(pair[r]), None, 1)
    nccl("GroupEnd")
    on_each("AllReduce", lambda r: (data[r:], data[r:], 1, FLOAT, SUM), pair)
    assert data.tolist() == [2, 2, 1, 1, 1, 1]


def test_wrong_arguments_give_a_status_and_spoil_their_group(capfd):
    data, pair = on_device([1.0, 2, 3], "f"), (c.c_void_p * 2)()

    nccl("GroupEnd", status=INVALID_USAGE)
    nccl("CommInitAll", pair, 2, np.array([1, 1], "i"), status=INVALID_USAGE)
    nccl("CommInitAll", pair, 2, np.array([0, 3], "i"), status=INVALID_ARGUMENT)
    nccl("Bcast", data, 1, 12, 0, world[0], None, status=INVALID_ARGUMENT)
    nccl("Bcast", data, 1, FLOAT, 0, None, None, status=INVALID_ARGUMENT)
    nccl("GroupStart")
    nccl("Bcast", data, 1, FLOAT, 1, world[0], None)
    nccl("Send", data, 1, FLOAT, 3, world[1], None, status=INVALID_ARGUMENT)
    nccl("GroupEnd", status=INVALID_ARGUMENT)
    on_each("Bcast", lambda r: (data[r:], 1, FLOAT, 2))

    assert (data == 3).all()
    assert "ranks 0 and 1 are both on device 1" in capfd.readouterr().err
