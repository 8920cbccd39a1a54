"""Writes and reads the values that a wave keeps from one of its turns to another."""

from crosswave.emulator.compiler.emit.addresses import advance
from crosswave.emulator.compiler.emit.wave import Wave
from crosswave.emulator.compiler.scalar import Function, Op
from crosswave.emulator.compiler.turns.slots import SLOT_ALIGNMENT, element_bytes


def access_slot(w: Wave, op: Op, function: Function) -> list[str]:
    wave, value, *written = op.args
    shape, own = w.shapes[value], f"[{function.slot_bytes} x i8]"
    if shape.is_constant:
        return []
    is_whole = not shape.is_chunked
    lanes = w.starts if is_whole else range(0, w.width, shape.chunk)
    type_ = w.part_type(value.type) if is_whole else value.type
    size = element_bytes(value.type) * (w.lanes if is_whole else 1)
    slots = w.at_entry(f"alloca [{function.waves} x {own}], align {SLOT_ALIGNMENT}")
    start = w.pure(f"getelementptr inbounds {own}, ptr {slots}, i32 {w.lane(wave)}")
    places = [
        f"ptr {advance(w, start, op.number + n * size)}, align {min(size, SLOT_ALIGNMENT)}"
        for n in range(len(lanes))
    ]
    if not written:
        return [w.value(f"load {type_}, {place}") for place in places]
    pieces = w.parts(written[0]) if is_whole else [w.lane(written[0], lane) for lane in lanes]
    for piece, place in zip(pieces, places, strict=True):
        w.do(f"store {type_} {piece}, {place}")
    return []
