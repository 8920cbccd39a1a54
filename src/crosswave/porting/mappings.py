"""Reads the user's own mappings from CUDA's names and headers to others."""

import re
from collections.abc import Mapping
from pathlib import Path

from crosswave.diagnostics import CrosswaveError, Place

_LARGEST_FILE = 16 << 20
_PAIR = re.compile(
    r"""["'<]?([\w./+-]+)["'>]?\s*(?:->|[=,;\s])\s*["'<]?([\w./+:-]+)["'>]?""", re.ASCII
)
_FORM = "write the CUDA name or header, then its replacement: cudaFoo=myFoo"


def read_mappings(argument: str) -> dict[str, str]:
    """From `OLD=NEW`, or from a file with such a pair on each line."""
    path = Path(argument)
    if "=" in argument and not path.exists():
        return dict([_pair(argument, None)])
    with path.open("rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise CrosswaveError(
            f"the file is larger than the limit of {_LARGEST_FILE >> 20} MiB", place=Place(argument)
        )
    if b"\0" in content:
        raise CrosswaveError(
            "the file is UTF-16, or not text", hint="save it as UTF-8", place=Place(argument)
        )
    lines = (
        line.partition("#")[0].strip()
        for line in content.decode("utf-8-sig", "replace").splitlines()
    )
    pairs = [_pair(line, Place(argument, n)) for n, line in enumerate(lines, 1) if line]
    return {old: new for old, new in pairs if (old.lower(), new.lower()) != ("cuda", "hip")}


def check_mappings(mappings: Mapping[str, str]) -> None:
    for old, new in mappings.items():
        if _pair(f"{old}={new}", None) != (old, new):
            raise CrosswaveError(f"cannot map '{old}' to '{new}'", hint=_FORM)


def _pair(text: str, place: Place | None) -> tuple[str, str]:
    if not (pair := _PAIR.fullmatch(text)):
        raise CrosswaveError(f"'{text[:80]}' is not a mapping", hint=_FORM, place=place)
    return pair[1], pair[2]
