"""Stretches of bytes that are read on demand, and never past their end."""

import itertools
import os
import stat
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from crosswave.diagnostics import CrosswaveError, Place

# Of one table or one code object. The largest in ROCm's libraries are a few hundred MiB.
MAX_READ_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 20


class Malformed(CrosswaveError):
    """Bytes that break their format, or one of our limits. `naming` adds whose they are."""

    def __init__(self, message: str, hint: str = "get the file again, or build it again") -> None:
        super().__init__(message, hint=hint)


@contextmanager
def naming(path: Path | str, part: str = "") -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        message = f"{part}: {error.diagnostic.message}" if part else error.diagnostic.message
        raise CrosswaveError(message, hint=error.diagnostic.hint, place=Place(str(path))) from error


class Source(Protocol):
    def read(self, offset: int, size: int, /) -> bytes: ...


@dataclass(frozen=True)
class _Memory:
    data: bytes

    def read(self, offset: int, size: int) -> bytes:
        return self.data[offset : offset + size]


@dataclass(frozen=True)
class _File:
    """Not mapped: every page that a mapping touches would count as our memory."""

    path: Path

    def read(self, offset: int, size: int) -> bytes:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            return os.pread(descriptor, size, offset)
        finally:
            os.close(descriptor)


@dataclass(frozen=True)
class Region:
    """Offsets count from the region's start. `what` names the thing read, for an error."""

    source: Source
    offset: int
    size: int

    @staticmethod
    def of_bytes(data: bytes) -> "Region":
        return Region(_Memory(data), 0, len(data))

    @staticmethod
    def of_file(path: Path) -> "Region":
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise CrosswaveError(f"this is {kind}", hint="give a file", place=Place(str(path)))
        return Region(_File(path), 0, status.st_size)

    def part(self, offset: int, size: int, what: str) -> "Region":
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Malformed(
                f"truncated or damaged: {what} would end at byte {offset + size:,} of {self.size:,}"
            )
        return Region(self.source, self.offset + offset, size)

    def after(self, offset: int) -> "Region":
        return self.part(offset, self.size - offset, "the rest")

    def read(self, offset: int, size: int, what: str) -> bytes:
        start = self.part(offset, size, what).offset
        if size > MAX_READ_BYTES:
            raise Malformed(f"{what} takes {size:,} bytes, and the limit is {MAX_READ_BYTES:,}")
        data = self.source.read(start, size)
        if len(data) != size:
            raise Malformed(f"truncated: {what} is cut short")
        return data

    def whole(self, what: str) -> bytes:
        return self.read(0, self.size, what)

    def chunks(self, what: str) -> Iterator[bytes]:
        for at in range(0, self.size, _CHUNK_BYTES):
            yield self.read(at, min(_CHUNK_BYTES, self.size - at), what)

    def head(self, size: int) -> bytes:
        """The first bytes, or all if there are fewer."""
        return self.read(0, min(size, self.size), "the start")

    def unpack(self, layout: struct.Struct, offset: int, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.read(offset, layout.size, what))


def check_disjoint(regions: Iterable[Region], what: str) -> None:
    """Parts that shared their bytes would let a small file cause any amount of work."""
    spans = sorted(
        (region.offset, region.offset + region.size) for region in regions if region.size
    )
    if any(start < end for (_, end), (start, _) in itertools.pairwise(spans)):
        raise Malformed(f"damaged: {what} overlap")


def text(data: bytes) -> str:
    return data.decode(errors="replace")
