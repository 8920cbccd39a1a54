"""Reads an AMD code object: its kernels' metadata, and the IR that we added."""

import io
from dataclasses import dataclass
from typing import Any, cast

import msgpack
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import NoteSection

from crosswave.binary import embedded_ir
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


def read_code_object(data: bytes) -> CodeObject:
    try:
        elf = ELFFile(io.BytesIO(data))
        metadata = _metadata(elf)
        section = elf.get_section_by_name(embedded_ir.SECTION)
        if section is None:
            raise CrosswaveError(
                "the code object carries no IR, and the emulator cannot run AMD machine code",
                hint="build the program with 'crosswave build'",
            )
        return CodeObject(
            metadata["amdhsa.target"].split("--", 1)[1],
            [_kernel(entry) for entry in metadata["amdhsa.kernels"]],
            *embedded_ir.unpack_ir(section.data()),
        )
    except (ELFError, KeyError, ValueError) as error:
        raise CrosswaveError(
            f"the code object is damaged ({error})", hint="build the program again"
        ) from error


def _metadata(elf: ELFFile) -> dict[str, Any]:
    for section in elf.iter_sections("SHT_NOTE"):
        for note in cast(NoteSection, section).iter_notes():
            if note["n_name"] == "AMDGPU":
                return dict(msgpack.unpackb(note["n_descdata"]))
    raise ValueError("it has no metadata note")


def _kernel(entry: dict[str, Any]) -> KernelInfo:
    return KernelInfo(
        name=entry[".name"],
        arguments=[
            (argument[".offset"], argument[".size"])
            for argument in entry.get(".args", [])
            if not argument[".value_kind"].startswith("hidden_")
        ],
        shared_bytes=entry[".group_segment_fixed_size"],
        private_bytes=entry[".private_segment_fixed_size"],
        max_threads=entry[".max_flat_workgroup_size"],
        vgprs=entry[".vgpr_count"],
    )
