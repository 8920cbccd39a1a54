"""Intrinsics that compute each lane's result from that lane's operands alone.

A rule takes a builder and the operands. It sees 16-bit floats widened, and its result is rounded.
"""

import math
from collections.abc import Callable
from functools import partial, reduce

from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.lower import floats, maths
from crosswave.emulator.compiler.lower.subnormals import flush
from crosswave.emulator.compiler.scalar import Op, bits_of

Rule = Callable[..., Op]


def _as_on_host(name: str, count: int) -> Rule:
    """Operands past `count` only say that some result may be poison, and none is here."""
    return lambda b, *args: b.math(name, *args[:count])


def _extreme(name: str) -> Rule:
    return lambda b, x, y: floats.extreme(b, name, x, y)


def _libm(name: str) -> Rule:
    def call(b: Builder, *args: Op) -> Op:
        suffix = "f" if args[0].type == "float" else ""
        return b.append(Op("host", args[0].type, list(args), name=name + suffix))

    return call


def _for_float(rule: Rule, libm_name: str) -> Rule:
    return lambda b, x: rule(b, x) if x.type == "float" else _libm(libm_name)(b, x)


def _three_way(sign: str) -> Rule:
    def compare(b: Builder, x: Op, y: Op) -> Op:
        above = b.cast("zext", b.compare(f"{sign}gt", x, y), "i32")
        return b.select(b.compare(f"{sign}lt", x, y), -1, above)

    return compare


def _median(b: Builder, x: Op, y: Op, z: Op) -> Op:
    return b.math("maxnum", b.math("minnum", x, y), b.math("minnum", b.math("maxnum", x, y), z))


def _multiply_24(extension: str, shift: int) -> Rule:
    def multiply(b: Builder, *args: Op) -> Op:
        x, y = (b.cast(extension, b.field(arg, 0, 24, extension), "i64") for arg in args)
        return b.binary("lshr", b.binary("mul", x, y), shift)

    return multiply


def _bit_field(shift_right: str) -> Rule:
    def extract(b: Builder, value: Op, offset: Op, width: Op) -> Op:
        bits = bits_of(value.type)
        offset, width = (
            b.resize(b.binary("and", n, bits - 1), value.type) for n in (offset, width)
        )
        spare = b.binary("sub", bits, width)
        raised = b.binary("shl", b.binary(shift_right, value, offset), spare)
        return b.select(b.compare("eq", width, 0), 0, b.binary(shift_right, raised, spare))

    return extract


def _align_bytes(b: Builder, high: Op, low: Op, count: Op) -> Op:
    return b.math("fshr", high, low, b.binary("shl", b.binary("and", count, 3), 3))


def _permute_bytes(b: Builder, high: Op, low: Op, selectors: Op) -> Op:
    """V_PERM_B32. Selectors 8 to 11 spread a sign bit, 12 gives zeros, and any higher, ones."""
    result = const("i32", 0)
    for position in range(0, 32, 8):
        selector = b.field(selectors, position, 8)
        is_sign = b.compare("uge", selector, 8)
        index = b.select(is_sign, b.add(b.binary("shl", selector, 1), -15), selector)
        source = b.select(b.compare("ult", index, 4), low, high)
        byte = b.field(
            b.binary("lshr", source, b.binary("shl", b.binary("and", index, 3), 3)), 0, 8
        )
        byte = b.select(is_sign, b.binary("mul", b.binary("lshr", byte, 7), 255), byte)
        fixed = b.select(b.compare("eq", selector, 12), 0, 255, "i32")
        byte = b.select(b.compare("uge", selector, 12), fixed, byte)
        result = b.binary("or", result, b.binary("shl", byte, position))
    return result


def _sum_of_differences(width: int) -> Rule:
    def total(b: Builder, x: Op, y: Op, start: Op) -> Op:
        pairs = ((b.field(x, n, width), b.field(y, n, width)) for n in range(0, 32, width))
        return reduce(b.add, (b.math("abs", b.binary("sub", p, q)) for p, q in pairs), start)

    return total


def _dot(b: Builder, width: int, signs: tuple[bool, bool], *args: Op) -> Op:
    x, y, start, clamp = args
    kinds = ["sext" if is_signed else "zext" for is_signed in signs]
    total = b.cast("sext" if any(signs) else "zext", start, "i64")
    for n in range(0, 32, width):
        p, q = (b.field(v, n, width, k) for v, k in zip((x, y), kinds, strict=True))
        total = b.add(total, b.cast("sext" if any(signs) else "zext", b.binary("mul", p, q), "i64"))
    low, high = (-(2**31), 2**31 - 1) if any(signs) else (0, 2**32 - 1)
    return b.math("smin", b.math("smax", total, low), high) if clamp.number else total


def _plain_dot(width: int, is_signed: bool) -> Rule:
    return lambda b, *args: _dot(b, width, (is_signed, is_signed), *args)


def _mixed_dot(width: int) -> Rule:
    return lambda b, sx, x, sy, y, *rest: _dot(b, width, (sx.number, sy.number), x, y, *rest)


