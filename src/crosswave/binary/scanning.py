"""Looks for GPU code by its signature, where no section says that it is there."""

import re
from collections.abc import Iterator

from crosswave.binary import bundle, compression, elf
from crosswave.binary.regions import Region

_CHUNK = 1 << 20
_OVERLAP = 32  # The longest signature.
# Apart, as a pattern that starts with a literal is found ten times faster.
_SIGNATURES = [
    re.compile(bundle.MAGIC + rb"[^\0]\0{7}"),
    re.compile(compression.MAGIC + rb"[\x01-\x03]\0[\0\x01]\0"),
    re.compile(elf.MAGIC + rb"\x02\x01\x01[\x40-\x42].{8}[\x01-\x03]\0\xe0\0", re.DOTALL),
]


def signatures(region: Region) -> Iterator[int]:
    """The offsets, in order, at which a bundle or a code object seems to start."""
    for at in range(0, region.size, _CHUNK):
        chunk = region.after(at).head(_CHUNK + _OVERLAP)
        starts = (match.start() for pattern in _SIGNATURES for match in pattern.finditer(chunk))
        yield from (at + start for start in sorted(starts) if start < _CHUNK)


def skip_zeros(region: Region, at: int) -> int:
    size = 4096
    while at < region.size:
        chunk = region.after(at).head(size)
        if chunk != bytes(len(chunk)):
            return at + len(chunk) - len(chunk.lstrip(b"\0"))
        at, size = at + len(chunk), min(2 * size, _CHUNK)
    return at
