"""Finds where a thread that passes by a barrier, or by a warp's mask, shows that it is alive."""

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.observe.warp_size import NOTES
from crosswave.emulator.compiler.opcodes import EFFECTS
from crosswave.emulator.compiler.scalar import Block, Op
from crosswave.llvm.graphs import closure


def first_effect(block: Block) -> Op | None:
    return None if block.is_dead_end else next(filter(_has_effect, block.ops), None)


def _has_effect(op: Op) -> bool:
    return op.opcode in EFFECTS and op.opcode != "fence" and op.name not in NOTES


def rejoining_blocks(layout: Layout, block: Block, within_loops: bool) -> list[Block]:
    """The first blocks with an effect after `block`, of those that can be reached without it.

    Those of its own loop count only `within_loops`: other waves may be there a turn earlier.
    """
    before = closure(block.predecessors, lambda other: other.predecessors)
    entry = layout.order[0]
    around = closure([entry], lambda other: [] if other is block else other.successors)

    def is_rejoining(other: Block) -> bool:
        is_later = layout.position[other] > layout.position[block]
        if other in before and not (within_loops and is_later and other in around):
            return False
        return (other in around or block in before) and first_effect(other) is not None

    reached = closure(
        block.successors, lambda other: [] if is_rejoining(other) else other.successors
    )
    return sorted(filter(is_rejoining, reached), key=layout.position.__getitem__)
