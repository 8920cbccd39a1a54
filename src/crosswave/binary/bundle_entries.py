"""Reads the table at the start of a plain offload bundle."""

import re
import struct
from typing import NamedTuple

from crosswave.binary.bundle import MAGIC
from crosswave.binary.regions import Malformed, Region, check_disjoint, text

_COUNT = struct.Struct("<Q")
_ENTRY = struct.Struct("<QQQ")  # Offset, size, length of the ID.
_MAX_ENTRIES = 4096
_MAX_ID_BYTES = 1024
# The triple before it has three or four parts, by the age of the compiler.
_TARGET_IN_ID = re.compile(r"-(gfx[0-9].*|amdgcnspirv)$")


class Entry(NamedTuple):
    id: str
    offset: int
    size: int


def read_entries(region: Region) -> tuple[list[Entry], int]:
    """The GPU entries of the plain bundle that starts `region`, and where the bundle ends."""
    if region.head(len(MAGIC)) != MAGIC:
        raise Malformed("damaged: a compressed bundle holds something other than a bundle")
    (count,) = region.unpack(_COUNT, len(MAGIC), "a bundle's header")
    if count > _MAX_ENTRIES:
        raise Malformed(f"a bundle claims {count:,} entries, and the limit is {_MAX_ENTRIES:,}")
    entries, at = [], len(MAGIC) + _COUNT.size
    for _ in range(count):
        offset, size, id_size = region.unpack(_ENTRY, at, "a bundle's header")
        if id_size > _MAX_ID_BYTES:
            raise Malformed(f"damaged: a bundle's entry has an ID of {id_size:,} bytes")
        name = text(region.read(at + _ENTRY.size, id_size, "a bundle's header"))
        entries.append(Entry(name, offset, size))
        at += _ENTRY.size + id_size
    parts = [region.part(entry.offset, entry.size, f"entry {entry.id}") for entry in entries]
    check_disjoint([region.part(0, at, "the header"), *parts], "the entries of a bundle")
    end = max([at, *(entry.offset + entry.size for entry in entries)])
    return [entry for entry in entries if entry.size and is_for_gpu(entry.id)], end


def is_for_gpu(entry_id: str) -> bool:
    return "amdgcn" in entry_id or "spirv" in entry_id


def entry_target(entry_id: str) -> str:
    """The target ID in an entry's ID, if it has one."""
    match = _TARGET_IN_ID.search(entry_id)
    return match[1] if match else ""
