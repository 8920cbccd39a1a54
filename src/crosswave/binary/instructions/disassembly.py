"""Disassembles a code object with llvm-objdump, into functions and their instructions."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from crosswave.binary.device_code import DeviceCode
from crosswave.binary.elf import STT_AMDGPU_HSA_KERNEL, STT_FUNC, Elf, Symbol
from crosswave.binary.instructions.source_lines import has_source_lines
from crosswave.binary.kernels import Kernel
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_LABEL = re.compile(r"([0-9a-f]{16}) <(.*)>:")
_SOURCE_LINE = re.compile(r"; (.*):(\d+)(?: \(discriminator \d+\))?")
_ADDITION = re.compile(r"s_add(?:_co)?_u32 s(\d+), s\1, (0x[0-9a-f]+|-?\d+)")
_ENCODINGS = re.compile(r"(_e32|_e64|_dpp|_sdwa)+$")
_NO_DISASSEMBLER = ("GCN1", "GCN2")


class Instruction(NamedTuple):
    address: int
    text: str
    encoding: str
    place: Place | None

    @property
    def operations(self) -> list[tuple[str, str]]:
        """Opcode and operands: two of them if it is dual-issue."""
        halves = (half.partition(" ") for half in self.text.split(" :: "))
        return [(_ENCODINGS.sub("", opcode), operands) for opcode, _, operands in halves]


@dataclass
class Function:
    name: str
    address: int
    size: int
    instructions: list[Instruction] = field(default_factory=list)
    callees: set[str] = field(default_factory=set)


def function_symbols(elf: Elf) -> dict[str, Symbol]:
    kinds = (STT_FUNC, STT_AMDGPU_HSA_KERNEL)
    return {
        symbol.name: symbol for symbol in elf.symbols if symbol.type in kinds and symbol.section
    }


def can_disassemble(code: DeviceCode) -> bool:
    return code.processor is not None and code.processor.architecture not in _NO_DISASSEMBLER


def disassemble(
    code: DeviceCode, kernels: Sequence[Kernel], toolchain: Toolchain
) -> dict[str, Function]:
    """Every function by its name. `kernels` give the wave size, which the header does not."""
    processor = code.processor
    if processor is None or not can_disassemble(code):
        raise CrosswaveError(
            f"the toolchain cannot disassemble code for {code.target}",
            hint="choose another target with --target, or leave the instructions out",
        )
    elf = Elf(code.region)
    command = [str(toolchain.tool("llvm-objdump")), "-d", "-z", f"--mcpu={processor.name}"]
    command += ["--no-debuginfod", *(["--line-numbers"] if has_source_lines(elf) else [])]
    wave_sizes = {kernel.name: kernel.wave_size for kernel in kernels}
    functions: dict[str, Function] = {}
    with tempfile.TemporaryDirectory(prefix="crosswave-") as scratch:
        path = Path(scratch, "code-object")
        path.write_bytes(code.read())
        for size in sorted(
            {*wave_sizes.values()} & {*processor.wave_sizes} or {processor.wave_size}
        ):
            width = f"--mattr=+wavefrontsize{size}"
            listing = run_tool([*command, width, path], f"cannot disassemble {code.target}")
            lines = listing.data.decode(errors="replace").split("\n")
            for function in _parse(lines, function_symbols(elf)):
                if function.name not in functions or wave_sizes.get(function.name) == size:
                    functions[function.name] = function
    if code.linked:
        _find_calls(functions.values())
    return functions


def reachable(name: str, functions: dict[str, Function]) -> list[Function]:
    """A function, then all that it calls."""
    found = [functions[name]] if name in functions else []
    seen = {name}
    for function in found:
        found += [functions[callee] for callee in sorted(function.callees - seen)]
        seen |= function.callees
    return found


def _parse(lines: Iterable[str], symbols: dict[str, Symbol]) -> Iterator[Function]:
    function, place = None, None
    for line in lines:
        if line.startswith("\t"):
            text, _, comment = line.partition("//")
            digits, _, encoding = comment.partition(":")
            # Past a function's size comes padding. An assembler's functions may have no size.
            if function and encoding and not text.startswith("\ts_code_end"):
                address = int(digits, 16)
                if not function.size or address < function.address + function.size:
                    instruction = Instruction(address, text.strip(), encoding.strip(), place)
                    function.instructions.append(instruction)
        elif source := _SOURCE_LINE.fullmatch(line):
            place = Place(os.path.normpath(source[1]), int(source[2]))
        elif (label := _LABEL.fullmatch(line)) and (symbol := symbols.get(label[2])):
            if function:
                yield function
            function, place = Function(symbol.name, symbol.value, symbol.size), None
    if function:
        yield function


def _find_calls(functions: Iterable[Function]) -> None:
    """A callee's address is made by adding a constant to the program counter."""
    by_address = {function.address: function for function in functions}
    for function in by_address.values():
        counters: dict[str, int] = {}
        for instruction in function.instructions:
            if counter := re.match(r"s_getpc_b64 s\[(\d+):", instruction.text):
                counters[counter[1]] = instruction.address + 4
            elif (
                counters and (sum_ := _ADDITION.fullmatch(instruction.text)) and sum_[1] in counters
            ):
                address = (counters.pop(sum_[1]) + int(sum_[2], 0)) & 0xFFFFFFFF
                if address in by_address:
                    function.callees.add(by_address[address].name)
