"""What the emulator needs of a code object: its kernels, and the IR that we added."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crosswave.binary import embedded_ir, portable_ir
from crosswave.binary.debug_files import find_debug_file
from crosswave.binary.device_code import DeviceCode, identify
from crosswave.binary.elf import Elf
from crosswave.binary.embedded_ir import EmbeddedIr
from crosswave.binary.kernels import Kernel, read_kernels
from crosswave.binary.regions import Region
from crosswave.diagnostics import CrosswaveError


@dataclass(frozen=True)
class KernelInfo:
    name: str
    arguments: list[tuple[int, int]]  # Offset and size of each argument that the caller passes.
    shared_bytes: int
    private_bytes: int
    max_threads: int
    vgprs: int


@dataclass(frozen=True)
class CodeObject:
    target: str
    kernels: list[KernelInfo]
    bitcode: bytes
    wave_size: int


def read_embedded_ir(code_object: Region) -> EmbeddedIr | None:
    """None unless we built the code object, and left the IR in it."""
    ir = _ir_section(code_object)
    return ir if ir and ir.bitcode else None


def read_original_ir(code_object: Region, near: Sequence[Path] = ()) -> EmbeddedIr | None:
    """The IR with its names and lines if this machine built the code object, else what it has."""
    ir = _ir_section(code_object)
    if ir and (debug := find_debug_file(ir.build_id, near)):
        return ir._replace(bitcode=debug.bitcode)
    return ir if ir and ir.bitcode else None


def read_portable_ir(code: DeviceCode) -> portable_ir.PortableIr | None:
    """In a bundle of CUDA code, the first code object has it."""
    if code.kind != "code-object":
        return code.portable
    elf = Elf(code.region)
    section = elf.section(portable_ir.SECTION)
    return portable_ir.unpack_portable_ir(elf.content(section).whole("the IR")) if section else None


def unstripped(code_object: Region, near: Sequence[Path] = ()) -> bytes | None:
    """The same machine code with its line tables, if this machine built it."""
    try:
        ir = _ir_section(code_object)
    except CrosswaveError:
        return None  # The machine code may still be whole.
    debug = find_debug_file(ir.build_id, near) if ir else None
    if not debug or not debug.code_object:
        return None
    # One IR gives other machine code under other flags, and a file may have been patched.
    is_same = _machine_code(Region.of_bytes(debug.code_object)) == _machine_code(code_object)
    return debug.code_object if is_same else None


def _machine_code(code_object: Region) -> list[bytes]:
    elf = Elf(code_object)
    return [elf.content(section).whole("the code") for section in elf.sections if section.is_code]


def _ir_section(code_object: Region) -> EmbeddedIr | None:
    elf = Elf(code_object)
    section = elf.section(embedded_ir.SECTION)
    return embedded_ir.unpack_ir(elf.content(section).whole("the IR")) if section else None


def read_code_object(data: bytes, near: Sequence[Path] = ()) -> CodeObject:
    region = Region.of_bytes(data)
    ir = read_original_ir(region, near)
    if ir is None:
        raise CrosswaveError(
            "the code object carries no IR",
            hint="build the program with Crosswave, on this machine or without --no-ir",
        )
    kernels = list(map(kernel_info, read_kernels(region)))
    return CodeObject(identify(region).target, kernels, ir.bitcode, ir.wave_size)


def kernel_info(kernel: Kernel) -> KernelInfo:
    return KernelInfo(
        name=kernel.name,
        arguments=[(a.offset, a.size) for a in kernel.arguments if not a.is_hidden],
        shared_bytes=kernel.lds_bytes,
        private_bytes=kernel.scratch_bytes,
        max_threads=kernel.max_threads,
        vgprs=kernel.vgprs,
    )
