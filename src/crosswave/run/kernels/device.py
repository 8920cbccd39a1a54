"""A real or emulated GPU, open in this process."""

import ctypes
import logging
import os
import threading
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.checks_library import checks_library
from crosswave.emulator.environment import hosted_settings, inherited_gpu, inherited_level
from crosswave.emulator.runtime_library import hosted_library_in, runtime_folder
from crosswave.gpus.models import Gpu, find_gpu
from crosswave.gpus.targets import Target, parse_target
from crosswave.run.checking.callers import describe_caller
from crosswave.run.checking.coverage import note_unchecked
from crosswave.run.destination import choose_destination
from crosswave.run.kernels.checker import Check, Checker, is_checked_by_default
from crosswave.run.kernels.driver import Driver, EmulatorDriver, load_library
from crosswave.run.kernels.emulated_driver import load_on_driver
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.runtimes import runtime_in

# hipDeviceProp_t since HIP 6 starts with the name. It has 1472 bytes, and room is left to grow.
_PROPERTIES_BYTES, _TARGET_OFFSET = 4096, 1160

# A runtime keeps one error for all threads, so a launch and its outcome must not be parted.
_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)
_on_driver: list["Device"] = []


class Logged(Reporter):
    """Notes and compilers' warnings go to the `crosswave` logger."""

    def note(self, message: str) -> None:
        logging.getLogger("crosswave").warning("crosswave: %s", message)

    def log(self, text: str) -> None:
        if text:
            logging.getLogger("crosswave").warning("%s", text.rstrip())


class Device:
    """`emulated` is None for real hardware. Call the driver only inside `with device`.

    With a `checker` all its work is checked, and under a `check` that block raises the findings.
    """

    def __init__(
        self,
        driver: Driver,
        ordinal: int,
        name: str,
        target: Target,
        emulated: Gpu | None,
        checker: Checker | None = None,
        check: Check | None = None,
        level: str = "",
    ) -> None:
        self.checker, self.check, self.level = checker, check, level
        self.driver, self.ordinal = driver, ordinal
        self.name, self.target, self.emulated = name, target, emulated
        self.has_amds_runtime = not emulated or level == "driver"
        self.wave_size = target.processor.wave_size
        self._set_device = driver.bind("hipSetDevice", c_int)
        self._get_device = driver.bind("hipGetDevice", c_void_p)
        self._earlier: list[c_int] = []

    def __enter__(self) -> Driver:
        _lock.acquire()
        try:
            if self.has_amds_runtime:  # Other libraries in the process rely on their own choice.
                self._earlier.append(c_int())
                self._get_device(byref(self._earlier[-1]))
            self._set_device(self.ordinal)
            if self.checker:
                self.checker.begin(self.check)
        except BaseException:
            _lock.release()
            raise
        return self.driver

    def __exit__(self, *_: object) -> None:
        try:
            if self.has_amds_runtime:
                self._set_device(self._earlier.pop())
            elif self.checker:
                self.checker.end(self.check)
        finally:
            _lock.release()

    def allocate(self, size: int) -> int:
        address = c_void_p()
        with self as driver:
            try:
                driver.malloc(byref(address), max(size, 1))
            except CrosswaveError as error:
                raise CrosswaveError(
                    f"cannot allocate {size:,} bytes on {self.name}: {error}"
                ) from None
        return address.value or 0

    def free_bytes(self) -> int:
        free = c_size_t()
        with self as driver:
            driver.memory_info(byref(free), byref(c_size_t()))
        return free.value

    def __str__(self) -> str:
        return f"{self.name} ({self.target}{', emulated on the CPU' if self.emulated else ''})"

    def __repr__(self) -> str:
        return f"<Device {self}>"


