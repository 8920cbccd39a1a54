"""One piece of GPU code in a file, and what its header says of it."""

import struct
from dataclasses import dataclass, replace
from typing import Literal

from crosswave.binary import elf, portable_ir
from crosswave.binary.bundle_entries import entry_target
from crosswave.binary.regions import Malformed, Region
from crosswave.gpus.compatibility import Abi, Code
from crosswave.gpus.processors import Processor, find_processor
from crosswave.gpus.targets import Target, parse_target, target_of_flags

SPIRV_MAGICS = (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03")
BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")

# Source: LLVM's AMDGPU user guide, "ELF Code Object".
_OS_ABIS = {abi.value: abi.name.lower() for abi in Abi}
_NT_AMD_HSA_ISA_VERSION = 3
_ISA_VERSION = struct.Struct("<4xIII")
_V2_WITH_XNACK = ("gfx801", "gfx810", "gfx901", "gfx903", "gfx905", "gfx907")
_V2_NAMES = {"gfx800": "gfx802", "gfx804": "gfx803"}
_V2_NAMES |= {f"gfx90{stepping + 1}": f"gfx90{stepping}" for stepping in (0, 2, 4, 6)}


@dataclass(frozen=True)
class Bundle:
    number: int  # Among the file's bundles, from 1.
    offset: int
    compression_version: int  # 0 if it is plain.
    method: str
    stored_bytes: int
    plain_bytes: int


@dataclass(frozen=True)
class DeviceCode:
    """`target` may name a processor that our table lacks. A `version` of 0 means none."""

    kind: Literal["code-object", "bitcode", "spirv"]
    region: Region
    target: str
    os_abi: str = "none"
    version: int = 0
    generic_version: int = 0
    linked: bool = False
    entry_id: str = ""
    bundle: Bundle | None = None
    member: str = ""
    portable: portable_ir.PortableIr | None = None  # Of an entry that has nothing else.

    @property
    def size(self) -> int:
        return self.region.size

    @property
    def title(self) -> str:
        """The target, which a file of SPIR-V or bitcode alone does not give."""
        return self.target or ("SPIR-V" if self.kind == "spirv" else "bitcode")

    @property
    def entry_target(self) -> str:
        """The target by which the bundle offers this code to the runtime."""
        return entry_target(self.entry_id)

    @property
    def processor(self) -> Processor | None:
        return find_processor(self.target.partition(":")[0])

    @property
    def for_loader(self) -> Code | None:
        """What a loader asks of it. None unless it is machine code for a known processor."""
        target = parse_target(self.target) if self.kind == "code-object" else None
        if target is None:
            return None
        compression = self.bundle.compression_version if self.bundle else 0
        abi = Abi[self.os_abi.upper()]
        return Code(target, self.version, abi, compression, self.generic_version)

    def read(self) -> bytes:
        return self.region.whole("a code object")


def identify(region: Region, entry_id: str = "") -> DeviceCode:
    """The code that fills `region`, which a bundle may have labelled."""
    magic, label = region.head(4), entry_target(entry_id)
    if magic in SPIRV_MAGICS:
        return DeviceCode("spirv", region, label, linked=True, entry_id=entry_id)
    if magic in BITCODE_MAGICS:
        return DeviceCode("bitcode", region, label, entry_id=entry_id)
    if region.head(len(portable_ir.MAGIC)) == portable_ir.MAGIC:
        ir = portable_ir.unpack_portable_ir(region.whole("the IR"))
        bitcode = Region.of_bytes(ir.bitcode)
        return DeviceCode("bitcode", bitcode, "portable", entry_id=entry_id, portable=ir)
    if magic != elf.MAGIC or (file := elf.Elf(region)).machine != elf.EM_AMDGPU:
        what = f"entry {entry_id}" if entry_id else "it"
        raise Malformed(f"damaged: {what} is neither a code object, bitcode nor SPIR-V")
    file.extent()  # Finds truncation without reading.
    code = DeviceCode(
        "code-object",
        region,
        _target(file, label),
        os_abi=_OS_ABIS.get(file.os_abi, "none"),
        linked=file.type != elf.ET_REL,
        entry_id=entry_id,
    )
    if code.os_abi != "hsa":
        return code
    generic_version = file.flags >> 24 if file.abi_version >= 4 else 0
    return replace(code, version=file.abi_version + 2, generic_version=generic_version)


def _target(file: elf.Elf, label: str) -> str:
    version = file.abi_version + 2 if file.os_abi == Abi.HSA else 3
    target = _version_2_target(file) if version == 2 else None
    target = target or target_of_flags(file.flags, version)
    if target is None and label and not find_processor(label.partition(":")[0]):
        return label  # Newer than our table.
    return str(target or f"unknown-{file.flags & 0xFF:#04x}")


def _version_2_target(file: elf.Elf) -> Target | None:
    """A note gives the processor, whose odd steppings once stood for XNACK."""
    for note in file.notes():
        if (note.owner, note.type) == ("AMD", _NT_AMD_HSA_ISA_VERSION):
            name = "gfx{}{:x}{:x}".format(*note.content.unpack(_ISA_VERSION, 0, "the ISA note"))
            if processor := find_processor(_V2_NAMES.get(name, name)):
                xnack = name in _V2_WITH_XNACK
                features = ((key, xnack and key == "xnack") for key in processor.features)
                return Target(processor, tuple(features))
    return None
