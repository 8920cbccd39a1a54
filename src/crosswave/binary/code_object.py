"""What the emulator needs of a code object: its kernels, and the IR that we added."""

from dataclasses import dataclass

from crosswave.binary import embedded_ir
from crosswave.binary.device_code import identify
from crosswave.binary.elf import Elf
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


def read_embedded_ir(code_object: Region) -> tuple[bytes, int] | None:
    """The bitcode and its wave size, if we built the code object."""
    elf = Elf(code_object)
    section = elf.section(embedded_ir.SECTION)
    return embedded_ir.unpack_ir(elf.content(section).whole("the IR")) if section else None


def read_code_object(data: bytes) -> CodeObject:
    region = Region.of_bytes(data)
    ir = read_embedded_ir(region)
    if ir is None:
        raise CrosswaveError(
            "the code object carries no IR, and the emulator cannot run AMD machine code",
            hint="build the program with 'crosswave build'",
        )
    return CodeObject(identify(region).target, list(map(_info, read_kernels(region))), *ir)


def _info(kernel: Kernel) -> KernelInfo:
    return KernelInfo(
        name=kernel.name,
        arguments=[(a.offset, a.size) for a in kernel.arguments if not a.is_hidden],
        shared_bytes=kernel.lds_bytes,
        private_bytes=kernel.scratch_bytes,
        max_threads=kernel.max_threads,
        vgprs=kernel.vgprs,
    )
