"""What AMD's maths library leaves to the hardware, as branch-free arithmetic.

The polynomials are minimax fits, lowest power first. tests/programs/accuracy.cu checks them.
"""

import math
import struct
from collections.abc import Sequence
from functools import cache

from crosswave.emulator.compiler.builder import Builder, Value, const
from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.llvm.types import CONSTANT
from crosswave.emulator.compiler.scalar import Op, bits_of

_EXP = (1, 1, 0.5, 0.16666517, 0.041666202, 0.008369088, 0.0013950835)
_EXP2 = (1, 0.6931472, 0.2402265, 0.05550328, 0.009618004, 0.001340027, 0.000154763)
# (log(1 + x) - x) / x^2 between sqrt(1/2) - 1 and sqrt(2) - 1.
_LOG = (
    *(-0.49999988, 0.33333308, -0.25001523, 0.20003016, -0.1661115),
    *(0.14163469, -0.13208796, 0.13004832, -0.07823378),
)
# (sin(x) - x) / x^3 in powers of x^2, up to pi/2.
_SINE = (-0.16666667, 0.008333331, -0.00019840866, 2.752507e-06, -2.3880983e-08)

_FRACTION_BITS = {"float": 23, "double": 52}
_BIAS = {"float": 127, "double": 1023}


def _split(value: float) -> tuple[float, float]:
    """A float near the value, and what it misses."""
    high: float = struct.unpack("f", struct.pack("f", value))[0]
    return high, value - high


