"""Gives way to other waves, in loops that may be waiting for them. See `analysis.waiting`."""

from functools import partial

from crosswave.emulator.compiler.emit.calls import CONTEXT, Symbols
from crosswave.emulator.compiler.emit.serial import each_lane
from crosswave.emulator.compiler.emit.wave import Wave
from crosswave.emulator.compiler.scalar import Op

_BUSY_INTERVAL = 64


def pause(w: Wave, op: Op, symbols: Symbols) -> list[str]:
    """An idle loop gives way every time round. One that may be working does so now and then."""
    count, *state = op.args
    turns = w.lane(count)

    def give_way(idle_turns: str) -> list[str]:
        place = symbols.constant(op.name)
        w.call("void", "crosswave_pause", CONTEXT, ("i64", idle_turns), ("ptr", place))
        return []

    def give_way_with_state() -> list[str]:
        def add(word: str) -> str:
            return w.call("void", "crosswave_add_to_state", CONTEXT, ("i64", word))

        for value in state:
            each_lane(w, [value], "void", add)
        is_first = w.pure(f"zext i1 {w.pure(f'icmp ult i64 {turns}, {_BUSY_INTERVAL}')} to i32")
        w.call("void", "crosswave_pause_in_state", CONTEXT, ("i32", is_first))
        return []

    if "idle" in op.flags:
        return give_way(turns)
    turn = w.pure(f"urem i64 {turns}, {_BUSY_INTERVAL}")
    rare = give_way_with_state if state else partial(give_way, "0")
    return w.either(w.pure(f"icmp ne i64 {turn}, {_BUSY_INTERVAL - 1}"), list, rare)


def note(w: Wave, op: Op, symbols: Symbols) -> list[str]:
    lanes = w.running(w.parts(op.args[0])) if op.args else w.mask
    field = w.pure(f"getelementptr i8, ptr %context, i64 {op.number}")
    type_, value = ("ptr", symbols.constant(op.name)) if op.name else ("i32", "1")
    old = w.value(f"load {type_}, ptr {field}")
    new = w.value(f"select i1 {w.any(lanes)}, {type_} {value}, {type_} {old}")
    w.do(f"store {type_} {new}, ptr {field}")
    return []
