"""What to build, whichever command line asked for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.models import find_gpu
from crosswave.gpus.targets import Target

NATIVE_WARP_MACRO = "CW_NATIVE_WARP"
# Defaults for the compilers that a build system starts.
TARGETS_VARIABLE = "CROSSWAVE_TARGETS"
WARP_VARIABLE = "CROSSWAVE_WARP"


class Language(StrEnum):
    CUDA = "cu"
    HIP = "hip"
    CXX = "c++"
    C = "c"
    ASSEMBLY = "assembler-with-cpp"

    @property
    def has_device_code(self) -> bool:
        return self in (Language.CUDA, Language.HIP)


class Warp(StrEnum):
    """How many lanes a CUDA program finds in a warp."""

    CUDA = "32"
    NATIVE = "native"

    @property
    def flags(self) -> list[str]:
        return [f"-D{NATIVE_WARP_MACRO}"] if self == Warp.NATIVE else []


@dataclass(frozen=True)
class Side:
    """How the host's code is compiled, or the device's. `flags` are clang's."""

    optimization: str = "3"
    debug: bool = False
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class BuildOptions:
    targets: tuple[Target, ...]
    language: Language | None = None
    quote_folders: tuple[Path, ...] = ()
    include_folders: tuple[Path, ...] = ()
    system_folders: tuple[Path, ...] = ()
    preprocessor_flags: tuple[str, ...] = ()  # -D and -U, in the user's order.
    pre_includes: tuple[str, ...] = ()
    standard: str = ""
    warning_flags: tuple[str, ...] = ()
    host: Side = Side()
    device: Side = Side()
    relocatable: bool = False
    library_folders: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()


def parse_warp(text: str | None) -> Warp:
    try:
        return Warp(text or Warp.CUDA)
    except ValueError:
        raise CrosswaveError(
            f"a warp cannot be '{text}'", hint=f"give --warp or {WARP_VARIABLE} 32 or native"
        ) from None


def parse_targets(lists: Iterable[str]) -> tuple[Target, ...]:
    names = [name for text in lists for name in text.split(",")]
    return tuple(dict.fromkeys(find_gpu(name).target for name in names))
