"""Loops in which each lane walks through its own stretch of memory, as along a row of a matrix.

One turn of such a loop is a gather. Several turns together read a short row for each lane, which
is far cheaper. Where the lanes run one by one, the next lane's stretch is prefetched instead.
"""

from dataclasses import replace

from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.liveness import remove_dead_operations
from crosswave.emulator.compiler.analysis.order import Layout, Loop, lay_out
from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.builder import Builder
from crosswave.emulator.compiler.scalar import Block, Function, Op, bits_of, is_elementwise

_NO_WRAP = {"sext": "nsw", "zext": "nuw"}
_TURNS_AT_ONCE = 8
_LONGEST_BODY, _MOST_LOOPS = 40, 8
_PREFETCHED = (1024, 1088)  # Bytes ahead.


def _step(value: Op, loop: Loop, body: set[Op], flag: str = "", depth: int = 8) -> int | None:
    """How much the value grows in each turn, if that is a constant. Each step must have `flag`."""
    if value in loop.header.phis:
        following = value.args[loop.header.predecessors.index(loop.latch)]
        counts = following.opcode == "add" and following.args[0] is value
        is_exact = counts and following.args[1].is_const and flag in {"", *following.flags}
        return following.args[1].signed if is_exact else None
    if value not in body or not value.args:
        return 0 if value not in body or is_elementwise(value) else None
    if not depth or value.opcode not in (*_NO_WRAP, "add", "mul", "shl"):
        return None
    if value.opcode not in _NO_WRAP and flag not in {"", *value.flags}:
        return None
    flag = _NO_WRAP.get(value.opcode, flag)
    first, *others = (_step(arg, loop, body, flag, depth - 1) for arg in value.args)
    if first is None or not others:
        return first
    if value.opcode == "add" or first == others[0] == 0:
        return None if others[0] is None else first + others[0]
    if not (factor := value.args[1]).is_const:
        return None
    return first * factor.signed if value.opcode == "mul" else first << factor.number % 64


def walks_of(loop: Loop, layout: Layout) -> dict[Op, int]:
    """The accesses that move on by one element in each turn, with their steps in bytes."""
    body = loop.operations()
    ops = (op for block in layout.order if block in loop.blocks for op in block.ops)
    steps = {op: _step(op.args[0], loop, body) for op in ops if op.opcode in ("load", "store")}
    return {op: n for op, n in steps.items() if n and abs(n) == bits_of(op.accessed_type) // 8}


def prefetch_walks(layout: Layout) -> None:
    for loop in layout.loops.values():
        entering = 1 - loop.header.predecessors.index(loop.latch)
        b, body = Builder(loop.header.predecessors[entering]), loop.operations()
        first = {phi: phi.args[entering] for phi in loop.header.phis}
        for access, step in walks_of(loop, layout).items():
            if step > 0 and not access.is_block_local:
                address = _in_first_turn(b, access.args[0], body, first)
                for distance in _PREFETCHED:
                    b.append(Op("prefetch", "void", [b.offset(address, distance)]))


def _in_first_turn(b: Builder, value: Op, body: set[Op], first: dict[Op, Op]) -> Op:
    if value in first or value not in body:
        return first.get(value, value)
    return b.pure(replace(value, args=[_in_first_turn(b, arg, body, first) for arg in value.args]))


def unroll_walks(function: Function, layout: Layout, width: int, block_threads: int) -> Layout:
    """Gives the layout that the function then has."""
    loops = {loop: walks_of(loop, layout) for loop in layout.loops.values() if _can_unroll(loop)}
    if not any(loops.values()):
        return layout
    shapes = Flow(layout, width, block_threads).shapes
    gathering = [
        (loop, walks)
        for loop, walks in loops.items()
        if any(shapes[op] is VARYING and abs(step) <= 4 for op, step in walks.items())
    ]
    if not gathering:
        return layout
    for loop, walks in gathering[:_MOST_LOOPS]:
        _unroll(loop.header, walks)
    remove_dead_operations(function, layout := lay_out(function))
    return layout


def _can_unroll(loop: Loop) -> bool:
    """It must be one block without effects, which counts up by one to a bound."""
    block = loop.header
    if len(loop.blocks) > 1 or len(block.ops) > _LONGEST_BODY or not block.condition:
        return False
    if not all(is_elementwise(op) or op.opcode == "load" for op in block.ops):
        return False
    if any("volatile" in op.flags for op in block.ops) or block.condition.opcode != "icmp":
        return False
    count, bound = block.condition.args
    stays = block.condition.name in (
        ("ne", "slt", "ult") if block.successors[0] is block else ("eq",)
    )
    if not stays or count.opcode != "add" or bound in loop.operations():
        return False
    counter, turn = count.args[0], block.predecessors.index(block)
    is_counter = counter in block.phis and counter.args[turn] is count
    return is_counter and count.args[1].is_const and count.args[1].number == 1


def _unroll(block: Block, walks: dict[Op, int]) -> None:
    """Puts a loop of several turns at once before the loop, which is left with the remainder."""
    assert block.condition
    turn = block.predecessors.index(block)
    before, exit_ = block.predecessors[1 - turn], block.successors[block.successors[0] is block]
    start, unrolled, stop, rest, left = (Block() for _ in range(5))
    initial = {phi: phi.args[1 - turn] for phi in block.phis}
    current = {phi: Op("phi", phi.type, [value]) for phi, value in initial.items()}
    unrolled.phis = list(current.values())

    b, addresses = Builder(unrolled), dict[Op, Op]()
    for number in range(_TURNS_AT_ONCE):
        copies = dict(current)
        for op in block.ops:
            args = [copies.get(arg, arg) for arg in op.args]
            if op in walks:
                args = [b.offset(addresses.setdefault(op, args[0]), number * walks[op])]
            copies[op] = replace(op, args=args)
            unrolled.ops.append(copies[op])
        current = {phi: copies.get(phi.args[turn], phi.args[turn]) for phi in block.phis}
    for phi, value in zip(unrolled.phis, current.values(), strict=True):
        phi.args.append(value)
    before.condition = _has_enough_turns(Builder(before), block.condition, initial)
    unrolled.condition = _has_enough_turns(b, block.condition, current)

    def after(value: Op) -> Op:
        stop.phis.append(Op("phi", value.type, [copies.get(value, value)]))
        return stop.phis[-1]

    stop.condition = after(block.condition)
    for phi in block.phis:
        rest.phis.append(Op("phi", phi.type, [initial[phi], after(phi.args[turn])]))
        phi.args[1 - turn] = rest.phis[-1]
    for phi in exit_.phis:
        left.phis.append(Op("phi", phi.type, phi.args))
        phi.args = [left.phis[-1], after(phi.args[0])]

    before.successors, exit_.predecessors = [], []
    block.successors[block.successors.index(exit_)], left.predecessors = left, [block]
    block.predecessors[1 - turn], rest.successors = rest, [block]
    onward = [rest, exit_] if block.successors[0] is block else [exit_, rest]
    edges = [(before, start), (before, rest), (start, unrolled), (unrolled, unrolled)]
    for source, target in (*edges, (unrolled, stop), (left, exit_), *((stop, t) for t in onward)):
        source.link(target)


def _has_enough_turns(b: Builder, condition: Op, values: dict[Op, Op]) -> Op:
    counter, bound = values[condition.args[0].args[0]], condition.args[1]
    enough = b.compare("uge", b.binary("sub", bound, counter), _TURNS_AT_ONCE)
    if condition.name in ("eq", "ne"):
        return enough
    return b.binary("and", enough, b.compare(condition.name, counter, bound))
