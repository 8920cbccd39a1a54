"""Integer operations at compile time, with the results that an AMD GPU gives."""

import operator
from collections.abc import Callable, Sequence

from crosswave.emulator.compiler.scalar import FLOATS, Op, bits_of, signed

_Rule = Callable[[int, int, int], int]  # The width, then the operands without sign.


def _plain(function: Callable[[int, int], int]) -> _Rule:
    return lambda _, a, b: function(a, b)


def _with_sign(function: Callable[[int, int], int]) -> _Rule:
    return lambda bits, a, b: function(signed(a, bits), signed(b, bits))


_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_RULES: dict[str, _Rule] = {
    "add": _plain(operator.add),
    "sub": _plain(operator.sub),
    "mul": _plain(operator.mul),
    "and": _plain(operator.and_),
    "or": _plain(operator.or_),
    "xor": _plain(operator.xor),
    "udiv": lambda _, a, b: a // (b or 1),
    "urem": lambda _, a, b: a % (b or 1),
    "shl": lambda bits, a, b: a << b % bits,
    "lshr": lambda bits, a, b: a >> b % bits,
    "ashr": lambda bits, a, b: signed(a, bits) >> b % bits,
    "zext": lambda _, a, __: a,
    "trunc": lambda _, a, __: a,
    "sext": lambda bits, a, _: signed(a, bits),
    "ctpop": lambda _, a, __: a.bit_count(),
    "umin": _plain(min),
    "umax": _plain(max),
    "smin": _with_sign(min),
    "smax": _with_sign(max),
    "eq": _plain(operator.eq),
    "ne": _plain(operator.ne),
    **{f"u{name}": _plain(order) for name, order in _ORDERS.items()},
    **{f"s{name}": _with_sign(order) for name, order in _ORDERS.items()},
}


def operation(op: Op) -> str:
    return op.name if op.opcode in ("icmp", "math") else op.opcode


def can_fold(op: Op) -> bool:
    return op.type not in FLOATS and (operation(op) in _RULES or op.opcode == "select")


def fold(name: str, operand_type: str, result_type: str, operands: Sequence[int]) -> int:
    if name == "select":
        return operands[1] if operands[0] else operands[2]
    result = _RULES[name](bits_of(operand_type), operands[0], operands[-1])
    return result % (1 << bits_of(result_type))
