"""Writes the operations that have no effects and stay within their lane."""

from dataclasses import replace

from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.analysis.transfer import extends_by_terms, is_aligned
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.emit.serial import each_lane
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import literal, suffix
from crosswave.emulator.compiler.opcodes import BITWISE, CASTS, DIVISIONS, EXTENSIONS, SHIFTS
from crosswave.emulator.compiler.scalar import Op, bits_of

_TAKES_POISON_FLAG = ("abs", "ctlz", "cttz")


def emit_arithmetic(w: Wave, op: Op) -> None:
    shape = w.shapes[op]
    if shape is VARYING:
        w.values[op] = compute_parts(w, op)
    elif not shape.is_constant:
        starts = range(0, w.width, shape.chunk)
        if op.opcode == "sext" and extends_by_terms(op, w.shapes):
            w.values[op] = [_in_64_bits(w, op.args[0], lane) for lane in starts]
        else:
            rows = ([w.lane(arg, lane) for arg in op.args] for lane in starts)
            w.values[op] = [_Form(w, 0).compute(op, row) for row in rows]
        if shape.guarded:
            w.guards[op] = _guard(w, op)


def compute_parts(w: Wave, op: Op) -> Parts:
    if may_trap(op) and bits_of(op.type) > 32:
        return _divide_wide(w, op)
    rows = zip(*map(w.parts, op.args), strict=True)
    if op.opcode == "select":
        return [w.blend(mask, op.type, yes, no) for mask, yes, no in rows]
    if op.type == "i1" and op.opcode in BITWISE:
        return [w.combine(op.opcode, a, b) for a, b in rows]
    form, parts = _Form(w, w.lanes), []
    for row in rows:
        args = [w.condition(v) if a.type == "i1" else v for a, v in zip(op.args, row, strict=True)]
        result = form.compute(op, args)
        parts.append(w.as_mask(result) if op.type == "i1" else result)
    return parts


def _divide_wide(w: Wave, op: Op) -> Parts:
    """No vector instruction does it, but operands such as a size_t index are usually small."""
    form, rows = _Form(w, w.lanes), list(zip(*map(w.parts, op.args), strict=True))
    limit, narrow = form.number(op.type, 2**31), replace(op, opcode=f"s{op.opcode[1:]}", type="i32")
    large = [form.binary("icmp uge", op.type, form.binary("or", op.type, *r), limit) for r in rows]

    def in_32_bits() -> Parts:
        short = ([form.cast("trunc", value, op.type, "i32") for value in row] for row in rows)
        return [form.cast("zext", form.compute(narrow, row), "i32", op.type) for row in short]

    def one_by_one() -> Parts:
        return each_lane(w, op.args, op.type, lambda *row: _Form(w, 0).compute(op, list(row)))

    are_small = w.pure(f"xor i1 {w.any(w.running(list(map(w.as_mask, large))))}, true")
    return w.either(are_small, in_32_bits, one_by_one, w.part_type(op.type))


def may_trap(op: Op) -> bool:
    return op.opcode in DIVISIONS and not (op.args[1].is_const and op.args[1].signed not in (0, -1))


def _in_64_bits(w: Wave, value: Op, lane: int) -> str:
    if is_aligned(w.shapes[value]):
        return w.pure(f"sext i32 {w.lane(value, lane)} to i64")
    left, right = (_in_64_bits(w, arg, lane) for arg in value.args)
    return w.pure(f"{value.opcode} i64 {left}, {right}")


def _guard(w: Wave, op: Op) -> str:
    """True if no chunk of any extension behind the value wraps around."""
    guard = ""
    if op.opcode not in EXTENSIONS:
        for arg in op.args:
            guard = w.both(guard, w.guards.get(arg, ""))
        return guard
    source = w.shapes[op.args[0]]
    for start in range(0, w.width, source.chunk):
        steps = source.steps[start : start + source.chunk]
        bias = min(steps) + (1 << 31 if op.opcode == "sext" else 0)
        lowest = w.pure(f"add i32 {w.lane(op.args[0], start)}, {literal('i32', bias)}")
        room = literal("i32", -1 - max(steps) + min(steps))
        guard = w.both(guard, w.pure(f"icmp ule i32 {lowest}, {room}"))
    return guard


