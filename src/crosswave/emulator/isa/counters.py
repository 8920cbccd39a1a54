"""What an instruction does to the counters of outstanding accesses, on which `s_waitcnt` waits.

Sources: "Data Dependency Resolution" in AMD's manuals, and LLVM's SIInsertWaitcnts.cpp.
"""

import re
from typing import NamedTuple

from crosswave.emulator.isa.instruction import Instruction

_SCALAR = re.compile(r"s_(buffer_|scratch_)?(load|atomic)_|s_mem(real)?time|s_sendmsg_rtn")
_SHARED_RESULT = re.compile(r"ds_(read|load|swizzle|b?permute|append|consume|ordered|.*_rtn)")
_VECTOR = re.compile(r"(global|flat|scratch|t?buffer|image)_")
_NO_RESULT = re.compile(r"_store|_wb(l2|inv)?$")
_SAMPLES = re.compile(r"image_(sample|gather|get_lod|msaa)")
_FIELD = re.compile(r"(vm|lgkm)cnt\((\d+)\)")
_OWN_WAIT = re.compile(r"s_wait(?:cnt)?_([a-z]+)cnt(_dscnt)?")
_ALL = ("vm", "lgkm", "load", "sample", "bvh", "ds", "km")


class Load(NamedTuple):
    """An access whose result `counter` stands for.

    One that `is_in_order` is complete once the counter allows no more than have come after it. Any
    other needs a count of zero. One that `is_flat` concerns only the lanes that reach LDS.
    """

    address: int
    counter: str
    registers: frozenset[str]
    is_in_order: bool = True
    is_flat: bool = False


class Events(NamedTuple):
    """`waits` has the count that each counter may still have. `queues` has the counters in whose
    order the instruction takes a place."""

    waits: tuple[tuple[str, int], ...] = ()
    queues: tuple[str, ...] = ()
    loads: tuple[Load, ...] = ()


def events_of(instruction: Instruction, generation: int) -> Events:
    name = instruction.name
    if name.startswith("s_wait"):
        return Events(waits=tuple(_waits(instruction, generation).items()))
    shared = "ds" if generation >= 12 else "lgkm"
    if _SCALAR.match(name):
        load = _load(instruction, "km" if generation >= 12 else "lgkm")
        return Events(loads=(load._replace(is_in_order=False),) * _returns(instruction))
    if name.startswith("ds_"):
        has_result = bool(_SHARED_RESULT.match(name))
        return Events((), (shared,), (_load(instruction, shared),) if has_result else ())
    return _vector_events(instruction, generation, shared) if _VECTOR.match(name) else Events()


def capacity(counter: str, generation: int) -> int:
    """A wave stalls before it would have more than this many outstanding."""
    is_short = generation < {"vm": 9, "lgkm": 10}.get(counter, 0)
    return 15 if is_short else 7 if counter == "bvh" else 63


def spelled_wait(counter: str, count: int) -> str:
    if counter in ("vm", "lgkm"):
        return f"s_waitcnt {counter}cnt({count})"
    return f"s_wait_{counter}cnt {count}"


def _waits(instruction: Instruction, generation: int) -> dict[str, int]:
    if instruction.name == "s_wait_idle" or (instruction.name == "s_waitcnt" and generation >= 12):
        return dict.fromkeys(_ALL, 0)
    if instruction.name == "s_waitcnt":
        return {counter: int(count) for counter, count in _FIELD.findall(instruction.text)}
    if not (found := _OWN_WAIT.fullmatch(instruction.name)):
        return {}
    high, low = divmod(instruction.immediate, 256)
    return {found[1]: high & 63, "ds": low & 63} if found[2] else {found[1]: low & 63}


def _load(instruction: Instruction, counter: str) -> Load:
    target = instruction.operands[0].registers if instruction.operands else ()
    return Load(instruction.address, counter, frozenset(target))


def _returns(instruction: Instruction) -> bool:
    return "_atomic" not in instruction.name or instruction.asks_for_old_value


def _vector_events(instruction: Instruction, generation: int, shared: str) -> Events:
    name, counter = instruction.name, "vm"
    if generation >= 12:
        counter = "sample" if _SAMPLES.match(name) else "bvh" if "_bvh" in name else "load"
    returns = _returns(instruction) and not _NO_RESULT.search(name)
    # From gfx10 on, stores have a counter of their own, and so say nothing of earlier loads.
    queues = [counter] if returns or generation < 10 else []
    has_result = returns and "lds" not in instruction.modifiers and "_lds" not in name
    loads = [_load(instruction, counter)] if has_result else []
    if name.startswith("flat_"):
        # Before gfx10, one that goes to global memory gives back its other count at once.
        queues += [shared] * (generation >= 10)
        loads += [
            Load(each.address, shared, each.registers, generation >= 10, True) for each in loads
        ]
    return Events((), tuple(queues), tuple(load for load in loads if load.registers))
