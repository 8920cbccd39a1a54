"""What to build, whichever command line asked for it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from crosswave.binary.bundle import COMPRESSION_VERSION
from crosswave.cuda.capabilities import DEFAULT_CAPABILITY
from crosswave.cuda.level import DEFAULT_RELEASE, Release
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.targets import Target, check_bundle

NATIVE_WARP_MACRO = "CW_NATIVE_WARP"
# Defaults for the compilers that a build system starts.
TARGETS_VARIABLE = "CROSSWAVE_TARGETS"
WARP_VARIABLE = "CROSSWAVE_WARP"
LINES_VARIABLE = "CROSSWAVE_HOST_LINES"


class Language(StrEnum):
    CUDA = "cu"
    HIP = "hip"
    CXX = "c++"
    C = "c"
    ASSEMBLY = "assembler-with-cpp"
    OPENCL = "cl"

    @property
    def has_device_code(self) -> bool:
        """Beside its host code, which OpenCL C lacks."""
        return self in (Language.CUDA, Language.HIP)


class Warp(StrEnum):
    """How many lanes a CUDA program finds in a warp."""

    CUDA = "32"
    NATIVE = "native"

    @property
    def flags(self) -> list[str]:
        return [f"-D{NATIVE_WARP_MACRO}"] if self == Warp.NATIVE else []


class Ir(StrEnum):
    """The IR that a code object carries beside its machine code, from the least to the most."""

    NONE = "none"
    OPTIMISED = "optimised"  # With no local names, and lines only on request.
    ORIGINAL = "original"  # As clang wrote it, for code that never leaves the cache.


@dataclass(frozen=True)
class Side:
    """How the host's code is compiled, or the device's. `flags` are clang's."""

    optimization: str = "3"
    debug: bool = False
    flags: tuple[str, ...] = ()
    lines: bool = False  # Whether it has line tables, even without `debug`.


@dataclass(frozen=True)
class CodeFormat:
    """The form of the device code. A 0 means each target's own wave, or the toolchain's version."""

    wave: int = 0
    version: int = 0
    compressed: bool = False
    ir: Ir = Ir.OPTIMISED
    jit: bool = False  # Whether CUDA files get portable IR alone, and no machine code.

    def keeps_original(self, side: Side) -> bool:
        return self.ir == Ir.ORIGINAL or side.debug

    @property
    def compression(self) -> int:
        return COMPRESSION_VERSION if self.compressed else 0

    def wave_size(self, target: Target) -> int:
        if self.wave not in (0, *target.processor.wave_sizes):
            raise CrosswaveError(
                f"{target} has no waves of {self.wave} lanes",
                hint="only RDNA has a choice: leave out --wave, or build for --target rdna",
            )
        return self.wave or target.processor.wave_size

    def wave_flags(self, target: Target) -> list[str]:
        is_usual = self.wave_size(target) == target.processor.wave_size
        return [] if is_usual else ["-mwavefrontsize64", "-DCW_WAVE64"]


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
    capability: int = DEFAULT_CAPABILITY
    release: Release = DEFAULT_RELEASE
    code_format: CodeFormat = CodeFormat()
    library_folders: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()

    @property
    def has_native_warp(self) -> bool:
        return any(
            flag[2:].partition("=")[0] == NATIVE_WARP_MACRO for flag in self.preprocessor_flags
        )

    def check(self) -> None:
        """Whether one program can hold the targets in this format."""
        check_bundle(self.targets)
        if self.code_format.jit and self.code_format.ir == Ir.NONE:
            raise CrosswaveError(
                "--jit and --no-ir together leave no device code", hint="give only one of them"
            )
        for target in self.targets:
            self.code_format.wave_size(target)


def parse_warp(text: str | None) -> Warp:
    try:
        return Warp(text or Warp.CUDA)
    except ValueError:
        raise CrosswaveError(
            f"a warp cannot be '{text}'", hint=f"give --warp or {WARP_VARIABLE} 32 or native"
        ) from None
