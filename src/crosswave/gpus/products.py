"""Finds the processor behind a name from a driver or a shop."""

import re
from functools import cache
from pathlib import Path

from crosswave.gpus.processors import KNOWN_PROCESSORS, Processor, find_processor
from crosswave.gpus.tables import read_table, split_cell

_BRANDS = re.compile(
    r"\((?:tm|r)\)|[™®]|\b(?:radv|ai|pro|vf|oam)\b|amd|radeon|instinct|graphics|series"
)


@cache
def _names() -> dict[str, Processor]:
    return {
        name: KNOWN_PROCESSORS[row["processor"]]
        for row in read_table(Path(__file__).with_name("products.tsv"))
        for name in split_cell(row["chips"]) + split_cell(row["products"])
    }


def processor_named(text: str) -> Processor | None:
    """Takes `Ellesmere`, `RX 6600` and `Radeon RX 5500 XT (NAVI14, DRM 3.40.0, LLVM 11.1.0)`."""
    first, *rest = re.split(r"[,/(\[\])]", _BRANDS.sub(" ", text.lower()))
    # The chip that a driver adds in brackets is surer than the product's name.
    for part in [*rest, first]:
        name = re.sub(r"[\s_-]", "", part)
        if found := _names().get(name) or _names().get(f"rx{name}") or find_processor(name):
            return found
    return None
