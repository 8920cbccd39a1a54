"""Reads the tab-separated tables that ship in the package."""

import csv
from pathlib import Path


def read_table(path: Path) -> list[dict[str, str]]:
    """Rows by column name. Lines that start with `#` are comments, and `-` is an empty cell."""
    lines = (line for line in path.read_text("utf-8").splitlines() if not line.startswith("#"))
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [{column: "" if cell == "-" else cell for column, cell in row.items()} for row in rows]


def split_cell(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(",")) if cell else ()
