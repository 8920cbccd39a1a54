"""Reads the files that stand for a part of a command line."""

import os
import shlex
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from crosswave.diagnostics import CrosswaveError, Place

_MOST_READS = 1000


class OptionFiles:
    """One for each command, to notice files that include each other."""

    def __init__(self) -> None:
        self._reads = 0

    def words(self, name: str) -> list[str]:
        place = Place(name)
        self._reads += 1
        if self._reads > _MOST_READS:
            raise CrosswaveError("this option file includes itself", place=place)
        try:
            data = Path(name).read_bytes()
        except OSError as error:
            raise CrosswaveError(
                f"cannot read this option file: {error.strerror}", place=place
            ) from error
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            text = data.decode("utf-16", errors="replace")
        else:
            text = os.fsdecode(data.removeprefix(BOM_UTF8))
        if "\0" in text:
            raise CrosswaveError(
                "this option file is not text", hint="save it as UTF-8", place=place
            )
        return split_words(text.replace("\r\n", "\n").replace("\\\n", ""), place)


def split_words(text: str, place: Place | None = None) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise CrosswaveError(
            f"cannot split {'it' if place else repr(text)} into words: {str(error).lower()}",
            hint="balance the quotes, or escape them with a backslash",
            place=place,
        ) from error
