"""One instruction, read from the text that LLVM's disassembler gives."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from crosswave.emulator.compiler.scalar import signed

_WORD = re.compile(r"(,\s*)?((?:[^\s,(\[]|\([^)]*\)|\[(?:[^\[\]]|\[[^\]]*\])*\])+)")
_ENCODING = re.compile(r"(_e32|_e64)?(_dpp|_sdwa)?$")
_REGISTERS = re.compile(r"(v|s|a|ttmp)(?:(\d+)(?:\.([lh]))?|\[(\d+):(\d+)\])")
_PAIRS = ("vcc", "exec", "flat_scratch", "xnack_mask")
_SINGLES = {"m0", *(f"{pair}_{half}" for pair in _PAIRS for half in ("lo", "hi"))}
_INTEGER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
_FLOAT = re.compile(r"-?\d+\.\d+")
_RETURNS = re.compile(r" (glc|sc0)\b|_RETURN")
_NOTHING = ("null", "off")


class Operand(NamedTuple):
    """A literal's `number` has 32 bits, and an inline constant's is exact in any type.

    M0 is added to the number of a register that `is_indexed`.
    """

    text: str
    registers: tuple[str, ...] = ()
    number: int | float | None = None
    is_literal: bool = False
    is_negated: bool = False
    is_absolute: bool = False
    extends_sign: bool = False
    is_high: bool = False
    is_indexed: bool = False

    @property
    def is_vector(self) -> bool:
        return bool(self.registers) and is_vector_register(self.registers[0])

    @property
    def is_absent(self) -> bool:
        return self.text in _NOTHING


@dataclass(slots=True)
class Instruction:
    """`name` lacks the suffix of the encoding. A `partner` is issued together with it."""

    name: str
    operands: list[Operand] = field(default_factory=list)
    modifiers: dict[str, str] = field(default_factory=dict)
    address: int = 0
    encoding: bytes = b""
    text: str = ""
    partner: "Instruction | None" = None

    @property
    def end(self) -> int:
        return self.address + len(self.encoding)

    @property
    def immediate(self) -> int:
        """The 16 bits that come first, which the text may give by name."""
        return int.from_bytes(self.encoding[:2], "little")

    @property
    def branch_target(self) -> int:
        return self.end + 4 * signed(self.immediate, 16)

    @property
    def asks_for_old_value(self) -> bool:
        """For an atomic."""
        return bool(_RETURNS.search(self.text))

    def number(self, modifier: str, default: int = 0) -> int:
        return int(self.modifiers[modifier], 0) if modifier in self.modifiers else default

    def flags(self, modifier: str, default: int = 0) -> list[int]:
        """A modifier with a number for each operand, made long enough for any."""
        given = self.modifiers.get(modifier, "").strip("[]")
        return [*map(int, filter(None, given.split(","))), *[default] * 8]


def is_vector_register(name: str) -> bool:
    return name[0] in "va" and name[1].isdigit()


def parse_instruction(text: str, address: int, encoding: bytes) -> Instruction:
    own, _, other = text.partition(" :: ")
    mnemonic, _, rest = own.partition(" ")
    instruction = Instruction(_ENCODING.sub("", mnemonic, 1), [], {}, address, encoding, text)
    for index, (comma, word) in enumerate(_WORD.findall(rest)):
        if comma or not index:
            instruction.operands.append(parse_operand(word))
        else:
            key, _, value = word.partition(":")
            instruction.modifiers[key] = value
    instruction.partner = parse_instruction(other, address, encoding) if other else None
    return instruction


@cache
def parse_operand(text: str) -> Operand:
    if _INTEGER.fullmatch(text):
        return Operand(text, number=int(text, 0), is_literal="x" in text)
    if _FLOAT.fullmatch(text):
        return Operand(text, number=float(text))
    if text.startswith(("-", "neg(")):
        return parse_operand(text[1:] if text[0] == "-" else text[4:-1])._replace(is_negated=True)
    if text.startswith("|"):
        return parse_operand(text[1:-1])._replace(is_absolute=True)
    if text.startswith("sext("):
        return parse_operand(text[5:-1])._replace(extends_sign=True)
    if found := _REGISTERS.fullmatch(text):
        file, single, half, first, last = found.groups()
        numbers = range(int(single or first), int(single or last) + 1)
        return Operand(text, tuple(f"{file}{n}" for n in numbers), is_high=half == "h")
    if text.startswith("["):  # An image's coordinates may be in any registers.
        listed = map(parse_operand, text[1:-1].split(", "))
        return Operand(text, tuple(name for operand in listed for name in operand.registers))
    if text in _PAIRS:
        return Operand(text, (f"{text}_lo", f"{text}_hi"))
    return Operand(text, (text,) * (text in _SINGLES), 0 if text in _NOTHING else None)
