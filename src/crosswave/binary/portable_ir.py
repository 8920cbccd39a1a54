"""The section in which a code object carries IR for any GPU. docs/formats.md specifies it."""

import hashlib
import struct
from typing import NamedTuple

import msgpack

from crosswave.diagnostics import CrosswaveError

SECTION = ".crosswave.nvvm"
VERSION = 1
MAGIC = b"CWAVENV\0"
_HEADER = struct.Struct("<8sI32s")  # Magic, version, SHA-256 of the MessagePack body.


class PortableIr(NamedTuple):
    """`lanes` is 0, unless a warp is a whole wave: then the IR serves only waves of that size."""

    bitcode: bytes
    lanes: int
    float_flags: tuple[str, ...]
    optimization: str

    def packed(self) -> bytes:
        body: bytes = msgpack.packb(self._asdict())
        return _HEADER.pack(MAGIC, VERSION, hashlib.sha256(body).digest()) + body


def unpack_portable_ir(section: bytes) -> PortableIr:
    magic, version, sha256 = _HEADER.unpack_from(section.ljust(_HEADER.size))
    body = section[_HEADER.size :]
    if magic == MAGIC and version > VERSION:
        raise CrosswaveError(
            f"the program carries portable IR in format {version}, and this Crosswave reads up to "
            f"{VERSION}",
            hint="upgrade Crosswave, or build the program again",
        )
    try:
        if magic == MAGIC and hashlib.sha256(body).digest() == sha256:
            return PortableIr(**msgpack.unpackb(body, use_list=False))
    except (TypeError, ValueError, msgpack.UnpackException):
        pass
    raise CrosswaveError("the IR in the program is damaged", hint="build the program again")
