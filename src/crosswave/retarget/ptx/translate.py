"""Translates the text of one `asm` template to C++ statements.

Every register becomes a 64-bit variable, every instruction a call, and every label a local one.
The variables are all declared first, so that no jump passes a declaration.
"""

import re
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crosswave.retarget.ptx import forms
from crosswave.retarget.ptx.operands import CARRY, PREDICATE, Call, WrongShape
from crosswave.retarget.ptx.syntax import (
    Brace,
    Declaration,
    Instruction,
    Item,
    Label,
    Refusal,
    parse,
)
from crosswave.retarget.ptx.vectors import with_elements

_VECTORS = {"v2": 2, "v4": 4, "v8": 8}
_NOT_IN_HIP = "HIP has no barrier for part of a block, so build this file as CUDA, with Crosswave"


@dataclass(frozen=True)
class Translation:
    """`scopes` are those still open at the end, outermost first, with each register's variable."""

    code: str
    scopes: Sequence[dict[str, str]] = ()

    @property
    def left_open(self) -> dict[str, str]:
        return dict(ChainMap(*reversed(self.scopes)))


def translate(
    text: str,
    visible: dict[str, str],
    prefix: str,
    *,
    shares: bool,
    scopes: Sequence[dict[str, str]] = ({},),
    is_port: bool = False,
) -> Translation:
    """`visible` maps operands and earlier registers to variables. New ones start with `prefix`.

    With `shares`, the caller declares the registers left open, for later statements to use.
    `scopes` are those that earlier statements left open, which this one may close.
    """
    items = parse(text)
    writer = _Writer(items, ChainMap(*map(dict, reversed(scopes)), visible), prefix, is_port)
    body = " ".join(filter(None, map(writer.write, items)))
    still_open = [dict(scope) for scope in writer.registers.maps[-2::-1]] if shares else []
    kept = {variable for scope in still_open for variable in scope.values()}

    lines = [f"__label__ {label};" for label in dict.fromkeys(writer.jumps_to)]
    own = [variable for variable in writer.variables if variable not in kept]
    lines += [declaration(own)] if own else []
    for label in writer.labels.values():
        if label not in writer.jumps_to:
            body = body.replace(f"{label}:;", "")
    if writer.uses_carry:
        # A chain of carries often spans statements, and even functions.
        lines.append(f"bool& {CARRY} = cw_ptx::carry_flag();")
    return Translation(" ".join([*lines, body]), still_open)


def declaration(variables: list[str]) -> str:
    return f"__attribute__((unused)) cw_ptx::Register {', '.join(variables)};"


class _Writer:
    def __init__(
        self, items: list[Item], registers: ChainMap[str, str], prefix: str, is_port: bool
    ) -> None:
        self.prefix, self.is_port = prefix, is_port
        self.registers = registers
        self.variables: list[str] = []
        self.jumps_to: list[str] = []
        self.uses_carry = False
        # A scope is known by the numbers of the braces around it. A jump may precede its label.
        self.scope: tuple[int, ...] = ()
        self.braces = 0
        self.labels: dict[tuple[tuple[int, ...], str], str] = {}
        for item in items:
            if isinstance(item, Brace):
                self._move(item)
            elif isinstance(item, Label):
                self._define(item.name)
        self.scope, self.braces = (), 0

    def _move(self, brace: Brace) -> None:
        self.braces += 1
        self.scope = (*self.scope, self.braces) if brace.opens else self.scope[:-1]

    def _define(self, name: str) -> None:
        if (self.scope, name) in self.labels:
            raise Refusal(f"the label '{name}' is defined twice; rename one")
        self.labels[self.scope, name] = f"{self.prefix}_label{len(self.labels)}"

    def write(self, item: Item) -> str:
        if isinstance(item, Brace):
            if item.opens:
                self.registers = self.registers.new_child()
            elif len(self.registers.maps) > 2:
                self.registers = self.registers.parents
            self._move(item)
            return ""
        if isinstance(item, Declaration):
            suffix = PREDICATE if item.are_predicates else ""
            for name in item.names:
                self.registers[name] = f"{self.prefix}_{len(self.variables)}{suffix}"
                self.variables.append(self.registers[name])
            return ""
        if isinstance(item, Label):
            return f"{self.labels[self.scope, item.name]}:;"
        code = self._jump(item) if item.opcode in ("bra", "bra.uni") else self._call(item)
        if item.guard:
            return f"if ({Call(self.registers.get).source(item.guard)}.bits) {code}"
        return code

    def _jump(self, instruction: Instruction) -> str:
        name = "".join(w.text for a in instruction.arguments for e in a.expressions for w in e)
        for depth in range(len(self.scope), -1, -1):
            if label := self.labels.get((self.scope[:depth], name)):
                self.jumps_to.append(label)
                return f"goto {label};"
        raise Refusal(f"the label '{name}' is not in this asm statement; join the statements")

    def _call(self, instruction: Instruction) -> str:
        arguments = [with_elements(a, self.registers.get) for a in instruction.arguments]
        if ".L2::cache_hint" in instruction.opcode:  # The policy comes last, and changes no result.
            del arguments[-1:]
        instruction = replace(instruction, arguments=tuple(arguments))
        for match in forms.matches(instruction.opcode):
            try:
                return self._call_as(match, instruction)
            except WrongShape:
                continue
        root = instruction.opcode.partition(".")[0]
        advice = forms.advice(root, "check them against the PTX ISA")
        raise Refusal(f"'{instruction.opcode}' is not supported with these operands; {advice}")

    def _call_as(self, match: forms.Match, instruction: Instruction) -> str:
        form, call = match.form, Call(self.registers.get)
        shapes = [shape for shape in form.operands if shape != "carry"]
        if shapes[-1:] == ["s?"]:
            shapes[-1:] = ["s"] * (len(shapes) == len(instruction.arguments))
        if len(shapes) != len(instruction.arguments):
            raise WrongShape
        for spelling, argument in zip(shapes, instruction.arguments, strict=True):
            shape, _, length = spelling.partition("*")
            lengths = [int(length)] if length else _lengths(match)
            if shape in ("{d}", "{s}") and len(argument.expressions) not in lengths:
                raise WrongShape
            call.add(shape, argument)
        if self.is_port and form.function.startswith("counted_"):
            raise Refusal(f"'{instruction.opcode}' has a number of threads; {_NOT_IN_HIP}")
        if "carry" in form.operands:
            self.uses_carry = True
            call.arguments.insert(0, CARRY)

        opcode = [re.sub(r"^(v.*)[24]$", r"\1", form.opcode)] if form.passes_opcode else []
        modifiers = ", ".join(f"cw_ptx::mod_{word}" for word in (*opcode, *match.modifiers))
        parameters = [f"cw_ptx::With<{modifiers}>", *(f"cw_ptx::type_{t}" for t in match.types)]
        if form.function == "unpack":
            parameters.append(str(len(call.targets)))
        code = f"cw_ptx::op_{form.function}<{', '.join(parameters)}>({', '.join(call.arguments)})"
        if any(shape.startswith(("d|p", "{d}")) for shape in shapes):
            return f"{code}.into({', '.join(call.targets)});"
        return f"{call.targets[0]} = {code};" if call.targets else f"{code};"


def _lengths(match: forms.Match) -> list[int]:
    """A memory access states the length of its vector. `mov` packs any even split."""
    if match.form.function in ("pack", "unpack"):
        return [n for n in (2, 4) if int(match.types[0][1:]) >= 8 * n]
    return [next((_VECTORS[word] for word in match.modifiers if word in _VECTORS), 1)]
