"""Lists what one source file uses of all that is lacking."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from crosswave.build import blockers
from crosswave.cuda import names
from crosswave.cuda.level import Release
from crosswave.porting.hazards.unmapped import device_bodies
from crosswave.porting.own_names import is_outside_its_namespace
from crosswave.porting.source import Source
from crosswave.readiness import gaps, own_names
from crosswave.readiness.assembly import refused_assembly
from crosswave.readiness.gaps import Gap
from crosswave.readiness.outline import Outline, read_outline

_RUNTIME_CALL = re.compile(rb"(?<![\w.>])(cuda[A-Z]\w*+)\s*+\(")
_DIRECTIVE = re.compile(rb"[ \t]*+#[ \t]*+(\w+)")
_BY_TARGET = re.compile(rb"\bNV_(?:PROVIDES|IS_EXACTLY|HAS_FEATURE)_SM_(\d{2,3})\w*\s*+,\s*+\(")


class Use(NamedTuple):
    """`least_capability` is what an `NV_IF_TARGET` around it asks for.

    `depends_on` says what else than an `#if` may keep it from being compiled.
    """

    name: str
    gap: Gap
    line: int
    branch: int
    is_header: bool
    is_only_for_device: bool
    least_capability: int
    depends_on: str


@dataclass
class Reading:
    """`declared` has the names of CUDA's that the file declares, each with its branch."""

    outline: Outline
    uses: list[Use] = field(default_factory=list)
    declared: list[tuple[str, int]] = field(default_factory=list)


def as_utf8(content: bytes) -> bytes:
    """Editors on Windows save in UTF-16 too."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-32" if content.startswith(codecs.BOM_UTF32_LE) else "utf-16"
        return content.decode(encoding, "replace").encode()
    return content


def read_source(content: bytes, release: Release, *, is_header: bool) -> Reading:
    """PTX and calls fail only where they are reached, and a header may have many that are not."""
    reached = "whether it is reached" if is_header else ""
    source = Source(content)
    reading = Reading(read_outline(source, lambda name: bool(gaps.header_gap(name, release))))
    targets = list(_target_spans(source))

    def add(name: str, gap: Gap, at: int, *, device: bool = False, depends_on: str = "") -> None:
        least = max((number for start, end, number in targets if start <= at < end), default=0)
        place = source.line_of(at), reading.outline.branch_at(at)
        keyword = _directive_at(source, at)
        depends_on = "whether the macro is used" if keyword == b"define" else depends_on
        reading.uses.append(
            Use(name, gap, *place, keyword == b"include", device, least, depends_on)
        )

    for include in source.includes:
        if not include.is_probe and (gap := gaps.header_gap(include.name, release)):
            add(include.name, gap, include.start)
    for match in source.occurrences(gaps.lacking_names(release)):
        name, at = match[0].decode(), match.start()
        if _is_no_use(source, match):
            continue
        if own_names.is_declaration(source, match):
            reading.declared.append((name, reading.outline.branch_at(at)))
        elif not is_outside_its_namespace(source, match):
            add(
                name,
                gaps.name_gap(name, release),
                at,
                depends_on=reached * gaps.is_declared(name, release),
            )
    for at, name, gap, is_sure in refused_assembly(source):
        add(
            name,
            gap,
            at,
            device=True,
            depends_on=reached if is_sure else "the macros that spell it",
        )
    for name, at in _device_runtime_uses(source):
        add(name, Gap("dynamic-parallelism", *blockers.for_device_call(name)), at, device=True)
    return reading


def _directive_at(source: Source, position: int) -> bytes:
    line = _DIRECTIVE.match(source.code, source.code.rfind(b"\n", 0, position) + 1)
    return line[1] if line else b""


def _is_no_use(source: Source, name: re.Match[bytes]) -> bool:
    return (
        _directive_at(source, name.start()) not in (b"", b"define")
        or own_names.is_member(source, name)
        or own_names.is_for_another_vendor(source, name)
    )


def _device_runtime_uses(source: Source) -> Iterator[tuple[str, int]]:
    functions = names.library("runtime").functions
    for start, end in device_bodies(source):
        for call in _RUNTIME_CALL.finditer(source.code, start, end):
            if (name := call[1].decode()) in functions and not functions[name].device:
                yield name, call.start()


def _target_spans(source: Source) -> Iterator[tuple[int, int, int]]:
    """The code that `nv/target`'s macros keep for a capability."""
    if b"_SM_" in source.code:
        for match in _BY_TARGET.finditer(source.code):
            if found := source.arguments(match.end() - 1):
                yield match.end(), found[1], int(match[1])
