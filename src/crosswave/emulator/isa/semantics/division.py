"""The three instructions from which compilers build a division that is correctly rounded."""

import math

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.wave import Wave

# The bits of the fraction, the bias, how far apart exponents may be, and the power that scales.
_FORMATS = {"float": (23, 127, 96, 64), "double": (52, 1023, 768, 128)}


def _exponent(w: Wave, value: Op) -> Op:
    fraction_bits, bias, _, _ = _FORMATS[value.type]
    stored = w.resize(w.binary("lshr", w.as_integer(value), fraction_bits), "i32")
    return w.binary("and", stored, 2 * bias + 1)


def scale(w: Wave, value: Op, denominator: Op, numerator: Op) -> tuple[Op, Op]:
    """Scales one of the two, so that no step underflows. The flag says that the quotient changes.

    Where both the reciprocal and the quotient would be subnormal, the manuals scale the
    denominator up. That would overflow, and it is scaled down.
    """
    fraction_bits, bias, apart, power = _FORMATS[value.type]
    up, down = (w.binary("fmul", value, 2.0**n) for n in (power, -power))
    lower, upper = _exponent(w, denominator), _exponent(w, numerator)
    gap = w.binary("sub", upper, lower)
    is_denominator, is_numerator = (w.compare("oeq", value, v) for v in (denominator, numerator))
    is_huge = w.compare("ogt", w.math("fabs", denominator), 2.0 ** (bias - 1))
    vanishes = w.compare("sle", gap, -apart)
    cases = (
        (w.compare("sge", gap, apart), w.select(is_denominator, up, value), 1),
        (w.compare("eq", lower, 0), up, 0),
        (w.binary("and", is_huge, vanishes), w.select(is_denominator, down, value), 1),
        (is_huge, down, 0),
        (vanishes, w.select(is_numerator, up, value), 1),
        (w.compare("sle", upper, fraction_bits + (value.type == "double")), up, 0),
    )
    result, flag = value, const("i1", 0)
    for applies, scaled, changes in reversed(cases):
        result, flag = w.select(applies, scaled, result), w.select(applies, changes, flag)
    has_zero = w.binary("or", w.compare("oeq", denominator, 0.0), w.compare("oeq", numerator, 0.0))
    return w.select(has_zero, math.nan, result), flag


def fused_and_scaled(w: Wave, a: Op, b: Op, c: Op, is_scaled: Op) -> Op:
    """The manuals always scale up. It must undo `scale`, so the sum's size gives the direction."""
    _, bias, _, power = _FORMATS[a.type]
    factor = w.select(w.compare("sgt", _exponent(w, c), bias), 2.0**power, 2.0**-power, a.type)
    total = w.math("fma", a, b, c)
    w.quotients.add(result := w.select(is_scaled, w.binary("fmul", total, factor), total))
    return result


def fix_up(w: Wave, quotient: Op, denominator: Op, numerator: Op) -> Op:
    """The whole sequence rounds correctly, so after it the host's division gives the same."""
    exact = w.binary("fdiv", numerator, denominator)
    if (quotient.args[2] if "flushed" in quotient.flags else quotient) in w.quotients:
        return exact
    is_ordinary = const("i1", 1)
    for size in (w.math("fabs", value) for value in (denominator, numerator)):
        for limit in (0.0, math.inf):
            is_ordinary = w.binary("and", is_ordinary, w.compare("one", size, limit))
    # The manuals leave out that an estimate which is not a number stands for an overflow.
    size = w.select(w.compare("uno", quotient, quotient), math.inf, quotient)
    return w.select(is_ordinary, w.math("copysign", size, exact), exact)
