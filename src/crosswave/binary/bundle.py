"""Clang offload bundles: the container in which a program holds one code object a target."""

import struct
from collections.abc import Mapping

from crosswave.gpus.targets import Target

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
_HOST_ID = b"host-x86_64-unknown-linux-gnu-"
_DEVICE_PREFIX = b"hipv4-amdgcn-amd-amdhsa--"
_ENTRY = struct.Struct("<QQQ")  # Offset, size, length of the ID.
_ALIGNMENT = 4096


def write_bundle(code_objects: Mapping[Target, bytes]) -> bytes:
    entries = {_HOST_ID: b""}
    entries |= {
        _DEVICE_PREFIX + str(target).encode(): code for target, code in code_objects.items()
    }
    header = MAGIC + struct.pack("<Q", len(entries))
    header_size = len(header) + sum(_ENTRY.size + len(name) for name in entries)
    body = bytearray()
    for name, code in entries.items():
        body += bytes(-(header_size + len(body)) % _ALIGNMENT)
        header += _ENTRY.pack(header_size + len(body), len(code), len(name)) + name
        body += code
    return header + body
