"""AMD's maths libraries, as far as a toolchain has their headers, and RCCL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crosswave.gpus.tables import read_table
from crosswave.toolchain.exports import soname_of
from crosswave.toolchain.layout import Toolchain

TABLE = Path(__file__).with_suffix(".tsv")
# Searched last, for the headers that a toolchain may lack.
STAND_INS = Path(__file__).with_name("stand_ins")
RCCL = "rccl"
RCCL_HEADER = Path(RCCL, "rccl.h")

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DECLARATION = re.compile(r"\b((?:hip|nccl)\w+)\s*\([^(){};#]*\)\s*;")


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
    declared = _declared_in(toolchain.include.glob(row["headers"]))
    routines = sorted(name for name in declared if name.lower().startswith(row["name"]))
    real = toolchain.hip_runtime.with_name(f"lib{row['name']}.so")
    soname = soname_of(real) if real.exists() else row["soname"]
    return MathsLibrary(row["name"], row["title"], soname, routines)


def rccl_headers(toolchain: Toolchain) -> Path:
    """The folder that has RCCL_HEADER."""
    return toolchain.include if (toolchain.include / RCCL_HEADER).exists() else STAND_INS


def rccl(toolchain: Toolchain) -> MathsLibrary:
    """It is never linked unasked, as libnccl has the same names."""
    declared = _declared_in(f / RCCL_HEADER for f in (rccl_headers(toolchain), STAND_INS))
    routines = sorted(name for name in declared if name.startswith("nccl"))
    return MathsLibrary(RCCL, "RCCL", "librccl.so.1", routines)


def _declared_in(headers: Iterable[Path]) -> set[str]:
    text = "".join(path.read_text("latin-1") for path in headers)
    return set(_DECLARATION.findall(_COMMENT.sub(" ", text)))
