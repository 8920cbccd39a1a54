"""Code that takes a warp for 32 lanes, which under `--warp native` it may not be."""

import re
from collections.abc import Iterator
from functools import cache

from crosswave.gpus.tables import read_table
from crosswave.porting.edits import Remark
from crosswave.porting.names import TABLES
from crosswave.porting.source import Source

_REACH = 400


@cache
def _signs() -> list[tuple[re.Pattern[bytes], re.Pattern[bytes], str, str]]:
    return [
        (
            re.compile(row["near"].encode()),
            re.compile(row["pattern"].encode()),
            row["cause"],
            row["fix"],
        )
        for row in read_table(TABLES / "port/lanes.tsv")
    ]


def assumptions(source: Source) -> Iterator[Remark]:
    for near, pattern, cause, fix in _signs():
        for start, end in _surroundings(near, source.code):
            for match in pattern.finditer(source.code, start, end):
                if match.end() < end:  # Or it may have been cut short.
                    yield Remark(*match.span("at"), "assumes-32-lanes", cause, fix)


def _surroundings(near: re.Pattern[bytes], code: bytes) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for match in near.finditer(code):
        start = match.start() - _REACH
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, match.end() + _REACH))
    return spans