def float_dot(b: KernelBuilder, kind: str, xs: list[Op], ys: list[Op], start: Op) -> Op:
    """The factors are of the type `kind`, and `start` is too unless it is a float."""
    is_narrow = start.type == "i16"
    # Source: "Denormalized and Rounding Modes" in the manuals of CDNA2, CDNA3 and RDNA4.
    flushes = b.request.processor.architecture in ("CDNA2", "CDNA3")
    flushes |= is_narrow and kind == "bfloat"

    def taken(value: Op, its_kind: str) -> Op:
        value = floats.widen(b, value, its_kind)
        return flush(b, value, its_kind) if flushes else value

    total = taken(start, kind if is_narrow else "float")
    for x, y in zip(xs, ys, strict=True):
        total = b.math("fma", taken(x, kind), taken(y, kind), total)
    return taken(total, "float")


def _round_to_integer(rounding: str) -> Rule:
    return lambda b, x: floats.to_integer(b, b.math(rounding, x), "i64", True)


_ON_HOST = {
    1: "fabs sqrt floor ceil trunc rint round ctpop ctlz cttz bswap bitreverse abs",
    2: "minimum maximum copysign smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat",
    3: "fma fmuladd fshl fshr",
}
_SYNONYMS = {"nearbyint": "rint", "roundeven": "rint", "amdgcn.sqrt": "sqrt"}
_SYNONYMS |= {"minimumnum": "minnum", "maximumnum": "maxnum", "amdgcn.fmad.ftz": "fma"}

# An integer result is cut, or extended with its sign, to the intrinsic's type.
RULES: dict[str, Rule] = {
    **{name: _as_on_host(name, n) for n, names in _ON_HOST.items() for name in names.split()},
    **{name: _libm(name) for name in ("pow", "tan", "asin", "acos", "atan", "atan2")},
    **{name: _libm(name) for name in ("sinh", "cosh", "tanh")},
    **{name: _extreme(name) for name in ("minnum", "maxnum")},
    "canonicalize": lambda b, x: x,
    "exp": _for_float(partial(maths.power, base=math.e), "exp"),
    "exp2": _for_float(partial(maths.power, base=2), "exp2"),
    "exp10": _for_float(partial(maths.power, base=10), "exp10"),
    "log": _for_float(partial(maths.logarithm, base=math.e), "log"),
    "log2": _for_float(partial(maths.logarithm, base=2), "log2"),
    "log10": _for_float(partial(maths.logarithm, base=10), "log10"),
    "sin": _for_float(maths.sine, "sin"),
    "cos": _for_float(partial(maths.sine, quarter_turns=1), "cos"),
    "powi": lambda b, x, n: _libm("pow")(b, x, b.cast("sitofp", n, x.type)),
    "ldexp": maths.ldexp,
    "lround": _round_to_integer("round"),
    "llround": _round_to_integer("round"),
    "lrint": _round_to_integer("rint"),
    "llrint": _round_to_integer("rint"),
    "scmp": _three_way("s"),
    "ucmp": _three_way("u"),
    "ptrmask": lambda b, address, mask: b.binary("and", address, mask),
    "amdgcn.rcp": lambda b, x: b.binary("fdiv", 1.0, x),
    "amdgcn.rsq": lambda b, x: b.binary("fdiv", 1.0, b.math("sqrt", x)),
    "amdgcn.exp2": partial(maths.power, base=2),
    "amdgcn.log": partial(maths.logarithm, base=2),
    "amdgcn.sin": lambda b, x: maths.sine(b, b.binary("fmul", maths.fract(b, x), math.tau)),
    "amdgcn.cos": lambda b, x: maths.sine(b, b.binary("fmul", maths.fract(b, x), math.tau), 1),
    "amdgcn.fract": maths.fract,
    "amdgcn.frexp.mant": lambda b, x: maths.frexp(b, x)[0],
    "amdgcn.frexp.exp": lambda b, x: maths.frexp(b, x)[1],
    "amdgcn.trig.preop": maths.trig_preop,
    "amdgcn.fmed3": _median,
    "amdgcn.mul.i24": _multiply_24("sext", 0),
    "amdgcn.mul.u24": _multiply_24("zext", 0),
    "amdgcn.mulhi.i24": _multiply_24("sext", 32),
    "amdgcn.mulhi.u24": _multiply_24("zext", 32),
    "amdgcn.ubfe": _bit_field("lshr"),
    "amdgcn.sbfe": _bit_field("ashr"),
    "amdgcn.alignbyte": _align_bytes,
    "amdgcn.perm": _permute_bytes,
    "amdgcn.sad.u8": _sum_of_differences(8),
    "amdgcn.sad.u16": _sum_of_differences(16),
    "amdgcn.sdot4": _plain_dot(8, True),
    "amdgcn.udot4": _plain_dot(8, False),
    "amdgcn.sdot8": _plain_dot(4, True),
    "amdgcn.udot8": _plain_dot(4, False),
    "amdgcn.sudot4": _mixed_dot(8),
    "amdgcn.sudot8": _mixed_dot(4),
}
RULES |= {name: RULES[meaning] for name, meaning in _SYNONYMS.items()}
RULES["amdgcn.sdot2"] = _plain_dot(16, True)
RULES["amdgcn.udot2"] = _plain_dot(16, False)
