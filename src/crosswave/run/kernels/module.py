"""Compiled source, loaded on a device: its kernels and its variables."""

import os
import re
import weakref
from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from crosswave.binary.bundle import write_bundle
from crosswave.binary.code_object import read_code_object
from crosswave.binary.pointers import pointee
from crosswave.diagnostics import CrosswaveError
from crosswave.retarget.launch_table import TABLE
from crosswave.run.checking.callers import describe_caller, describe_source
from crosswave.run.checking.coverage import note_uncompiled
from crosswave.run.kernels.arrays import DeviceArray, to_device
from crosswave.run.kernels.device import Device
from crosswave.run.kernels.kernel import Kernel, Size
from crosswave.run.kernels.signatures import Declarations
from crosswave.run.kernels.source import NAMING_PREFIX, build_kernels, without_debug_information


class NotFoundError(CrosswaveError, AttributeError, LookupError):
    """The source defines nothing of that name."""


def compile_module(
    source: str | os.PathLike[str],
    device: Device,
    *,
    options: str | Sequence[str] = (),
    name_expressions: Sequence[str] = (),
    language: str | None = None,
    cooperative: bool = False,
) -> "Module":
    try:
        code_object = build_kernels(source, device.target, options, name_expressions, language)
    except CrosswaveError as error:
        note_uncompiled(str(error), describe_caller())
        raise
    origin = describe_source(source) if device.checker and isinstance(source, str) else None
    return Module(code_object, device, name_expressions, cooperative, origin)


class Module:
    def __init__(
        self,
        code_object: bytes,
        device: Device,
        name_expressions: Sequence[str],
        cooperative: bool,
        origin: str | None,
    ) -> None:
        """`origin` tells the checkers where a source that is in no file was written."""
        if os.fsencode(TABLE) in code_object:
            raise CrosswaveError(
                "a kernel that launches kernels cannot be launched from Python",
                hint="launch each kernel from Python, or build the source as a program",
            )
        self._origin = origin
        self._loaded, self.device, self.is_cooperative = code_object, device, cooperative
        self._declarations = declarations = Declarations(code_object)
        self._infos = {info.name: info for info in read_code_object(code_object).kernels}
        self._signatures = {symbol: declarations.signature(symbol) for symbol in self._infos}
        self._expressions = {
            _squeezed(expression): pointee(code_object, f"{NAMING_PREFIX}{index}")
            for index, expression in enumerate(name_expressions)
        }
        self._kernels: dict[str, Kernel] = {}
        self._handle = c_void_p()
        self._bundle = write_bundle({device.target: code_object})  # HIP may read it at any time.
        with device as driver:
            driver.load_module(byref(self._handle), self._bundle)
        weakref.finalize(self, driver.unload_module, self._handle).atexit = False

    @cached_property
    def code_object(self) -> bytes:
        """For keeping or shipping. The loaded one has debug information, for its kernels' types."""
        return without_debug_information(self._loaded, self.device.target)

    @property
    def kernels(self) -> list[str]:
        return [signature.name for signature in self._signatures.values()]

    def get_function(self, name: str) -> Kernel:
        """By its name in the source, its symbol, or one of the name expressions."""
        if name not in self._kernels:
            symbol, handle = self._symbol(name), c_void_p()
            with self.device as driver:
                driver.find_function(byref(handle), self._handle, symbol.encode())
            info, signature = self._infos[symbol], self._signatures[symbol]
            self._kernels[name] = Kernel(self, handle.value or 0, info, signature, self._origin)
        return self._kernels[name]

    def get_global(self, name: str) -> DeviceArray:
        """A `__device__` or `__constant__` variable."""
        variables = self._declarations.variables()
        if name not in variables:
            known = [other for other in variables if not other.startswith(("__", NAMING_PREFIX))]
            raise NotFoundError(
                f"there is no variable '{name}'; the source has {', '.join(known) or 'none'}",
                hint="a variable that is static or const cannot be reached from outside",
            )
        (symbol, dtype), address = variables[name], c_void_p()
        with self.device as driver:
            driver.find_global(byref(address), byref(c_size_t()), self._handle, symbol.encode())
        return DeviceArray(self.device, dtype.shape, dtype.base, within=(self, address.value or 0))

    def to_device(self, values: ArrayLike) -> DeviceArray:
        """A copy that stays on the GPU between launches."""
        return to_device(self.device, values)

    def __getitem__(self, name: str) -> Kernel:
        return self.get_function(name)

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.get_function(name)

    def __call__(
        self, grid: Size, block: Size, args: Sequence[Any] = (), *, shared_mem: int = 0
    ) -> None:
        """Launches the only kernel."""
        if len(self._infos) != 1:
            raise CrosswaveError(
                f"the source has {self._listed()}", hint="choose one with get_function(name)"
            )
        self.get_function(next(iter(self._infos)))(grid, block, args, shared_mem=shared_mem)

    def _symbol(self, name: str) -> str:
        if name in self._infos:
            return name
        if symbol := self._expressions.get(_squeezed(name)):
            return symbol
        found = [
            s for s, known in self._signatures.items() if _squeezed(known.name) == _squeezed(name)
        ]
        if len(found) > 1:
            choices = "; ".join(f"{symbol} is {self._signatures[symbol]}" for symbol in found)
            raise NotFoundError(f"'{name}' is overloaded", hint=f"name its symbol: {choices}")
        if not found:
            raise NotFoundError(
                f"there is no kernel '{name}'; the source has {self._listed()}",
                hint="list the instances of a template in name_expressions"
                if "<" in name or not self._infos
                else "",
            )
        return found[0]

    def _listed(self) -> str:
        return ", ".join(self.kernels) or "no kernels"

    def __repr__(self) -> str:
        return f"<Module with {self._listed()} on {self.device}>"


def _squeezed(name: str) -> str:
    return re.sub(r"\s", "", name)
