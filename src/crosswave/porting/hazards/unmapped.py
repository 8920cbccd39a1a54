"""What CUDA has and HIP lacks."""

import re
from collections.abc import Iterator

from crosswave.porting.context import Context
from crosswave.porting.edits import Remark
from crosswave.porting.source import Source
from crosswave.porting.vocabulary import header_key

_WAY_FORWARD = "rewrite this part for HIP, or name a replacement of your own with --map"
_KERNEL = re.compile(rb"__global__\b[^{};#]{0,4096}+\{")


def names(source: Source, context: Context) -> Iterator[Remark]:
    vocabulary = context.vocabulary
    noted = frozenset(word for word in source.words if word in vocabulary.notes) - context.own_names
    if not context.is_cuda:
        noted = frozenset(word for word in noted if word.lower().startswith(b"cu"))
    told = set()
    for match in source.occurrences(noted):
        name, new = match[0].decode(), vocabulary.renames.get(match[0], b"").decode()
        if new and name in told:
            continue
        told.add(name)
        yield _remark(match.start(), match.end(), f"'{name}'", new, vocabulary.notes[match[0]])


def headers(source: Source, context: Context) -> Iterator[Remark]:
    vocabulary = context.vocabulary
    for include in source.includes:
        key = header_key(include.name)
        if key in vocabulary.header_notes and include.name not in context.own_headers:
            new, note = vocabulary.headers.get(key, ("",))[-1], vocabulary.header_notes[key]
            yield _remark(include.start, include.end, f"the header '{include.name}'", new, note)


def _remark(start: int, end: int, old: str, new: str, note: str) -> Remark:
    if new:
        return Remark(start, end, "differs", f"{old} became '{new}', which is not the same", note)
    message = f"{old} has no HIP equivalent"
    return Remark(start, end, "no-equivalent", message, note or _WAY_FORWARD, "error")


def device_launches(source: Source) -> Iterator[Remark]:
    if b"__global__" not in source.words:
        return
    searched = 0
    for kernel in _KERNEL.finditer(source.code):
        start, end = source.block_at(kernel.end() - 1)
        # Braces that differ between the arms of an #if leave the kernel's end unknown.
        if start < searched or source.code[end - 1 : end] != b"}":
            continue
        searched = end
        for launch in re.compile(rb"(?<!operator)<<\s*+<(?!<)").finditer(source.code, start, end):
            yield Remark(
                *launch.span(),
                "no-equivalent",
                "a kernel launches a kernel, and HIP has no dynamic parallelism",
                "launch it from the host, or call its body as a device function",
                "error",
            )
