"""Makes a C++ function of each `asm` statement, as the statements of a function follow each other.

Each parameter is a 64-bit register: an operand, a register that outlives its statement, or the
address of a variable that the text names. The result is a vector of those that may have changed.
"""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count

from crosswave.retarget.ptx.operands import PREDICATE
from crosswave.retarget.ptx.syntax import Instruction, Refusal, parse, words
from crosswave.retarget.ptx.translate import translate
from crosswave.toolchain.cache import digest

_VARIABLE = re.compile(r"\bcw_(?:operand|kept|own_|symbol)\d+\w*")
_OF_32_LANES = re.compile(
    r"(shfl|activemask|match|w?mma|(ld|st|mov)matrix)\..*|vote\..*ballot.*|%lanemask_.."
)
# The checkers take the lines of a file in this folder for a library's, and not for the user's.
_START = """#line 1 "/include/crosswave/ptx/statements"
#define CW_STATEMENT extern "C" __device__ __attribute__((always_inline))
"""


@dataclass(frozen=True)
class Kept:
    """A register that later statements can use."""

    number: int
    is_predicate: bool


@dataclass(frozen=True)
class Upper:
    """The second half of an operand of 128 bits."""

    number: int


# An operand's number, a register, or a variable's name.
Slot = int | Upper | Kept | str


@dataclass(frozen=True)
class Function:
    """`assumes_32_lanes` is an opcode or register of the statement that does, if any."""

    name: str
    source: str
    parameters: list[Slot]
    results: list[Slot]
    assumes_32_lanes: str


@dataclass(frozen=True)
class Statement:
    """`wide` are the operands of 128 bits."""

    text: str
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    clobbers_memory: bool
    wide: tuple[int, ...]


class Statements:
    """Those of one function, in order. `variables` says which of the module's are shared."""

    def __init__(self, variables: Mapping[str, bool]) -> None:
        self._variables = variables
        self._scopes: list[dict[str, Kept]] = [{}]
        self._numbers = count()
        self.left_open: set[str] = set()

    def translate(self, statement: Statement) -> Function:
        slots: dict[str, Slot] = {}

        def variable(kind: str, slot: Slot, suffix: str = "") -> str:
            slots[name := f"cw_{kind}{len(slots)}{suffix}"] = slot
            return name

        def parts(number: int) -> dict[str, Slot]:
            if number in statement.wide:
                return {f"%{number}.x": number, f"%{number}.y": Upper(number)}
            return {f"%{number}": number}

        operands = (part for n in statement.outputs + statement.inputs for part in parts(n).items())
        visible = {name: variable("operand", slot) for name, slot in operands}
        symbols = [name for name in _names(statement.text) if name in self._variables]
        visible |= {name: variable("symbol", name) for name in symbols}
        scopes = [
            {
                name: variable("kept", kept, PREDICATE * kept.is_predicate)
                for name, kept in s.items()
            }
            for s in self._scopes
        ]
        translation = translate(statement.text, visible, "cw_own", shares=True, scopes=scopes)
        used = dict.fromkeys(_VARIABLE.findall(translation.code))
        shared = {s for s in symbols if self._variables[s] and visible[s] in used}
        _check_spaces(statement.text, shared)

        registers = {name: slot for name, slot in slots.items() if isinstance(slot, Kept)}
        for name in (name for scope in translation.scopes for name in scope.values()):
            if name not in registers:
                slots[name] = registers[name] = Kept(next(self._numbers), name.endswith(PREDICATE))
        self._scopes = [{n: registers[v] for n, v in s.items()} for s in translation.scopes]
        self.left_open.update(*self._scopes)

        outputs = [visible[name] for n in statement.outputs for name in parts(n)]
        parameters = [*outputs, *(name for name in used if name in slots and name not in outputs)]
        results = [*outputs, *(name for name in parameters if name in registers)]
        name, source = _source(translation.code, parameters, results, statement.clobbers_memory)
        narrow = next(filter(_OF_32_LANES.fullmatch, _names(statement.text)), "")
        taken, given = ([slots[name] for name in names] for names in (parameters, results))
        return Function(name, source, taken, given, narrow)


def unit(definitions: list[str]) -> str:
    text = "\n".join(definitions)
    return "#include <crosswave/ptx/wmma.h>\n" * ("op_wmma_" in text) + _START + text


@cache
def _names(text: str) -> list[str]:
    return list(dict.fromkeys(word.text for word in words(text) if word.kind == "name"))


def _check_spaces(text: str, shared: Container[str]) -> None:
    for item in parse(text) if shared else ():
        if not isinstance(item, Instruction) or ".shared" in item.opcode:
            continue
        for argument in (a for a in item.arguments if a.brackets == "["):
            if name := next((w.text for w in argument.expressions[0] if w.text in shared), None):
                raise Refusal(f"'{item.opcode}' names the shared variable '{name}'; add .shared")


def _source(code: str, parameters: list[str], results: list[str], fences: bool) -> tuple[str, str]:
    """The function's name, which is the same for the same statement, and its definition."""
    lines = [f"cw_ptx::Register {name} = bits{n};" for n, name in enumerate(parameters)]
    lines.append(f"{{ {code} }}")
    if fences:  # Keeps the compiler from moving accesses across, or out of a loop that polls.
        lines.append("__atomic_signal_fence(__ATOMIC_SEQ_CST);")
    values = ", ".join(f"{name}.bits" for name in results)
    if results:
        lines.append(f"return {values};" if len(results) == 1 else f"return {{{values}}};")
    kinds = {0: "void", 1: "cw_ptx::type_b64"}
    result = kinds.get(len(results), f"cw_ptx::Registers<{len(results)}>")
    signature = ", ".join(f"cw_ptx::type_b64 bits{n}" for n in range(len(parameters)))
    body = " ".join(lines)
    name = f"__cw_ptx_{digest(signature, body)}"
    return name, f"CW_STATEMENT {result} {name}({signature}) {{ {body} }}"
