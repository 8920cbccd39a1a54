"""The name tables: what each CUDA name and header stands for on AMD."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crosswave.gpus.tables import read_table, split_cell

TABLES = Path(__file__).with_name("tables")


@dataclass(frozen=True)
class Header:
    """A CUDA header: the guards that it defines, what it includes, and its tables of names."""

    name: str
    guards: tuple[str, ...]
    includes: tuple[str, ...]
    tables: tuple[str, ...]


@cache
def names(table: str) -> dict[str, str]:
    return {row["cuda"]: row["hip"] for row in read_table(TABLES / f"{table}.tsv")}


def headers() -> list[Header]:
    return [
        Header(row["name"], *(split_cell(row[key]) for key in ("guards", "includes", "tables")))
        for table in sorted(TABLES.glob("*headers.tsv"))
        for row in read_table(table)
    ]
