"""The kernels of a code object, from its metadata: MessagePack, YAML in version 2, or PAL's.

Source: LLVM's AMDGPU user guide, "Code Object Metadata".
"""

import math
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgpack

from crosswave.binary.descriptors import Descriptors
from crosswave.binary.elf import Elf
from crosswave.binary.regions import Malformed, Region

_METADATA, _YAML_METADATA = ("AMDGPU", 32), ("AMD", 10)
_MAX_METADATA_BYTES = 64 << 20
_KERNELS_FIRST = b"\xaeamdhsa.kernels"  # LLVM sorts the keys.
_COMPUTE_PGM_RSRC2 = 0x2E13
_PAL_KEYS = {
    ".entry_point": ".name",
    ".entry_point_symbol": ".name",
    ".lds_size": ".group_segment_fixed_size",
    ".scratch_memory_size": ".private_segment_fixed_size",
}

Value = TypeVar("Value")


@dataclass(frozen=True)
class Argument:
    """`kind` is the metadata's: by_value, global_buffer, hidden_block_count_x and so on."""

    offset: int
    size: int
    kind: str
    name: str
    type: str
    address_space: str

    @property
    def is_hidden(self) -> bool:
        """The runtime passes these, not the caller."""
        return self.kind.startswith("hidden_")


@dataclass(frozen=True)
class Kernel:
    """`name` is the mangled one. Where vector registers are one file, `vgprs` includes `agprs`."""

    name: str
    arguments: tuple[Argument, ...]
    argument_bytes: int
    wave_size: int
    vgprs: int
    agprs: int
    sgprs: int
    vgpr_spills: int
    sgpr_spills: int
    lds_bytes: int
    scratch_bytes: int  # For each lane.
    dynamic_stack: bool
    max_threads: int
    required_block: tuple[int, ...]
    allocated_vgprs: int  # More than it uses, if its source asked for fewer waves.
    cu_mode: bool  # On RDNA: a block stays on one of the two compute units.

    @property
    def required_threads(self) -> int:
        return math.prod(self.required_block) if self.required_block else 0


def read_kernels(
    code_object: Region, choose: Callable[[list[str]], Container[str]] = set
) -> list[Kernel]:
    """`choose` is given all the names, and returns those to read."""
    elf = Elf(code_object)
    entries = [entry for note in _notes(elf) for entry in _entries(*note)]
    descriptors = Descriptors(elf)
    entries = entries or descriptors.without_metadata()
    names = [_field(entry, ".name", "") for entry in entries]
    chosen = choose(names)
    named = zip(names, entries, strict=True)
    return [_kernel(entry, descriptors) for name, entry in named if name in chosen]


def count_kernels(code_object: Region) -> int:
    """From the first bytes of the metadata, where it can."""
    elf, count = Elf(code_object), 0
    if not (notes := list(_notes(elf))):
        return len(Descriptors(elf).without_metadata())
    for is_yaml, note in notes:
        start = note.head(1 + len(_KERNELS_FIRST) + 5)[1:]
        if is_yaml or not start.startswith(_KERNELS_FIRST):
            count += len(_entries(is_yaml, note))
            continue
        unpacker = msgpack.Unpacker()
        unpacker.feed(start.removeprefix(_KERNELS_FIRST))
        try:
            count += unpacker.read_array_header()
        except (ValueError, msgpack.UnpackException) as error:
            raise _damaged("no list of kernels") from error
    return count


def _notes(elf: Elf) -> Iterator[tuple[bool, Region]]:
    """There are several if the linker joined several objects."""
    for note in elf.notes():
        if (note.owner, note.type) in (_METADATA, _YAML_METADATA):
            if note.content.size > _MAX_METADATA_BYTES:
                raise Malformed(f"its metadata passes the limit of {_MAX_METADATA_BYTES:,} bytes")
            yield note.owner == _YAML_METADATA[0], note.content


