"""Recovers what each lane does from masks in scalar registers, and from writes under EXEC.

A vector write is a `merge` of the new value and the old. An instruction that runs in no more lanes
than that write did reads the new value alone, so most merges are never computed.
"""

from abc import ABC
from collections.abc import Hashable
from functools import partial, reduce

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.opcodes import BITWISE
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Op, bits_of
from crosswave.emulator.isa.lane_sets import ALL, NONE, LaneSets
from crosswave.emulator.isa.values import Values

TRUE, FALSE = const("i1", 1), const("i1", 0)
_MERGE, _ONE_LANE = frozenset({"merge"}), frozenset({"one_lane"})


class Masks(Values, ABC):
    """A mask that a loop carries is taken to stay within the EXEC that entered the loop, unless its
    name is `unbounded`. Those that turn out not to are added, and the kernel must be lifted again.
    """

    def __init__(self, request: Request, unbounded: set[Hashable]) -> None:
        super().__init__(request)
        self.sets, self.unbounded = LaneSets(), unbounded
        self.mask_type = f"i{request.wave_size}"
        self.exec_at_start: dict[Block, Op] = {}
        self.exec_at_end: dict[Block, Op] = {}
        self._sets: dict[Op, int] = {TRUE: ALL, FALSE: NONE}
        self._predicates: dict[Op, Op] = {}

    def lane_set(self, predicate: Op) -> int:
        if predicate not in self._sets:
            self._sets[predicate] = self.sets.unknown()
        return self._sets[predicate]

    def is_within(self, inner: Op, outer: Op) -> bool:
        return self.sets.is_within(self.lane_set(inner), self.lane_set(outer))

    def logic(self, opcode: str, a: Op, b: Op) -> Op:
        lanes = self.sets.combine(opcode, self.lane_set(a), self.lane_set(b))
        for simpler in (TRUE, FALSE, a, b):
            if self._sets[simpler] == lanes:
                return simpler
        result = self.binary(opcode, a, b)
        self._sets.setdefault(result, lanes)
        return result

    def mask_of(self, predicate: Op) -> Op:
        """One bit for each lane."""
        if predicate.is_const:
            return const(self.mask_type, -predicate.number)
        mask = self.cast("trunc", self.append(Op("ballot", "i64", [predicate])), self.mask_type)
        self._predicates[mask] = predicate
        return mask

    def predicate_of(self, mask: Op) -> Op:
        """The lane's own bit."""
        if mask.is_const:
            if mask.signed in (0, -1):
                return const("i1", mask.number)
            return self.table("i1", (mask.number >> n for n in range(bits_of(mask.type))))
        if mask not in self._predicates:
            with self.at_end_of(self.homes[mask]):
                self._predicates[mask] = self._derive_predicate(mask)
        return self._predicates[mask]

    def _derive_predicate(self, mask: Op) -> Op:
        if mask.opcode in BITWISE:
            return self.logic(mask.opcode, *map(self.predicate_of, mask.args))
        if mask.opcode == "select":
            test, yes, no = mask.args[0], *map(self.predicate_of, mask.args[1:])
            otherwise = self.logic("and", self.logic("xor", test, TRUE), no)
            return self.logic("or", self.logic("and", test, yes), otherwise)
        if mask.opcode == "phi":
            predicate = self.through("lanes", [mask], self.predicate_of)
            if predicate not in self._sets and predicate.opcode == "phi":
                self._sets[predicate] = self._lanes_of_phi(predicate)
            return predicate
        words, lanes = (
            self.halves(mask) if mask.type == "i64" else [mask],
            range(bits_of(mask.type)),
        )
        word = self.select(self.table("i1", (n < 32 for n in lanes)), words[0], words[-1])
        own = self.table("i32", (1 << n % 32 for n in lanes))
        return self.compare("ne", self.binary("and", word, own), 0)

    def _lanes_of_phi(self, phi: Op) -> int:
        block, incoming = self.homes[phi], list(map(self.lane_set, phi.args))
        if block not in self.headers:
            bounds = (reduce(partial(self.sets.combine, how), incoming) for how in ("and", "or"))
            return self.sets.between(*bounds)
        bound, name = self.exec_at_end[block.predecessors[0]], self.names[phi]
        if name in self.unbounded or not self.is_within(phi.args[0], bound):
            return self.sets.unknown()

        def verify() -> None:
            if not self.is_within(phi.args[1], bound):
                self.unbounded.add(name)

        self.unfinished.append(verify)
        return self.sets.between(NONE, self.lane_set(bound))

    def merge(self, lanes: Op, new: Op, old: Op) -> Op:
        while old.flags == _MERGE and self.is_within(old.args[0], lanes):
            old = old.args[2]
        if lanes.is_const or new is old:
            return new if lanes.number else old
        return self.append(Op("select", new.type, [lanes, new, old], flags=_MERGE))

    def within(self, lanes: Op, value: Op) -> Op:
        """Something that equals the value in those lanes."""
        if lanes is TRUE:
            return value
        while value.flags == _MERGE:
            written, new, old = value.args
            if self.is_within(lanes, written):
                return new
            if not self.sets.are_apart(self.lane_set(lanes), self.lane_set(written)):
                return value
            value = old
        if value.opcode != "phi":
            return value
        if (block := self.homes[value]) not in self.headers:
            key = "within", self.lane_set(lanes)
            return self.through(key, [value], partial(self.within, lanes))
        running = self.exec_at_start[block]
        if running is TRUE or not self.is_within(lanes, running):
            return value
        return self.through("running", [value], self._within_exec_at_end)

    def _within_exec_at_end(self, value: Op) -> Op:
        return self.within(self.exec_at_end[self.block], value)

    def predicate_within(self, lanes: Op, predicate: Op) -> Op:
        """A comparison leaves zeros where EXEC has them, which those lanes cannot see."""
        while predicate.opcode == "and" and self.is_within(lanes, predicate.args[0]):
            predicate = predicate.args[1]
        return TRUE if self.is_within(lanes, predicate) else predicate

    def with_lane(self, value: Op, lane: Op, scalar: Op) -> Op:
        size = self.request.wave_size
        if not lane.is_const:
            is_it = self.compare("eq", self.lane(), self.binary("and", lane, size - 1))
            return self.select(is_it, scalar, value)
        is_it = self.table("i1", (n == lane.number % size for n in range(size)))
        args = [is_it, scalar, value]
        return self.append(Op("select", "i32", args, number=lane.number % size, flags=_ONE_LANE))

    def lane_of(self, value: Op, lane: Op) -> Op:
        """Scalar registers are spilled to lanes, and this gives back the very value."""
        lane = self.binary("and", lane, self.request.wave_size - 1)
        while lane.is_const and value.flags == _ONE_LANE:
            if value.number == lane.number:
                return value.args[1]
            value = value.args[2]
        if lane.is_const and value.opcode == "phi":
            return self.through(("lane", lane.number), [value], lambda v: self.lane_of(v, lane))
        return value if value.is_const else self.pure(Op("permute", value.type, [value, lane]))
