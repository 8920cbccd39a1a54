"""CUDA's names where a renaming cannot reach, or must not."""

import re
from collections.abc import Iterator

from crosswave.porting.context import Context
from crosswave.porting.edits import Remark
from crosswave.porting.source import Source

_API_NAME = re.compile(rb"\b(?:cu|CU|nv|nccl)\w++|__global__")
_PASTED = re.compile(rb"\b((?:cuda|CUDA_|cu(?:blas|rand|fft|sparse|solver|dnn)|CUBLAS_)\w*+)\s*+##")


def names_in_strings(source: Source, context: Context) -> Iterator[Remark]:
    """A string may be data, so it keeps its bytes. One remark a string is enough."""
    renames = context.vocabulary.renames
    header_names = {include.start for include in source.includes}
    for string in source.strings:
        if string.start in header_names:
            continue
        matches = _API_NAME.finditer(source.content, string.start, string.end)
        match = next((m for m in matches if m[0] in renames or m[0] == b"__global__"), None)
        if match is None:
            continue
        if match[0] == b"__global__":
            message = "this string holds a kernel, which is not ported"
            hint = "port its text by hand, or move it to a .cu file that is read at run time"
            yield Remark(*match.span(), "name-in-string", message, hint)
            continue
        forms = context.vocabulary.plain.get(match[0])
        new = (forms[0].hip if forms else renames[match[0]]).decode()
        message = f"a string names '{match[0].decode()}', and is left as it is"
        hint = f"if it is a message, or looks a symbol up, write '{new}'"
        yield Remark(*match.span(), "name-in-string", message, hint, "note")


def pasted_names(source: Source) -> Iterator[Remark]:
    if b"##" not in source.code:
        return
    for match in _PASTED.finditer(source.code):
        message = f"names that are pasted together from '{match[1].decode()}' are not renamed"
        hint = "pass the macro whole names, or paste from HIP's prefix"
        yield Remark(*match.span(1), "pasted-name", message, hint)
