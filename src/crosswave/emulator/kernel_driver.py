"""Builds the emulated kernel driver, on which AMD's own runtime runs. kfd/preload.cpp starts it."""

from pathlib import Path

from crosswave.emulator.runtime_library import DEVICE_LIBRARY, DEVICE_SOURCES, FLAGS, runtime_folder
from crosswave.emulator.units import compile_unit
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter

SOURCES = Path(__file__).with_name("kfd")
DRIVER_LIBRARY = "libcrosswave-kfd.so"

_FAILURE = "cannot build the emulated driver"
_BORROWED = (DEVICE_LIBRARY, "libstdc++.so.6", "libgcc_s.so.1")
_LINK_FLAGS = ("-shared", "-pthread", "-ldl", "-Wl,-rpath,$ORIGIN,-z,nodelete,--no-undefined")


def driver_folder(toolchain: Toolchain, reporter: Reporter) -> Path:
    """It has nothing of HIP's, so it can go on LD_LIBRARY_PATH beside AMD's runtime."""
    runtime = runtime_folder(toolchain, reporter)
    key = digest(runtime.name, digest_files([*SOURCES.iterdir(), Path(__file__)]))

    def fill(folder: Path) -> None:
        reporter.note("building the emulated driver (once)")
        for name in _BORROWED:
            (folder / name).symlink_to(Path("..", runtime.name, name))
        with scratch_folder() as scratch:
            code = scratch / "driver.o"
            command: list[str | Path] = [*toolchain.compiler(), *FLAGS, "-fvisibility=hidden"]
            command += ["-iquote", DEVICE_SOURCES, "-c", "-o", code]
            reporter.log(compile_unit(command, SOURCES, sorted(SOURCES.glob("*.cpp")), _FAILURE))
            link: list[str | Path] = [*toolchain.linker(), code, runtime / DEVICE_LIBRARY]
            link += [*_LINK_FLAGS, f"-Wl,-soname,{DRIVER_LIBRARY}", "-o", folder / DRIVER_LIBRARY]
            run_tool(link, _FAILURE)

    return ensure_folder(cache_root() / "runtime" / key, fill)


def joined_library(toolchain: Toolchain, driver: Path, hip_runtime: Path) -> Path:
    """An empty library that needs the `driver` and then AMD's runtime.

    An interpreter cannot preload. If it opens this with RTLD_DEEPBIND, the runtime finds the
    driver's functions before the C library's.
    """

    def fill(folder: Path) -> None:
        # The old tag comes before LD_LIBRARY_PATH, which may lead to our own HIP runtime.
        flags = ["--disable-new-dtags", *(f"--rpath={one.parent}" for one in (driver, hip_runtime))]
        flags += ["-shared", "-o", str(folder / "joined.so")]
        run_tool([toolchain.tool("ld.lld"), driver, hip_runtime, *flags], _FAILURE)

    key = digest(str(driver), str(hip_runtime))
    return ensure_folder(cache_root() / "runtime" / key, fill) / "joined.so"
