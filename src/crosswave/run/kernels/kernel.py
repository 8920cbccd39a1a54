"""A kernel that is called as CuPy's RawKernel is: with a grid, a block and its arguments."""

import ctypes
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from crosswave.binary.code_object import KernelInfo
from crosswave.diagnostics import CrosswaveError
from crosswave.run.kernels.arguments import encoder_for
from crosswave.run.kernels.arrays import ArgumentError
from crosswave.run.kernels.checker import Checker, default_checks
from crosswave.run.kernels.signatures import Signature
from crosswave.run.kernels.staging import OverrunError, staging_for

if TYPE_CHECKING:
    from crosswave.run.kernels.module import Module

Size = int | Sequence[int]

_MOST_UNSIGNED = 2**32 - 1
_LOCAL_POINTER_BYTES = 4  # Only OpenCL's __local pointers are so narrow.
# The emulator lays a kernel's own shared variables out afresh, but never this far.
_LOCAL_START, _LOCAL_ALIGNMENT = 640 << 10, 16
_LOCAL_GAPS = 256 << 10  # In all. They keep an index that leaves one array out of the next.


class ArgumentBuffer:
    """A kernel's arguments as bytes, and the pointers to them that HIP and CUDA take."""

    def __init__(self, places: Sequence[tuple[int, int]]) -> None:
        # The bytes follow the pointers in one array, so that they live as long as those do.
        words = len(places) + max(map(sum, places), default=0) // 8 + 1
        self.pointers = (ctypes.c_void_p * words)()
        start = ctypes.addressof(self.pointers) + 8 * len(places)
        self.pointers[: len(places)] = [start + offset for offset, _ in places]
        view = memoryview(self.pointers).cast("B")[8 * len(places) :]
        self.fields = [view[offset : offset + size] for offset, size in places]


