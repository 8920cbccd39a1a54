"""What to build, whichever command line asked for it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from crosswave.gpus.targets import Target


class Language(StrEnum):
    CUDA = "cu"
    HIP = "hip"
    CXX = "c++"
    C = "c"

    @property
    def has_device_code(self) -> bool:
        return self in (Language.CUDA, Language.HIP)


@dataclass(frozen=True)
class BuildOptions:
    targets: tuple[Target, ...]
    language: Language | None = None
    include_folders: tuple[Path, ...] = ()
    preprocessor_flags: tuple[str, ...] = ()  # -D and -U, in the user's order.
    optimization: str = "3"
    debug: bool = False
    standard: str = ""
    library_folders: tuple[Path, ...] = ()
    libraries: tuple[str, ...] = ()
