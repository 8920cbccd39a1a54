"""Follows values that come from memory which was never written, until they matter.

Beside each such value goes a flag for every lane. Where it cannot be sure that a result depends on
the garbage, the flag is dropped: in masks, calls, votes and local arrays.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from crosswave.emulator.compiler.builder import Builder
from crosswave.emulator.compiler.observe.sites import FALSE
from crosswave.emulator.compiler.opcodes import EFFECTS, OPAQUE, READS_LANES, TILES
from crosswave.emulator.compiler.scalar import Block, Op, users_of
from crosswave.llvm.graphs import closure

_DROPS = (EFFECTS | OPAQUE | READS_LANES | TILES | {"and"}) - {"permute"}
_MOST_FLAGS = 4


class Taint:
    """`sources` are the operations that may bring garbage in. Blocks must come in layout order.

    Machine code `has_masks`: each of its conditions is an `and` with the lanes that run.
    """

    def __init__(self, blocks: Sequence[Block], sources: Iterable[Op], has_masks: bool) -> None:
        self._has_masks = has_masks
        ops = (op for block in blocks for op in (*block.phis, *block.ops))
        users = users_of(filter(self._carries, ops))
        reached = closure(sources, users.__getitem__)
        # A value is garbage if any of its flags is set. They are joined only when that is needed.
        self._flags: dict[Op, tuple[Op, ...]] = {}
        self._made: set[Op] = set()
        for block in blocks:
            for phi in list(filter(reached.__contains__, block.phis)):
                block.phis.append(flag := Op("phi", "i1", [FALSE] * len(phi.args)))
                self.set(phi, flag)

    def _carries(self, op: Op) -> bool:
        if op.type == "i1" and op.opcode in ("and", "or"):
            return op.opcode == "and" and self._has_masks
        return op.opcode not in _DROPS

    def set(self, value: Op, flag: Op) -> None:
        self._flags[value] = (flag,)
        self._made.add(flag)

    def of(self, b: Builder, value: Op) -> Op:
        flags = self._flags.get(value, ())
        return reduce(lambda x, y: self._own(b.binary("or", x, y)), flags) if flags else FALSE

    def of_all(self, b: Builder, values: Iterable[Op]) -> Op:
        """A struct is garbage only if every piece is."""
        flags = dict.fromkeys(self.of(b, value) for value in values)
        return (
            FALSE
            if FALSE in flags
            else reduce(lambda x, y: self._own(b.binary("and", x, y)), flags)
        )

    def follow(self, b: Builder, op: Op, absent: Op = FALSE) -> None:
        """`absent` has the lanes from which a shuffle must not read."""
        if op.opcode == "permute" and (op.args[0] in self._flags or absent is not FALSE):
            running = b.append(Op("active", "i1"))
            flag = self._own(b.select(running, self.of(b, op.args[0]), absent))
            word = self._own(b.cast("zext", flag, "i32"))
            moved = self._own(b.append(Op("permute", "i32", [word, op.args[1]])))
            self.set(op, b.compare("ne", moved, 0))
        elif (
            self._carries(op) and op.opcode != "permute" and any(a in self._flags for a in op.args)
        ):
            self._flags[op] = self._flags_from(b, op)
            if len(self._flags[op]) > _MOST_FLAGS:
                self.set(op, self.of(b, op))

    def _flags_from(self, b: Builder, op: Op) -> tuple[Op, ...]:
        if op.opcode == "and":
            pairs = (op.args, op.args[::-1])
            flags = (self._own(b.select(other, self.of(b, arg), FALSE)) for arg, other in pairs)
            return tuple(flag for flag in flags if flag is not FALSE)
        if op.opcode != "select":
            return tuple(dict.fromkeys(f for arg in op.args for f in self._flags.get(arg, ())))
        condition, yes, no = op.args
        chosen = self._own(b.select(condition, self.of(b, yes), self.of(b, no)))
        return *self._flags.get(condition, ()), *([] if chosen is FALSE else [chosen])

    def leave(self, b: Builder, block: Block) -> None:
        for successor in block.successors:
            index = successor.predecessors.index(block)
            for phi in filter(self._flags.__contains__, successor.phis):
                self._flags[phi][0].args[index] = self.of(b, phi.args[index])

    def sources(self, flag: Op) -> int:
        """A bit for each site, modulo 64, that can have set the flag."""
        found = closure([flag], lambda op: [] if op.opcode == "observe" else self._inputs(op))
        return sum({1 << op.number % 64 for op in found if op.opcode == "observe"})

    def _inputs(self, op: Op) -> Iterable[Op]:
        return filter(self._made.__contains__, op.args)

    def _own(self, flag: Op) -> Op:
        self._made.add(flag)
        return flag
