"""Reads operations.tsv."""

import re
from functools import cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from crosswave.gpus.tables import read_table

_TABLE = Path(__file__).with_name("operations.tsv")
_ROWS = [(re.compile(row["names"]), row) for row in read_table(_TABLE)]
_SUFFIX = re.compile(r"_(bf16|[biuf](?:16|24|32|64))")
_MOST_SOURCES = 3


class Operation(NamedTuple):
    """An instruction without a `result_type` gives only its flag. `parts` are from its name."""

    result_type: str
    source_types: list[str]
    result: CodeType
    flag: CodeType | None
    parts: dict[str, str]


@cache
def find_operation(name: str, generation: int) -> Operation | None:
    for pattern, row in _ROWS:
        if (found := pattern.fullmatch(name)) and row["on"] in ("", str(generation)):
            suffixes = [s.replace("24", "32") for s in _SUFFIX.findall(name)] or [""]
            types = (row["types"] or "R:T").replace("R", suffixes[0]).replace("T", suffixes[-1])
            result_type, _, listed = types.partition(":")
            sources = listed.split(",")
            return Operation(
                result_type,
                (sources + sources[-1:] * _MOST_SOURCES)[:_MOST_SOURCES],
                compile(row["result"] or "0", _TABLE.name, "eval"),
                compile(row["flag"], _TABLE.name, "eval") if row["flag"] else None,
                found.groupdict(),
            )
    return None
