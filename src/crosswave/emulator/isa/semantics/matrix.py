"""MFMA and WMMA. They read and write every lane, whatever EXEC holds."""

from crosswave.emulator.compiler.lower.matrix import multiply_fragments
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.masks import TRUE
from crosswave.emulator.isa.wave import Wave
from crosswave.gpus import matrix

_FLOATS = {"f32": "float", "xf32": "float", "f64": "double"}


def _multiply(w: Wave, instruction: Instruction) -> None:
    known = matrix.matrix_instructions(w.request.processor, w.request.wave_size)
    if not (form := next((each for each in known if each.name == instruction.name), None)):
        raise w.unsupported("")
    target, *sources = instruction.operands
    left, right, old = map(_fragment, [w] * 3, sources, form.operands)
    signs = [True, True]
    if "clamp" in form.modifiers:
        signs = list(map(bool, instruction.flags("neg_lo")[:2]))
        settings = [int("clamp" in instruction.modifiers)]
    elif not {"neg_lo", "neg_hi"}.isdisjoint(instruction.modifiers):
        raise w.unsupported("negation")
    elif "opsel" in form.modifiers:
        settings = [instruction.flags("op_sel")[2]]
    else:
        negated = sum(flag << n for n, flag in enumerate(instruction.flags("neg")))
        settings = [*map(instruction.number, ("cbsz", "abid")), instruction.number("blgp", negated)]
    sums = multiply_fragments(w, w.modes(), form, (left, right, old), signs, settings)
    if "opsel" in form.modifiers:  # The other half of each register stays as it was.
        others = slice(1 - settings[0], None, 2)
        sums[others] = _fragment(w, target, form.d)[others]
    w.write_dwords(target, _dwords(w, sums), TRUE)


def _fragment(w: Wave, operand: Operand, form: matrix.Operand) -> list[Op]:
    if operand.registers:
        dwords = w.dwords(operand, in_all_lanes=True)
    elif form.type == "f64":
        dwords = list(w.halves(w.read(operand, "f64"))) * form.count
    elif form.type in ("f16", "bf16"):
        half, _ = w.halves(w.read(operand, form.type))
        dwords = [w.join(half, half)] * form.registers
    else:
        dwords = w.dwords(operand) * form.registers
    if form.type in ("f16", "bf16"):
        return [half for dword in dwords for half in w.halves(dword)]
    values = list(map(w.join, dwords[::2], dwords[1::2])) if form.type == "f64" else dwords
    return [w.cast("bitcast", value, _FLOATS.get(form.type, "i32")) for value in values]


def _dwords(w: Wave, values: list[Op]) -> list[Op]:
    values = list(map(w.as_integer, values))
    if values[0].type == "i16":
        return list(map(w.join, values[::2], values[1::2]))
    return [half for v in values for half in w.halves(v)] if values[0].type == "i64" else values


HANDLERS = {"v_(mfma|wmma)_.*": _multiply}
