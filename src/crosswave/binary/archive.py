"""Static libraries: `ar` archives, with GNU or BSD names, and thin ones."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path

from crosswave.binary.regions import Malformed, Region, text

MAGICS = (b"!<arch>\n", b"!<thin>\n")
_HEADER = struct.Struct("16s32x10s2s")  # Name, size, end mark.
_INDEXES = (b"/", b"/SYM64/")
_MAX_NAME_BYTES = 4096


def read_members(region: Region, folder: Path) -> Iterator[tuple[str, Region]]:
    """A thin archive holds only the names of its members, which count from `folder`."""
    thin = region.head(len(MAGICS[1])) == MAGICS[1]
    long_names, at = b"", len(MAGICS[0])
    while at < region.size:
        name, digits, mark = region.unpack(_HEADER, at, "an archive member's header")
        if mark != b"`\n" or not digits.strip().isdigit():
            raise Malformed(f"damaged: no archive member starts at byte {at:,}")
        name, at = name.rstrip(), at + _HEADER.size
        is_table = name in (*_INDEXES, b"//")
        size = int(digits) if is_table or not thin else 0
        content = region.part(at, size, "an archive member")
        at += size + size % 2
        if name == b"//":
            long_names = content.whole("the archive's names")
        if is_table:
            continue
        if name.startswith(b"/") and name[1:].isdigit():
            name = long_names[int(name[1:]) : int(name[1:]) + _MAX_NAME_BYTES].partition(b"\n")[0]
        elif name.startswith(b"#1/") and name[3:].isdigit():
            length = int(name[3:])
            name = content.part(0, length, "a member's name").head(_MAX_NAME_BYTES)
            content = content.after(length)
        name = name.partition(b"\0")[0].removesuffix(b"/")
        yield text(name), _outside(folder / os.fsdecode(name)) if thin else content


def _outside(path: Path) -> Region:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises if a name is too long)
        raise Malformed(
            f"this thin archive's member {path} is missing",
            hint="keep a thin archive in the folder where it was built",
        )
    return Region.of_file(path)
