"""Puts the accesses that only some lanes make behind branches, as the scalar form has it."""

from dataclasses import dataclass, field, replace

from crosswave.emulator.compiler.llvm.types import CONSTANT
from crosswave.emulator.compiler.opcodes import EFFECTS, TILES
from crosswave.emulator.compiler.scalar import Block, Op

_PARTIAL = frozenset({"partial"})


@dataclass
class _Run:
    """Accesses that share a branch. `later` has what needs their results, and must follow."""

    lanes: Op
    accesses: list[Op] = field(default_factory=list)
    later: list[Op] = field(default_factory=list)
    pending: set[Op] = field(default_factory=set)


def branch_around_accesses(block: Block, predicates: dict[Op, Op]) -> None:
    ops, block.ops = block.ops, []
    run: _Run | None = None
    for op in ops:
        lanes = predicates.get(op)
        waits = run is not None and not run.pending.isdisjoint(op.args)
        is_ordered = op.opcode in EFFECTS or (op.opcode == "load" and op.space != CONSTANT)
        if run and is_ordered and (lanes is not run.lanes or waits):
            block, run = _close(block, run), None
        if lanes:
            run = run or _Run(lanes)
            run.accesses.append(op)
            run.pending.add(op)
        elif run and (waits or op.opcode in TILES):
            run.later.append(op)
            run.pending.add(op)
        else:
            block.ops.append(op)
    if run:
        _close(block, run)


def _close(block: Block, run: _Run) -> Block:
    inside, after = Block(), Block(ops=run.later)
    block.hand_branch_to(after)
    block.condition = run.lanes
    for source, target in ((block, inside), (block, after), (inside, after)):
        source.link(target)
    for op in run.accesses:
        inside.ops.append(access := replace(op))
        if op.type != "void":  # What used the access now uses its phi.
            op.opcode, op.args, op.flags = "phi", [Op("undef", op.type), access], _PARTIAL
            op.name = ""
            after.phis.append(op)
    return after
