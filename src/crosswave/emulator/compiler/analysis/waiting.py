"""Finds the loops in which a wave may be waiting for someone else, and lets others run there.

Such a loop branches on memory that another wave, block or the host can change. Its latch gets a
`pause`, whose argument counts the iterations. The flag `idle` says that an iteration changes
nothing, so that the loop can end only if someone else acts.

In a kernel with independent threads, one loop holds all the waits and the work between them. In
machine code, a loop that waits carries its EXEC. Both hide their idling, and only the runtime can
tell it. The pause then has more arguments, the state that steers the loop, and the loop notes when
it changes memory. See device/repetition.h.
"""

from collections.abc import Callable, Iterator

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.analysis.order import Layout, Loop
from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.llvm.types import CONSTANT, PRIVATE, SHARED
from crosswave.emulator.compiler.opcodes import CHANGES
from crosswave.emulator.compiler.scalar import Block, Op, is_elementwise
from crosswave.llvm.graphs import closure


def is_poll(op: Op) -> bool:
    reads = op.opcode == "atomic" or (op.opcode == "load" and "volatile" in op.flags)
    return reads and op.space != PRIVATE


def insert_pauses(
    layout: Layout, calls_may_poll: bool, hides_idling: bool, name_place: Callable[[str], str]
) -> None:
    """`name_place` gives the name of a constant that spells out a debug location."""
    watched: set[Block] = set()
    for loop in layout.loops.values():
        inputs = _decisive_values(loop)
        polls = list(_polls(loop, inputs, calls_may_poll))
        if not polls:
            continue
        count = Op("phi", "i64")
        following = Op("add", "i64", [count, const("i64", 1)])
        start = const("i64", 0)
        count.args = [following if p is loop.latch else start for p in loop.header.predecessors]
        flags = {"idle"} if _is_idle(loop, inputs) else set()
        flags |= set() if all(poll.is_block_local for poll in polls) else {"device"}
        place = name_place(min(poll.location for poll in polls))
        state = []
        if hides_idling and "idle" not in flags:
            b = Builder(loop.latch)
            steering = filter(inputs.__contains__, loop.header.phis)
            state = [b.resize(b.as_integer(phi), "i64") for phi in steering]
            for block in loop.blocks - watched:
                _add_notes(block, polls, name_place)
            watched |= loop.blocks
        loop.header.phis.append(count)
        pause = Op("pause", "void", [count, *state], place, flags=frozenset(flags))
        loop.latch.ops += [following, pause]


def _add_notes(block: Block, polls: list[Op], name_place: Callable[[str], str]) -> None:
    ops, b = list(block.ops), Builder(block)
    if poll := next(filter(polls.__contains__, ops), None):
        b.append(Op("note", "void", name=name_place(poll.location), number=Context.LAST_POLL))
    if any(map(_changes_something, ops)):
        b.append(Op("note", "void", number=Context.HAS_WRITTEN))
        return
    for swap in (op for op in ops if op.opcode == "atomic" and "xchg" in op.name):
        swap.flags -= {"unused"}
        old, expected, new = map(b.as_integer, (swap, swap.args[1], swap.args[-1]))
        changes = b.compare("ne", old, new)
        if swap.name == "cmpxchg":
            changes = b.binary("and", changes, b.compare("eq", old, expected))
        b.append(Op("note", "void", [changes], number=Context.HAS_WRITTEN))


def polls_of(layout: Layout) -> Iterator[Op]:
    """The accesses and calls on which a loop branches, and by which it may be waiting."""
    for loop in layout.loops.values():
        yield from _polls(loop, _decisive_values(loop), True)


def _decisive_values(loop: Loop) -> set[Op]:
    """The loop's own operations on which its branches depend."""
    inside = loop.operations()
    conditions = [block.condition for block in loop.blocks if block.condition in inside]
    return closure(filter(None, conditions), lambda op: filter(inside.__contains__, op.args))


def _polls(loop: Loop, inputs: set[Op], calls_may_poll: bool) -> Iterator[Op]:
    # Assembly that clobbers memory has each turn load anew, as if the loads were volatile.
    inside = loop.operations()
    clobbers = any("clobber" in op.flags for op in inside)
    has_barrier = any(op.opcode == "barrier" for op in inside)
    for op in inputs:
        if clobbers and op.opcode == "load" and op.space not in (CONSTANT, PRIVATE):
            yield op
        # In machine code, a load that waits within a block looks like any other.
        elif "reloads" in op.flags and not has_barrier:
            address = closure([op.args[0]], lambda v: v.args if v in inside else [])
            if op.space == SHARED or all(is_elementwise(v) for v in address & inside):
                yield op
        # A compare-and-swap that retries with what it last saw waits for nobody.
        is_retry = op.name == "cmpxchg" and _is_carried(op.args[1], loop)
        if (is_poll(op) and not is_retry) or (op.opcode == "call" and calls_may_poll):
            yield op


def _is_carried(value: Op, loop: Loop) -> bool:
    return value in loop.header.phis or (
        value.opcode == "bitcast" and _is_carried(value.args[0], loop)
    )


def _changes_something(op: Op) -> bool:
    if op.opcode == "atomic":
        adds_zero = op.args[1].is_const and op.args[1].number == 0
        return not (adds_zero or "xchg" in op.name)
    return op.opcode in CHANGES


def _is_idle(loop: Loop, inputs: set[Op]) -> bool:
    ops = (op for block in loop.blocks if not block.is_dead_end for op in block.ops)
    return inputs.isdisjoint(loop.header.phis) and not any(map(_changes_something, ops))
