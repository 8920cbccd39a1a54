"""The language of operations.tsv: values that know their sign, and the functions on them."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import or_
from types import CodeType

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.lower import cross_lane, elementwise, float8, floats, maths
from crosswave.emulator.compiler.lower.subnormals import flush
from crosswave.emulator.compiler.scalar import FLOATS, Op, bits_of
from crosswave.emulator.isa.semantics import division
from crosswave.emulator.isa.wave import Wave

KINDS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}
_FRACTION_BITS = {"i16": 10, "i32": 23, "i64": 52}
_ORDERS = ("lt", "le", "gt", "ge")
_FLOAT_TESTS = {name: f"o{name}" for name in (*_ORDERS, "eq")} | {"lg": "one", "o": "ord"}
_FLOAT_TESTS |= {"u": "uno", "nge": "ult", "ngt": "ule", "nle": "ugt", "nlt": "uge"}
_FLOAT_TESTS |= {"nlg": "ueq", "neq": "une"}
_CONSTANT_TESTS = {"f": 0, "t": 1, "tru": 1}

Method = Callable[["Term", "Term | float"], "Term"]


def _operator(opcode: str, *, is_reflected: bool = False) -> Method:
    def method(self: "Term", other: "Term | float") -> "Term":
        left, right = self, self.like(other)
        left, right = (right, left) if is_reflected else (left, right)
        w, name = self.w, f"f{opcode}" if self.is_float else opcode
        if name == "add":
            return Term(w, w.sum(left.op, right.op), self.is_signed)
        name = ("ashr" if left.is_signed else "lshr") if name == "shr" else name
        amount = right.op if self.is_float else w.resize(right.op, left.op.type)
        return Term(w, w.binary(name, left.op, amount), left.is_signed)

    return method


def _test(name: str) -> Method:
    return lambda self, other: _compare(self.w, name, self, self.like(other))


class Term:
    """Halves are widened to floats. A Python number beside a term takes its type."""

    def __init__(self, w: Wave, op: Op, is_signed: bool = False) -> None:
        self.w, self.op, self.is_signed, self.is_float = w, op, is_signed, op.type in FLOATS

    def like(self, value: "Term | Op | float") -> "Term":
        if isinstance(value, Term):
            return value
        op = value if isinstance(value, Op) else const(self.op.type, value)
        return Term(self.w, op, self.is_signed)

    def to(self, type_: str) -> "Term":
        """As a GPU converts: floats saturate, and integers are cut or extended."""
        w, op, is_signed = self.w, self.op, type_[0] == "i"
        if kind := KINDS.get(type_):
            if not self.is_float:
                wide = "double" if kind == "double" else "float"
                op = w.cast("sitofp" if self.is_signed else "uitofp", op, wide)
            return Term(w, floats.widen(w, floats.convert(w, op, kind), kind))
        if self.is_float:
            return Term(w, floats.to_integer(w, op, f"i{type_[1:]}", is_signed), is_signed)
        return Term(
            w, w.resize(op, f"i{type_[1:]}", "sext" if self.is_signed else "zext"), is_signed
        )

    def __invert__(self) -> "Term":
        return self ^ -1

    def __abs__(self) -> "Term":
        return self.like(self.w.math("fabs" if self.is_float else "abs", self.op))

    __add__, __sub__, __mul__ = map(_operator, ("add", "sub", "mul"))
    __and__, __or__, __xor__, __lshift__, __rshift__ = map(
        _operator, ("and", "or", "xor", "shl", "shr")
    )
    __rlshift__, __rtruediv__ = (_operator(name, is_reflected=True) for name in ("shl", "div"))
    __lt__, __gt__, __eq__, __ne__ = map(_test, ("lt", "gt", "eq", "ne"))  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]


def _compare(w: Wave, name: str, a: Term, b: Term) -> Term:
    if name in _CONSTANT_TESTS:
        return Term(w, const("i1", _CONSTANT_TESTS[name]))
    if a.is_float:
        return Term(w, w.compare(_FLOAT_TESTS[name], a.op, b.op))
    name = "us"[a.is_signed] + name if name in _ORDERS else name.replace("lg", "ne")
    return Term(w, w.compare(name, a.op, b.op))


def _where(w: Wave, test: Term, yes: Term | float, no: Term) -> Term:
    return no.like(w.select(test.op, no.like(yes).op, no.op))


def _extreme(name: str, w: Wave, a: Term, b: Term | float) -> Term:
    if a.op is (other := a.like(b).op):
        return a
    if a.is_float:
        return Term(w, floats.extreme(w, f"{name}num", a.op, other))
    return a.like(w.math("us"[a.is_signed] + name, a.op, other))


def _intrinsic(w: Wave, name: str, *args: Term | int) -> Term:
    """What LLVM's intrinsic of that name gives. An integer result has a sign."""
    ops = [arg.op if isinstance(arg, Term) else const("i1", arg) for arg in args]
    return Term(w, (elementwise.RULES.get(name) or cross_lane.RULES[name])(w, *ops), True)


