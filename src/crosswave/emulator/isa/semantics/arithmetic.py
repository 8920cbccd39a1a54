"""Executes the rows of operations.tsv, in each of their encodings."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.masks import TRUE
from crosswave.emulator.isa.semantics import operands as shaping
from crosswave.emulator.isa.semantics.operations import Operation, find_operation
from crosswave.emulator.isa.semantics.terms import KINDS, Term, evaluate
from crosswave.emulator.isa.wave import EXEC, INDEXING, MODE, SCC, VCC, Wave

Write = Callable[[], None]

_MIXED = re.compile(r"v_(fma|mad)_mix(lo|hi)?_f(16|32)")
_SATURATING = re.compile(r"v_(pk_)?(add|sub|mad|mul)")
# GCN5 clears the upper half for the 16-bit instructions that GCN3 had, and keeps it for these.
_KEEPS_HALF_ON_GCN5 = re.compile(
    r"v_(mad_[fiu]16|fma_f16|div_fixup_f16|(min|max|med)3_|(add|sub)_i16|cvt_pk_)"
)
_INDEXES_RESULT = 8
_DIRECTIONS = {1: "up", 2: "down", 3: "inward"}


def execute(w: Wave, instruction: Instruction) -> None:
    """The two halves of a dual instruction both read before either writes."""
    halves = filter(None, (instruction, instruction.partner))
    for write in [write for half in halves for write in _compute(w, half)]:
        write()


def _compute(w: Wave, instruction: Instruction) -> list[Write]:
    if instruction.name.startswith("v_dual_"):
        implied = [VCC] * ("cndmask" in instruction.name)
        name = instruction.name.replace("dual_", "")
        instruction = replace(instruction, name=name, operands=instruction.operands + implied)
    if instruction.name.startswith("v_pk_"):
        return [partial(w.write, instruction.operands[0], _packed(w, instruction))]
    if mixed := _MIXED.fullmatch(instruction.name):
        return [partial(w.write, instruction.operands[0], _mixed(w, instruction, mixed))]
    if instruction.name.endswith("_cvt_f16_f32") and w.constant(MODE) >> 2 & 3:
        return _directed(w, instruction)
    return _plain(w, instruction, _operation(w, instruction.name))


def _directed(w: Wave, instruction: Instruction) -> list[Write]:
    """Compilers run no other instruction in another rounding mode."""
    mode = w.registers[MODE]
    operation = _operation(w, f"v_cvt_{_DIRECTIONS[mode.number >> 2 & 3]}_f16_f32")
    w.registers[MODE] = w.binary("and", mode, ~15)
    writes = _plain(w, instruction, operation)
    w.registers[MODE] = mode
    return writes


def _operation(w: Wave, name: str) -> Operation:
    if operation := find_operation(name, w.generation):
        return operation
    raise w.unsupported("")


def _plain(w: Wave, instruction: Instruction, operation: Operation) -> list[Write]:
    name, sources, is_vector = (
        instruction.name,
        list(instruction.operands),
        "v_" in instruction.name[:2],
    )
    indexing = w.constant(INDEXING) if is_vector and w.generation < 10 else 0
    target = sources.pop(0) if operation.result_type else None
    masks = [EXEC] * ("_cmpx_" in name)
    if is_vector and operation.flag and not (masks and w.generation >= 10):
        masks.append(sources.pop(0))
    op_sel = instruction.flags("op_sel")
    is_high = bool(target and (target.is_high or any(op_sel[len(sources) :])))

    terms, is_written = [], TRUE
    for n, (source, type_) in enumerate(zip(sources, operation.source_types, strict=False)):
        if type_ == "mask":
            terms.append(Term(w, w.predicate(source)))
            continue
        if not n and not instruction.modifiers.keys().isdisjoint(("row_mask", "dpp8")):
            bits, is_written = shaping.moved_by_dpp(w, instruction, source)
        else:
            indexed = source._replace(is_indexed=source.is_vector and bool(indexing >> n & 1))
            bits = shaping.selected(w, instruction, n, source, shaping.read_bits(w, indexed, type_))
        if type_[0] == "2":
            bits = w.join(*(_packed_bits(w, instruction, n, bits, side) for side in (0, 1)))
        elif type_.endswith("16"):
            bits = w.halves(bits)[source.is_high or op_sel[n]]
        terms.append(shaping.as_term(w, source, bits, type_, flushes="_class_" not in name))

    old = (
        w.read(target, operation.result_type)
        if target and "d" in operation.result.co_names
        else None
    )
    old = w.halves(old)[is_high] if old and operation.result_type.endswith("16") else old
    bits, flag = _evaluate(w, instruction, operation, terms, old)
    writes: list[Write] = []
    if target:
        bits = _placed(w, instruction, target, bits, is_high)
        target = target._replace(is_indexed=bool(indexing & _INDEXES_RESULT))
        writes.append(partial(w.write, target, bits, w.logic("and", w.running, is_written)))
    if flag and masks:
        mask = w.mask_of(w.logic("and", w.logic("and", w.running, is_written), flag))
        writes += [partial(w.write, operand, mask) for operand in masks]
    elif flag:
        writes.append(partial(w.registers.__setitem__, SCC, flag))
    return writes


def _evaluate(
    w: Wave, instruction: Instruction, operation: Operation, terms: list[Term], old: Op | None
) -> tuple[Op, Op | None]:
    """The result's bits, and the flag."""
    type_, names, is_clamped = (
        operation.result_type,
        operation.result.co_names,
        "clamp" in instruction.modifiers,
    )
    variables: dict[str, object] = {**operation.parts, **dict(zip("abc", terms, strict=False))}
    variables |= {"clamp": is_clamped, "scc": Term(w, w.registers[SCC])}
    variables |= {"neg_lo": instruction.flags("neg_lo"), "byte_sel": instruction.number("byte_sel")}
    variables |= {"vcc": Term(w, w.predicate(VCC))} if "vcc" in names else {}
    variables |= {"d": shaping.as_term(w, Operand(""), old, type_)} if old else {}
    bits = const("i32", 0)
    if type_:
        bits = shaping.result_bits(w, instruction, evaluate(w, operation.result, variables), type_)
        variables["r"] = Term(w, bits, type_[0] == "i")
    flag = evaluate(w, operation.flag, variables).op if operation.flag else None
    if is_clamped and type_ not in KINDS and _SATURATING.match(instruction.name):
        bits = (
            w.select(flag, -("add" in instruction.name), bits)
            if flag and "mask" in operation.source_types
            else _saturated(w, operation, variables, terms)
        )
    return bits, flag


