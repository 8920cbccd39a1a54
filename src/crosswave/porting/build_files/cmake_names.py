"""The names in CMake files that change wherever they stand: variables, properties, languages."""

import re
from functools import cache
from pathlib import Path

from crosswave.cuda.level import DEFAULT_RELEASE
from crosswave.gpus.tables import read_table
from crosswave.porting.build_files import toolkit
from crosswave.porting.build_files.changes import Changes, Word

VERSION = re.compile(
    r"\b(?:CUDA|CUDAToolkit|CMAKE_CUDA_COMPILER)_VERSION(?:_(MAJOR|MINOR|PATCH|STRING))?\b"
)

_NAME = re.compile(
    r"(\$\{|\$ENV\{|ENV\{)?\b((?:CMAKE_)?(?:CUDA(?:Toolkit)?_\w+)|cuda_std_\d+)(\})?"
)
_IN_EXPRESSION = re.compile(r"\$<(?:\w+_LANGUAGE|\w+_LANG_AND_ID|CUDA_COMPILER_ID):[\w,]*")
_EXPRESSION_WORDS = {"CUDA": "HIP", "NVIDIA": "Clang", "CUDA_COMPILER_ID": "HIP_COMPILER_ID"}


@cache
def _rows() -> list[dict[str, str]]:
    return read_table(Path(__file__).with_name("cmake_names.tsv"))


def _look_up(name: str) -> tuple[str, str]:
    """The new name and the hint."""
    for row in _rows():
        if found := re.fullmatch(row["cuda"], name):
            return found.expand(row["hip"]), row["hint"]
    return "", ""


def is_gone(name: str) -> bool:
    return _look_up(name)[0] == "gone"


def remark_on_name(word: Word, changes: Changes) -> None:
    if hint := _look_up(word.text)[1]:
        changes.remark(word, "build-cmake", f"{word.text} has no counterpart for HIP", hint)


def port_names(argument: Word, changes: Changes, *, is_prose: bool) -> None:
    for found in _NAME.finditer(argument.text):
        if is_prose and not found[1]:
            continue
        opening, name = found[1] or "", argument.part(*found.span(2))
        new = _look_up(name.text)[0]
        if "ENV" in opening:
            changes.rewrite(name, re.sub(r"^CUDA(?=_(?:PATH|HOME|ROOT)$)", "ROCM", name.text))
        elif new.startswith("$"):
            if opening and found[3]:
                changes.rewrite(argument.part(*found.span()), new)
        elif new and new != "gone":
            changes.rewrite(name, new)
        elif not VERSION.fullmatch(name.text):
            remark_on_name(name, changes)
    for found in _IN_EXPRESSION.finditer(argument.text):
        if "CUDA" in found[0]:
            new = re.sub(r"\w+", lambda word: _EXPRESSION_WORDS.get(word[0], word[0]), found[0])
            changes.rewrite(argument.part(*found.span()), new)
    toolkit.port_paths(argument, changes)


def version_value(part: str | None) -> str:
    numbers = DEFAULT_RELEASE.version.split(".")
    parts = dict(zip(("MAJOR", "MINOR", "PATCH"), numbers, strict=True))
    return parts.get(part or "", ".".join(numbers[:2]))
