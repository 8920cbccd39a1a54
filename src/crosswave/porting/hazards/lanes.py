"""Code that takes a warp for 32 lanes, which under `--warp native` it may not be."""

import re
from collections.abc import Iterator
from functools import cache

from crosswave.gpus.tables import read_table
from crosswave.porting.edits import Remark
from crosswave.porting.names import TABLES
from crosswave.porting.source import Source


@cache
def _signs() -> list[tuple[re.Pattern[bytes], str, str]]:
    rows = read_table(TABLES / "port/lanes.tsv")
    return [(re.compile(row["pattern"].encode()), row["cause"], row["fix"]) for row in rows]


def assumptions(source: Source) -> Iterator[Remark]:
    for pattern, cause, fix in _signs():
        for match in pattern.finditer(source.code):
            yield Remark(*match.span("at"), "assumes-32-lanes", cause, fix)
