"""The name tables: one row for each of CUDA's names, with what it is and what serves it on AMD.

They are those of the default release. A later one has a folder of tables with the same names,
whose rows are added to these or take their places. One that declares nothing takes a name away.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from crosswave.cuda.declarations import (
    Declaration,
    Enum,
    Enumerator,
    Function,
    Macro,
    Record,
    Row,
    Type,
    Typedef,
    read_declaration,
)
from crosswave.cuda.level import DEFAULT_RELEASE, Release

TABLES = Path(__file__).with_name("tables")

# cuBLAS's legacy API has a table of its own, as cublas_v2.h gives its names other meanings.
LIBRARIES = (
    *("runtime", "driver", "nvrtc", "nvml", "cublas", "cublas_legacy", "cublaslt", "cufft"),
    *("curand", "cusolver", "cusparse", "nccl", "nvvm", "nvjitlink"),
)
LATER_CAPABILITIES = "later_capabilities"

_Kind = TypeVar("_Kind", bound=Declaration)


@dataclass(frozen=True)
class Library:
    """The declarations of one table, by name."""

    functions: dict[str, Function]
    enums: dict[str, Enum]
    enumerators: dict[str, Enumerator]
    records: dict[str, Record]
    typedefs: dict[str, Typedef]
    macros: dict[str, Macro]


def tables() -> list[str]:
    return sorted(path.stem for path in TABLES.glob("*.tsv"))


def read_rows(path: Path) -> list[Row]:
    """A table may lack the later columns. Quicker than `read_table`, for thousands of rows."""
    _, *lines = (line for line in path.read_text("utf-8").splitlines() if line[:1] != "#")
    return [Row(*["" if cell == "-" else cell for cell in line.split("\t")]) for line in lines]


@cache
def rows(table: str, release: Release = DEFAULT_RELEASE) -> list[Row]:
    if release == DEFAULT_RELEASE:
        return read_rows(TABLES / f"{table}.tsv")
    return list({row.name: row for row in (*rows(table), *changes(table, release))}.values())


@cache
def changes(table: str, release: Release) -> list[Row]:
    path = TABLES / release / f"{table}.tsv"
    return read_rows(path) if path.exists() else []


@cache
def later_names() -> dict[str, Release]:
    """Those that the default release lacks, with the first that declares each."""
    found: dict[str, Release] = {}
    for table in LIBRARIES:
        later = {r.name: each for each in reversed(Release) for r in changes(table, each)}
        declared = {row.name for row in rows(table) if row.declaration}
        found |= {name: first for name, first in later.items() if name not in declared}
    del found["cufftXtSetJITCallback"]  # Before that, a hand-written header has it.
    return found


@cache
def implemented_rows(table: str) -> list[Row]:
    """What our library is written in. It is compiled once, and serves every release.

    A name has its earliest meaning. Its later ones have the release as a suffix, if they are
    structs, or are the functions that `as` names.
    """
    found = {row.name: row for row in rows(table)}
    for release in Release:
        later = [row for row in changes(table, release) if row.declaration]
        changed = {row.name for row in later if found.get(row.name, Row("", "")).declaration}
        records = {row.name for row in later if row.name in changed and "{" in row.declaration}
        for row in later:
            declaration, _, symbol = row.declaration.partition(" as ")
            if row.name in records:
                row = row._replace(name=f"{row.name}_{release}")
            elif symbol and symbol not in found:
                for name in records:
                    declaration = re.sub(rf"\b{name}\b", f"{name}_{release}", declaration)
                row = row._replace(name=symbol, declaration=declaration)
            elif row.name in changed:
                continue
            found[row.name] = row
    return list(found.values())


@cache
def names(table: str) -> dict[str, str]:
    """What each name stands for on AMD, for those that have a counterpart."""
    return {row.name: row.hip for row in rows(table) if row.hip}


@cache
def library(table: str, release: Release = DEFAULT_RELEASE) -> Library:
    return _library(rows(table, release))


@cache
def implemented(table: str) -> Library:
    return _library(implemented_rows(table))


def _library(table: list[Row]) -> Library:
    declared = [read_declaration(row) for row in table if row.declaration]

    def of(kind: type[_Kind]) -> dict[str, _Kind]:
        return {found.name: found for found in declared if isinstance(found, kind)}

    members, aliases = defaultdict(list), defaultdict(list)
    for enumerator in sorted(of(Enumerator).values(), key=lambda found: found.value):
        members[enumerator.enum].append(enumerator)
    for macro in of(Macro).values():
        aliases[macro.body].append(macro.name)
    return Library(
        {name: replace(f, aliases=tuple(aliases[name])) for name, f in of(Function).items()},
        {name: replace(e, enumerators=tuple(members[name])) for name, e in of(Enum).items()},
        of(Enumerator),
        of(Record),
        of(Typedef),
        of(Macro),
    )


@cache
def find_type(name: str) -> Enum | Record | Typedef | None:
    """None for C's own types, and for those of hand-written headers, such as dim3 and __half."""
    for table in LIBRARIES:
        if name in _declared_names(table):
            found = implemented(table)
            return found.enums.get(name) or found.records.get(name) or found.typedefs.get(name)
    return None


@cache
def _declared_names(table: str) -> frozenset[str]:
    return frozenset(row.name for row in implemented_rows(table) if row.declaration)


def resolve(type_: Type) -> Type:
    """Follows typedefs: `cudaStream_t*` comes down to `struct CUstream_st**`."""
    while isinstance(found := find_type(type_.name), Typedef):
        inner = found.type
        if type_.const and inner.pointers:
            inner = replace(inner, pointers=(*inner.pointers[:-1], True))
        elif type_.const:
            inner = replace(inner, const=True)
        if inner.extents and type_.pointers:
            break  # A Type cannot point to an array.
        type_ = replace(
            inner, pointers=inner.pointers + type_.pointers, extents=type_.extents + inner.extents
        )
    return type_