def _polynomial(b: Builder, x: Op, coefficients: Sequence[float]) -> Op:
    result = const(x.type, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        result = b.math("fma", result, x, coefficient)
    return result


def _clamp(b: Builder, x: Op, low: float, high: float) -> Op:
    """NaN passes through."""
    x = b.select(b.compare("olt", x, low), low, x)
    return b.select(b.compare("ogt", x, high), high, x)


def _power_of_two(b: Builder, exponent: Op, type_: str) -> Op:
    biased = b.resize(b.add(exponent, _BIAS[type_]), f"i{bits_of(type_)}")
    return b.cast("bitcast", b.binary("shl", biased, _FRACTION_BITS[type_]), type_)


def _nearest(b: Builder, x: Op, factor: float) -> tuple[Op, Op]:
    """The whole number nearest to a small `x * factor`, as a float and as an integer."""
    shifter = const("float", 1.5 * 2**23)  # Adding this pushes the fraction out of the float.
    shifted = b.math("fma", x, factor, shifter)
    whole = b.binary("sub", b.as_integer(shifted), b.as_integer(shifter))
    return b.binary("fsub", shifted, shifter), whole


def power(b: Builder, x: Op, base: float) -> Op:
    log2_base = math.log2(base)
    x = _clamp(b, x, -152 / log2_base, 129 / log2_base)
    nearest, exponent = _nearest(b, x, log2_base)
    for piece in _split(-1 / log2_base):
        x = b.math("fma", nearest, piece, x) if piece else x
    if base == 2:
        fraction = _polynomial(b, x, _EXP2)
    else:
        fraction = _polynomial(
            b, x if base == math.e else b.binary("fmul", x, math.log(base)), _EXP
        )
    # In two steps, as the power itself may be out of range when the result is not.
    half = b.binary("ashr", exponent, 1)
    for part in (half, b.binary("sub", exponent, half)):
        fraction = b.binary("fmul", fraction, _power_of_two(b, part, "float"))
    return fraction


def logarithm(b: Builder, x: Op, base: float) -> Op:
    tiny = b.compare("olt", x, 2.0**-126)
    bits = b.as_integer(b.select(tiny, b.binary("fmul", x, 2.0**24), x))
    exponent = b.binary("ashr", b.binary("sub", bits, const("float", 0.5**0.5).number), 23)
    mantissa = b.cast("bitcast", b.binary("sub", bits, b.binary("shl", exponent, 23)), "float")
    twos = b.cast("sitofp", b.select(tiny, b.add(exponent, -24), exponent), "float")
    f = b.binary("fsub", mantissa, 1.0)
    result = b.binary("fmul", b.binary("fmul", f, f), _polynomial(b, f, _LOG))

    # Smallest terms first: the tail, then the low and the high halves of each constant.
    scale_high, scale_low = _split(1 / math.log(base))
    two_high, two_low = _split(math.log(2, base))
    if base != math.e:
        result = b.binary("fmul", result, scale_high)
    for value, factor in ((f, scale_low), (twos, two_low), (f, scale_high), (twos, two_high)):
        result = b.math("fma", value, factor, result) if factor else result
    result = b.select(b.compare("oeq", x, math.inf), x, result)
    result = b.select(b.compare("oeq", x, 0.0), -math.inf, result)
    return b.select(b.compare("ult", x, 0.0), math.nan, result)


def sine(b: Builder, x: Op, quarter_turns: int = 0) -> Op:
    """The fast form: like the hardware's, it loses accuracy as `x` grows."""
    shift = quarter_turns / 2
    nearest, half_turns = _nearest(b, b.add_float(x, shift * math.pi), 1 / math.pi)
    for piece in _split(-math.pi):
        x = b.math("fma", b.add_float(nearest, -shift), piece, x)
    x = _clamp(b, x, -1.59, 1.59)
    square = b.binary("fmul", x, x)
    result = b.math("fma", b.binary("fmul", square, x), _polynomial(b, square, _SINE), x)
    signed = b.binary("xor", b.as_integer(result), b.binary("shl", half_turns, 31))
    return b.cast("bitcast", signed, "float")


def ldexp(b: Builder, x: Op, exponent: Op) -> Op:
    """Far exponents take up to three steps. Only the last can round a result that is not zero."""
    top = _BIAS[x.type]
    bottom, down = 1 - top, 2 - top + _FRACTION_BITS[x.type]
    left = b.resize(exponent, "i32", "sext")
    for _ in range(2):
        below = b.select(b.compare("slt", left, bottom), down, 0, "i32")
        step = b.select(b.compare("sgt", left, top), top, below)
        x = b.binary("fmul", x, _power_of_two(b, step, x.type))
        left = b.binary("sub", left, step)
    last = b.math("smin", b.math("smax", left, bottom), top)
    return b.binary("fmul", x, _power_of_two(b, last, x.type))


def frexp(b: Builder, x: Op) -> tuple[Op, Op]:
    fraction_bits, bias = _FRACTION_BITS[x.type], _BIAS[x.type]
    size = b.math("fabs", x)
    tiny = b.compare("olt", size, 2.0 ** (1 - bias))
    bits = b.as_integer(b.select(tiny, b.binary("fmul", x, 2.0**64), x))
    exponent_mask = 2 * bias + 1
    stored = b.binary("and", b.resize(b.binary("lshr", bits, fraction_bits), "i32"), exponent_mask)
    exponent = b.add(stored, b.select(tiny, 1 - bias - 64, 1 - bias, "i32"))
    cleared = b.binary("and", bits, ~(exponent_mask << fraction_bits))
    mantissa = b.cast("bitcast", b.binary("or", cleared, bias - 1 << fraction_bits), x.type)
    ordinary = b.binary("and", b.compare("one", size, 0.0), b.compare("one", size, math.inf))
    return b.select(ordinary, mantissa, x), b.select(ordinary, exponent, 0)


def is_class(b: Builder, bits: Op, fraction_bits: int, classes: Op) -> Op:
    """`classes` has LLVM's bits: two kinds of NaN, then from minus infinity up to plus infinity."""
    sign = 1 << bits_of(bits.type) - 1
    normal = 1 << fraction_bits
    infinity = sign - normal
    size, negative = b.binary("and", bits, sign - 1), b.compare("slt", bits, 0)
    quiet = infinity + normal // 2
    ranges = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    rows: list[tuple[tuple[int, int], int, int]] = [
        ((infinity + 1, quiet), 0, 0),
        ((quiet, sign), 1, 1),
    ]
    rows += [(span, 5 - index, 6 + index) for index, span in enumerate(ranges)]

    def has(index: int) -> Op:
        return b.compare("ne", b.binary("and", classes, 1 << index), 0)

    result = const("i1", 0)
    for (start, end), if_negative, if_positive in rows:
        wanted = b.select(negative, has(if_negative), has(if_positive))
        inside = b.compare("ult", b.binary("sub", size, start), end - start)
        result = b.binary("or", result, b.binary("and", inside, wanted))
    return result


def fract(b: Builder, x: Op) -> Op:
    below_one: Value = 1 - 2.0 ** -(_FRACTION_BITS[x.type] + 1)
    fraction = b.binary("fsub", x, b.math("floor", x))
    return b.select(b.compare("ogt", fraction, below_one), below_one, fraction)


def trig_preop(b: KernelBuilder, x: Op, segment: Op) -> Op:
    """V_TRIG_PREOP_F64: the 53 bits of 2/pi that matter for reducing `x`, scaled."""
    exponent = b.cast("trunc", b.field(b.as_integer(x), 52, 11), "i32")
    skipped = b.math("smax", b.add(exponent, -1077), 0)
    shift = b.add(b.binary("mul", b.binary("and", segment, 31), 53), skipped)
    table = b.constant_data("two over pi", _two_over_pi())
    # The table is one little-endian number, so its leading bits are at its end.
    start = b.binary("sub", _TABLE_BYTES - 8, b.binary("lshr", shift, 3))
    address = b.offset(table, b.cast("zext", start, "i64"))
    word = b.append(Op("load", "i64", [address], number=1, space=CONSTANT))
    aligned = b.binary("shl", word, b.cast("zext", b.binary("and", shift, 7), "i64"))
    digits = b.cast("sitofp", b.binary("lshr", aligned, 11), "double")
    bonus = b.select(b.compare("sge", exponent, 1968), 128 - 53, -53, "i32")
    return ldexp(b, digits, b.binary("sub", bonus, shift))


_TABLE_BYTES = 336  # Room for the largest shift. The hardware holds 1201 bits, then zeros.


@cache
def _two_over_pi() -> bytes:
    one = 1 << 1300

    def arctan_of_inverse(n: int) -> int:
        return sum((-1) ** k * (one // n ** (2 * k + 1) // (2 * k + 1)) for k in range(300))

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
    return ((2 * one << 1201) // pi << 8 * _TABLE_BYTES - 1201).to_bytes(_TABLE_BYTES, "little")
