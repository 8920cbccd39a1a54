"""The section in which our code objects carry their LLVM IR. docs/formats.md specifies it."""

import hashlib
import struct

from crosswave.diagnostics import CrosswaveError

SECTION = ".crosswave.ir"
VERSION = 1
_MAGIC = b"CWAVEIR\0"
_HEADER = struct.Struct("<8sII32s")  # Magic, version, wave size, SHA-256 of the bitcode.


def pack_ir(bitcode: bytes, wave_size: int) -> bytes:
    return _HEADER.pack(_MAGIC, VERSION, wave_size, hashlib.sha256(bitcode).digest()) + bitcode


def unpack_ir(section: bytes) -> tuple[bytes, int]:
    """The bitcode and the wave size that it was compiled for."""
    magic, version, wave_size, sha256 = _HEADER.unpack_from(section.ljust(_HEADER.size))
    bitcode = section[_HEADER.size :]
    if magic == _MAGIC and version > VERSION:
        raise CrosswaveError(
            f"the program carries IR in format {version}, and this Crosswave reads up to {VERSION}",
            hint="upgrade Crosswave, or build the program again",
        )
    if magic != _MAGIC or hashlib.sha256(bitcode).digest() != sha256:
        raise CrosswaveError("the IR in the program is damaged", hint="build the program again")
    return bitcode, wave_size
