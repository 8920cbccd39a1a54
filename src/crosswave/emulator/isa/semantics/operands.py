"""How an encoding shapes the sources and the result of an operation.

A type is one of operations.tsv.
"""

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.lower import cross_lane, floats
from crosswave.emulator.compiler.scalar import Op, bits_of
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.masks import TRUE
from crosswave.emulator.isa.semantics.terms import KINDS, Term
from crosswave.emulator.isa.wave import MODE, Wave

_FIELDS = {f"BYTE_{n}": (8 * n, 8) for n in range(4)} | {"WORD_0": (0, 16), "WORD_1": (16, 16)}
_IEEE = 1 << 9
_FACTORS = {("mul", "2"): 2.0, ("mul", "4"): 4.0, ("div", "2"): 0.5}


def read_bits(w: Wave, operand: Operand, type_: str) -> Op:
    """The register or constant, before any part of it is chosen."""
    return w.read(operand, "f16" if type_ == "h16" else type_.removeprefix("2"))


def selected(w: Wave, instruction: Instruction, index: int, operand: Operand, bits: Op) -> Op:
    """The part that SDWA chooses."""
    if field := _FIELDS.get(instruction.modifiers.get(f"src{index}_sel", "")):
        start, width = field
        narrow = w.halves(bits)[start // 16] if width == 16 else w.binary("lshr", bits, start)
        return w.resize(
            w.resize(narrow, f"i{width}"), "i32", "sz"[not operand.extends_sign] + "ext"
        )
    return bits


def as_term(w: Wave, operand: Operand, bits: Op, type_: str, *, flushes: bool = True) -> Term:
    """With the operand's sign modifiers. A type of 16 bits has had its half chosen."""
    if kind := KINDS.get(type_):
        value = floats.widen(w, bits, kind) if bits.type == "i16" else w.cast("bitcast", bits, kind)
        value = w.modes().operand(w, value, kind) if flushes else value
        value = w.math("fabs", value) if operand.is_absolute else value
        return Term(w, w.pure(Op("fneg", value.type, [value])) if operand.is_negated else value)
    sign = 1 << bits_of(bits.type) - 1
    bits = w.binary("and", bits, sign - 1) if operand.is_absolute else bits
    return Term(w, w.binary("xor", bits, sign * operand.is_negated), type_[0] == "i")


def moved_by_dpp(w: Wave, instruction: Instruction, operand: Operand) -> tuple[Op, Op]:
    """The first source as another lane has it, and whether this lane's result is written."""
    fetches_inactive = bool(instruction.number("fi"))
    dwords = w.dwords(operand, in_all_lanes=fetches_inactive)
    if "dpp8" in instruction.modifiers:
        picks, lanes = instruction.flags("dpp8"), range(w.request.wave_size)
        sources = w.table("i32", (n & ~7 | picks[n & 7] for n in lanes))
        value = dwords[0] if fetches_inactive else w.select(w.running, dwords[0], 0)
        return w.append(Op("permute", "i32", [value, sources])), TRUE
    control = int.from_bytes(instruction.encoding[-3:-1], "little") & 0x1FF
    controls = [control, *map(instruction.number, ("row_mask", "bank_mask", "bound_ctrl"))]
    moves = [cross_lane.dpp_move(w, dword, controls, fetches_inactive) for dword in dwords]
    return w.join(moves[0][0], moves[1][0]) if moves[1:] else moves[0][0], moves[0][1]


def result_bits(w: Wave, instruction: Instruction, result: Term, type_: str) -> Op:
    """After the output modifiers, in the type's own width."""
    if not (kind := KINDS.get(type_)):
        return result.to(type_).op
    value = result.op if result.is_float else result.to(type_).op
    for (name, amount), factor in _FACTORS.items():
        if instruction.modifiers.get(name) == amount and _scales_results(w, kind):
            value = w.binary("fmul", value, factor)
    if "clamp" in instruction.modifiers:
        value = w.select(w.compare("ogt", value, 0.0), w.math("minnum", value, 1.0), 0.0)
    if kind not in floats.NARROW_FLOATS:
        value = floats.convert(w, value, kind)
    return w.as_integer(floats.convert(w, w.modes().result(w, value, kind), kind))


def _scales_results(w: Wave, kind: str) -> bool:
    is_strict = w.generation < 12 and w.constant(MODE) & _IEEE
    return kind in w.modes().outputs and not is_strict


def placed_by_sdwa(w: Wave, instruction: Instruction, target: Operand, bits: Op) -> Op:
    bits, unused = w.resize(bits, "i32"), instruction.modifiers.get("dst_unused")
    if not (field := _FIELDS.get(instruction.modifiers["dst_sel"])):
        return bits
    start, width = field
    if width == 16 and unused != "UNUSED_SEXT":
        halves = [*w.halves(w.read(target) if unused == "UNUSED_PRESERVE" else const("i32", 0))]
        halves[start // 16] = w.resize(bits, "i16")
        return w.join(*halves)
    part = w.field(bits, 0, width, "sext" if unused == "UNUSED_SEXT" else "zext")
    kept = w.binary("and", w.read(target), ~(2**width - 1 << start) * (unused == "UNUSED_PRESERVE"))
    return w.binary("or", w.binary("shl", part, start), kept)
