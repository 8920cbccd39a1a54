"""Ports one file as AMD's hipify tools do: to HIP's own names, with no header of Crosswave's."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosswave.diagnostics import CrosswaveError, Diagnostic, Place
from crosswave.porting.assembly import port_assembly
from crosswave.porting.context import Context
from crosswave.porting.edits import Edit, Remark, apply_edits
from crosswave.porting.file import port_source
from crosswave.porting.findings import locate
from crosswave.porting.hipify.calls import call_launches, wrap_arguments
from crosswave.porting.hipify.vocabulary import plain_vocabulary
from crosswave.porting.project.versions import LARGEST_TEXT
from crosswave.porting.ptx.statements import KEYWORDS
from crosswave.porting.source import Source

_DEVICE_WORDS = frozenset({b"__global__", b"__device__", b"__shared__", b"threadIdx", b"blockIdx"})
_CUB = re.compile(rb"\bnamespace\s++(?:\w++\s*+=\s*+(?:::)?)?(cub)\b|(?<![\w$])(cub)\s*+::")
_FOR_PORT_ONLY = re.compile(r"\bcw[A-Z_]|--map")
_USE_PORT = "rewrite this by hand, or use 'crosswave port', which keeps more of CUDA's meaning"


@dataclass(frozen=True)
class Settings:
    """`quiet_names` are never warned of. `call_launches` rewrites `<<<…>>>` as a call."""

    include_folders: Sequence[Path] = ()
    quiet_names: frozenset[bytes] = frozenset()
    call_launches: bool = False


@dataclass(frozen=True)
class Conversion:
    """`renamed` counts each pair of an old name or header and its new one."""

    content: bytes
    warnings: list[Diagnostic]
    renamed: Counter[tuple[str, str]]


def read_source(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(LARGEST_TEXT + 1)
    place = Place(str(path))
    if len(content) > LARGEST_TEXT:
        message = f"the file is larger than the limit of {LARGEST_TEXT >> 20} MiB"
        raise CrosswaveError(message, hint="split it, or load its data at run time", place=place)
    if b"\0" in content:
        raise CrosswaveError(
            "the file is UTF-16, or not text", hint="save it as UTF-8", place=place
        )
    return content


def convert(path: Path, content: bytes, settings: Settings) -> Conversion:
    source = Source(content)
    is_unit = path.suffix.lower() == ".cu" or not _DEVICE_WORDS.isdisjoint(source.words)
    own_headers = _own_headers(source, [path.parent, *settings.include_folders])
    context = Context(
        plain_vocabulary(), is_unit=is_unit, native_warp=True, own_headers=own_headers
    )
    edits, remarks = port_source(source, context)
    edits += [*_rename_cub(source), *wrap_arguments(source)]
    remarks += _inline_ptx(source)
    result = apply_edits(content, edits)
    if settings.call_launches:
        result = apply_edits(result, call_launches(Source(result)))

    shown = (
        _as_warning(remark)
        for remark in remarks
        if remark.severity != "note"
        and content[remark.start : remark.end] not in settings.quiet_names
    )
    return Conversion(result, locate(str(path), source, shown), _count_renames(source, edits))


def _own_headers(source: Source, folders: list[Path]) -> dict[str, str]:
    """A project may have a `vector_types.h` of its own. CUDA's folder is often on the path too."""
    own = [folder for folder in folders if not os.path.exists(folder / "cuda_runtime_api.h")]  # noqa: PTH110
    return {
        include.name: include.name
        for include in source.includes
        if include.quoted and any(os.path.isfile(folder / include.name) for folder in own)  # noqa: PTH113
    }


def _rename_cub(source: Source) -> Iterator[Edit]:
    if b"cub" in source.words:
        for match in _CUB.finditer(source.code):
            yield Edit(*match.span(match.lastindex or 0), b"hipcub")


def _inline_ptx(source: Source) -> Iterator[Remark]:
    for item in port_assembly(source):
        if isinstance(item, Edit) and source.code.startswith(tuple(KEYWORDS), item.start):
            message = "inline PTX is left as it is, and no AMD GPU runs it"
            yield Remark(item.start, item.start + 1, "unported-ptx", message, _USE_PORT)


def _as_warning(remark: Remark) -> Remark:
    hint = _USE_PORT if _FOR_PORT_ONLY.search(remark.hint) else remark.hint
    return remark._replace(hint=hint, severity="warning")


def _count_renames(source: Source, edits: list[Edit]) -> Counter[tuple[str, str]]:
    pairs = ((source.content[edit.start : edit.end], edit.text) for edit in edits)
    return Counter(
        (os.fsdecode(old.strip(b'<>"')), os.fsdecode(new.strip(b'<>"')))
        for old, new in pairs
        if re.fullmatch(rb'\w+|[<"][\w./]+[>"]', old) and new and b"\n" not in new
    )
