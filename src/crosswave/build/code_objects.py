"""Builds device code alone: one source, for one target."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from crosswave.build.compile import Goal, compile_source
from crosswave.build.opencl import compile_opencl
from crosswave.build.options import BuildOptions, Language
from crosswave.build.steps import Product
from crosswave.toolchain.cache import cache_root, digest, ensure_folder
from crosswave.toolchain.layout import Toolchain


def build_code_object(
    source: Path, language: Language, options: BuildOptions, toolchain: Toolchain
) -> Product:
    """The code object, with its IR, for the first of the options' targets."""
    if language == Language.OPENCL:
        return compile_opencl([source], options.targets[0], options, toolchain)
    return compile_source(source, replace(options, language=language), toolchain, Goal.CODE_OBJECT)


def saved_source(text: bytes, name: str) -> Path:
    """A file in the cache that holds `text`. The same text has the same path."""
    return saved_files({name: text}) / name


def saved_files(files: Mapping[str, bytes]) -> Path:
    """A folder in the cache that holds these files, by their paths in it."""

    def fill(draft: Path) -> None:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(text)

    key = digest(*(part for file in files.items() for part in file))
    return ensure_folder(cache_root() / "sources" / key, fill)
