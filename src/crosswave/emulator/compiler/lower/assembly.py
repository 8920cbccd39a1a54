"""Lowers AMD's inline assembly: barriers, and instructions that only wait or advise.

The assembler has accepted the text, so each line holds at most one instruction.
Source: AMD's instruction set manuals, and LLVM's language reference for the constraints.
"""

import re

from crosswave.emulator.compiler.idle_instructions import (
    BARRIERS,
    HINTS,
    INVALIDATIONS,
    WAITS,
    barrier,
)
from crosswave.emulator.compiler.llvm.model import Instruction
from crosswave.emulator.compiler.lower.instructions import regroup
from crosswave.emulator.compiler.lower.scope import Leaves, Scope, leaf_types
from crosswave.emulator.compiler.scalar import Op

# To this assembler a semicolon starts a comment. It does not separate statements.
_COMMENT = re.compile(r"/\*.*?\*/|(?:;|//|^[ \t]*#)[^\r\n]*", re.DOTALL | re.MULTILINE)
_OPERAND = re.compile(r"\$\{?(\d+)(?::\w\})?")
_WITHOUT_EFFECT = re.compile("|".join([WAITS, INVALIDATIONS, HINTS]))
_BARRIER = re.compile(BARRIERS)


def _statements(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _COMMENT.sub(" ", text).splitlines())))


def needs_machine_code(text: str) -> bool:
    """Whether it has an instruction that is refused here."""
    mnemonics = {statement.lower().split()[0] for statement in _statements(text)}
    return not all(_WITHOUT_EFFECT.fullmatch(m) or _BARRIER.fullmatch(m) for m in mnemonics)


def lower_assembly(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    constraints = [c for c in call.labels if c and not c.startswith("~")]
    # An output is a part of the result, unless it lies in memory: then its address is an operand.
    outputs = [n for n, c in enumerate(constraints) if c.startswith("=") and "*" not in c]
    given = dict(
        zip((n for n in range(len(constraints)) if n not in outputs), operands, strict=True)
    )

    for statement in _statements(call.detail):
        _statement(b, statement, given)
    if "~{memory}" in call.labels:
        b.append(Op("fence", "void", name="wave", flags=frozenset({"clobber"})))

    tied = {int(c): given[n] for n, c in enumerate(constraints) if c.isdigit()}
    results = []
    types = call.type.members if len(outputs) > 1 else [call.type]
    for n, type_ in zip(outputs, types, strict=False):
        if n in tied:
            results += regroup(b, tied[n], leaf_types(type_))
        elif "{" in constraints[n]:
            raise b.unsupported(f'inline assembly that reads a register by "{constraints[n]}"')
        else:  # No instruction has written it.
            results += [Op("undef", leaf) for leaf in leaf_types(type_)]
    return results


def _statement(b: Scope, statement: str, given: dict[int, Leaves]) -> None:
    mnemonic, *rest = statement.lower().split(maxsplit=1)
    if _BARRIER.fullmatch(mnemonic):
        barrier(b, mnemonic, _number("".join(rest), given))
    elif not _WITHOUT_EFFECT.fullmatch(mnemonic):
        raise b.unsupported(
            f'the inline assembly "{statement}"',
            "use a compiler builtin in its place, or run it as machine code",
        )


def _number(text: str, given: dict[int, Leaves]) -> int | None:
    if operand := _OPERAND.fullmatch(text):
        leaves = given.get(int(operand[1]))
        return leaves[0].signed if leaves and leaves[0].is_const else None
    return -1 if text in ("-1", "0xffff", "0xffffffff") else None
