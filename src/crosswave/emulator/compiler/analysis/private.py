"""Gives each lane's private variables a place in the wave's frame.

A variable whose address stays in the function is interleaved, as on the GPU: the same element of
every lane lies side by side, and one vector access serves them all. Any other has each lane's copy
in one piece, so that an ordinary pointer can walk through it.
"""

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.builder import Builder
from crosswave.emulator.compiler.llvm.types import PRIVATE, align_up
from crosswave.emulator.compiler.opcodes import ACCESSES, PICKS
from crosswave.emulator.compiler.scalar import Function, Op, bits_of, split_offset, users_of
from crosswave.llvm.graphs import closure

FRAME_ALIGNMENT = 256

_LARGEST_GRAIN = 8


def place_private_variables(function: Function, layout: Layout, width: int) -> None:
    ops = [op for block in layout.order for op in (*block.phis, *block.ops)]
    variables = [op for op in ops if op.opcode == "private"]
    if not variables:
        return
    users = users_of(ops)

    interleaved: dict[Op, tuple[int, int]] = {}  # For each access: the start and the grain.
    whole: dict[Op, tuple[int, int]] = {}  # For each variable: the start and the stride.
    for variable in variables:
        start = function.frame_bytes
        accesses = _local_accesses(variable, users, function.results)
        if accesses and all(map(_fits_one_grain, accesses)):
            grain = max(map(_size, accesses))
            interleaved |= dict.fromkeys(accesses, (start, grain))
            stride = align_up(variable.number, grain)
            variable.opcode, variable.number, variable.args = "const", 0, []
        else:
            stride = align_up(variable.number, variable.args[0].number)
            if stride % 1024 == 0:  # Or every lane would compete for one set of the cache.
                stride += max(64, variable.args[0].number)
            whole[variable] = start, stride
        function.frame_bytes = align_up(start + stride * width, FRAME_ALIGNMENT)

    for block in layout.order:
        old, block.ops = block.ops, []
        b = Builder(block)
        for op in old:
            if op in whole:
                start, stride = whole[op]
                op.opcode, op.args = "add", [_frame(b, start), _lanes(b, width, stride)]
            elif op in interleaved:
                op.args[0] = _interleave(b, op.args[0], *interleaved[op], width)
            if not op.is_const:
                block.ops.append(op)


def _size(access: Op) -> int:
    return bits_of(access.accessed_type) // 8


def _local_accesses(variable: Op, users: dict[Op, list[Op]], results: list[Op]) -> list[Op]:
    """The variable's accesses, or none if its address is used for anything else."""
    steps = PICKS | {"add"}
    derived = closure([variable], lambda op: (u for u in users[op] if u.opcode in steps))
    accesses = []
    for user in {user for address in derived for user in users[address]}:
        inside = [arg in derived for arg in user.args]
        if user.opcode in ACCESSES and user.space == PRIVATE and not any(inside[1:]):
            accesses.append(user)
        elif user.opcode == "add":
            if all(inside):
                return []
        elif user.opcode not in ("phi", "select", "icmp") or not all(
            inside[user.opcode == "select" :]
        ):
            return []
    return [] if derived & set(results) else accesses


def _fits_one_grain(access: Op) -> bool:
    size = _size(access)
    aligned = access.opcode == "atomic" or max(access.number, _alignment(access.args[0])) >= size
    return aligned and size in (1, 2, 4, _LARGEST_GRAIN)


def _alignment(value: Op, depth: int = 8) -> int:
    """A power of two that divides the value, measured from the start of its variable."""
    if value.opcode == "private" or value.is_const:
        number = value.number if value.is_const else 0
        return number & -number or _LARGEST_GRAIN
    if depth and value.opcode in ("add", "mul"):
        left, right = (_alignment(arg, depth - 1) for arg in value.args)
        return min(left, right) if value.opcode == "add" else left * right
    if value.opcode == "shl" and value.args[1].is_const:
        return 1 << value.args[1].number % 32
    return 1


def _frame(b: Builder, start: int) -> Op:
    return b.add(b.pure(Op("frame", "i32")), start)


def _lanes(b: Builder, width: int, stride: int) -> Op:
    return b.table("i32", (lane * stride for lane in range(width)))


def _interleave(b: Builder, offset: Op, start: int, grain: int, width: int) -> Op:
    root, constant = split_offset(offset)
    address = b.offset(_frame(b, start), _lanes(b, width, grain))
    if _alignment(root) >= grain:
        address = b.offset(address, b.binary("mul", root, width))
        return b.offset(address, constant // grain * grain * width + constant % grain)
    address = b.offset(address, b.binary("mul", b.binary("and", offset, -grain), width))
    return b.offset(address, b.binary("and", offset, grain - 1))
