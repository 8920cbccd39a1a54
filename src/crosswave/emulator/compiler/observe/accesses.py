"""Finds the accesses that the user wrote, each of which lowering has cut into scalar pieces."""

from dataclasses import dataclass

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.llvm.types import PRIVATE, SHARED
from crosswave.emulator.compiler.lower.memory import is_launch_data
from crosswave.emulator.compiler.observe.overwriting import overwritten_loads
from crosswave.emulator.compiler.observe.sites import Flag, Site, Sites
from crosswave.emulator.compiler.opcodes import ACCESSES, EFFECTS
from crosswave.emulator.compiler.scalar import FLOATS, Op, bits_of, split_offset

_WIDEST_ALIGNMENT = 16
# These work whatever the word held, so it need not have been written.
_BLIND_ATOMICS = ("xchg", "and")
_CONDITIONAL = ("cmpxchg", "min", "max", "umin", "umax", "fmin", "fmax")


@dataclass
class Access:
    """Pieces that lie one after another in memory."""

    pieces: list[Op]

    @property
    def first(self) -> Op:
        return self.pieces[0]

    @property
    def root(self) -> Op:
        return split_offset(self.first.args[0])[0]

    @property
    def offset(self) -> int:
        return split_offset(self.first.args[0])[1]

    @property
    def size(self) -> int:
        return sum(bits_of(piece.accessed_type) // 8 for piece in self.pieces)

    def goes_on_with(self, op: Op) -> bool:
        first = self.first
        is_alike = (op.opcode, op.location) == (first.opcode, first.location)
        is_alike &= op.flags ^ first.flags <= {"speculative"}
        return is_alike and split_offset(op.args[0]) == (self.root, self.offset + self.size)


def find_accesses(ops: list[Op]) -> list[Access]:
    """Those of one block that the checkers must hear of. Private ones are checked in the kernel."""
    found: list[Access] = []
    is_open = False
    for op in ops:
        is_checked = op.opcode in ACCESSES and "trusted" not in op.flags
        if is_checked and op.space != PRIVATE and not is_launch_data(op.args[0]):
            if is_open and op.opcode != "atomic" and found[-1].goes_on_with(op):
                found[-1].pieces.append(op)
            else:
                found.append(Access([op]))
            is_open = True
        elif op.opcode in EFFECTS or op.opcode == "load":
            is_open = False
    return found


class AccessSites:
    """Describes the accesses of one function. `may_wait` is about its whole kernel."""

    def __init__(self, sites: Sites, layout: Layout, is_cuda: bool, may_wait: bool) -> None:
        self._sites, blocks = sites, layout.order
        self._overwritten = overwritten_loads(layout) if is_cuda else set()
        self._volatile_is_data = is_cuda and not may_wait
        ops = [op for block in blocks for op in (*block.phis, *block.ops)]
        self._used = {*(b.condition for b in blocks), *(arg for op in ops for arg in op.args)}
        self._used_at_once = {
            op for b in blocks for op in {arg for user in b.ops for arg in user.args} & {*b.ops}
        }
        # A plain load is only a first guess if an atomic on the same address then confirms it.
        self._guesses, confirmed = set[Op](), set[tuple[Op, int]]()
        for op in reversed(ops):
            if op.opcode == "atomic" and (op in self._used or op.name.split()[0] in _CONDITIONAL):
                confirmed.add(split_offset(op.args[0]))
            elif op.opcode == "load" and split_offset(op.args[0]) in confirmed:
                self._guesses.add(op)

    def describe(self, access: Access) -> Site:
        first, size = access.first, access.size
        site = self._sites.add(first.location, self._flags(access), self._element(access))
        site.size, site.offset = size, access.offset
        claimed = size if first.opcode == "atomic" else first.number
        site.alignment = min(claimed, size & -size, _WIDEST_ALIGNMENT)
        return site

    def may_be_padding(self, access: Access) -> bool:
        """Whether a store is only part of the user's copy, so that it may hold garbage."""
        return False

    def _element(self, access: Access) -> str:
        return stored_type(access)

    def _flags(self, access: Access) -> Flag:
        first = access.first
        reads = first.opcode == "load" or (
            first.opcode == "atomic" and first.name.split()[0] not in _BLIND_ATOMICS
        )
        copies = first.opcode == "store" and all(
            piece.args[1].opcode == "load" and piece.args[1].space != SHARED
            for piece in access.pieces
        )
        counts_on_lockstep = (
            self._volatile_is_data
            and SHARED in (first.space, *(space for space, _ in first.origins))
            and first.flags & {"volatile", "atomic"} == {"volatile"}
            and first not in self._guesses
            and self._sites.is_users_own(first.location)
        )
        signals = first.signals or first in self._guesses
        facts = {
            Flag.WRITES: first.opcode != "load",
            Flag.SHARED: first.space == SHARED,
            Flag.SIGNALS: signals,
            Flag.COUNTS_ON_LOCKSTEP: counts_on_lockstep,
            Flag.MAY_BE_OVERWRITTEN: first in self._overwritten
            and (counts_on_lockstep or not signals),
            Flag.ACQUIRES: first.signals and not self._used.isdisjoint(access.pieces),
            # An atomic load may poll a word that is yet to be written.
            Flag.NEEDS_VALUE: reads and not (first.opcode == "load" and "atomic" in first.flags),
            Flag.COPIES: copies,
            # In rocPRIM every wave may load a value that only one, on a later branch, will use.
            Flag.MAY_GO_UNUSED: first.opcode == "load"
            and self._used_at_once.isdisjoint(access.pieces)
            and not self._sites.is_users_own(first.location),
        }
        return Flag(sum(flag for flag, holds in facts.items() if holds))


def stored_type(access: Access) -> str:
    """The type of what is stored, or "bits" if it is only moved, or of several types."""
    if access.first.opcode == "load":
        return ""
    types = {_type_of(piece.args[1]) for piece in access.pieces}
    return types.pop() if len(types) == 1 else "bits"


def _type_of(value: Op) -> str:
    if value.opcode == "bitcast":
        value = value.args[0]
    if value.type in FLOATS or value.opcode == "to_half":
        return "half" if value.opcode == "to_half" else value.type
    return "bits" if value.opcode == "load" else value.type
