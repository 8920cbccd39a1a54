"""Reads inline assembly as LLVM spells it. Source: LLVM's language reference."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from crosswave.retarget.ptx.syntax import Refusal, words

# The CUDA front end knows only PTX's constraints, so AMD's come through it in disguise.
AMD_CONSTRAINTS = {"cr": "v", "cl": "s", "cf": "a"}

_AMD_INSTRUCTION = re.compile(
    r"^\s*(\w+:\s*)?(s|v|ds|global|flat|scratch|t?buffer|image)_\w+\b(?!\s*:)|\A\s*;[^\n;]*\w[^;]*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_ESCAPE = re.compile(r"\$(?:(\d+)|\{(\d+)(?::(\w+))?\}|\{:\w+\}|([$(|)]))")
_ESCAPED = {"$": "$", "(": "{", "|": "|", ")": "}"}
_REGISTER_BITS = {"c": 8, "h": 16, "r": 32, "f": 32, "l": 64, "d": 64, "q": 128}
_IMMEDIATES = ("n", "i")


@dataclass(frozen=True)
class Operand:
    """`argument` is the place among the call's arguments of the value that it starts with."""

    constraint: str
    is_output: bool
    argument: int | None

    @property
    def is_immediate(self) -> bool:
        return self.constraint in _IMMEDIATES

    @property
    def is_wide(self) -> bool:
        return self.constraint == "q"

    def check(self, bits: int | None, *, is_read: bool) -> None:
        """`bits` is the width of its value, if that is a number or a pointer."""
        if self.constraint not in (*_REGISTER_BITS, *_IMMEDIATES):
            letters = self.constraint.lstrip("*")
            raise Refusal(f"the constraint '{letters}' is not supported; use r, l, h, f, d, q or n")
        if self.is_wide and bits != 128:
            raise Refusal("the constraint 'q' takes 128 bits; cast the operand to __int128")
        if bits is None or (bits > 64 and not self.is_wide):
            raise Refusal("an operand is not a scalar of at most 64 bits; split it")
        # nvcc refuses this too. The IR does not say whether the value has a sign.
        if is_read and 1 < bits < _REGISTER_BITS.get(self.constraint, 0):
            raise Refusal(
                f"an operand of {bits} bits has the constraint '{self.constraint}'; "
                f"cast it to a type of {_REGISTER_BITS[self.constraint]} bits"
            )


@dataclass(frozen=True)
class Constraints:
    """`ties` gives, for the number of each tied input, that of its output."""

    operands: dict[int, Operand]
    ties: dict[int, int]
    clobbers_memory: bool


def read_constraints(text: str) -> Constraints:
    operands: dict[int, Operand] = {}
    ties = {}
    arguments = 0
    for number, word in enumerate(w for w in text.split(",") if w and not w.startswith("~")):
        letters = word.lstrip("=&%")
        is_output = word.startswith("=") and "*" not in word  # Otherwise its address is passed.
        if letters.isdigit():
            ties[number] = output = int(letters)
            operands[output] = Operand(operands[output].constraint, True, arguments)
        else:
            operands[number] = Operand(letters, is_output, None if is_output else arguments)
        arguments += not is_output
    return Constraints(operands, ties, "~{memory}" in text)


def as_written(text: str, ties: Mapping[int, int], immediates: Mapping[int, str]) -> str:
    """The PTX, with immediates in their places. A modifier can only be the start of a name."""

    def spell(match: re.Match[str]) -> str:
        if (digits := match[1] or match[2]) is None:
            return _ESCAPED.get(match[4], "")
        if match[3] and f"%{match[3]}{digits}" in declared:
            return f"%{match[3]}{digits}"
        number = ties.get(int(digits), int(digits))
        return immediates.get(number, f"%{number}")

    plain = _ESCAPE.sub(lambda match: f"%{match[3]}{match[2]}" if match[3] else "", text)
    declared = re.findall(r"%\w+", " ".join(re.findall(r"\.reg\b[^;]*", plain)))
    return _ESCAPE.sub(spell, text)


def is_amd_assembly(text: str) -> bool:
    """It starts a line with one of AMD's mnemonics, or is a comment in AMD's style."""
    return _AMD_INSTRUCTION.search(text) is not None


def is_blank(text: str) -> bool:
    return all(word.text == ";" for word in words(text))


def for_amd(constraints: str, *, is_blank: bool) -> str:
    """The same for AMD's code generator. A value that is only hidden needs a vector register."""

    def respell(match: re.Match[str]) -> str:
        is_register = is_blank and match[2] in _REGISTER_BITS
        return match[1] + ("v" if is_register else AMD_CONSTRAINTS.get(match[2], match[2]))

    return ",".join(re.sub(r"^([=&]*)(\w+)$", respell, word) for word in constraints.split(","))
