"""Chooses AMD's runtime for a GPU: that of an installed ROCm, or the newest pinned one that loads.

The pinned ones are all HIP 6, as programs are built with its headers.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import Processor
from crosswave.gpus.rocm import Rocm
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import DownloadError, install, install_folder, is_installed
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.reporter import Reporter

Glibc = tuple[int, ...]

RUNTIME_VARIABLE = "CROSSWAVE_RUNTIME"
NEWER, NEWER_GLIBC = Rocm(6, 4), (2, 38)
NEWER_PACKAGES = Path(__file__).with_name("runtime_6_4.toml")
ROCM_GUIDE = "https://rocm.docs.amd.com/projects/install-on-linux"


@dataclass(frozen=True)
class Runtime:
    """The first of the `folders` has libamdhip64, and the others what that loads."""

    version: Rocm
    folders: tuple[Path, ...]

    @property
    def library(self) -> Path:
        return self.folders[0] / "libamdhip64.so"


def amd_root() -> Path:
    return cache_root() / "amd"


def machine_glibc() -> Glibc:
    return parse_glibc((os.confstr("CS_GNU_LIBC_VERSION") or "").rpartition(" ")[2])


def parse_glibc(text: str) -> Glibc:
    return tuple(map(int, text.split(".")[:2])) if text else ()


def lacking_glibc(needed: Glibc) -> str:
    """Completes a sentence about what needs it. Empty if the machine's will do."""
    if (present := machine_glibc()) >= needed:
        return ""
    return "needs glibc {}.{}, and this machine has {}.{}".format(*needed, *present)


def split_library_path(environment: Mapping[str, str]) -> list[Path]:
    listed = environment.get("LD_LIBRARY_PATH", "").replace(";", ":").split(":")
    return [Path(folder) for folder in listed if folder]


def ready_runtime(
    processors: Sequence[Processor], toolchain: Toolchain, reporter: Reporter
) -> Runtime:
    """Downloads it if need be. Raises unless it knows one of the processors."""
    runtime, own = planned_runtime(toolchain), _own_runtime(toolchain)
    if runtime != own:
        try:
            install(NEWER_PACKAGES, amd_root(), f"AMD's runtime {NEWER}", reporter)
        except DownloadError as error:
            if os.environ.get(RUNTIME_VARIABLE) or not _knows_any(own, processors):
                raise
            reporter.note(
                f"{error.diagnostic.message}\n  AMD's runtime {own.version} is used in place of "
                f"{NEWER}; set {RUNTIME_VARIABLE}={own.version} to skip the download"
            )
            return own
    check_runtime(runtime, processors, toolchain)
    return runtime


def planned_runtime(toolchain: Toolchain) -> Runtime:
    """It may not be installed yet."""
    own = _own_runtime(toolchain)
    if not toolchain.has_private_hip:
        return own
    asked = os.environ.get(RUNTIME_VARIABLE, "")
    if asked not in ("", str(own.version), str(NEWER)):
        raise CrosswaveError(
            f"{RUNTIME_VARIABLE} cannot be '{asked}'", hint=f"give {own.version} or {NEWER}"
        )
    if asked == str(NEWER) and why_not_newer():
        raise CrosswaveError(why_not_newer(), hint=f"unset {RUNTIME_VARIABLE}")
    return own if why_not_newer() else _newer_runtime(toolchain)


def runtime_in(environment: Mapping[str, str], toolchain: Toolchain) -> Runtime:
    """The one that `crosswave run` or `exec` chose, if they made the environment."""
    newer = _newer_runtime(toolchain)
    is_chosen = toolchain.has_private_hip and newer.folders[0] in split_library_path(environment)
    return newer if is_chosen else _own_runtime(toolchain)


def is_runtime_installed(runtime: Runtime, toolchain: Toolchain) -> bool:
    return runtime == _own_runtime(toolchain) or is_installed(runtime.folders[0].parent)


def why_not_newer() -> str:
    """Empty if the newer pinned runtime may be used."""
    if reason := lacking_glibc(NEWER_GLIBC):
        return f"the pinned runtime {NEWER} {reason}"
    if (asked := os.environ.get(RUNTIME_VARIABLE, "")) not in ("", str(NEWER)):
        return f"{RUNTIME_VARIABLE} is {asked}"
    return ""


def check_runtime(runtime: Runtime, processors: Sequence[Processor], toolchain: Toolchain) -> None:
    """One GPU is enough, as many machines have a small one in the CPU too.

    An installed ROCm is not judged: its makers may have added processors.
    """
    if toolchain.has_private_hip and not _knows_any(runtime, processors):
        name, needed = processors[0].name, processors[0].first_rocm
        reason = f": {why_not_newer()}" if why_not_newer() else ""
        raise CrosswaveError(
            f"{name} needs AMD's runtime {needed} or later, and not {runtime.version}{reason}",
            hint=f"install the package hip-dev of a ROCm that supports {name} ({ROCM_GUIDE})",
        )


def _knows_any(runtime: Runtime, processors: Sequence[Processor]) -> bool:
    return any(processor.first_rocm <= runtime.version for processor in processors)


def _own_runtime(toolchain: Toolchain) -> Runtime:
    return Runtime(toolchain.runtime_version, (toolchain.hip_runtime.parent,))


def _newer_runtime(toolchain: Toolchain) -> Runtime:
    folder = install_folder(NEWER_PACKAGES, amd_root()) / "amd"
    return Runtime(NEWER, (folder, toolchain.root / "lib"))
