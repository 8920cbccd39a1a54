"""Prepares a code object, once, so that each of its kernels can be compiled on its own.

Its variables must be shared by all those kernels, so they move out of the IR into one block of
data that the runtime allocates.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from crosswave.binary.code_object import CodeObject, KernelInfo
from crosswave.emulator.compiler.abi import function_address
from crosswave.emulator.compiler.callers import with_callers
from crosswave.emulator.compiler.data import constant_pieces
from crosswave.emulator.compiler.llvm.model import Variable, unescape
from crosswave.emulator.compiler.llvm.parser import NAME, parse_module
from crosswave.emulator.compiler.llvm.types import SHARED, align_up
from crosswave.emulator.compiler.lower.assembly import needs_machine_code
from crosswave.toolchain.denormals import kernels_flush
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

MANIFEST = "manifest"
_BITCODE, _SUMMARY = "module.bc", "module.json"
_FAILURE = "the emulator cannot read the program's IR"
_VARIABLE_ALIGNMENT = 64
_OBSERVED_GAP = 16 << 10  # So that an index out of one variable's bounds is not in another's.

_VARIABLE = re.compile(
    rf"^@({NAME}) = (?:\w+ )*?(addrspace\(\d+\) )?"
    r"(?:externally_initialized )?(global|constant) (.*)$",
    re.MULTILINE,
)
_DEFINITION = re.compile(rf"^define (?:internal |private )?(.*?)@({NAME})\(", re.MULTILINE)
_ASSEMBLY = re.compile(r'^ .* asm (?:\w+ )*("[^"]*")', re.MULTILINE)
_MENTION = re.compile(rf'c"[^"]*"|@({NAME})(?![-\w.$(])')


@dataclass(frozen=True)
class PreparedModule:
    """`header` has the IR's data layout and triple. `wave_sizes` has one for each kernel."""

    target: str
    wave_sizes: list[int]
    header: str
    kernels: list[KernelInfo]
    data_offsets: dict[str, int]
    address_taken: list[str]
    flushes: bool


def prepare_module(code: CodeObject, folder: Path, toolchain: Toolchain, is_observed: bool) -> None:
    text = run_tool([toolchain.tool("llvm-dis"), "-o", "-"], _FAILURE, stdin=code.bitcode).text
    text = re.sub(r"^@llvm\.(compiler\.)?used = .*$", "", text, flags=re.MULTILINE)
    # Numbered names would change when the libraries are linked in.
    text = re.sub(r'c"[^"]*"|@(\d+)\b', lambda m: f"@.unnamed.{m[1]}" if m[1] else m[0], text)
    declarations = parse_module("\n".join(re.findall(r"^[@%].*$", text, re.MULTILINE)))
    variables = {v.name: v for v in declarations.variables.values() if v.space != SHARED}

    gap = _OBSERVED_GAP * is_observed
    offsets, size = {}, gap
    for name, variable in variables.items():
        offsets[name] = align_up(size, max(variable.alignment, _VARIABLE_ALIGNMENT))
        size = offsets[name] + variable.type.size + gap
    functions = {
        match[2] for match in _DEFINITION.finditer(text) if "amdgpu_kernel" not in match[1]
    }
    address_taken = functions & set(
        _MENTION.findall(re.sub(r"^@.* alias .*$", "", text, flags=re.M))
    )

    text = _without_variables(_with_roots_visible(text, address_taken), variables)
    text, callers = with_callers(text, address_taken)
    kernels = [*code.kernels, *callers]
    run_tool([toolchain.tool("opt"), "-o", folder / _BITCODE], _FAILURE, stdin=os.fsencode(text))
    header = "\n".join(re.findall(r"^target .*$", text, re.MULTILINE))
    wide = _wide_functions(text)
    wave_sizes = [64 if kernel.name in wide else code.wave_size for kernel in kernels]
    module = PreparedModule(
        code.target,
        wave_sizes,
        header,
        kernels,
        offsets,
        sorted(address_taken),
        kernels_flush(text),
    )
    (folder / _SUMMARY).write_text(json.dumps(asdict(module)))
    assembly = (os.fsdecode(unescape(quoted)) for quoted in _ASSEMBLY.findall(text))
    lines = ["assembly 1"] * any(map(needs_machine_code, assembly))
    lines += _manifest(module, variables, size)
    (folder / MANIFEST).write_text("".join(f"{line}\n" for line in lines))


