"""Memory accesses whose lanes often lie side by side, though only a check at run time can tell.

Indices that are clamped, wrapped or masked by a variable are like that.
"""

from collections.abc import Callable

from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.emit.addresses import host_pointer
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import suffix, vector_literal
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
        if op.opcode in ("load", "atomic", "permute", "host", "result", "element"):
            return False
        if op.opcode == "mul" and op.args[1].is_const and op.args[1].number > size:
            return False
        seen.add(op)
        waiting += op.args
    return not waiting


def try_consecutive(w: Wave, access: Op, otherwise: Callable[[], Parts]) -> Parts:
    (root, distance), element = split_offset(access.args[0]), access.accessed_type
    vector, addresses = w.part_type(element), w.part_type(root.type)
    steps = vector_literal(root.type, [n * bits_of(element) // 8 for n in range(w.lanes)])
    firsts, strays = [], []
    for part in w.parts(root):
        firsts.append(w.pure(f"extractelement {addresses} {part}, i32 0"))
        wanted = w.pure(f"add {addresses} {w.splat(w.lanes, root.type, firsts[-1])}, {steps}")
        strays.append(w.as_mask(w.pure(f"icmp ne {addresses} {part}, {wanted}")))

    def move(first: str, mask: str, value: str) -> str:
        name = f"llvm.masked.{access.opcode}.{suffix(element, w.lanes)}.p0"
        pointer = "ptr", host_pointer(w, access.space, first, distance)
        rest = pointer, ("i32", "1"), (f"<{w.lanes} x i1>", w.condition(mask))
        if w.is_full and value:
            w.do(f"store {vector} {value}, ptr {pointer[1]}, align 1")
            return ""
        if value:
            return w.call("void", name, (vector, value), *rest)
        return w.call(vector, name, *rest, (vector, "zeroinitializer"))

    def together() -> Parts:
        values = w.parts(access.args[1]) if access.opcode == "store" else [""] * len(firsts)
        return list(filter(None, map(move, firsts, w.mask, values)))

    return w.either(w.pure(f"xor i1 {w.any(w.running(strays))}, true"), together, otherwise, vector)