def _saturated(
    w: Wave, operation: Operation, variables: dict[str, object], terms: list[Term]
) -> Op:
    """Computes again with room to spare."""
    type_, width = operation.result_type, int(operation.result_type[1:])
    if width == 64 or "wide" in operation.result.co_names:
        raise w.unsupported("clamp")
    wide = (term.to("i64" if term.is_signed else "u64") for term in terms)
    exact = evaluate(w, operation.result, variables | dict(zip("abc", wide, strict=False))).op
    low = -(1 << width - 1) if type_[0] == "i" else 0
    return w.resize(w.math("smin", w.math("smax", exact, low), low + 2**width - 1), f"i{width}")


def _placed(w: Wave, instruction: Instruction, target: Operand, bits: Op, is_high: bool) -> Op:
    if "dst_sel" in instruction.modifiers:
        return shaping.placed_by_sdwa(w, instruction, target, bits)
    if bits.type != "i16":
        return bits
    keeps = w.generation >= 10 or (
        w.generation == 9 and _KEEPS_HALF_ON_GCN5.match(instruction.name)
    )
    halves = list(w.halves(w.read(target) if keeps and target.is_vector else const("i32", 0)))
    halves[is_high] = bits
    return w.join(*halves)


def _packing(instruction: Instruction, n: int, side: int) -> tuple[int, bool]:
    """Which half source `n` gives to that side of a packed operation, and whether it is negated."""
    choices = instruction.flags("op_sel_hi", 1) if side else instruction.flags("op_sel")
    return choices[n], bool(instruction.flags("neg_hi" if side else "neg_lo")[n])


def _packed_bits(w: Wave, instruction: Instruction, n: int, bits: Op, side: int) -> Op:
    """Of a pair of 16-bit floats."""
    choice, is_negated = _packing(instruction, n, side)
    return w.binary("xor", w.halves(bits)[choice], is_negated << 15)


def _packed(w: Wave, instruction: Instruction) -> Op:
    target, *sources = instruction.operands
    if instruction.name == "v_pk_mov_b32":
        pairs = zip(sources, instruction.flags("op_sel"), strict=False)
        return w.join(*(_both_halves(w, source, "b32")[side] for source, side in pairs))
    operation = _operation(w, instruction.name.replace("pk_", ""))
    type_, results = operation.result_type, []
    for side in (0, 1):
        terms = []
        for n, source in enumerate(sources):
            choice, is_negated = _packing(instruction, n, side)
            bits = _both_halves(w, source, type_)[choice]
            terms.append(shaping.as_term(w, source._replace(is_negated=is_negated), bits, type_))
        old = _both_halves(w, target, type_)[side] if "d" in operation.result.co_names else None
        results.append(_evaluate(w, instruction, operation, terms, old)[0])
    return w.join(*results, is_number=False)


def _both_halves(w: Wave, operand: Operand, type_: str) -> tuple[Op, Op]:
    if type_.endswith("16"):
        return w.halves(shaping.read_bits(w, operand, type_))
    low, high, *_ = *w.dwords(operand), const("i32", 0)
    return low, high


def _mixed(w: Wave, instruction: Instruction, name: re.Match[str]) -> Op:
    """Each source is a float, or either half of a register."""
    (target, *sources), terms = instruction.operands, []
    for n, source in enumerate(sources):
        type_ = "f16" if instruction.flags("op_sel_hi")[n] else "f32"
        bits = shaping.read_bits(w, source, type_)
        bits = w.halves(bits)[instruction.flags("op_sel")[n]] if type_ == "f16" else bits
        terms.append(shaping.as_term(w, source, bits, type_))
    operation = _operation(w, f"v_{name[1]}_f32")._replace(result_type=f"f{name[3]}")
    bits, _ = _evaluate(w, instruction, operation, terms, None)
    if not name[2]:
        return bits
    halves = list(w.halves(w.read(target)))
    halves[name[2] == "hi"] = bits
    return w.join(*halves)
