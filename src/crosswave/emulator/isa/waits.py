"""Finds the registers that are used before the wait for the load that fills them.

An analysis of the graph finds each use that some path reaches too early. Not every path can be
taken, so the lifted code then counts for just those loads, in each lane, and reports a use only if
it is early as the kernel runs. For code that is right on every path, nothing is added.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from crosswave.emulator.compiler.abi import SHARED_APERTURE
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.counters import Events, Load, capacity, events_of, spelled_wait
from crosswave.emulator.isa.graph import Node
from crosswave.emulator.isa.instruction import Instruction, is_vector_register
from crosswave.emulator.isa.masks import FALSE, TRUE
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import Wave

# For each load that may be outstanding, the fewest that have come after it in its counter's order.
_Outstanding = dict[Load, int]


class EarlyUse(NamedTuple):
    """A wait that leaves `allowed` outstanding would be enough on every path."""

    register: str
    allowed: int


EarlyUses = dict[int, dict[Load, EarlyUse]]  # By the address of the instruction.


def find_early_uses(order: Sequence[Node], generation: int, has_apertures: bool) -> EarlyUses:
    """`order` is a reverse postorder. Without apertures, no flat address leads to LDS."""
    found: EarlyUses = {}
    rank = {node: number for number, node in enumerate(order)}
    before: dict[int, _Outstanding] = {0: {}}
    waiting = [0]
    while waiting:
        node = order[number := heappop(waiting)]
        state = dict(before[number])
        for instruction in node.instructions:
            events = events_of(instruction, generation)
            for load, register in list(_uses(instruction, events, state)):
                uses = found.setdefault(instruction.address, {})
                use = EarlyUse(register, state.pop(load))
                uses[load] = min(use, uses.get(load, use))
            state = _after(state, events, generation)
            state |= {load: 0 for load in events.loads if has_apertures or not load.is_flat}
        for target in map(rank.__getitem__, node.successors):
            old = before.get(target)
            merged = state | {k: min(n, state.get(k, n)) for k, n in (old or {}).items()}
            if merged != old and target not in waiting:
                heappush(waiting, target)
            before[target] = merged
    return found


def _uses(
    instruction: Instruction, events: Events, state: _Outstanding
) -> Iterator[tuple[Load, str]]:
    if not state:
        return
    operands = [*instruction.operands, *(instruction.partner or instruction).operands]
    named = {register for operand in operands for register in operand.registers}
    for load in (load for load in state if not load.registers.isdisjoint(named)):
        # A later load may have the same target, if the two results come back in order.
        follows = any(own.counter == load.counter and _is_vector(own) for own in events.loads)
        if follows and _is_vector(load):
            used = {name for operand in instruction.operands[1:] for name in operand.registers}
        else:
            used = named
        if early := load.registers & used:
            yield load, min(early, key=lambda name: (len(name), name))


def _is_vector(load: Load) -> bool:
    return any(map(is_vector_register, load.registers))


def _after(state: _Outstanding, events: Events, generation: int) -> _Outstanding:
    for counter, count in events.waits:
        state = {load: n for load, n in state.items() if load.counter != counter or n < count}
    for counter in events.queues:
        most = capacity(counter, generation)
        aged = ((k, n + (k.counter == counter and k.is_in_order)) for k, n in state.items())
        state = {load: n for load, n in aged if load.counter != counter or n < most}
    return state


def check_waits(
    w: Wave, instruction: Instruction, uses: EarlyUses, counted: Sequence[Load], origin: int
) -> None:
    """Before the instruction runs. `counted` has the loads that occur in `uses`.

    Each has a register of our own: 0 if it is complete, and else 1 more than have come after it.
    """
    for load, use in uses.get(instruction.address, {}).items():
        _report(w, load, use, f"{load.address - origin:#x}")
    events = events_of(instruction, w.generation)
    waits = dict(events.waits)
    for load in counted:
        age = w.registers.get(_name(load), ZERO)
        if load.counter in waits:
            count = waits[load.counter]
            age = w.select(w.compare("ugt", age, count), 0, age) if count else ZERO
        if load.counter in events.queues and load.is_in_order:
            goes_on = w.compare("ult", w.add(age, -1), capacity(load.counter, w.generation) - 1)
            age = w.select(goes_on, w.add(age, 1), 0)
        if load in events.loads:
            age = w.select(_lanes_of(w, instruction, load), 1, age)
        w.registers[_name(load)] = age


def _name(load: Load) -> str:
    return f"outstanding {load.address} {load.counter}"


def _lanes_of(w: Wave, instruction: Instruction, load: Load) -> Op:
    if load.is_flat:
        _, high = w.dwords(instruction.operands[1])
        return w.binary("and", w.running, w.compare("eq", high, SHARED_APERTURE))
    return w.running if _is_vector(load) else TRUE


def _report(w: Wave, load: Load, use: EarlyUse, loaded_at: str) -> None:
    is_early = w.compare("ne", w.registers.get(_name(load), ZERO), 0)
    lanes = w.binary("and", is_early, w.running) if _is_vector(load) else is_early
    w.registers[_name(load)] = ZERO
    if lanes is not FALSE:
        deed = f"use of {use.register} before the wait for its load"
        text = f"{deed}\0put '{spelled_wait(load.counter, use.allowed)}' before it\0"
        w.append(Op("hazard", "void", [lanes, w.constant_data(text, text.encode())], loaded_at))