def load_module(folder: Path) -> tuple[PreparedModule, Path]:
    """The module's summary, and its bitcode."""
    fields = json.loads((folder / _SUMMARY).read_text())
    fields["kernels"] = [KernelInfo(**kernel) for kernel in fields["kernels"]]
    return PreparedModule(**fields), folder / _BITCODE


def _wide_functions(text: str) -> set[str]:
    """Those compiled for 64 lanes, which on RDNA a flag or an attribute can ask for."""
    groups = set(re.findall(r"^attributes (#\d+) .*\+wavefrontsize64", text, re.MULTILINE))
    definitions = re.findall(rf"^define .*?@({NAME})\(.* (#\d+) ", text, re.MULTILINE)
    return {_plain(name) for name, group in definitions if group in groups}


def _with_roots_visible(text: str, address_taken: set[str]) -> str:
    """Also undoes -O0, which would keep every function from being optimised or inlined."""

    def visible(match: re.Match[str]) -> str:
        is_root = match[2] in address_taken or "amdgpu_kernel" in match[1]
        return f"define {match[1]}@{match[2]}(" if is_root else match[0]

    def optimisable(match: re.Match[str]) -> str:
        return match[0].replace(" optnone", "").replace(" noinline", "")

    text = re.sub(r"^attributes .* optnone.*$", optimisable, text, flags=re.MULTILINE)
    return _DEFINITION.sub(visible, text)


def _without_variables(text: str, variables: dict[str, Variable]) -> str:
    """True constants keep their values for the optimiser to read; the rest become declarations."""

    def outside(match: re.Match[str]) -> str:
        name, space, kind, rest = match.groups("")
        if name not in variables:
            return match[0]
        variable = variables[name]
        if variable.is_constant and variable.initializer:
            rest = re.sub(rf', comdat(\(\${NAME}\))?(?=[^"]*$)', "", rest)
            return f"@{name} = available_externally {space}constant {rest}"
        storage = f"[{variable.type.size} x i8], align {variable.alignment}"
        return f"@{name} = external {space}{kind} {storage}"

    return _VARIABLE.sub(outside, text)


def _manifest(module: PreparedModule, variables: dict[str, Variable], size: int) -> Iterator[str]:
    """What hip/module.cpp reads. A name comes last on its line, as it may hold spaces."""
    yield f"data {size}"
    for name, variable in variables.items():
        start = module.data_offsets[name]
        yield f"variable {start} {variable.type.size} {_plain(name)}"
        pieces = constant_pieces(variable.initializer, start) if variable.initializer else ()
        for offset, piece in pieces:
            if isinstance(piece, bytes):
                yield f"bytes {offset} {piece.hex()}"
            elif piece[0] in module.data_offsets:
                yield f"pointer {offset} {module.data_offsets[piece[0]] + piece[1]}"
            else:
                yield f"bytes {offset} {function_address(piece[0]).to_bytes(8, 'little').hex()}"
    yield from map(manifest_line, module.kernels)


def manifest_line(kernel: KernelInfo) -> str:
    limits = kernel.shared_bytes, kernel.private_bytes, kernel.max_threads, kernel.vgprs
    numbers = [*limits, len(kernel.arguments), *(n for pair in kernel.arguments for n in pair)]
    return f"kernel {' '.join(map(str, numbers))} {kernel.name}"


def _plain(name: str) -> str:
    return os.fsdecode(unescape(name)) if name.startswith('"') else name
