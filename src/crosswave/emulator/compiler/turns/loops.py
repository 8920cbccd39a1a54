"""Rewrites a kernel so that each of its segments is a loop over the block's waves.

A value that a later segment needs is used as it is if all waves share it, computed again if that is
cheap, and otherwise kept in a slot. A phi between segments that is kept gets the name KEPT, and
stays only so that `Flow` finds its shape.
"""

from collections import defaultdict
from dataclasses import replace

from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.lower.memory import is_launch_field
from crosswave.emulator.compiler.opcodes import CHEAP, EXTENSIONS, LINEAR, OF_THE_WAVE
from crosswave.emulator.compiler.scalar import Block, Function, Op, is_elementwise, users_of
from crosswave.emulator.compiler.turns.segments import Segment
from crosswave.llvm.graphs import closure

KEPT = "kept"

_ADDRESSING = LINEAR - {"sub"} | EXTENSIONS
_TOO_DEAR = 16  # Operations, to compute a value again.
_DEEPEST_ADDRESS = 4
_MOST_UNROLLED, _MOST_UNROLLED_IN_ALL = 1_000, 5_000  # Vector operations.


def loop_over_waves(function: Function, segments: list[Segment], count: int, parts: int) -> None:
    """There are `count` waves, and a value of one takes `parts` registers."""
    for segment in segments:
        if segment.target:
            segment.blocks.append(_join(segment.blocks, segment.target))
    crossings = _Crossings([segment.blocks for segment in segments])
    loops = [_Loop(segment.blocks, crossings) for segment in segments]
    copies = [
        _copy_on_edge(source, first, crossings)
        for first in (segment.blocks[0] for segment in segments)
        if any(phi.name == KEPT for phi in first.phis)
        for source in list(first.predecessors)
    ]
    room = _MOST_UNROLLED_IN_ALL
    for loop in loops:
        loop.localise()
        size = count * parts * sum(len(block.ops) for block in loop.blocks)
        if size <= min(room, _MOST_UNROLLED) and any(map(_branches_by_thread, loop.blocks)):
            loop.blocks[0].unrolls, room = True, room - size
    starts = [loop.close(count) for loop in (*loops, *copies)]
    function.entry, function.waves = starts[0], count


def _branches_by_thread(block: Block) -> bool:
    """Unrolled, such a branch is decided for each wave at compile time, as are its masks."""
    if not block.condition:
        return False
    inputs = closure([block.condition], lambda op: op.args * is_elementwise(op))
    leaves = {op.opcode for op in inputs if not op.args or not is_elementwise(op)}
    return leaves - {"const", "table"} == {"thread"}


def _join(blocks: list[Block], target: Block) -> Block:
    """A new block, in which the edges from those blocks to the target meet first."""
    inside, join = set(blocks), Block()
    mine = [n for n, source in enumerate(target.predecessors) if source in inside]
    for phi in target.phis:
        join.phis.append(Op("phi", phi.type, [phi.args[n] for n in mine]))
        phi.args = [arg for n, arg in enumerate(phi.args) if n not in mine] + join.phis[-1:]
    join.predecessors = [target.predecessors[n] for n in mine]
    for source in join.predecessors:
        source.successors[source.successors.index(target)] = join
    target.predecessors = [source for source in target.predecessors if source not in inside]
    join.link(target)
    return join


class _Crossings:
    """What is known of each value, for when another segment needs it.

    `own` has those that may differ between waves. A load is one, as memory changes between turns.
    """

    def __init__(self, segments: list[list[Block]]) -> None:
        between = {phi for blocks in segments for phi in blocks[0].phis}
        self.segment_of = {
            op: blocks
            for blocks in segments
            for block in blocks
            for op in (*block.phis, *block.ops)
            if op not in between
        }
        users = users_of((*self.segment_of, *between))
        self.own = closure(filter(_is_the_waves_own, self.segment_of), users.__getitem__)
        for phi in between & self.own:
            phi.name = KEPT
        self.operands = {op: list(op.args) for op in self.own}
        self.kept: set[Op] = set()
        self.costs = defaultdict[Op, int](lambda: _TOO_DEAR)
        for op in self.segment_of:
            if op.opcode in CHEAP:
                cost = 1 + sum(self.costs[arg] for arg in op.args if arg in self.own)
                self.costs[op] = min(cost, _TOO_DEAR)


