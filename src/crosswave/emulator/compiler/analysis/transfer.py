"""The shape of an operation's result, from the shapes of its operands.

Every rule must hold when arithmetic wraps, and must let the first lane of each chunk be computed
by the same operation on scalars.
"""

from collections.abc import Callable, Mapping
from functools import cache

from crosswave.emulator.compiler.analysis.private import FRAME_ALIGNMENT
from crosswave.emulator.compiler.analysis.shapes import (
    VARYING,
    Shape,
    constant,
    flat,
    meet,
    shape,
    split,
)
from crosswave.emulator.compiler.fold import can_fold, fold, operation
from crosswave.emulator.compiler.opcodes import ALWAYS_VARYING, BITWISE, EXTENSIONS, LINEAR
from crosswave.emulator.compiler.scalar import FLOATS, Op, bits_of

_DEEPEST_CHAIN = 12
_LONGEST_STEP = 1 << 24


class Shapes(dict[Op, Shape]):
    """Constants belong to no block, and get their shapes when first asked.

    Without `guards`, a value that would need one is VARYING.
    """

    def __init__(self, width: int, guards: bool = True) -> None:
        super().__init__()
        self.width, self.guards = width, guards

    def __missing__(self, op: Op) -> Shape:
        if op.opcode not in ("const", "undef"):
            raise KeyError(op.opcode)
        return self.setdefault(op, constant(bits_of(op.type), self.width, op.number))


def result_shape(op: Op, shapes: Shapes, block_threads: int) -> Shape:
    """`block_threads` is 0 if unknown."""
    width = shapes.width
    if op.type == "void" or op.opcode in ALWAYS_VARYING:
        return VARYING
    bits, args = bits_of(op.type), [shapes[arg] for arg in op.args]
    match op.opcode:
        case "thread":
            known = bits if 0 < block_threads <= width else width.bit_length() - 1
            return shape(bits, width, known, tuple(range(width)))
        case "table":
            return shape(bits, width, bits, op.lanes)
        case "frame":
            return flat(bits, width, width, FRAME_ALIGNMENT.bit_length() - 1)
        case "context" | "constant_data" | "ballot" | "first_lane":
            return flat(bits, width, width)
        case "host":
            return flat(bits, width, width) if "once" in op.flags else VARYING
        case "kept":
            return VARYING if args[1].guarded else args[1]
        case "permute":
            return flat(bits, width, width if args[0].is_uniform else _flat_chunk(args[1]))
    if VARYING in args:
        return VARYING
    if op.opcode == "load":
        return flat(bits, width, _flat_chunk(args[0]))
    if op.opcode in EXTENSIONS:
        return _extend(op, shapes)
    if op.opcode not in ("select", "bitcast") and FLOATS.keys() & {op.type, op.args[0].type}:
        # Scalar floating point is no cheaper than a vector's worth, unless it serves every lane.
        return flat(bits, width, width) if all(arg.is_uniform for arg in args) else VARYING
    return _transfer(operation(op), bits, can_fold(op), *args)


def _flat_chunk(*values: Shape) -> int:
    return min(0 if value.guarded else value.flat_chunk for value in values)


@cache
def _transfer(name: str, bits: int, foldable: bool, *args: Shape) -> Shape:
    width = len(args[0].offsets)
    if foldable and all(arg.is_constant for arg in args):
        rows = zip(*(arg.offsets for arg in args), strict=True)
        types = f"i{args[0].bits}", f"i{bits}"
        return shape(bits, width, bits, tuple(fold(name, *types, row) for row in rows))
    if name not in LINEAR and any(arg.guarded for arg in args):
        return VARYING
    if name in _RULES and (result := _RULES[name](name, bits, *args)) is not VARYING:
        return result
    return flat(bits, width, _flat_chunk(*args), _zeros_kept(name, bits, args))


def _zeros_kept(name: str, bits: int, args: tuple[Shape, ...]) -> int:
    zeros = [arg.trailing_zeros for arg in args]
    if name in ("umin", "umax", "smin", "smax", "or", "xor"):
        return min(zeros)
    return min({"mul": sum(zeros), "and": max(zeros), "shl": zeros[0]}.get(name, 0), bits - 1)


def _sum(name: str, bits: int, a: Shape, b: Shape) -> Shape:
    sign = 1 if name == "add" else -1
    offsets = tuple(x + sign * y for x, y in zip(a.offsets, b.offsets, strict=True))
    return shape(
        bits, min(a.chunk, b.chunk), min(a.known, b.known), offsets, a.guarded or b.guarded
    )


def _scale(name: str, bits: int, a: Shape, b: Shape) -> Shape:
    if name == "mul" and a.number is not None:
        a, b = b, a
    if not b.number:
        return VARYING
    factor = b.number if name == "mul" else 1 << b.number % bits
    known = a.known + (factor & -factor).bit_length() - 1
    return shape(bits, a.chunk, known, tuple(n * factor for n in a.offsets), a.guarded)


