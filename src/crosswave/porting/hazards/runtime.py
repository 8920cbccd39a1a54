"""Calls that AMD's runtime treats otherwise than CUDA's. Only libcudart mends them."""

import re
from collections.abc import Iterator

from crosswave.porting.edits import Remark
from crosswave.porting.source import Source

_CAPTURE = b"cudaStreamBeginCapture"
# A word that the file must have, what to find, what AMD's runtime does, and the way round it.
_DIFFERENCES = (
    (
        b"cudaMemcpyDefault",
        rb"\bcudaMemcpy(?:To|From)Symbol(?:Async)?\b(?=[^;]{0,400}\bcudaMemcpyDefault\b)",
        "refuses hipMemcpyDefault for a symbol",
        "name the direction",
    ),
    (
        b"cudaStreamLegacy",
        rb"\bcudaStreamLegacy\b",
        "crashes on hipStreamLegacy in some calls, such as a wait for an event recorded in it",
        "pass the null stream",
    ),
    (
        _CAPTURE,
        rb"\bcudaMemcpyPeerAsync\b",
        "leaves this copy out of a capture, and runs it at once",
        "in a capture, use hipMemcpyAsync",
    ),
    (
        _CAPTURE,
        rb"\bcudaLaunchCooperativeKernel\b",
        "leaves this launch out of a capture before ROCm 6.4, and runs it at once",
        "launch it between two graphs",
    ),
    (
        b"cudaIpcOpenEventHandle",
        rb"\bcudaIpcOpenEventHandle\b",
        "does not wait for another process's event in ROCm 6",
        "synchronise the stream in the process that records, before you tell the other",
    ),
)
_MANAGED = re.compile(rb"\b__managed__\b[^;=(){}\[]{0,200}?(\w+)\s*+[;=\[{]")
_SYMBOL_CALL = rb"\bcuda(?:Memcpy(?:To|From)|Get)Symbol\w*+(?=\s*+\((?:[^;,]{0,200},)?\s*+(?:%b)\b)"


def differences(source: Source) -> Iterator[Remark]:
    found = [row[1:] for row in _DIFFERENCES if row[0] in source.words]
    if b"__managed__" in source.words and (names := _MANAGED.findall(source.code)):
        call = _SYMBOL_CALL % b"|".join(names)
        found.append((call, "takes no __managed__ variable for a symbol", "use its address"))
    for pattern, what, hint in found:
        for match in re.finditer(pattern, source.code):
            yield Remark(*match.span(), "amd-runtime", f"AMD's runtime {what}", hint)
