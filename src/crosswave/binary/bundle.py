"""Clang offload bundles: the container in which a program holds one code object a target."""

import hashlib
import struct
from collections.abc import Mapping

from crosswave.gpus.targets import Target

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
_HOST_ID = b"host-x86_64-unknown-linux-gnu-"
_DEVICE_PREFIX = b"hipv4-amdgcn-amd-amdhsa--"
_PORTABLE_PREFIX = b"crosswave-amdgcn-amd-amdhsa--portable"
_ENTRY = struct.Struct("<QQQ")  # Offset, size, length of the ID.
_ALIGNMENT = 4096
# Magic, version, method, total size, plain size, and the start of the plain bundle's MD5.
_COMPRESSED = struct.Struct("<4sHHII8s")
COMPRESSION_VERSION = 2  # Every runtime that reads compressed bundles reads this one.
_ZSTD = 1


def write_bundle(code_objects: Mapping[Target, bytes]) -> bytes:
    return _bundle({_DEVICE_PREFIX + str(t).encode(): code for t, code in code_objects.items()})


def write_portable_bundle(by_lanes: Mapping[int, bytes]) -> bytes:
    """No runtime loads these entries, so our own library has them compiled."""
    return _bundle({b"%b%d" % (_PORTABLE_PREFIX, lanes): ir for lanes, ir in by_lanes.items()})


def _bundle(device_entries: Mapping[bytes, bytes]) -> bytes:
    entries = {_HOST_ID: b"", **device_entries}
    header = MAGIC + struct.pack("<Q", len(entries))
    header_size = len(header) + sum(_ENTRY.size + len(name) for name in entries)
    body = bytearray()
    for name, code in entries.items():
        body += bytes(-(header_size + len(body)) % _ALIGNMENT)
        header += _ENTRY.pack(header_size + len(body), len(code), len(name)) + name
        body += code
    return header + body


def compress_bundle(plain: bytes) -> bytes:
    from crosswave.toolchain.compression import zstd  # Slow to import, and seldom needed.

    # Code objects repeat each other, from far apart.
    option = zstd.CompressionParameter
    settings: dict[int, int] = {
        option.compression_level: 9,
        option.window_log: 27,
        option.enable_long_distance_matching: 1,
    }
    packed = zstd.compress(plain, options=settings)
    sizes = _COMPRESSED.size + len(packed), len(plain)
    checksum = hashlib.md5(plain, usedforsecurity=False).digest()
    return _COMPRESSED.pack(b"CCOB", COMPRESSION_VERSION, _ZSTD, *sizes, checksum) + packed
