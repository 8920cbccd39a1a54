"""What all vector loads, stores and atomics share, once their addresses are known."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.llvm.types import PRIVATE, SHARED
from crosswave.emulator.compiler.scalar import NO_FLAGS, Op, bits_of
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.wave import Wave

FORMAT = r"(d16_)?(hi_)?(dword(x[234])?|[su]?(byte|short)|[biu](8|16|32|64|96|128))(_d16)?(_hi)?"
_BITS = {"byte": 8, "short": 16, "dword": 32, "dwordx2": 64, "dwordx3": 96, "dwordx4": 128}
_COHERENT = ("glc", "sc0", "sc1", "scope")
_VOLATILE, _WHOLE = frozenset({"volatile"}), frozenset({"volatile", "whole"})
# From the operation and the kind of number in an atomic's name, to LLVM's name for it.
_ATOMICS = {name: name for name in ("add", "sub", "and", "or", "xor", "umin", "umax")}
_ATOMICS |= {"smin": "min", "smax": "max", "min i": "min", "max i": "max"}
_ATOMICS |= {"min u": "umin", "max u": "umax", "inc": "uinc_wrap", "dec": "udec_wrap"}
_ATOMICS |= {"add f": "fadd", "min f": "fmin", "max f": "fmax", "fmin": "fmin", "fmax": "fmax"}
_ATOMICS |= {"min_num f": "fmin", "max_num f": "fmax", "csub": "usub_sat"}
_ATOMICS |= dict.fromkeys(("swap", "wrxchg", "storexchg"), "xchg")
_ATOMICS |= dict.fromkeys(("cmpswap", "cmpst", "cmpstore"), "cmpxchg")
_ATOMIC_NAME = re.compile(r"(pk_)?(\w+?)(?:_rtn)?(?:_(bf|[biuf])(16|32|64))?(_x2)?")


@dataclass(frozen=True)
class Place:
    """Where an access starts. `reaches` gives the lanes for which a byte of it is in range.

    Outside shared and private memory, 8 bytes move as one, as another block may be watching.
    """

    address: Op
    space: int
    reaches: Callable[[int], Op] | None = None

    def lanes(self, w: Wave, offset: int) -> Op:
        return w.logic("and", w.running, self.reaches(offset)) if self.reaches else w.running

    def piece_bits(self, bits: int) -> int:
        is_one = bits == 64 and self.space != PRIVATE and not self.reaches
        return bits if bits < 32 or is_one else 32


class Format(NamedTuple):
    """`half` is 0 or 1 if only that half of the register takes part."""

    bits: int
    is_signed: bool
    half: int | None


@cache
def format_of(name: str) -> Format:
    found = re.search(rf"_{FORMAT}$", name)
    assert found
    bits = _BITS.get(found[5] or found[3]) or int(found[6])
    half = int("_hi" in name) if found[1] or found[7] else None
    return Format(bits, found[3][0] in "is" and found[3] != "short", half)


def is_coherent(instruction: Instruction) -> bool:
    """Whether it bypasses a cache, as volatile and atomic accesses do."""
    return not instruction.modifiers.keys().isdisjoint(_COHERENT)


def _flags(w: Wave, instruction: Instruction, place: Place, bits: int) -> frozenset[str]:
    if place.space == PRIVATE:
        return NO_FLAGS
    is_store = "store" in instruction.name
    # Some GPUs mark only the loads that wait for a status of 16 bytes, and not its stores.
    is_volatile = is_coherent(instruction) or (is_store and w.polls_wide and bits == 128)
    if is_volatile and place.space != SHARED:
        return _WHOLE if bits == 128 and not place.reaches else _VOLATILE
    return NO_FLAGS if is_store or "write" in instruction.name else frozenset({"reloads"})


def load(w: Wave, instruction: Instruction, place: Place, bits: int) -> list[Op]:
    """Dwords, or one value that is narrower."""
    size, flags, values = place.piece_bits(bits), _flags(w, instruction, place, bits), []
    for offset in range(0, bits // 8, size // 8):
        args = [w.offset(place.address, offset)]
        access = Op("load", f"i{size}", args, "", 1, flags, place.space)
        values.append((offset, w.only_in(place.lanes(w, offset), access)))
    if place.reaches:
        return [w.select(place.reaches(offset), value, 0) for offset, value in values]
    return list(w.halves(values[0][1])) if size == 64 else [value for _, value in values]


def load_into(w: Wave, instruction: Instruction, place: Place, target: Operand) -> None:
    bits, is_signed, half = format_of(instruction.name)
    values, extension = load(w, instruction, place, bits), "sext" if is_signed else "zext"
    if half is not None:
        # With ECC, a write of half a register clears the other half.
        has_ecc = "sramecc" in w.request.processor.features
        halves = [const("i16", 0)] * 2 if has_ecc else list(w.halves(w.read(target)))
        halves[half] = w.resize(values[0], "i16", extension)
        values = [w.join(*halves)]
    w.write_dwords(target, [w.resize(value, "i32", extension) for value in values])


def store(w: Wave, instruction: Instruction, place: Place, source: Operand) -> None:
    bits, _, half = format_of(instruction.name)
    values, size = w.dwords(source), place.piece_bits(bits)
    if size == 64:
        values = [w.join(*values, is_number=False)]
    elif size < 32:
        values = [w.resize(w.halves(values[0])[half or source.is_high], f"i{bits}")]
    flags = _flags(w, instruction, place, bits)
    for n, value in enumerate(values):
        args = [w.offset(place.address, 4 * n), value]
        access = Op("store", "void", args, "", 1, flags, place.space)
        w.only_in(place.lanes(w, 4 * n), access)
    if place.space not in (SHARED, PRIVATE):
        w.has_stored = w.may_reread = True


def atomic(w: Wave, name: str, place: Place, data: list[Op]) -> list[Op]:
    """Gives the old dwords. To compare and swap, `data` has the new value and then the expected."""
    found = _ATOMIC_NAME.fullmatch(name)
    is_packed, stem, letter, width, is_double = found.groups("") if found else [""] * 5
    operation = _ATOMICS.get(f"{stem} {letter[-1:]}") or _ATOMICS.get(stem)
    if not operation or (letter[-1:] == "f" and operation[0] != "f"):
        raise w.unsupported("")
    if is_packed:
        values, kind = list(w.halves(data[0])), "bfloat" if letter == "bf" else "half"
    else:
        values = list(map(w.join, data[::2], data[1::2])) if is_double or width == "64" else data
        kind = (
            {32: "float", 64: "double"}[bits_of(values[0].type)] if operation[0] == "f" else "int"
        )
        values = [w.cast("bitcast", v, v.type if kind == "int" else kind) for v in values]

    def update(offset: int, *args: Op) -> Op:
        full_name = operation if operation == "cmpxchg" else f"{operation} {kind}"
        address = w.offset(place.address, offset)
        access = Op("atomic", args[0].type, [address, *args], full_name, space=place.space)
        old = w.as_integer(w.only_in(place.lanes(w, 0), access))
        return w.select(place.reaches(0), old, 0) if place.reaches else old

    if is_packed:
        return [w.join(update(0, values[0]), update(2, values[1]))]
    old = update(0, *reversed(values))
    return list(w.halves(old)) if old.type == "i64" else [old]
