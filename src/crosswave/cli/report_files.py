"""Where a report goes: a file that is new or an earlier report, or standard output."""

import sys
from pathlib import Path

from crosswave.diagnostics import CrosswaveError, Place
from crosswave.toolchain.cache import replacing

STANDARD_OUTPUT = "-"


def check_report_file(name: str | None) -> None:
    if name in (None, STANDARD_OUTPUT):
        return
    path = Path(name)
    if not path.parent.is_dir() or path.is_dir():
        raise CrosswaveError(
            "the report cannot be written there",
            hint="name a file in a folder that exists",
            place=Place(name),
        )
    if path.exists() and (not path.is_file() or (path.stat().st_size and not _is_report(path))):
        raise CrosswaveError(
            "this is not an earlier report, and is not overwritten",
            hint="choose another name",
            place=Place(name),
        )


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return (
        start.lower().startswith((b"<!doctype html", b'{\n  "$schema"', b'{\n  "version"'))
        and b"Crosswave" in start
    )


def write_report(name: str, content: bytes) -> None:
    if name == STANDARD_OUTPUT:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    with replacing(Path(name).resolve()) as draft:
        draft.write_bytes(content)
