"""What one call of nvcc or hipcc asks for."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from crosswave.build.link import LinkItem
from crosswave.build.options import BuildOptions, Language


class Phase(Enum):
    """Where the work stops. Of several that a command names, the earliest counts."""

    DEPENDENCIES = ("-M", "-MM")
    PREPROCESS = ("-E",)
    DEVICE_CODE = ("--genco", "--cuda-device-only", "--offload-device-only")
    COMPILE = ("-c",)
    DEVICE_LINK = ("--device-link",)
    ARCHIVE = ("--emit-static-lib",)
    RUN = ("--run",)
    LINK = ()


@dataclass(frozen=True)
class Source:
    path: Path
    language: Language


@dataclass(frozen=True)
class Invocation:
    """`switches` are the flags without a value that were given, such as -MD and --verbose."""

    phase: Phase
    inputs: tuple[Source | LinkItem, ...]
    options: BuildOptions
    switches: frozenset[str]
    output: Path | None
    output_folder: Path
    dependency_file: Path | None
    dependency_targets: tuple[str, ...]
    host_compiler: str
    run_arguments: tuple[str, ...]

    @property
    def sources(self) -> list[Source]:
        return [item for item in self.inputs if isinstance(item, Source)]

    @property
    def files(self) -> list[Path]:
        items = [item.path if isinstance(item, Source) else item for item in self.inputs]
        return [item for item in items if isinstance(item, Path)]
