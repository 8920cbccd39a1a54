"""Places the kept values in each wave's slots. A phi shares one with its operands where it can."""

from collections import defaultdict

from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.analysis.shapes import VARYING, Shape
from crosswave.emulator.compiler.llvm.types import align_up
from crosswave.emulator.compiler.opcodes import SLOTS
from crosswave.emulator.compiler.scalar import Block, Function, Op, bits_of
from crosswave.emulator.compiler.turns.loops import KEPT

SLOT_ALIGNMENT = 64


def assign_slots(function: Function, flow: Flow, lanes: int) -> None:
    """`lanes` fill a register."""
    accesses = {
        block: [op for op in block.ops if op.opcode in SLOTS] for block in flow.layout.order
    }
    owner = _share_slots(accesses, flow)
    places: dict[Op, int] = {}
    for block, own in accesses.items():
        block.phis = [phi for phi in block.phis if phi.name != KEPT]
        for op in own:
            if (value := owner[op.args[1]]) not in places:
                size = _slot_bytes(value, flow.shapes[value], max(lanes, flow.shapes.width))
                places[value] = align_up(function.slot_bytes, min(size, SLOT_ALIGNMENT))
                function.slot_bytes = places[value] + size
            op.number = places[value]
        needless = {op for op in own if owner.get(_copied(op)) is owner[op.args[1]]}
        block.ops = [op for op in block.ops if op not in needless]
    function.slot_bytes = align_up(function.slot_bytes, SLOT_ALIGNMENT)


def element_bytes(type_: str) -> int:
    """A lane's room in a slot. A bit takes as much as in a mask on any host."""
    return 4 if type_ == "i1" else 1 << (align_up(bits_of(type_), 8) // 8 - 1).bit_length()


def _slot_bytes(value: Op, shape: Shape, width: int) -> int:
    count = len(shape.offsets) // shape.chunk if shape.is_chunked else width
    return element_bytes(value.type) * count


def _copied(op: Op) -> Op | None:
    """The value from whose slot a phi's is filled."""
    is_copy = op.opcode == "keep" and op.args[2].opcode == "kept"
    return op.args[2].args[1] if is_copy else None


def _share_slots(accesses: dict[Block, list[Op]], flow: Flow) -> dict[Op | None, Op]:
    """For each value, the one whose slot it uses."""
    ops = [op for own in accesses.values() for op in own]
    clashes = _find_clashes(accesses, flow.layout)
    groups = {op.args[1]: [op.args[1]] for op in ops}
    for op in ops:
        phi, source = op.args[1], _copied(op)
        if source is None or not (flow.shapes[phi] is flow.shapes[source] is VARYING):
            continue
        mine, theirs = groups[phi], groups[source]
        if mine is not theirs and all(clashes[value].isdisjoint(theirs) for value in mine):
            mine += theirs
            groups |= dict.fromkeys(theirs, mine)
    return {value: group[0] for value, group in groups.items()}


def _find_clashes(accesses: dict[Block, list[Op]], layout: Layout) -> dict[Op, set[Op]]:
    """Two values clash if one is written while the other is still to be read."""
    copied = {v for own in accesses.values() for op in own if _copied(op) for v in _ends(op)}
    turns = {op.args[0] for own in accesses.values() for op in own}
    live_in = defaultdict[Block, set[Op]](set)
    clashes = defaultdict[Op, set[Op]](set)
    unsettled = bool(copied)
    while unsettled:
        unsettled = False
        for block in reversed(layout.order):
            # The edge back to the start of a segment is taken by the next wave, not by this one.
            onward = (
                successor
                for successor in block.successors
                if layout.position[successor] > layout.position[block]
                or turns.isdisjoint(successor.phis)
            )
            live = {value for successor in onward for value in live_in[successor]}
            for op in reversed(accesses[block]):
                if (value := op.args[1]) not in copied:
                    continue
                if op.opcode == "kept":
                    live.add(value)
                    continue
                live.discard(value)
                for other in live - {_copied(op)} - clashes[value]:
                    clashes[value].add(other)
                    clashes[other].add(value)
            unsettled |= live != live_in[block]
            live_in[block] = live
    return clashes


def _ends(copy: Op) -> tuple[Op, Op]:
    return copy.args[1], copy.args[2].args[1]
