"""Arrays that stay in a GPU's memory between launches."""

import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from crosswave.diagnostics import CrosswaveError
from crosswave.run.kernels.device import Device


class ArgumentError(CrosswaveError, TypeError, ValueError):
    """A value does not suit the place that it was given for."""


class DeviceArray:
    """A C-ordered array on a device. It starts with unspecified contents."""

    def __init__(
        self,
        device: Device,
        shape: int | Sequence[int],
        dtype: DTypeLike,
        *,
        within: tuple[object, int] | None = None,
    ) -> None:
        """`within` is the owner and the address of memory that exists already."""
        self.device = device
        self.shape: tuple[int, ...] = np.broadcast_shapes(shape)
        self.dtype = np.dtype(dtype)
        if self.dtype.hasobject:
            raise ArgumentError("a GPU cannot hold Python objects", hint="give a numeric dtype")
        self.size = math.prod(self.shape)
        self.nbytes = self.size * self.dtype.itemsize
        if within:
            self._owner, self.address = within
        else:
            self.address = device.allocate(self.nbytes)
            weakref.finalize(self, device.driver.free, self.address).atexit = False

    def set(self, values: ArrayLike) -> None:
        """Copies values in, with NumPy's broadcasting and its `same_kind` casts."""
        host = np.asarray(values)
        if (host.shape, host.dtype) != (self.shape, self.dtype) or not host.flags.c_contiguous:
            host = np.empty(self.shape, self.dtype)
            try:
                np.copyto(host, values)
            except (TypeError, ValueError, OverflowError) as error:
                raise ArgumentError(f"cannot fill {self!r}: {error}") from None
        with self.device as driver:
            driver.upload(self.address, host.ctypes.data, self.nbytes)

    def get(self) -> NDArray[Any]:
        """A copy in the host's memory."""
        host = np.empty(self.shape, self.dtype)
        with self.device as driver:
            driver.download(host.ctypes.data, self.address, self.nbytes)
        return host

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("an array on a GPU cannot be viewed without a copy")
        return np.asarray(self.get(), dtype)

    def __repr__(self) -> str:
        return f"<DeviceArray {self.dtype} {self.shape} on {self.device.name}>"


def to_device(device: Device, values: ArrayLike) -> DeviceArray:
    host = np.asarray(values)
    array = DeviceArray(device, host.shape, host.dtype)
    array.set(host)
    return array