class Kernel:
    def __init__(
        self,
        module: "Module",
        handle: int,
        info: KernelInfo,
        signature: Signature,
        origin: str | None,
    ) -> None:
        self.module, self.device = module, module.device
        self.name, self.signature = signature.name, signature
        self.handle = handle
        self.max_threads_per_block, self.num_regs = info.max_threads, info.vgprs
        self.shared_size_bytes, self.local_size_bytes = info.shared_bytes, info.private_bytes
        # CuPy's programs raise this. All of an AMD GPU's shared memory is open to any kernel.
        self.max_dynamic_shared_size_bytes = (
            self.device.target.processor.lds_bytes - info.shared_bytes
        )
        self._places = info.arguments
        self._buffer = ArgumentBuffer(info.arguments)
        self._encoders = [encoder_for(p, self.device) for p in signature.parameters]
        self._constness = [parameter.is_const for parameter in signature.parameters]
        pairs = enumerate(zip(signature.parameters, info.arguments, strict=True))
        self._locals = [
            n for n, (p, (_, size)) in pairs if p.is_pointer and size == _LOCAL_POINTER_BYTES
        ]
        for index in self._locals:
            self._encoders[index] = self._local_size
        self._origin, self._checker = origin, self.device.checker
        self._staging = staging_for(self.device, signature)

    def __call__(
        self, grid: Size, block: Size, args: Sequence[Any] = (), *, shared_mem: int = 0
    ) -> None:
        """Runs `grid` blocks of `block` threads, and returns when the arrays hold the results."""
        sizes = *_dimensions(grid, "a grid's size"), *_dimensions(block, "a block's size")
        buffer, staging = self._buffer, self._staging
        with self.device as driver:
            if self._checker:
                self._checker.begin_launch(self._origin)
            elif default_checks:
                raise CrosswaveError(
                    f"{self.name} cannot be checked, as it was compiled while checks were off",
                    hint="compile it in the test, in a fixture that uses crosswave_gpu, "
                    "or with check=True",
                )
            arrays, shared_bytes = self._encode(args, shared_mem, buffer)
            try:
                if arrays:
                    for index, address in staging.send(arrays):
                        buffer.fields[index][:] = address.to_bytes(8, "little")
                words = (self.handle, *sizes, shared_bytes, None, buffer.pointers)
                if self.module.is_cooperative:
                    driver.launch_cooperative(*words)
                else:
                    driver.launch(*words, None)
                if self._checker:
                    Checker.launches += 1
                driver.synchronize()
                staging.fetch()
            except OverrunError as overrun:
                raise CrosswaveError(
                    f"{self.name} wrote past the end of {self._argument(overrun.index)}",
                    hint="see that the array is long enough, and that spare threads do nothing",
                ) from None
            except CrosswaveError as error:
                # The emulator's own messages name the kernel.
                named = self.name in str(error)
                raise CrosswaveError(str(error) if named else f"{self.name}: {error}") from None
            finally:
                staging.clear()

    def bind(self, args: Sequence[Any]) -> ArgumentBuffer:
        """Arguments for launches through the driver itself. Arrays must be on the device."""
        buffer = ArgumentBuffer(self._places)
        if arrays := self._encode(args, 0, buffer)[0]:
            raise ArgumentError(f"{self._argument(arrays[0][0])} is not on the device")
        return buffer

    def _encode(
        self, args: Sequence[Any], shared_mem: int, buffer: ArgumentBuffer
    ) -> tuple[list[tuple[int, Any, bool]], int]:
        """Fills in all but the NumPy arrays. Gives those, and the dynamic shared memory."""
        if not isinstance(args, tuple | list):
            raise ArgumentError(f"the arguments of {self.name} go in one tuple")
        if len(args) != len(self._encoders):
            raise ArgumentError(
                f"{self.signature} takes {len(self._encoders)} arguments, and was given {len(args)}"
            )
        shared_bytes = _count(shared_mem, "shared_mem", 0) if shared_mem else 0
        arrays, fields, index = [], buffer.fields, 0
        try:
            for index, encode in enumerate(self._encoders):
                encoded = encode(args[index])
                if type(encoded) is bytes:
                    fields[index][:] = encoded
                else:
                    arrays.append((index, encoded, self._constness[index]))
        except ArgumentError as error:
            found = error.diagnostic
            message = f"in {self.name}, {self._argument(index)} {found.message}"
            raise ArgumentError(message, hint=found.hint) from None
        for rank, index in enumerate(self._locals):
            size = int.from_bytes(fields[index], "little")
            shared_bytes += -shared_bytes % _LOCAL_ALIGNMENT
            start = _LOCAL_START + shared_bytes
            if self._checker:
                start += rank * (_LOCAL_GAPS // len(self._locals) & -_LOCAL_ALIGNMENT)
                name = self.signature.parameters[index].name
                self._checker.place_local_argument(start, size, name.encode())
            fields[index][:] = start.to_bytes(4, "little")
            shared_bytes = _count(shared_bytes + size, "the local memory", 0)
        return arrays, shared_bytes

    def _local_size(self, value: object) -> bytes:
        if self.device.has_amds_runtime:
            raise ArgumentError(
                "is a __local pointer, which HIP's runtime cannot pass",
                hint="declare the array inside the kernel",
            )
        size = getattr(value, "size", None) if type(value).__name__ == "LocalMemory" else value
        if not isinstance(size, int) or not 0 < size < _LOCAL_START:
            raise ArgumentError("is a __local pointer, and needs its size in bytes")
        return size.to_bytes(_LOCAL_POINTER_BYTES, "little")

    def _argument(self, index: int) -> str:
        return f"argument {index + 1} ({self.signature.parameters[index]})"

    def __repr__(self) -> str:
        return f"<Kernel {self.signature} on {self.device}>"


def _dimensions(size: Size, what: str) -> tuple[int, ...]:
    counts = size if isinstance(size, tuple | list) else (size,)
    if not 1 <= len(counts) <= 3:
        raise ArgumentError(f"{what} has one to three dimensions, and {size!r} has {len(counts)}")
    return (*[_count(count, what, 1) for count in counts], 1, 1)[:3]


def _count(value: Any, what: str, least: int) -> int:  # noqa: ANN401
    try:
        if least <= (count := operator.index(value)) <= _MOST_UNSIGNED:
            return count
    except TypeError:
        pass
    raise ArgumentError(f"{what} is an integer from {least} to {_MOST_UNSIGNED}, not {value!r}")
