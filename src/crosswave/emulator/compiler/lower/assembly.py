"""Lowers AMD's inline assembly: barriers, and instructions that only wait or advise.

The assembler has accepted the text, so each line holds at most one instruction.
Source: AMD's instruction set manuals, and LLVM's language reference for the constraints.
"""

import re

from crosswave.emulator.compiler.llvm.model import Instruction
from crosswave.emulator.compiler.lower.instructions import regroup
from crosswave.emulator.compiler.lower.scope import Leaves, Scope, leaf_types
from crosswave.emulator.compiler.scalar import Op

# To this assembler a semicolon starts a comment. It does not separate statements.
_COMMENT = re.compile(r"/\*.*?\*/|(?:;|//|^[ \t]*#)[^\r\n]*", re.DOTALL | re.MULTILINE)
_OPERAND = re.compile(r"\$\{?(\d+)(?::\w\})?")
_COUNTERS = ("load", "store", "ds", "km", "exp", "sample", "bvh")
# Here each access is complete, and in no cache, before the next instruction starts.
_WITHOUT_EFFECT = frozenset(
    {"s_waitcnt", "s_waitcnt_depctr", "s_wait_idle", "s_wait_alu", "s_delay_alu"}
    | {f"s_waitcnt_{counter}cnt" for counter in ("vm", "vs", "exp", "lgkm")}
    | {f"s_wait_{counter}cnt" for counter in (*_COUNTERS, "loadcnt_ds", "storecnt_ds")}
    | {"s_nop", "v_nop", "s_sleep", "s_setprio", "s_incperflevel", "s_decperflevel"}
    | {"s_icache_inv", "s_dcache_inv", "s_dcache_inv_vol", "s_dcache_wb", "s_dcache_wb_vol"}
    | {"buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_gl0_inv", "buffer_gl1_inv"}
    | {"buffer_inv", "buffer_invl2", "buffer_wbl2", "global_inv", "global_wb", "global_wbinv"}
)
_BLOCK_BARRIER = -1


def split_barrier(b: Scope, number: int | None, waits: bool) -> None:
    """RDNA4 signals and then waits. To arrive only at the wait is one of the orders it allows."""
    if number != _BLOCK_BARRIER:
        raise b.unsupported("barriers other than -1, which is the whole block's")
    if waits:
        b.append(Op("barrier", "void"))


def _statements(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _COMMENT.sub(" ", text).splitlines())))


def needs_machine_code(text: str) -> bool:
    """Whether it has an instruction that is refused here."""
    mnemonics = {statement.lower().split()[0] for statement in _statements(text)}
    return not mnemonics <= _WITHOUT_EFFECT | {"s_barrier", "s_barrier_signal", "s_barrier_wait"}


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
    if mnemonic == "s_barrier":
        b.append(Op("barrier", "void"))
    elif mnemonic in ("s_barrier_signal", "s_barrier_wait"):
        split_barrier(b, _number("".join(rest), given), mnemonic == "s_barrier_wait")
    elif mnemonic not in _WITHOUT_EFFECT:
        raise b.unsupported(
            f'the inline assembly "{statement}"',
            "use a compiler builtin in its place, or run it as machine code, without the checks",
        )


def _number(text: str, given: dict[int, Leaves]) -> int | None:
    if operand := _OPERAND.fullmatch(text):
        leaves = given.get(int(operand[1]))
        return leaves[0].signed if leaves and leaves[0].is_const else None
    return _BLOCK_BARRIER if text in ("-1", "0xffff", "0xffffffff") else None
