"""Lets `cuModuleGetGlobal` find a module's static variables, by their plain names, as under CUDA.

Clang would hide each one, and might take its first value to be its only one.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_FAILURE = "cannot export the module's static variables"
# The IR does not tell a __constant__ variable from a constant, so the source must.
_DECLARATION = re.compile(
    rb"\b(?:static\s++(?:__device__|__constant__)|(?:__device__|__constant__)\s++static)\b"
    rb"(?!\s*+const(?:expr)?\b)([^;=(){}]{1,400}+)[;={]"
)
_DEFINITION = re.compile(
    rb"^@(_ZL\d++(\w++)) = (?:internal|protected) (?:dso_local )?(addrspace\([14]\)) "
    rb"(?:externally_initialized )?",
    re.MULTILINE,
)


def export_statics(bitcode: Path, sources: Iterable[bytes], toolchain: Toolchain) -> None:
    declarations = (found for source in sources for found in _DECLARATION.findall(source))
    declared = {word for text in declarations for word in re.findall(rb"\w+", text)}
    if not declared:
        return
    text = run_tool([toolchain.tool("llvm-dis"), bitcode, "-o", "-"], _FAILURE).data
    plain = {symbol: name for symbol, name, _ in _DEFINITION.findall(text) if name in declared}
    exported = rb"@\1 = protected \3 externally_initialized "
    text = _DEFINITION.sub(lambda m: m.expand(exported) if m[1] in plain else m[0], text)
    text = re.sub(rb"@(_ZL\w+)", lambda m: b"@%b" % plain[m[1]] if m[1] in plain else m[0], text)
    run_tool([toolchain.tool("opt"), "-o", bitcode], _FAILURE, stdin=text)