def _is_the_waves_own(op: Op) -> bool:
    if op.opcode != "load":
        return not is_elementwise(op)
    return "volatile" in op.flags or not is_launch_field(op.args[0])


class _Loop:
    """One segment. `wave` counts its turns."""

    def __init__(self, blocks: list[Block], crossings: _Crossings) -> None:
        self.blocks, self.crossings, self.wave = blocks, crossings, Op("phi", "i32")
        self._before = Block()
        self._fetched: dict[tuple[Block, Op], Op] = {}

    def localise(self) -> None:
        """Makes it use only what it computes itself, or what all waves share."""
        for block in self.blocks:
            old, block.ops = block.ops, []
            for op in old:
                if op not in self.crossings.own:
                    self._before.ops.append(op)  # Harmless, even if no lane would have run it.
                # The waves now run in sequence, which orders all that a block does.
                elif op.opcode != "barrier" and (op.opcode != "fence" or op.name == "device"):
                    self._append(block, op, [self.fetch(block, arg) for arg in op.args])
            block.condition = block.condition and self.fetch(block, block.condition)
            for successor in block.successors:
                index = successor.predecessors.index(block)
                for phi in successor.phis:
                    if self.crossings.segment_of.get(phi) is self.blocks:
                        phi.args[index] = self.fetch(block, phi.args[index])

    def fetch(self, block: Block, value: Op, depth: int = 0) -> Op:
        """The value as the end of the block can have it."""
        known = self.crossings
        if value not in known.own or known.segment_of.get(value) is self.blocks:
            return value
        if (block, value) not in self._fetched:
            # How an address is formed decides how it is accessed.
            is_address = value.type == "i64" and value.opcode in _ADDRESSING
            if known.costs[value] < _TOO_DEAR or (is_address and depth < _DEEPEST_ADDRESS):
                op = replace(value)
                args = [self.fetch(block, arg, depth + 1) for arg in known.operands[value]]
            else:
                op, args = Op("kept", value.type), [self.wave, value]
                known.kept.add(value)
            self._fetched[block, value] = self._append(block, op, args)
        return self._fetched[block, value]

    def _append(self, block: Block, op: Op, args: list[Op]) -> Op:
        op.args = [self.wave] if op.opcode in OF_THE_WAVE else args
        block.ops.append(op)
        return op

    def close(self, count: int) -> Block:
        """Makes it a loop, once all segments have said what they need. Gives the block before."""
        for block in self.blocks:
            old, block.ops = block.ops, []
            for op in (*block.phis, *old):
                block.ops += [op] * (op.opcode != "phi")
                if op in self.crossings.kept and op.name != KEPT:
                    block.ops.append(Op("keep", "void", [self.wave, op, op]))
        first, last = self.blocks[0], self.blocks[-1]
        latch, after = Block(), Block()
        last.hand_branch_to(after)
        before = self._before
        before.phis, before.predecessors = first.phis, first.predecessors
        for source in before.predecessors:
            source.successors[source.successors.index(first)] = before
        first.phis, first.predecessors = [self.wave], []
        b = Builder(latch)
        self.wave.args = [const("i32", 0), b.add(self.wave, 1)]
        latch.condition = b.compare("ne", self.wave.args[1], count)
        for source, target in ((before, first), (last, latch), (latch, first), (latch, after)):
            source.link(target)
        return before


def _copy_on_edge(source: Block, target: Block, crossings: _Crossings) -> _Loop:
    """A new segment, which fills the slots of the target's phis."""
    block = Block(predecessors=[source], successors=[target])
    index = target.predecessors.index(source)
    source.successors[source.successors.index(target)] = target.predecessors[index] = block
    loop = _Loop([block], crossings)
    phis = [phi for phi in target.phis if phi.name == KEPT and phi.args[index].opcode != "undef"]
    keeps = [Op("keep", "void", [loop.wave, p, loop.fetch(block, p.args[index])]) for p in phis]
    block.ops += keeps
    return loop
