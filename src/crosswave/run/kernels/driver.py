"""The few calls of HIP's runtime that Python needs, with their errors as exceptions."""

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from crosswave.diagnostics import CrosswaveError

_LAUNCH = (c_void_p, *[c_uint] * 7, c_void_p, c_void_p)


def load_library(path: Path | str, mode: int = ctypes.DEFAULT_MODE) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path), mode)
    except OSError as error:
        hint, newer = "run 'crosswave doctor'", Path(path).with_name("libstdc++.so.6")
        if "libstdc++" in str(error) and newer.exists():
            hint = (
                "the machine's C++ library is too old for it; start Python with 'crosswave exec', "
                f"or with LD_PRELOAD={newer}"
            )
        raise CrosswaveError(f"cannot load {path}: {error}", hint=hint) from None


class Driver:
    """Handles and device addresses are integers. Results come back through `byref`."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        bind = self.bind
        self.malloc = bind("hipMalloc", c_void_p, c_size_t)
        self.upload = bind("hipMemcpyHtoD", c_void_p, c_void_p, c_size_t)
        self.download = bind("hipMemcpyDtoH", c_void_p, c_void_p, c_size_t)
        self.memory_info = bind("hipMemGetInfo", c_void_p, c_void_p)
        self.synchronize = bind("hipDeviceSynchronize")
        self.load_module = bind("hipModuleLoadData", c_void_p, c_char_p)
        self.find_function = bind("hipModuleGetFunction", c_void_p, c_void_p, c_char_p)
        self.find_global = bind("hipModuleGetGlobal", c_void_p, c_void_p, c_void_p, c_char_p)
        self.launch = bind("hipModuleLaunchKernel", *_LAUNCH, c_void_p)
        self.launch_cooperative = bind("hipModuleLaunchCooperativeKernel", *_LAUNCH)
        # The garbage collector calls these at any moment, so they must leave an error where it is.
        self.free = bind("hipFree", c_void_p, checked=False)
        self.unload_module = bind("hipModuleUnload", c_void_p, checked=False)

    def bind(self, name: str, *parameters: type, checked: bool = True) -> Any:  # noqa: ANN401
        function = self.library[self.spelling(name)]
        function.argtypes = parameters
        if checked:
            function.errcheck = self._check  # type: ignore[assignment]
        return function

    def spelling(self, name: str) -> str:
        """What the library calls the function that HIP calls `name`."""
        return name

    def explain(self, status: int, call: str) -> str:
        describe = ctypes.CFUNCTYPE(c_char_p, c_int)(("hipGetErrorString", self.library))
        return f"{call} failed: {describe(status).decode()}"

    def _check(self, status: int, function: Any, _: object) -> None:  # noqa: ANN401
        if status:
            raise CrosswaveError(self.explain(status, function.__name__))


class EmulatorDriver(Driver):
    """The emulator says in words what went wrong, and goes on working afterwards."""

    def explain(self, status: int, call: str) -> str:
        take = ctypes.CFUNCTYPE(c_char_p)(("crosswave_take_failure", self.library))
        return take().decode(errors="replace").strip() or super().explain(status, call)
