"""Memory accesses whose lanes often lie side by side, though only a check at run time can tell.

Indices that are clamped, wrapped or masked by a variable are like that.
"""

from collections.abc import Callable

from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.emit.addresses import as_indexed, host_pointer
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import vector_literal
from crosswave.emulator.compiler.opcodes import OPAQUE
from crosswave.emulator.compiler.scalar import Op, bits_of, split_offset

_MOST_STEPS = 32


def may_be_consecutive(w: Wave, access: Op) -> bool:
    """Not if the address comes from data, or is scaled past the element, as a column's is."""
    size = bits_of(access.accessed_type) // 8
    if not w.isa.has_gather or size not in (4, 8):
        return False
    seen: set[Op] = set()
    waiting = [access.args[0]]
    while waiting and len(seen) < _MOST_STEPS:
        op = waiting.pop()
        if op in seen or w.shapes.get(op) is not VARYING:
            continue
        if op.opcode in OPAQUE:
            return False
        if op.opcode == "mul" and op.args[1].is_const and op.args[1].number > size:
            return False
        seen.add(op)
        waiting += op.args
    return not waiting


def try_consecutive(w: Wave, access: Op, otherwise: Callable[[], Parts]) -> Parts:
    (root, distance), element = split_offset(access.args[0]), access.accessed_type
    size, indexed = bits_of(element) // 8, root.type == "i64" and as_indexed(w, root)
    if indexed and indexed.scale == size:  # Half as much to compare as whole addresses.
        parts, bias = indexed.signed_parts(w)
        indices, condition = _in_steps(w, parts, "i32", 1)
        firsts = []
        for start, index in zip(w.starts, indices, strict=True):
            condition = w.both(condition, w.pure(f"icmp sle i32 {index}, {2**31 - w.lanes}"))
            offset = w.pure(f"mul i64 {w.pure(f'sext i32 {index} to i64')}, {size}")
            firsts.append(w.pure(f"add i64 {indexed.base(w, start, bias)}, {offset}"))
    else:
        firsts, condition = _in_steps(w, w.parts(root), root.type, size)

    def together() -> Parts:
        pointers = (host_pointer(w, access.space, first, distance) for first in firsts)
        masks = ("" if w.is_full else w.condition(mask) for mask in w.mask)
        if access.opcode == "load":
            pairs = zip(pointers, masks, strict=True)
            return [w.load_vector(w.lanes, element, *pair) for pair in pairs]
        for row in zip(w.parts(access.args[1]), pointers, masks, strict=True):
            w.store_vector(w.lanes, element, *row)
        return []

    return w.either(condition, together, otherwise, w.part_type(element))


def _in_steps(w: Wave, parts: Parts, type_: str, step: int) -> tuple[list[str], str]:
    """Each part's first lane, and whether every running lane follows from it by such steps."""
    vector, steps = w.part_type(type_), vector_literal(type_, range(0, step * w.lanes, step))
    firsts, strays = [], []
    for part in parts:
        # A lane that is not running may have no value, which LLVM could choose anew at each use.
        first = w.pure(f"extractelement {vector} {part}, i32 0")
        firsts.append(w.pure(f"freeze {type_} {first}"))
        wanted = w.pure(f"add {vector} {w.splat(w.lanes, type_, firsts[-1])}, {steps}")
        strays.append(w.as_mask(w.pure(f"icmp ne {vector} {part}, {wanted}")))
    return firsts, w.pure(f"xor i1 {w.any(w.running(strays))}, true")
