"""Operations between the lanes of a wave, as operations on whole vectors."""

from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.emit.serial import LaneArray, each_lane
from crosswave.emulator.compiler.emit.shuffles import pick
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.scalar import Op, bits_of


def ballot(w: Wave, op: Op) -> list[str]:
    return [w.bits(w.running(w.parts(op.args[0])))]


def first_lane(w: Wave, op: Op) -> list[str]:
    (value,) = op.args
    if w.shapes[value].is_uniform:
        return [w.lane(value)]
    index = w.call("i64", "llvm.cttz.i64", ("i64", w.bits(w.mask)), ("i1", "true"))
    return [LaneArray(w, op.type, "permuted").fill(w.parts(value)).get(index)]


def permute(w: Wave, op: Op) -> list[str]:
    value, source = op.args
    if w.shapes[value].is_uniform:
        return [w.lane(value)]
    parts, lanes = w.parts(value), w.shapes[source]
    element = w.mask_element if op.type == "i1" else op.type
    if w.shapes[op] is VARYING and lanes.is_constant:
        return [pick(w, parts, w.lanes, element, lanes.offsets[n : n + w.lanes]) for n in w.starts]
    if w.shapes[op] is VARYING and w.isa.has_mask_registers and op.type == "i32":
        return [_permute_in_registers(w, parts, indices) for indices in w.parts(source)]

    array = LaneArray(w, op.type, "permuted").fill(parts)

    def read(index: str) -> str:
        return array.get(w.pure(f"zext i32 {index} to i64"))

    if w.shapes[op] is not VARYING:
        return [read(w.lane(source, n)) for n in range(0, w.width, w.shapes[op].chunk)]
    if w.isa.has_gather and bits_of(op.type) == 32:
        return list(map(array.gather, w.parts(source)))
    return each_lane(w, [source], op.type, read)


def _permute_in_registers(w: Wave, parts: Parts, indices: str) -> str:
    """AVX-512 picks from 32 lanes at a time."""
    vector = w.part_type("i32")
    halves = [
        w.call(vector, "llvm.x86.avx512.vpermi2var.d.512", *((vector, v) for v in (a, indices, b)))
        for a, b in zip(parts[::2], parts[1::2], strict=True)
    ]
    if len(halves) == 1:
        return halves[0]
    return w.blend(w.pure(f"icmp ult {vector} {indices}, splat (i32 32)"), "i32", *halves)
