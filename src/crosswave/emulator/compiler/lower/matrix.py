"""Lowers MFMA and WMMA instructions to a product of tiles.

Operands are widened lane by lane, like any arithmetic. Only the product itself crosses lanes.
"""

from functools import cache

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.llvm.model import Instruction
from crosswave.emulator.compiler.lower import floats
from crosswave.emulator.compiler.lower.float8 import widen_byte
from crosswave.emulator.compiler.lower.instructions import regroup
from crosswave.emulator.compiler.lower.scope import Leaves, Scope
from crosswave.emulator.compiler.lower.subnormals import Modes, flush
from crosswave.emulator.compiler.scalar import NO_FLAGS, Op
from crosswave.gpus.matrix import (
    MatrixInstruction,
    Operand,
    broadcast_block,
    matrix_instructions,
    swizzled_lane,
)

_KINDS = {"f16": "half", "bf16": "bfloat"}
_XF32_BITS = -1 << 13
_FUSED = frozenset({"fused"})


def find_instruction(b: Scope, intrinsic: str) -> MatrixInstruction | None:
    name = intrinsic.removeprefix("amdgcn.").removesuffix(".tied").replace(".", "_")
    known = matrix_instructions(b.request.processor, b.request.wave_size)
    return next((instruction for instruction in known if instruction.intrinsic == name), None)


def lower_matrix(
    b: Scope, instruction: MatrixInstruction, call: Instruction, operands: list[Leaves]
) -> Leaves:
    signs = [True, True]
    if "clamp" in instruction.modifiers:  # These say before each factor whether it is signed.
        signs = [bool(operands[n][0].number) for n in (0, 2)]
        operands = [operands[1], *operands[3:]]
    left, right, old, *rest = operands
    settings = [setting.number for (setting,) in rest]
    if len(old) * call.type.scalar.bits != 32 * instruction.d.registers:
        raise b.unsupported(
            f"this form of {instruction.name} in a wave of {b.request.wave_size} lanes",
            f"use {instruction.builtin}",
        )
    return multiply_fragments(b, b.modes, instruction, (left, right, old), signs, settings)


def multiply_fragments(
    b: KernelBuilder,
    modes: Modes,
    instruction: MatrixInstruction,
    fragments: tuple[Leaves, Leaves, Leaves],
    signs: list[bool],
    settings: list[int],
) -> Leaves:
    """`settings` are cbsz, abid and blgp, or else the one of clamp and opsel that it has."""
    left, right, old = fragments
    cbsz, abid, blgp = settings if len(settings) == 3 else (0, 0, 0)
    _check_modifiers(b, instruction, cbsz, abid, blgp)
    is_clamped = "clamp" in instruction.modifiers and settings[0]
    places = slice(settings[0], None, 2) if "opsel" in instruction.modifiers else slice(None)
    kind = _KINDS.get(instruction.d.type, "")

    matrices = [
        _widened(b, instruction.a, left, signs[0]),
        _widened(b, instruction.b, right, signs[1]),
        [const("i32", 0) if is_clamped else floats.widen(b, value, kind) for value in old[places]],
    ]
    flushes_factors, flushes_sums = _flushing(b, modes, instruction.a.type)
    if flushes_factors:
        factor_kind = _KINDS.get(instruction.a.type, "float")
        matrices[:2] = ([flush(b, v, factor_kind) for v in values] for values in matrices[:2])
    if "neg" in instruction.modifiers:
        for n in filter(lambda n: blgp >> n & 1, range(3)):
            matrices[n] = [b.pure(Op("fneg", value.type, [value])) for value in matrices[n]]
        blgp = 0
    sums = _product(b, instruction, matrices, (cbsz, abid, blgp), flushes_sums)

    if is_clamped:
        return [b.math("sadd.sat", total, start) for total, start in zip(sums, old, strict=True)]
    results = list(old)
    results[places] = [floats.convert(b, total, kind) if kind else total for total in sums]
    return results


