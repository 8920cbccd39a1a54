"""Instructions that move values between lanes, or between a lane and a scalar register."""

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.lower.cross_lane import RULES, read_or_keep
from crosswave.emulator.isa.instruction import Instruction
from crosswave.emulator.isa.masks import TRUE
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import EXEC, Wave


def _read_lane(w: Wave, instruction: Instruction) -> None:
    target, source, lane = instruction.operands
    w.write(target, w.lane_of(w.dwords(source, in_all_lanes=True)[0], w.read(lane)))


def _read_first_lane(w: Wave, instruction: Instruction) -> None:
    target, source = instruction.operands
    first = ZERO if w.running is TRUE else w.resize(w.math("cttz", w.mask(EXEC)), "i32")
    w.write(target, w.lane_of(w.read(source), first))


def _write_lane(w: Wave, instruction: Instruction) -> None:
    target, source, lane = instruction.operands
    (old,) = w.dwords(target, in_all_lanes=True)
    w.write(target, w.with_lane(old, w.read(lane), w.read(source)), TRUE)


def _swap(w: Wave, instruction: Instruction) -> None:
    values = [w.read(operand) for operand in instruction.operands]
    for operand, value in zip(instruction.operands, reversed(values), strict=True):
        w.write(operand, value)


def _permute_rows(w: Wave, instruction: Instruction) -> None:
    target, source, *selectors = instruction.operands
    args = w.dwords(source, in_all_lanes=True)
    if selectors:
        switches = (const("i1", flag) for flag in instruction.flags("op_sel")[:2])
        args = [w.read(target), *args, *map(w.read, selectors), *switches]
    if selectors or w.request.wave_size == 64:
        w.write(target, RULES[f"amdgcn.{instruction.name.split('_')[1]}"](w, *args))


def _permute_rows_freely(w: Wave, instruction: Instruction) -> None:
    """Each lane has its own selector."""
    target, source, selector = instruction.operands
    row = w.binary("xor", w.binary("and", w.lane(), -16), 16 * ("x16" in instruction.name))
    lane = w.add(row, w.field(w.read(selector), 0, 4))
    (value,), switches = w.dwords(source, in_all_lanes=True), instruction.flags("op_sel")[:2]
    w.write(target, read_or_keep(w, w.read(target), value, lane, *switches))


def _permute(w: Wave, instruction: Instruction) -> None:
    target, *sources = instruction.operands
    address, value = map(w.read, sources)
    address = w.add(address, instruction.number("offset"))
    if w.generation in (10, 11) and w.request.wave_size == 64:  # Each half is on its own.
        own_half = w.binary("shl", w.binary("and", w.lane(), 32), 2)
        address = w.binary("or", w.binary("and", address, 127), own_half)
    w.write(target, RULES[f"amdgcn.ds.{instruction.name.split('_')[1]}"](w, address, value))


def _swizzle(w: Wave, instruction: Instruction) -> None:
    target, source = instruction.operands
    pattern = const("i32", instruction.immediate)
    w.write(target, RULES["amdgcn.ds.swizzle"](w, w.read(source), pattern))


HANDLERS = {
    "v_readlane_b32": _read_lane,
    "v_readfirstlane_b32": _read_first_lane,
    "v_writelane_b32": _write_lane,
    "v_swap_b32": _swap,
    "v_permlane(16|x16|64)_b32": _permute_rows,
    "v_permlanex?16_var_b32": _permute_rows_freely,
    "ds_b?permute_b32": _permute,
    "ds_swizzle_b32": _swizzle,
}
