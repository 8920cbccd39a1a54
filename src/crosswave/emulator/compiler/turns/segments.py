"""Cuts a kernel into segments: stretches with no barrier, one way in and one way out.

All threads of a block must reach a segment together. Then each wave can run through it in turn, and
the branches between segments need be taken only once.
"""

from dataclasses import dataclass
from itertools import islice

from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.order import Layout, lay_out
from crosswave.emulator.compiler.analysis.shapes import VARYING, Shape, flat
from crosswave.emulator.compiler.scalar import Block, Function, Op, bits_of, is_elementwise


@dataclass
class Segment:
    """Lanes leave by the branch of the last block, or else all for the block `target`."""

    blocks: list[Block]
    target: Block | None


class _BlockFlow(Flow):
    """Follows a block as if it were one wave: a value is the same in all threads, or varying."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, 1, 0)

    def shape_of(self, op: Op) -> Shape:
        is_alike = all(self.shapes[arg] is not VARYING for arg in op.args)
        if is_alike and (is_elementwise(op) or op.opcode == "load"):
            return flat(bits_of(op.type), 1, 1)
        return VARYING

    def has_all_threads(self, block: Block) -> bool:
        return self.plans[block].mask_owner is self.layout.order[0] and not block.is_dead_end


def find_segments(function: Function, layout: Layout) -> list[Segment]:
    """None at all, if some threads may miss a barrier. It splits blocks at barriers either way."""
    for block in layout.order:
        _split_at_barriers(block)
    flow = _BlockFlow(lay_out(function))
    segments, start = [], 0
    while start < len(flow.layout.order):
        if not (segment := _longest_segment(flow, start)):
            return []
        segments.append(segment)
        start += len(segment.blocks)
    return segments


def _split_at_barriers(block: Block) -> None:
    """Each barrier comes to be first in a block that has one predecessor."""
    for index in reversed([n for n, op in enumerate(block.ops) if op.opcode == "barrier"]):
        rest = Block(ops=block.ops[index:], is_dead_end=block.is_dead_end)
        del block.ops[index:]
        block.hand_branch_to(rest)
        block.link(rest)


def _longest_segment(flow: _BlockFlow, start: int) -> Segment | None:
    order, position = flow.layout.order, flow.layout.position
    if not flow.has_all_threads(first := order[start]):
        return None
    leaving: dict[Block, list[Block]] = {}  # The sources of the edges to each block outside.
    end, target, last_source = start, None, start
    for block in islice(order, start, None):
        if block is not first:
            sources = [position[source] for source in block.predecessors]
            if min(sources) < start or (block.ops and block.ops[0].opcode == "barrier"):
                break
            last_source = max(last_source, *sources)
            del leaving[block]
        for successor in block.successors:
            if not start < position[successor] <= position[block]:
                leaving.setdefault(successor, []).append(block)
        if position[block] < last_source or not all(map(flow.has_all_threads, leaving)):
            continue
        branches_as_one = flow.has_all_threads(block) and not flow.plans[block].is_divergent
        if branches_as_one and all(sources == [block] for sources in leaving.values()):
            end, target = position[block] + 1, None
        elif not block.successors and not block.is_dead_end:
            break
        elif len(leaving) == 1:
            end, target = position[block] + 1, next(iter(leaving))
    return Segment(order[start:end], target) if end > start else None
