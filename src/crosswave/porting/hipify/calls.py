"""The changes that hipify makes to calls, beyond their names."""

import re
from collections.abc import Iterator

from crosswave.gpus.tables import read_table
from crosswave.porting.edits import Edit
from crosswave.porting.names import TABLES
from crosswave.porting.source import Source

_LONGEST_LAUNCH = 4096
_LAUNCH = re.compile(rb"(?<!<)<<<(?!<)")
_LAUNCH_END = re.compile(rb">>>(?!>)\s*+\(")
_NO_ARGUMENTS = re.compile(rb"\s*+\)")
_MARK = re.compile(rb"->|<<|[<>]=|[][(){}<>,]")
# Read backwards from the launch: a name, with its namespaces or the object that holds it.
_NAME_BACKWARDS = re.compile(rb"\s*+[\w$]++")
_JOINT_BACKWARDS = re.compile(rb"\s*+(?:::|\#\#|>-|\.)")
_OPENERS = {ord(">"): ord("<"), ord(")"): ord("("), ord("]"): ord("[")}
_KEYWORDS = (b"return", b"else", b"do")

_WRAPPERS = {
    row["cuda"].encode(): (int(row["argument"]) - 1, row["wrapper"].encode())
    for row in read_table(TABLES / "libraries/index/arguments.tsv")
}

Span = tuple[int, int]


def wrap_arguments(source: Source) -> Iterator[Edit]:
    """HIP takes a kernel or a symbol as a plain pointer, where CUDA has templates."""
    for call in source.occurrences(frozenset(_WRAPPERS)):
        index, wrapper = _WRAPPERS[call[0]]
        found = source.arguments(call.end())
        if found is None:
            continue
        spans = _split(source.code, source.code.index(b"(", call.end()) + 1, found[1] - 1)
        if index >= len(spans):
            continue
        start, end = spans[index]
        if not wrapper:  # HIP lacks this argument.
            yield Edit(start, spans[index + 1][0] if index + 1 < len(spans) else end, b"")
        elif not re.search(rb"\bvoid\b|__VA_ARGS__|HIP_SYMBOL", source.code[start:end]):
            yield from (Edit(start, start, wrapper + b"("), Edit(end, end, b")"))


def call_launches(source: Source) -> Iterator[Edit]:
    """Writes `kernel<<<…>>>(…)` with hipLaunchKernelGGL. One that the macro cannot take stays."""
    code = source.code
    for launch in _LAUNCH.finditer(code):
        closing = _LAUNCH_END.search(code, launch.end(), launch.end() + _LONGEST_LAUNCH)
        start = _kernel_start(code, launch.start())
        if closing is None or start is None:
            continue
        settings = _split(code, launch.end(), closing.start())
        commas = len(_split(code, launch.end(), closing.start(), templates=False))
        if not 2 <= len(settings) <= 4 or commas != len(settings):
            continue
        is_template = b"<" in code[start : launch.start()]
        defaults = b", 0" * (4 - len(settings))
        joint = b"" if _NO_ARGUMENTS.match(code, closing.end()) else b", "
        yield Edit(start, start, b"hipLaunchKernelGGL(" + b"HIP_KERNEL_NAME(" * is_template)
        yield Edit(*launch.span(), b")" * is_template + b", ")
        yield Edit(closing.start(), closing.start() + len(b">>>"), defaults + joint)
        yield Edit(closing.end() - 1, closing.end(), b"")


def _split(code: bytes, start: int, end: int, *, templates: bool = True) -> list[Span]:
    """The arguments between two places. A `<` holds commas only if a `>` closes it."""
    commas: list[int] = []
    open_angles: list[int] = []  # How many commas came before each.
    depth = 0
    for mark in _MARK.finditer(code, start, end):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        if depth == 0 and mark[0] == b",":
            commas.append(mark.start())
        elif depth == 0 and mark[0] == b"<" and templates:
            open_angles.append(len(commas))
        elif depth == 0 and mark[0] == b">" and open_angles:
            del commas[open_angles.pop() :]
    bounds = zip([start, *(comma + 1 for comma in commas)], [*commas, end], strict=True)
    return [_trimmed(code, *span) for span in bounds]


def _trimmed(code: bytes, start: int, end: int) -> Span:
    text = code[start:end]
    first = end - len(text.lstrip())
    return first, max(first, start + len(text.rstrip()))


def _kernel_start(code: bytes, launch: int) -> int | None:
    """Where the expression starts that stands before `<<<`, if there is one."""
    backwards = code[max(0, launch - _LONGEST_LAUNCH) : launch][::-1]
    taken = 0
    while True:
        position = len(backwards) - len(backwards[taken:].lstrip())
        if (closer := backwards[position : position + 1]) and closer[0] in _OPENERS:
            taken = _group_end(backwards, position)
            if closer != b")" and taken:
                continue
            # After `if (…)` there is no telling a call from a name in parentheses.
            return launch - taken if taken and not _NAME_BACKWARDS.match(backwards, taken) else None
        name = _NAME_BACKWARDS.match(backwards, taken)
        if name is None or name[0].strip()[::-1] in _KEYWORDS:
            return launch - taken if taken else None
        if name[0].strip()[::-1] == b"operator":
            return None
        joint = _JOINT_BACKWARDS.match(backwards, name.end())
        if joint is None:
            return launch - name.end()
        taken = joint.end()


def _group_end(backwards: bytes, position: int) -> int:
    """Just past the bracket that opens the one at `position`, or 0."""
    closer, depth = backwards[position], 0
    for index in range(position, len(backwards)):
        depth += (backwards[index] == closer) - (backwards[index] == _OPENERS[closer])
        if depth == 0:
            return index + 1
    return 0
