"""AMD's maths libraries, as far as a toolchain has their headers."""

import re
from dataclasses import dataclass
from pathlib import Path

from crosswave.gpus.tables import read_table
from crosswave.toolchain.exports import soname_of
from crosswave.toolchain.layout import Toolchain

TABLE = Path(__file__).with_suffix(".tsv")

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DECLARATION = re.compile(r"\b(hip\w+)\s*\([^(){};#]*\)\s*;")


@dataclass(frozen=True)
class MathsLibrary:
    name: str
    title: str
    soname: str
    routines: list[str]


def declared_names(toolchain: Toolchain) -> list[str]:
    """Quick enough for a cache's key: a library may be added to an installed ROCm at any time."""
    return [row["name"] for row in read_table(TABLE) if (toolchain.include / row["name"]).is_dir()]


def maths_libraries(toolchain: Toolchain) -> list[MathsLibrary]:
    rows = {row["name"]: row for row in read_table(TABLE)}
    return [_library(rows[name], toolchain) for name in declared_names(toolchain)]


def _library(row: dict[str, str], toolchain: Toolchain) -> MathsLibrary:
    text = "".join(path.read_text("latin-1") for path in toolchain.include.glob(row["headers"]))
    declared = set(_DECLARATION.findall(_COMMENT.sub(" ", text)))
    routines = sorted(name for name in declared if name.lower().startswith(row["name"]))
    real = toolchain.hip_runtime.with_name(f"lib{row['name']}.so")
    soname = soname_of(real) if real.exists() else row["soname"]
    return MathsLibrary(row["name"], row["title"], soname, routines)
