"""The LLVM IR of a piece of device code, as text."""

import re
from collections.abc import Collection

from crosswave.binary.code_object import read_embedded_ir
from crosswave.binary.device_code import DeviceCode
from crosswave.binary.elf import Elf
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_NAME = r'@("[^"]*"|[\w.$-]+)'
_DEFINITION = re.compile(
    rf"^(?:; Function Attrs.*\n)?define ([^@\n]*){_NAME}.*\n(?s:.*?)^}}\n", re.M
)


def find_bitcode(code: DeviceCode) -> bytes | None:
    """Ours, or what clang leaves in an object with -fembed-bitcode."""
    if code.kind != "code-object":
        return code.read() if code.kind == "bitcode" else None
    if embedded := read_embedded_ir(code.region):
        return embedded.bitcode
    elf = Elf(code.region)
    section = elf.section(".llvmbc")
    return elf.content(section).whole("the IR") if section and section.size else None


def ir_text(bitcode: bytes, toolchain: Toolchain) -> str:
    command = [str(toolchain.tool("llvm-dis")), "-o", "-"]
    output = run_tool(command, "the IR is damaged, or from a newer compiler", stdin=bitcode)
    return output.data.decode(errors="replace")


def kernel_names(module: str) -> list[str]:
    return [m[2].strip('"') for m in _DEFINITION.finditer(module) if "_kernel" in m[1]]


def definitions(module: str, names: Collection[str]) -> str:
    """The named functions, then those that they use."""
    bodies = {match[2].strip('"'): match[0] for match in _DEFINITION.finditer(module)}
    found = [bodies.pop(name) for name in names if name in bodies]
    for body in found:
        used = (name.strip('"') for name in re.findall(_NAME, body))
        found += [bodies.pop(name) for name in used if name in bodies]
    return "\n".join(found)
