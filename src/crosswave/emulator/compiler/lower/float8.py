"""Conversions of fp8 (E4M3) and bf8 (E5M2). Source: AMD's manuals for CDNA3, CDNA4 and RDNA4.

The FNUZ forms of CDNA3 have a larger bias, no infinity, and NaN in place of minus zero. No
subnormal float is computed with, as the host may be flushing those.
"""

import math
from typing import NamedTuple

from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.llvm.model import Instruction
from crosswave.emulator.compiler.lower.instructions import Lowering
from crosswave.emulator.compiler.lower.scope import Leaves, Scope
from crosswave.emulator.compiler.scalar import Op

_INFINITY = 0x7C


class _Format(NamedTuple):
    """`largest` is a code. `least` is the exponent field of the least normal number, as a float."""

    fraction_bits: int
    least: int
    largest: int
    is_fnuz: bool


def _format(b: KernelBuilder, kind: str) -> _Format:
    is_fnuz = b.request.processor.architecture == "CDNA3"
    fraction_bits, bias, largest = (3, 7, 0x7E) if kind == "fp8" else (2, 15, _INFINITY - 1)
    return _Format(fraction_bits, 128 - bias - is_fnuz, 0x7F if is_fnuz else largest, is_fnuz)


def widen_byte(b: KernelBuilder, byte: Op, kind: str) -> Op:
    """The byte is an i32."""
    form = _format(b, kind)
    size, sign = b.binary("and", byte, 0x7F), b.binary("shl", b.binary("and", byte, 0x80), 24)
    normal = b.add(b.binary("shl", size, 23 - form.fraction_bits), form.least - 1 << 23)
    step = 2.0 ** (form.least - 127 - form.fraction_bits)
    tiny = b.as_integer(b.binary("fmul", b.cast("sitofp", size, "float"), step))
    bits = b.select(b.compare("ult", size, 1 << form.fraction_bits), tiny, normal)
    is_nan = b.compare("eq", byte, 0x80) if form.is_fnuz else b.compare("ugt", size, form.largest)
    if kind == "bf8" and not form.is_fnuz:
        bits = b.select(b.compare("eq", size, _INFINITY), 0xFF << 23, bits)
        is_nan = b.compare("ugt", size, _INFINITY)
    return b.select(is_nan, math.nan, b.cast("bitcast", b.binary("or", bits, sign), "float"))


def narrow_to_byte(b: KernelBuilder, value: Op, kind: str) -> Op:
    """To nearest. What is too large becomes infinity if there is one, and else NaN."""
    form = _format(b, kind)
    size = b.math("umin", b.binary("and", b.as_integer(value), 0x7FFFFFFF), 127 + 20 << 23)
    exponent = b.math("umax", b.binary("lshr", size, 23), form.least)
    # The last place of this float is that of the result, so adding it rounds.
    anchor = b.binary("shl", b.add(exponent, 23 - form.fraction_bits), 23)
    total = b.binary("fadd", b.cast("bitcast", size, "float"), b.cast("bitcast", anchor, "float"))
    above = b.binary("shl", b.add(exponent, -form.least), form.fraction_bits)
    code = b.add(above, b.binary("sub", b.as_integer(total), anchor))
    sign = b.binary("and", b.binary("lshr", b.as_integer(value), 24), 0x80)
    code = b.math("umin", code, form.largest + 1)
    if form.is_fnuz:  # NaN has become too large as well, and that is the code of NaN.
        return b.select(b.compare("eq", code, 0), 0, b.binary("or", code, sign))
    return b.binary("or", b.select(b.compare("uno", value, value), 0x7F, code), sign)


def _to_floats(kind: str, count: int) -> Lowering:
    def lower(b: Scope, _: Instruction, operands: list[Leaves]) -> Leaves:
        (word,), (place,) = operands
        starts = range(8 * count * place.number, 32, 8)
        return [widen_byte(b, b.field(word, start, 8), kind) for start in starts[:count]]

    return lower


def _from_floats(kind: str) -> Lowering:
    def lower(b: Scope, _: Instruction, operands: list[Leaves]) -> Leaves:
        (low,), (high,), (old,), (is_upper,) = operands
        pair = b.binary(
            "or", narrow_to_byte(b, low, kind), b.binary("shl", narrow_to_byte(b, high, kind), 8)
        )
        kept = b.binary("and", old, 0xFFFF << 16 * (not is_upper.number))
        return [b.binary("or", kept, b.binary("shl", pair, 16 * is_upper.number))]

    return lower


CONVERSIONS = {
    name: lowering
    for kind in ("fp8", "bf8")
    for name, lowering in {
        f"amdgcn.cvt.f32.{kind}": _to_floats(kind, 1),
        f"amdgcn.cvt.pk.f32.{kind}": _to_floats(kind, 2),
        f"amdgcn.cvt.pk.{kind}.f32": _from_floats(kind),
    }.items()
}
