"""Writes containers around the files in binaries/, straight from their specifications."""

import hashlib
import struct
import zlib
from pathlib import Path

import zstandard

BINARIES = Path(__file__).with_name("binaries")
HIP = "hipv4-amdgcn-amd-amdhsa--"


def binary(name):
    return (BINARIES / name).read_bytes()


def bundle(entries):
    at = 32 + sum(24 + len(name) for name in entries)
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    for name, content in entries.items():
        header += struct.pack("<QQQ", at, len(content), len(name)) + name.encode()
        at += len(content)
    return header + b"".join(entries.values())


def compressed(plain, version=2, method="zstd", size=None, payload=None):
    """`size` and `payload` replace the true ones."""
    payload = payload or (zstandard.compress if method == "zstd" else zlib.compress)(plain)
    layout = struct.Struct({1: "<4sHHI8s", 2: "<4sHHII8s", 3: "<4sHHQQ8s"}[version])
    sizes = [layout.size + len(payload)] * (version > 1) + [size or len(plain)]
    checksum = hashlib.md5(plain).digest()
    return layout.pack(b"CCOB", version, method == "zstd", *sizes, checksum) + payload


def archive(members):
    """With BSD's names; llvm-ar writes GNU's."""
    data = b"!<arch>\n"
    for name, content in members.items():
        body = name.encode() + content
        data += f"{f'#1/{len(name)}':<48}{len(body):<10}`\n".encode() + body
        data += b"\n" * (len(body) % 2)
    return data


def host_object(sections, machine=62, os_abi=0, abi_version=0, flags=0):
    """An ELF file. A section whose name starts with .note holds notes."""
    names = b"\0" + b"".join(name.encode() + b"\0" for name in [*sections, ".shstrtab"])
    body, table = b"", bytes(64)
    for name, content in [*sections.items(), (".shstrtab", names)]:
        kind = 7 if name.startswith(".note") else 3 if content is names else 1
        start = names.index(b"\0" + name.encode() + b"\0") + 1
        table += struct.pack("<IIQQQQ24x", start, kind, 0, 0, 64 + len(body), len(content))
        body += content
    count = len(sections) + 2
    header = struct.pack("<4s5B7xHHI16x", b"\x7fELF", 2, 1, 1, os_abi, abi_version, 3, machine, 1)
    header += struct.pack("<QI6H", 64 + len(body), flags, 64, 0, 0, 64, count, count - 1)
    return header + body + table


def code_object(metadata, version=4, flags=0x36):
    """One with nothing but metadata; by default for gfx1030."""
    owner, kind = (b"AMD\0", 10) if version == 2 else (b"AMDGPU\0\0", 32)
    note = struct.pack("<III", len(owner.rstrip(b"\0")) + 1, len(metadata), kind) + owner + metadata
    return host_object({".note": note + bytes(-len(note) % 4)}, 224, 64, version - 2, flags)
