"""Writes a call of the checkers. compiler/observe says what its operands mean."""

from crosswave.emulator.compiler.emit.calls import CONTEXT, Symbols
from crosswave.emulator.compiler.emit.serial import LaneArray
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.observe.sites import FALSE, TRUE, site_constant
from crosswave.emulator.compiler.scalar import Op


def emit_observation(w: Wave, op: Op, symbols: Symbols) -> Parts:
    when, value, flag = op.args

    def call(lanes: Parts) -> str:
        site = symbols.constant(site_constant(op.number))
        flagged = "0" if flag is FALSE else w.bits(w.parts(flag))
        args = ("ptr", site), ("i64", w.bits(lanes)), ("ptr", _values(w, value)), ("i64", flagged)
        return w.call("i64", op.name, CONTEXT, *args)

    if when is TRUE:
        result = call(w.mask)
    else:
        holds = w.lane(when) if w.shapes[when].is_uniform else w.any(w.running(w.parts(when)))
        is_quiet = w.pure(f"xor i1 {holds}, true")
        (result,) = w.either(
            is_quiet, lambda: ["0"], lambda: [call(w.running(w.parts(when)))], "i64"
        )
    return [] if op.type == "void" else w.from_bits(result)


def _values(w: Wave, value: Op) -> str:
    """An array of 64-bit numbers: one for each chunk of lanes, or else for each lane."""
    if value.opcode == "undef":
        return "null"
    array, shape = LaneArray(w, "i64", "observed"), w.shapes[value]

    def wide(number: str, type_: str, wide_type: str) -> str:
        return number if type_ == wide_type else w.pure(f"sext {type_} {number} to {wide_type}")

    if shape.is_chunked:
        for index, lane in enumerate(range(0, w.width, shape.chunk)):
            array.set(str(index), wide(w.first_of_chunk(value, lane), value.type, "i64"))
    else:
        array.fill([wide(p, w.part_type(value.type), w.part_type("i64")) for p in w.parts(value)])
    return array.memory
