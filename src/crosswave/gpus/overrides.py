"""HSA_OVERRIDE_GFX_VERSION, which makes AMD's runtime take a device for another."""

import re
from dataclasses import dataclass
from pathlib import Path

from crosswave.gpus.processors import Processor
from crosswave.gpus.tables import read_table

VARIABLE = "HSA_OVERRIDE_GFX_VERSION"
GRADES = ("safe", "likely", "risky", "unsafe")

_ROWS = read_table(Path(__file__).with_name("overrides.tsv"))


@dataclass(frozen=True)
class Override:
    value: str
    grade: str
    reason: str


def override(real: Processor, claimed: Processor) -> Override:
    value = "{}.{}.{}".format(*claimed.version)
    for row in _ROWS:
        if re.fullmatch(row["real"], real.name) and re.fullmatch(row["claimed"], claimed.name):
            return Override(value, row["grade"], row["reason"])
    return Override(value, "unsafe", "the instructions differ: expect wrong results or a hung GPU")