def open_device(
    gpu: "str | int | Device | None" = None, check: Check | None = None, level: str = ""
) -> Device:
    """A name or target ID is emulated, and a number is a real GPU. None prefers a real one.

    `level` is as for --emulate.
    """
    with _lock:
        if isinstance(gpu, Device):
            chosen, check = gpu.emulated or gpu, check or gpu.check
            level = level or gpu.level
        elif gpu is None or isinstance(gpu, str):
            chosen = _default_gpu() if gpu is None else find_gpu(gpu)
        elif isinstance(gpu, int):
            chosen = real_device(_amds_runtime(), gpu)
        else:
            raise CrosswaveError(
                f"gpu cannot be {gpu!r}",
                hint="give a name such as 'mi210', a real GPU's number, or None",
            )
        is_checked = bool(check) or is_checked_by_default()
        if isinstance(chosen, Gpu):
            is_checked |= isinstance(gpu, Device) and bool(gpu.checker)
            if (level or inherited_level(is_checked)) == "driver":
                return _driver_device(chosen, is_checked)
            return _emulated_device(chosen, is_checked, check, level)
    if level:
        reason = f"emulate needs the emulator, and {chosen.name} is a real GPU"
        raise CrosswaveError(reason, hint=f"emulate it with gpu='{chosen.target}'")
    if is_checked:
        reason = f"the checks need the emulator, and {chosen.name} is a real GPU"
        note_unchecked(reason, describe_caller())
        raise CrosswaveError(reason, hint=f"emulate it with gpu='{chosen.target}'")
    return chosen


@cache
def _default_gpu() -> Gpu | Device:
    emulated = inherited_gpu() or choose_destination(None, Logged()).emulated
    return emulated or real_device(_amds_runtime(), 0)


def _amds_runtime() -> Path:
    """Under `crosswave exec`, the same one as the rest of the process loads."""
    return runtime_in(os.environ, ready_toolchain(Logged())).library


@cache
def _emulated_device(gpu: Gpu, is_checked: bool, check: Check | None, level: str) -> Device:
    driver, checker, settings = _emulator(is_checked)
    if check:  # It shares its memory with the other checked devices of that name.
        ordinal = _emulated_device(gpu, is_checked, None, level).ordinal
    else:
        added = c_int()
        add_device = driver.bind("crosswave_add_device", c_void_p, c_char_p, c_char_p)
        add_device(byref(added), *map(os.fsencode, settings(gpu, level)))
        ordinal = added.value
    return Device(driver, ordinal, gpu.name, gpu.target, gpu, checker, check, level)


def _driver_device(gpu: Gpu, is_checked: bool) -> Device:
    if is_checked:
        raise CrosswaveError("the checks do not work under AMD's runtime", hint="use emulate='isa'")
    if not _on_driver:
        _on_driver.append(
            Device(load_on_driver(gpu, Logged()), 0, gpu.name, gpu.target, gpu, level="driver")
        )
    if (device := _on_driver[0]).emulated != gpu:
        raise CrosswaveError(
            f"AMD's runtime has started as {device.name} in this process, and starts only once",
            hint=f"use another process for {gpu.name}, or emulate='isa'",
        )
    return device


@cache
def _emulator(
    is_checked: bool,
) -> tuple[Driver, Checker | None, Callable[[Gpu, str], tuple[str, str]]]:
    toolchain = ready_toolchain(Logged())
    runtime = runtime_folder(toolchain, Logged())
    driver = EmulatorDriver(load_library(hosted_library_in(runtime, is_checked)))
    observer = checks_library(toolchain, Logged(), is_hosted=True) if is_checked else None
    checker = Checker(load_library(observer)) if observer else None
    return (
        driver,
        checker,
        lambda gpu, level: hosted_settings(gpu, toolchain, runtime, observer, level),
    )


@cache
def real_device(library: Path | str, ordinal: int) -> Device:
    driver = Driver(load_library(library))
    count = c_int()
    driver.bind("hipGetDeviceCount", c_void_p, checked=False)(byref(count))
    if not 0 <= ordinal < count.value:
        raise CrosswaveError(
            f"there is no GPU {ordinal}: AMD's runtime finds {count.value or 'none'}",
            hint="'crosswave devices' says why; to emulate one, give its name, such as 'mi210'",
        )
    properties = ctypes.create_string_buffer(_PROPERTIES_BYTES)
    driver.bind("hipGetDevicePropertiesR0600", c_void_p, c_int)(properties, ordinal)
    name, target_id = (
        properties.raw[start:].partition(b"\0")[0].decode() for start in (0, _TARGET_OFFSET)
    )
    if (target := parse_target(target_id)) is None:
        raise CrosswaveError(f"Crosswave cannot build for {name}, which is {target_id}")
    return Device(driver, ordinal, name or target_id, target, None)
