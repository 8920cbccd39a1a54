"""Rewrites a file's includes, and adds those that nvcc made unasked.

Crosswave's headers are included by a path from the file, so that any build finds them.
"""

import os
import re
from collections.abc import Iterator

from crosswave.porting.context import Context
from crosswave.porting.edits import Edit
from crosswave.porting.source import Include, Source
from crosswave.porting.vocabulary import HIP_RUNTIME, OUR_FOLDER, header_key, is_runtime

UMBRELLA = OUR_FOLDER + "runtime.h"

_THRUST_SETUP = OUR_FOLDER + "thrust.h"
_SYSTEM_INCLUDES = re.compile(rb"(?:\s*+#\s*+(?:include\s*+< *+>|pragma\s++once))*+\s*+")
_DEVICE_WORDS = frozenset({b"__global__", b"__shared__", b"__forceinline__", b"threadIdx"})


def our_header(name: str) -> str | None:
    """Which of Crosswave's headers an include names, if any."""
    _, folder, rest = f"/{name}".rpartition(f"/{OUR_FOLDER}")
    return OUR_FOLDER + rest if folder else None


def replacements(include: Include, context: Context) -> tuple[str, ...]:
    """The headers that take the place of one of CUDA's. For all others there are none."""
    if include.name in context.own_headers:
        return ()
    key = header_key(include.name)
    found = context.vocabulary.headers.get(key, ())
    if not key.startswith("thrust/") or context.support is None:
        return found
    # Thrust must be set up before the first of its headers, whichever that is.
    thrust = [header for header in found if header.startswith(("thrust/", OUR_FOLDER + "thrust_"))]
    return (_THRUST_SETUP, *(thrust if key.startswith("thrust/system/cuda/") else [key]))


def rewrite_includes(source: Source, context: Context) -> Iterator[Edit]:
    present: set[str] = set()  # What is certainly included by now.
    for include in source.includes:
        if not include.is_probe and (ours := our_header(include.name)):
            present.add(ours)
    yield from _add_runtime(source, context, present)
    for include in source.includes:
        headers = replacements(include, context)
        if not headers:
            continue
        if include.is_probe:
            yield Edit(include.start, include.end, _spelling(headers[-1], context, include))
            continue
        wanted = [header for header in _with_support(headers, context) if header not in present]
        if not include.conditional:
            present.update(wanted)
        yield _replace(source, include, wanted or [headers[-1]], context, is_repeat=not wanted)


def redirect_includes(source: Source, context: Context) -> Iterator[Edit]:
    """Points at the copies of headers that came from outside the tree."""
    for include in source.includes:
        if (name := context.own_headers.get(include.name, include.name)) != include.name:
            yield Edit(include.start, include.end, b'"%b"' % os.fsencode(name))


def _with_support(headers: tuple[str, ...], context: Context) -> list[str]:
    if context.support is None:
        return list(headers)
    return [
        UMBRELLA,
        *(header for header in headers if header == headers[-1] or not is_runtime(header)),
    ]


def _add_runtime(source: Source, context: Context, present: set[str]) -> Iterator[Edit]:
    """Comes before the file's own code and macros, as cuda_runtime.h does under nvcc."""
    lines = [include for include in source.includes if not include.is_probe]
    wanted = _with_support((HIP_RUNTIME,), context)
    if any(include.name == HIP_RUNTIME and not include.conditional for include in lines):
        present.add(HIP_RUNTIME)
    first_code = re.compile(rb"\S|\Z").search(source.code)
    assert first_code
    position = first_code.start()
    if context.is_unit or HIP_RUNTIME in present:
        leading = _SYSTEM_INCLUDES.match(source.code)
        for include in lines:
            if not leading or include.start > leading.end() or include.name in context.own_headers:
                break
            if headers := replacements(include, context):
                if headers == (HIP_RUNTIME,):
                    return  # It is replaced where it stands.
                break
        added = [_directive(header, context) for header in wanted if header not in present]
        present.update(wanted)
    elif _has_guarded_device_code(source, context) and not present:
        # hipcc compiles .cpp files as HIP too, and those may have no runtime in sight.
        added = [b"#ifdef __HIPCC__", _directive(wanted[0], context), b"#endif"]
    else:
        return
    if added:
        yield _insert_lines(source, position, added)


def _has_guarded_device_code(source: Source, context: Context) -> bool:
    if b"__CUDACC__" not in source.words or _DEVICE_WORDS.isdisjoint(source.words):
        return False
    return not any(replacements(include, context) for include in source.includes)


def _insert_lines(source: Source, position: int, lines: list[bytes]) -> Edit:
    """Goes above the line at `position`, and above a comment that belongs to that line."""
    end = source.line_end
    if position == len(source.code):  # The last comment may never be closed.
        return Edit(source.start, source.start, end.join([*lines, b""]))
    start = source.code.rfind(b"\n", 0, position) + 1
    if not source.code.startswith(b"#", position):
        blank_lines = re.finditer(rb"^[ \t]*+\n", source.code[:start], re.MULTILINE)
        blank = [
            line.end() for line in blank_lines if source.content[slice(*line.span())].isspace()
        ]
        start = blank[-1] if blank else start
        lines = [*lines, b""] if blank else lines
    start = max(start, source.start)
    return Edit(start, start, end.join([*lines, b""]))


def _replace(
    source: Source, include: Include, headers: list[str], context: Context, *, is_repeat: bool
) -> Edit:
    start, end = source.line_span(source.line_of(include.directive))
    directive = source.content[include.directive : include.start]
    if (
        is_repeat
        and source.content[start:end].strip() == source.content[include.directive : include.end]
    ):
        return Edit(start, end, b"")
    indent = source.content[start : include.directive]
    joint = source.line_end + (indent if indent.isspace() else b"") + directive
    spellings = (_spelling(header, context, include) for header in headers)
    return Edit(include.start, include.end, joint.join(spellings))


def _directive(header: str, context: Context) -> bytes:
    return b"#include " + _spelling(header, context)


def _spelling(header: str, context: Context, like: Include | None = None) -> bytes:
    if header.startswith(OUR_FOLDER) and context.support is not None:
        return os.fsencode(f'"{context.support}{header}"')
    return os.fsencode(f'"{header}"' if like and like.quoted else f"<{header}>")