def _flushing(b: KernelBuilder, modes: Modes, factor_type: str) -> tuple[bool, bool]:
    """Whether subnormal factors count as zero, and whether subnormal sums do.

    Source: the chapters on matrix instructions in AMD's manuals for CDNA2 and CDNA3.
    """
    is_cdna2 = b.request.processor.architecture == "CDNA2"
    if factor_type == "f32":
        is_later = b.request.processor.architecture in ("CDNA3", "CDNA4")
        return "float" in modes.inputs, "float" in modes.outputs and not is_later
    return (is_cdna2 and factor_type in _KINDS,) * 2


def _check_modifiers(
    b: KernelBuilder, instruction: MatrixInstruction, cbsz: int, abid: int, blgp: int
) -> None:
    most_cbsz = instruction.blocks.bit_length() - 1 if "cbsz" in instruction.modifiers else 0
    most_blgp = 7 if {"blgp", "neg"} & set(instruction.modifiers) else 0
    if cbsz > most_cbsz or abid >> cbsz or blgp > most_blgp:
        raise b.unsupported(
            f"cbsz {cbsz}, abid {abid} and blgp {blgp} on {instruction.name}",
            f"on {b.request.processor.name}, AMD defines cbsz up to {most_cbsz}, "
            f"abid below 2^cbsz, and blgp up to {most_blgp} for it",
        )


def _widened(b: KernelBuilder, operand: Operand, leaves: Leaves, is_signed: bool) -> Leaves:
    if operand.spacing >= 16:
        if operand.type == "xf32":
            kept = (b.binary("and", b.as_integer(value), _XF32_BITS) for value in leaves)
            return [b.cast("bitcast", bits, "float") for bits in kept]
        return [floats.widen(b, value, _KINDS.get(operand.type, "")) for value in leaves]
    bits, is_float = operand.spacing, operand.type in ("fp8", "bf8")
    shift = "ashr" if is_signed and not is_float else "lshr"
    fields = [
        b.binary(shift, b.binary("shl", word, 32 - bits - start), 32 - bits)
        for word in regroup(b, leaves, ["i32"] * operand.registers)
        for start in range(0, 32, bits)
    ]
    if not is_float:
        return fields
    return [widen_byte(b, field, operand.type) for field in fields]


def _product(
    b: KernelBuilder,
    instruction: MatrixInstruction,
    matrices: list[Leaves],
    modifiers: tuple[int, ...],
    flushes: bool,
) -> Leaves:
    type_, count = matrices[2][0].type, instruction.d.count
    product = Op("product", type_, [*(_tile(b, values) for values in matrices), b.place_text()])
    product.name = ".".join([instruction.name, *map(str, modifiers)])
    product.number, product.lanes = count, _factors(instruction, *modifiers)
    # The product of two narrower numbers is exact, so that fusing it changes nothing.
    product.flags = _FUSED if instruction.a.spacing >= 32 else NO_FLAGS
    product.flags |= {"flushes"} if flushes else NO_FLAGS
    b.append(product)
    sums = [b.pure(Op("element", type_, [product], number=e)) for e in range(count)]
    b.tiles[tuple(sums)] = product  # They can stay where they are for the next product.
    return sums


def _tile(b: KernelBuilder, values: Leaves) -> Op:
    if (key := tuple(values)) not in b.tiles:
        b.tiles[key] = b.append(Op("tile", values[0].type, values, number=len(values)))
    return b.tiles[key]


@cache
def _factors(instruction: MatrixInstruction, cbsz: int, abid: int, blgp: int) -> tuple[int, ...]:
    """For each place in D's tile and each k, the places in the tiles of A and of B."""
    width = instruction.d.wave_size
    left, right = instruction.a.holders(), instruction.b.holders()
    sums = sorted((e, lane, where) for where, [(lane, e)] in instruction.d.holders().items())
    places = []
    for _, lane, (block, row, column) in sums:
        source = broadcast_block(block, cbsz, abid)
        for k in range(instruction.a.columns):
            # Where every 16 lanes hold a copy, each group multiplies its own.
            (a_lane, a_e), (b_lane, b_e) = (
                copies[lane // 16 % len(copies)]
                for copies in (left[source, row, k], right[block, k, column])
            )
            places += [a_e * width + a_lane, b_e * width + swizzled_lane(b_lane, blgp)]
    return tuple(places)