class _Form:
    """Writes an operation on vectors of `count` lanes, or on scalars if that is 0."""

    def __init__(self, w: Wave, count: int) -> None:
        self.w, self.count = w, count

    def type(self, scalar: str) -> str:
        return f"<{self.count} x {scalar}>" if self.count else scalar

    def number(self, type_: str, value: float) -> str:
        text = literal(type_, const(type_, value).number)
        return f"splat ({type_} {text})" if self.count else text

    def binary(self, opcode: str, type_: str, a: str, b: str) -> str:
        return self.w.pure(f"{opcode} {self.type(type_)} {a}, {b}")

    def cast(self, opcode: str, value: str, source: str, target: str) -> str:
        return self.w.pure(f"{opcode} {self.type(source)} {value} to {self.type(target)}")

    def select(self, condition: str, type_: str, yes: str, no: str) -> str:
        typed = self.type(type_)
        return self.w.pure(f"select {self.type('i1')} {condition}, {typed} {yes}, {typed} {no}")

    def math(self, name: str, type_: str, *args: str) -> str:
        typed = [(self.type(type_), arg) for arg in args]
        typed += [("i1", "false")] if name in _TAKES_POISON_FLAG else []
        name = f"llvm.{name}.{suffix(type_, self.count)}"
        return self.w.call(self.type(type_), name, *typed, is_pure=True)

    def compute(self, op: Op, args: list[str]) -> str:
        opcode, source = op.opcode, op.args[0].type
        match opcode:
            case "icmp" | "fcmp":
                return self.binary(f"{opcode} {op.name}", source, *args)
            case "select":
                return self.select(args[0], op.type, *args[1:])
            case "math":
                return self.math(op.name, op.type, *args)
            case "fneg":
                return self.w.pure(f"fneg {self.type(op.type)} {args[0]}")
            case "from_half":
                return self.cast(
                    "fpext", self.cast("bitcast", args[0], "i16", "half"), "half", "float"
                )
            case "to_half":
                return self.cast(
                    "bitcast", self.cast("fptrunc", args[0], "float", "half"), "half", "i16"
                )
        if opcode in CASTS:
            return self.cast(opcode, args[0], source, op.type)
        if may_trap(op):
            return self._divide(op, *args)
        if opcode in SHIFTS and not (op.args[1].is_const and op.args[1].number < bits_of(source)):
            # The GPU ignores the high bits of the amount. To LLVM they would make poison.
            args = [
                args[0],
                self.binary("urem", source, args[1], self.number(source, bits_of(source))),
            ]
        return self.binary(
            f"{opcode} contract" if "contract" in op.flags else opcode, op.type, *args
        )

    def _divide(self, op: Op, a: str, b: str) -> str:
        """A GPU does not trap on any divisor, and lanes that are not running hold anything."""
        type_, is_signed = op.type, op.opcode[0] == "s"
        traps = self.binary("icmp eq", type_, b, self.number(type_, 0))
        if is_signed and not self.count:
            is_lowest = self.binary(
                "icmp eq", type_, a, self.number(type_, 1 << bits_of(type_) - 1)
            )
            overflows = self.binary("and", "i1", is_lowest, self.binary("icmp eq", type_, b, "-1"))
            traps = self.binary("or", "i1", traps, overflows)
        b = self.select(traps, type_, self.number(type_, 1), b)
        if not self.count:
            return self.binary(op.opcode, type_, a, b)

        # x86 divides only floats in vectors. In doubles, (a + 1/2) * (1 / b) is never near enough
        # to a whole number for rounding to matter, and 1 / b can leave a loop.
        sign = "s" if is_signed else "u"
        x, y = (self.cast(f"{sign}itofp", value, type_, "double") for value in (a, b))
        half = self.number("double", 0.5)
        x = self.binary(
            "fadd", "double", x, self.math("copysign", "double", half, x) if is_signed else half
        )
        if self.w.shapes[op.args[1]].flat_chunk:
            ratio = self.binary(
                "fmul", "double", x, self.binary("fdiv", "double", self.number("double", 1), y)
            )
        else:
            ratio = self.binary("fdiv", "double", x, y)
        quotient = self.w.pure(
            f"freeze {self.type(type_)} {self.cast(f'fpto{sign}i', ratio, 'double', type_)}"
        )
        if op.opcode.endswith("div"):
            return quotient
        return self.binary("sub", type_, a, self.binary("mul", type_, quotient, b))
