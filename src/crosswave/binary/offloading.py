"""LLVM's offload binaries, in which OpenMP and clang's new driver keep one image each."""

import struct

from crosswave.binary.regions import Malformed, Region, text

MAGIC = b"\x10\xff\x10\xad"
SECTION = ".llvm.offloading"
_HEADER = struct.Struct("<4xIQQ")  # Version, size, offset of the entry.
_ENTRY = struct.Struct("<8xQQQQ")  # Offset and count of the strings, offset and size of the image.
_PAIR = struct.Struct("<QQ")  # Offsets of a key and of its value.
_MAX_PAIRS = 256
_MAX_STRING_BYTES = 256


def read_image(region: Region) -> tuple[str, Region, int]:
    """The image's triple and target as a bundle would label it, the image, and the binary's end."""
    version, size, entry = region.unpack(_HEADER, 0, "an offload binary's header")
    if version != 1:
        raise Malformed(f"an offload binary has format {version}", hint="Crosswave reads format 1")
    binary = region.part(0, size, "an offload binary")
    binary.part(0, _HEADER.size, "an offload binary's header")
    pairs, count, offset, image_size = binary.unpack(_ENTRY, entry, "an offload binary's entry")
    if count > _MAX_PAIRS:
        raise Malformed(f"damaged: an offload binary claims {count:,} strings")

    def string(at: int) -> str:
        return text(binary.after(at).head(_MAX_STRING_BYTES).partition(b"\0")[0])

    table = binary.read(pairs, count * _PAIR.size, "an offload binary's strings")
    strings = {string(key): string(value) for key, value in _PAIR.iter_unpack(table)}
    label = f"{strings.get('triple', '')}--{strings.get('arch', '')}"
    return label, binary.part(offset, image_size, "an offload image"), size