def _bitwise(name: str, bits: int, a: Shape, b: Shape) -> Shape:
    known = min(a.known, b.known)
    (chunk_a, low_a), (chunk_b, low_b) = split(a, known), split(b, known)
    type_ = f"i{bits}"
    low = tuple(fold(name, type_, type_, pair) for pair in zip(low_a, low_b, strict=True))
    if name == "and":
        if b.is_constant and max(b.offsets) >> known == 0:
            return shape(bits, 0, bits, low)
        known = min(max(known, a.trailing_zeros, b.trailing_zeros), bits - 1)
    return shape(bits, min(chunk_a, chunk_b), known, low)


def _shift_right(_: str, bits: int, a: Shape, b: Shape) -> Shape:
    if b.number is None:
        return VARYING
    amount = b.number % bits
    chunk, low = split(a, a.known)
    return shape(bits, chunk, max(a.known - amount, 0), tuple(n >> amount for n in low))


def _divide(name: str, bits: int, a: Shape, b: Shape) -> Shape:
    if not b.number:
        return VARYING
    if b.number.bit_count() == 1:
        width = len(a.offsets)
        if name == "udiv":
            return _shift_right(name, bits, a, constant(bits, width, b.trailing_zeros))
        return _bitwise("and", bits, a, constant(bits, width, b.number - 1))
    known = min(a.known, b.trailing_zeros)
    chunk, low = split(a, known)
    return shape(bits, chunk, known, low) if name == "urem" else flat(bits, len(low), chunk)


def _order(name: str, bits: int, a: Shape, b: Shape) -> Shape:
    """Low bits cannot tip `a < b` if b's are all zeros, nor `a > b` if they are all ones."""
    width = len(a.offsets)
    if name[1:] in ("gt", "le"):
        b = _sum("add", b.bits, b, constant(b.bits, width, 1))
    ignored = min(a.known, b.trailing_zeros, a.bits - 1)
    return flat(bits, width, min(split(a, ignored)[0], b.flat_chunk))


def _select(_: str, __: int, condition: Shape, a: Shape, b: Shape) -> Shape:
    return meet(a, b, condition.flat_chunk) if condition.flat_chunk else VARYING


def _truncate(_: str, bits: int, a: Shape) -> Shape:
    return shape(bits, a.chunk, a.known, a.offsets)


_RULES: dict[str, Callable[..., Shape]] = {
    **dict.fromkeys(("add", "sub"), _sum),
    **dict.fromkeys(("mul", "shl"), _scale),
    **dict.fromkeys(BITWISE, _bitwise),
    **dict.fromkeys(("lshr", "ashr"), _shift_right),
    **dict.fromkeys(("udiv", "urem"), _divide),
    **{sign + order: _order for sign in "us" for order in ("lt", "le", "gt", "ge")},
    "select": _select,
    "trunc": _truncate,
}


def _extend(op: Op, shapes: Shapes) -> Shape:
    """Steps survive an extension only if no chunk straddles the point where its type wraps."""
    source, bits = shapes[op.args[0]], bits_of(op.type)
    if source.is_constant:
        return _transfer(op.opcode, bits, True, source)
    if source.guarded:
        return VARYING
    if (aligned := _extend_aligned(source, bits)) is not VARYING:
        return aligned
    if (source.bits, bits) != (32, 64):
        return VARYING
    is_safe = "small" in op.flags or extends_by_terms(op, shapes)
    return _extend_steps(source, not is_safe) if is_safe or shapes.guards else VARYING


@cache
def _extend_aligned(source: Shape, bits: int) -> Shape:
    chunk, low = split(source, source.known)
    return shape(bits, chunk, source.known, low)


@cache
def _extend_steps(source: Shape, guarded: bool) -> Shape:
    if max(map(abs, source.steps)) > _LONGEST_STEP:
        return VARYING
    firsts = (source.offsets[lane - lane % source.chunk] for lane in range(len(source.steps)))
    offsets = tuple(first + step for first, step in zip(firsts, source.steps, strict=True))
    return shape(64, source.chunk, source.known, offsets, guarded)


def is_aligned(value: Shape) -> bool:
    """Whether alignment alone keeps each of the value's own chunks from wrapping."""
    return value.is_constant or _extend_aligned(value, 64).chunk == value.chunk


def extends_by_terms(extension: Op, shapes: Mapping[Op, Shape]) -> bool:
    """Whether to extend the terms of a signed index, and not the index itself.

    C++ promises that such arithmetic does not overflow in any running lane. The first lane of a
    chunk may not be running, so its value has to be computed in 64 bits.
    """
    source = extension.args[0]
    if extension.opcode != "sext" or (source.type, extension.type) != ("i32", "i64"):
        return False
    if _extend_aligned(shapes[source], 64) is not VARYING:
        return False

    def is_exact(value: Op, depth: int) -> bool:
        if is_aligned(shapes[value]):
            return True
        if not depth or value.opcode not in LINEAR or "nsw" not in value.flags:
            return False
        is_short = max(map(abs, shapes[value].steps)) <= _LONGEST_STEP
        return is_short and all(is_exact(arg, depth - 1) for arg in value.args)

    return is_exact(source, _DEEPEST_CHAIN)
