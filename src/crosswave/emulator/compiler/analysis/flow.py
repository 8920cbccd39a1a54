"""Finds the shape of every value, and how a wave moves through the blocks.

A wave always runs the first block, in layout order, at which lanes are pending. Where a branch is
uniform the wave just jumps. Where it is not, lanes become pending at both targets. This analysis
follows which blocks may have pending lanes, and from where those came. That tells which phis join
lanes from different paths, and where all lanes are sure to be together again.
"""

from collections import Counter
from dataclasses import dataclass, field

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.analysis.shapes import VARYING, Shape, constant, meet, shape
from crosswave.emulator.compiler.analysis.transfer import Shapes, result_shape
from crosswave.emulator.compiler.scalar import Block, Op, bits_of

# For each block at which lanes may be pending, the latest position from which they can have come.
Pending = dict[Block, float]

_PATIENCE = 2  # How often a phi may lose known bits before it loses them all.


@dataclass
class Plan:
    """How to run one block.

    It runs with the lanes of `mask_owner`. If that is the block itself and none are pending, the
    wave goes to `skip_to`. `blends` are the successors at which other lanes may already be
    pending. `goes_to` has the next block for each successor of a uniform branch; a divergent one
    has a single entry, which does not count a back edge.
    """

    mask_owner: Block
    skip_to: Block | None
    is_divergent: bool = False
    blends: set[Block] = field(default_factory=set)
    goes_to: list[Block] = field(default_factory=list)


class Flow:
    def __init__(self, layout: Layout, width: int, block_threads: int, guards: bool = True) -> None:
        self.layout, self._block_threads = layout, block_threads
        self.shapes = Shapes(width, guards)
        self.plans: dict[Block, Plan] = {}
        self._left_behind: dict[Block, set[Block]] = {header: set() for header in layout.loops}
        self._losses: Counter[Op] = Counter()
        # The first pass assumes the best of every loop, and each later one corrects it.
        self._unsettled = True
        while self._unsettled:
            self._unsettled = False
            self._arriving: dict[Block, Pending] = {}
            self._joins: set[Block] = set()
            for block in layout.order:
                self._visit(block)

    def _visit(self, block: Block) -> None:
        position = self.layout.position
        pending = self._arriving.pop(block, {})
        pending.pop(block, None)
        # Lanes that left in an earlier iteration come from after the preheader, before the header.
        pending |= dict.fromkeys(self._left_behind.get(block, ()), position[block] - 0.5)

        anchor = self.layout.anchor.get(block)
        if anchor and all(source < position[anchor] for source in pending.values()):
            plan = Plan(self.plans[anchor].mask_owner, None)
        else:
            may_be_empty = anchor and block not in self.layout.loops
            plan = Plan(block, self._move_on(pending) if may_be_empty else None)
        self.plans[block] = plan

        for phi in block.phis:
            self._update_phi(block, phi)
        shapes = self.shapes
        for op in block.ops:
            if shapes.get(op) is not VARYING:
                shapes[op] = self.shape_of(op)
        self._leave(block, plan, pending)

    def shape_of(self, op: Op) -> Shape:
        return result_shape(op, self.shapes, self._block_threads)

    def _move_on(self, pending: Pending) -> Block:
        target = min(pending, key=self.layout.position.__getitem__)
        merged = self._arriving.setdefault(target, {})
        for block, source in pending.items():
            merged[block] = max(source, merged.get(block, source))
        return target

    def _leave(self, block: Block, plan: Plan, pending: Pending) -> None:
        here = self.layout.position[block]
        plan.is_divergent = bool(block.condition and not self.shapes[block.condition].is_uniform)
        plan.blends = {successor for successor in block.successors if successor in pending}
        self._joins |= plan.blends
        forward = [s for s in block.successors if self.layout.position[s] > here]
        if plan.is_divergent:
            pending = pending | dict.fromkeys(forward, here)
            plan.goes_to = [self._move_on(pending)]
        else:
            plan.goes_to = [
                self._move_on(pending | {successor: here}) if successor in forward else successor
                for successor in block.successors
            ]
        for header in block.successors:
            if header not in forward:
                self._close_loop(header, pending)

    def _close_loop(self, header: Block, pending: Pending) -> None:
        start = self.layout.position[header]
        left = {block for block, source in pending.items() if source >= start}
        if not left <= self._left_behind[header]:
            self._left_behind[header] |= left
            self._unsettled = True
        index = header.predecessors.index(self.layout.loops[header].latch)
        for phi in header.phis:
            old = self.shapes[phi]
            if (
                phi.args[index].opcode == "undef"
                or (new := meet(old, self.shapes[phi.args[index]])) is old
            ):
                continue
            self._losses[phi] += 1
            if self._losses[phi] > _PATIENCE and new is not VARYING:
                new = shape(new.bits, new.chunk, 0, new.offsets)
            self.shapes[phi] = new
            self._unsettled = True

    def _update_phi(self, block: Block, phi: Op) -> None:
        if block in self._joins and "partial" not in phi.flags:
            self.shapes[phi] = VARYING
            return
        loop = self.layout.loops.get(block)
        pairs = zip(block.predecessors, phi.args, strict=True)
        incoming = [
            self.shapes[arg]
            for source, arg in pairs
            if arg.opcode != "undef" and not (loop and source is loop.latch)
        ]
        if loop and phi in self.shapes:
            incoming.append(self.shapes[phi])
        result: Shape = (
            incoming[0] if incoming else constant(bits_of(phi.type), self.shapes.width, 0)
        )
        for other in incoming:
            result = meet(result, other)
        self.shapes[phi] = result
