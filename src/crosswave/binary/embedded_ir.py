"""The section in which our code objects carry their LLVM IR. docs/formats.md specifies it."""

import hashlib
import struct
from typing import NamedTuple

from crosswave.diagnostics import CrosswaveError

SECTION = ".crosswave.ir"
VERSION = 2  # In version 2 the bitcode is absent, and the hash only names the build.
# An attribute of each function that was compiled as CUDA, and its value.
CUDA_MARK = ("crosswave-language", "cuda")
# One of those kernels whose warps have 64 lanes.
WIDE_WARP_MARK = ("crosswave-warp", "64")
# One of those kernels that have a scheduler of independent threads.
SCHEDULED_MARK = ("crosswave-threads", "scheduled")
_MAGIC = b"CWAVEIR\0"
_HEADER = struct.Struct("<8sII32s")  # Magic, version, wave size, SHA-256 of the bitcode.


class EmbeddedIr(NamedTuple):
    bitcode: bytes
    wave_size: int
    sha256: bytes

    @property
    def build_id(self) -> str:
        """The name of its debug files. hip/bundle.cpp reads the same digits."""
        return self.sha256[:16].hex()

    def packed(self) -> bytes:
        version = 1 if self.bitcode else 2
        return _HEADER.pack(_MAGIC, version, self.wave_size, self.sha256) + self.bitcode


def carried(bitcode: bytes, wave_size: int = 0) -> EmbeddedIr:
    return EmbeddedIr(bitcode, wave_size, hashlib.sha256(bitcode).digest())


def left_out(identity: str, wave_size: int) -> EmbeddedIr:
    return carried(identity.encode(), wave_size)._replace(bitcode=b"")


def unpack_ir(section: bytes) -> EmbeddedIr:
    magic, version, wave_size, sha256 = _HEADER.unpack_from(section.ljust(_HEADER.size))
    ir = EmbeddedIr(section[_HEADER.size :], wave_size, sha256)
    if magic == _MAGIC and version > VERSION:
        raise CrosswaveError(
            f"the program carries IR in format {version}, and this Crosswave reads up to {VERSION}",
            hint="upgrade Crosswave, or build the program again",
        )
    is_whole = len(section) == _HEADER.size if version == 2 else ir == carried(*ir[:2])
    if magic != _MAGIC or not is_whole:
        raise CrosswaveError("the IR in the program is damaged", hint="build the program again")
    return ir
