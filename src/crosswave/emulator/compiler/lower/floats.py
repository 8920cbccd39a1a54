"""Conversions between number formats. Arithmetic on 16-bit floats goes through `float`."""

from crosswave.emulator.compiler.builder import Builder
from crosswave.emulator.compiler.scalar import Op, bits_of

NARROW_FLOATS = ("half", "bfloat")


def widen(b: Builder, value: Op, kind: str) -> Op:
    """A value of the LLVM type `kind` as something to compute with. Exact."""
    if kind == "half":
        return b.cast("from_half", value, "float")
    if kind == "bfloat":
        return b.cast("bitcast", b.binary("shl", b.cast("zext", value, "i32"), 16), "float")
    return value


def convert(b: Builder, value: Op, kind: str) -> Op:
    """A float or double rounded to the LLVM type `kind`, once."""
    if kind not in NARROW_FLOATS:
        return b.cast("fptrunc" if kind == "float" else "fpext", value, kind)
    if value.type == "double":
        value = _round_to_odd(b, value)
    if kind == "half":
        return b.cast("to_half", value, "i16")
    bits = b.as_integer(value)
    rounded = b.add(b.add(bits, 0x7FFF), b.field(bits, 16, 1))
    result = b.select(b.compare("uno", value, value), b.binary("or", bits, 1 << 22), rounded)
    return b.cast("trunc", b.binary("lshr", result, 16), "i16")


def half_toward_zero(b: Builder, value: Op) -> Op:
    nearest = convert(b, value, "half")
    grew = b.compare("ogt", b.math("fabs", widen(b, nearest, "half")), b.math("fabs", value))
    return b.binary("sub", nearest, b.cast("zext", grew, "i16"))


def extreme(b: Builder, name: str, x: Op, y: Op) -> Op:
    """minnum or maxnum. The GPU puts minus zero below zero, where the host takes either."""
    result = b.math(name, x, y)
    if any(v.is_const and v.number % (1 << bits_of(v.type) - 1) for v in (x, y)):
        return result
    sign = b.binary("or" if name == "minnum" else "and", b.as_integer(x), b.as_integer(y))
    of_equals = b.math("copysign", result, b.cast("bitcast", sign, result.type))
    return b.select(b.compare("oeq", x, y), of_equals, result)


def _round_to_odd(b: Builder, value: Op) -> Op:
    """The float whose last bit records any loss, so that it can safely be rounded again."""
    nearest = b.cast("fptrunc", value, "float")
    back = b.cast("fpext", nearest, "double")
    grew = b.compare("ogt", b.math("fabs", back), b.math("fabs", value))
    truncated = b.binary("sub", b.as_integer(nearest), b.cast("zext", grew, "i32"))
    inexact = b.cast("zext", b.compare("one", back, value), "i32")
    return b.cast("bitcast", b.binary("or", truncated, inexact), "float")


def to_integer(b: Builder, value: Op, type_: str, is_signed: bool) -> Op:
    """Saturates, and takes NaN to zero, as GPUs do. C++ leaves both undefined, and x86 differs."""
    bits = bits_of(type_)
    low, end = (-(1 << bits - 1), 1 << bits - 1) if is_signed else (0, 1 << bits)
    raised = b.select(b.compare("ogt", value, low), value, low)
    result = b.cast("fptosi" if is_signed else "fptoui", raised, type_)
    result = b.select(
        b.compare("oge", value, float(end) if bits < 128 else 3.4e38), end - 1, result
    )
    return b.select(b.compare("uno", value, value), 0, result) if is_signed else result