def _extract(w: Wave, value: Term, start: Term | int, width: Term | int) -> Term:
    """Extended as the value's type is."""
    first, count = (value.like(n) for n in (start, width))
    shifted, bits = value >> first, bits_of(value.op.type)
    if not count.op.is_const:
        spare = count.like(w.binary("sub", bits, count.op))
        narrow = _where(w, count == 0, 0, shifted << spare >> spare)
        return _where(w, count < bits, narrow, shifted)
    if (length := count.op.number) >= bits:
        return shifted
    if value.is_signed and length:
        return shifted << bits - length >> bits - length
    return shifted & (1 << length) - 1


def _carry(opcode: str, w: Wave, *terms: Term) -> Term:
    return Term(w, w.carry(opcode, *(term.op for term in terms)))


def _with_carry(opcode: str, w: Wave, a: Term, b: Term, carry: Term) -> Term:
    return a.like(w.with_carry(opcode, a.op, b.op, carry.op))


def _float_dot(w: Wave, kind: str, a: Term, b: Term, start: Term) -> Term:
    return Term(w, elementwise.float_dot(w, kind, [*w.halves(a.op)], [*w.halves(b.op)], start.op))


def _is_class(w: Wave, bits: Term, classes: Term) -> Term:
    fraction_bits = _FRACTION_BITS[bits.op.type]
    return Term(w, maths.is_class(w, bits.op, fraction_bits, classes.to("u32").op))


def _normalised(w: Wave, value: Term, end: int) -> Term:
    """One stands for the greatest integer. `end` is negative for integers with a sign."""
    unit = _extreme("min", w, _extreme("max", w, value, -float(end < 0)), 1.0)
    rounded = _intrinsic(w, "rint", unit.to("f64") * abs(end)).to("i32")
    return _where(w, _compare(w, "u", value, value), 0, rounded)


def _quads(w: Wave, mask: Term) -> Term:
    """A bit for each four of which any is set."""
    quads = range(bits_of(mask.op.type) // 4)
    return reduce(or_, (_where(w, mask >> 4 * n & 15 == 0, 0, mask.like(1 << n)) for n in quads))


def _on_values(function: Callable[..., Op]) -> Callable[..., Term]:
    return lambda w, *terms: Term(w, function(w, *(term.op for term in terms)))


def _conversion(type_: str) -> Callable[[Wave, Term], Term]:
    return lambda _, term: term.to(type_)


_FUNCTIONS: dict[str, Callable[..., object]] = {
    **{type_: _conversion(type_) for type_ in ("i16", "u16", "i32", "u32", "u64", "f16", "f64")},
    "wide": lambda _, a: a.to(f"{'ui'[a.is_signed]}{2 * bits_of(a.op.type)}"),
    "bits": _on_values(Wave.as_integer),
    "half": lambda w, a: Term(w, floats.widen(w, a.to("u16").op, "half")),
    "pack": lambda w, a, b: Term(w, w.join(a.to("u16").op, b.to("u16").op)),
    "pack32": _on_values(Wave.join),
    "where": _where,
    "compare": _compare,
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "extract": _extract,
    "carry": partial(_carry, "add"),
    "borrow": partial(_carry, "sub"),
    "add_carry": partial(_with_carry, "add"),
    "sub_borrow": partial(_with_carry, "sub"),
    "llvm": _intrinsic,
    "fma": lambda w, *terms: _intrinsic(w, "fma", *terms),
    "ftz": _on_values(flush),
    "ftz16": _on_values(partial(flush, kind="half")),
    "float_dot": _float_dot,
    "normalised": _normalised,
    "quads": _quads,
    "is_class": _is_class,
    "half_toward_zero": _on_values(floats.half_toward_zero),
    "from_float8": lambda w, kind, a: Term(w, float8.widen_byte(w, a.to("u32").op, kind)),
    "to_float8": lambda w, kind, a: Term(w, float8.narrow_to_byte(w, a.op, kind)),
    "div_scale": lambda w, *terms: [Term(w, v) for v in division.scale(w, *(t.op for t in terms))],
    "div_fmas": _on_values(division.fused_and_scaled),
    "div_fixup": _on_values(division.fix_up),
}


def evaluate(w: Wave, expression: CodeType, variables: Mapping[str, object]) -> Term:
    functions = {n: partial(_FUNCTIONS[n], w) for n in expression.co_names if n in _FUNCTIONS}
    result: Term = eval(expression, functions, variables)
    return result