def _entries(is_yaml: bool, note: Region) -> list[object]:
    data = note.whole("the metadata")
    if is_yaml:
        from crosswave.binary.yaml_metadata import read_yaml_kernels  # Rare, and slow to import.

        return read_yaml_kernels(data)
    metadata = _unpack(data)
    entries = _field(metadata, "amdhsa.kernels", list[object]())
    for pipeline in _field(metadata, "amdpal.pipelines", list[object]()):
        entries += _pal_stages(pipeline)
    return entries


def _unpack(data: bytes) -> object:
    # A real map takes tens of bytes. An empty one takes one, and sixty times that in memory.
    allowance = iter(range(1024 + len(data) // 16))

    def count(container: Value) -> Value:
        if next(allowance, None) is None:
            raise _damaged("far more maps and lists than its size allows")
        return container

    try:
        return msgpack.unpackb(
            data,
            object_hook=count,
            list_hook=count,
            strict_map_key=False,  # PAL keys its registers by number.
            unicode_errors="replace",
        )
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        raise _damaged("no valid MessagePack") from error


def _pal_stages(pipeline: object) -> Iterator[object]:
    """PAL describes one entry point for each hardware stage, and not its arguments."""
    for name, stage in _field(pipeline, ".hardware_stages", dict[str, object]()).items():
        entry: dict[str, object] = {".name": name}
        if name == ".cs":
            registers = _field(pipeline, ".registers", dict[int, int]())
            granules = _field(registers, _COMPUTE_PGM_RSRC2, 0) >> 15 & 0x1FF
            entry[".group_segment_fixed_size"] = granules * 512
        yield entry | {_PAL_KEYS.get(key, key): value for key, value in _mapping(stage).items()}


def _kernel(entry: object, descriptors: Descriptors) -> Kernel:
    block = _field(entry, ".reqd_workgroup_size", list[Any]())
    if any(type(side) is not int or side < 0 for side in block):
        raise _damaged("a wrong .reqd_workgroup_size")
    name, vgprs = _field(entry, ".name", ""), _field(entry, ".vgpr_count", 0)
    allocated_vgprs, cu_mode = descriptors.allocation(_field(entry, ".symbol", ""))
    return Kernel(
        name=name,
        arguments=tuple(map(_argument, _field(entry, ".args", list[object]()))),
        argument_bytes=_field(entry, ".kernarg_segment_size", 0),
        wave_size=_field(entry, ".wavefront_size", descriptors.usual_wave_size),
        vgprs=vgprs,
        agprs=_field(entry, ".agpr_count", 0),
        sgprs=_field(entry, ".sgpr_count", 0),
        vgpr_spills=_field(entry, ".vgpr_spill_count", 0),
        sgpr_spills=_field(entry, ".sgpr_spill_count", 0),
        lds_bytes=_field(entry, ".group_segment_fixed_size", 0),
        scratch_bytes=_field(entry, ".private_segment_fixed_size", 0),
        dynamic_stack=_field(entry, ".uses_dynamic_stack", False),
        max_threads=_field(entry, ".max_flat_workgroup_size", 0),
        required_block=tuple(block[:3]),
        allocated_vgprs=max(vgprs, allocated_vgprs),
        cu_mode=cu_mode,
    )


def _argument(entry: object) -> Argument:
    return Argument(
        offset=_field(entry, ".offset", 0),
        size=_field(entry, ".size", 0),
        kind=_field(entry, ".value_kind", ""),
        name=_field(entry, ".name", ""),
        type=_field(entry, ".type_name", ""),
        address_space=_field(entry, ".address_space", ""),
    )


def _field(entry: object, key: str | int, default: Value) -> Value:
    value: Value = _mapping(entry).get(key, default)
    if type(value) is not type(default) or (isinstance(value, int) and value < 0):
        raise _damaged(f"a wrong {key}")
    return value


def _mapping(entry: object) -> dict[Any, Any]:
    if not isinstance(entry, dict):
        raise _damaged("something else in place of a map")
    return entry


def _damaged(what: str) -> Malformed:
    return Malformed(f"damaged: the metadata has {what}")
