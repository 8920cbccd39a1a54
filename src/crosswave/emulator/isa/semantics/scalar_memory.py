"""Loads into scalar registers."""

import re
from collections.abc import Iterable

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.llvm.types import CONSTANT, GLOBAL
from crosswave.emulator.compiler.scalar import Op, bits_of, split_offset
from crosswave.emulator.isa.instruction import Instruction
from crosswave.emulator.isa.semantics.transfers import is_coherent
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import Wave

_NARROW = re.compile(r".*_([iu])(8|16)")
_RELOADS = frozenset({"reloads"})


def load_scalars(w: Wave, address: Op, count: int) -> list[Op]:
    return [_load(w, w.offset(address, 4 * n), "i32") for n in range(count)]


def _load(w: Wave, address: Op, type_: str) -> Op:
    root, offset = split_offset(address)
    if root.opcode == "context" and root.number == Context.ARGUMENTS:
        known = [w.known_arguments.get(offset + n, -1) for n in range(bits_of(type_) // 8)]
        if -1 not in known:
            return const(type_, int.from_bytes(known, "little"))
    elif w.may_reread:
        return w.append(Op("load", type_, [address], "", 1, _RELOADS, GLOBAL))
    return w.append(Op("load", type_, [address], number=1, space=CONSTANT))


def _execute(w: Wave, instruction: Instruction) -> None:
    target, base, offset = instruction.operands
    low, high, *limits = w.dwords(base)
    distance = w.resize(w.read(offset), "i64", "zext" if offset.registers else "sext")
    distance = w.add(distance, instruction.number("offset"))
    address = w.sum(w.join(low, w.binary("and", high, 0xFFFF) if limits else high), distance)
    if limits:  # It is a buffer, past whose end there are zeros.
        values = []
        for n in range(len(target.registers)):
            is_inside = w.compare("ult", w.add(distance, 4 * n), w.resize(limits[0], "i64"))
            place = w.select(is_inside, w.offset(address, 4 * n), w.constant_data("zero", bytes(4)))
            values.append(w.select(is_inside, _load(w, place, "i32"), ZERO))
    elif narrow := _NARROW.fullmatch(instruction.name):
        value = _load(w, address, f"i{narrow[2]}")
        values = [w.resize(value, "i32", "sext" if narrow[1] == "i" else "zext")]
    else:
        values = load_scalars(w, address, len(target.registers))
    for value in values:
        value.flags |= (
            {"volatile"} if value.opcode == "load" and is_coherent(instruction) else set()
        )
    w.write_dwords(target, values)


def invalidates_scalars(code: Iterable[Instruction]) -> bool:
    return any(instruction.name.startswith(("s_dcache_inv", "s_gl1_inv")) for instruction in code)


HANDLERS = {r"s_load_(dword(x\d+)?|[biu]\d+)|s_buffer_load_(dword(x\d+)?|b\d+)": _execute}
