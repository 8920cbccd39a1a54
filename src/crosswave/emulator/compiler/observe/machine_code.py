"""What the checkers may conclude from a kernel that was lifted from machine code.

A compiler has merged its accesses, dropped their types, and left little sign of which were atomic
or volatile. Where that hides the truth, a fault is missed rather than invented.
"""

from collections.abc import Iterator

from crosswave.binary.library_files import is_library_file
from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.analysis.waiting import polls_of
from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.observe.accesses import Access, AccessSites, stored_type
from crosswave.emulator.compiler.observe.sites import Flag, Sites
from crosswave.emulator.compiler.opcodes import CASTS, PICKS, SHIFTS
from crosswave.emulator.compiler.scalar import FLOATS, Op, bits_of, split_offset
from crosswave.llvm.graphs import closure

# In these languages all threads of a block must come to the same barrier.
_C_SUFFIXES = (".cu", ".cuh", ".hip", ".cl", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", "<source>")
_FLOAT_TYPES = ("half", *FLOATS)


def checks_left_out(sites: Sites, layout: Layout) -> Iterator[str]:
    """The kinds of finding that cannot be right for this kernel."""
    if not all(poll.signals or "trusted" in poll.flags for poll in polls_of(layout)):
        yield "race"  # Any load may be the one that acquires.
    barriers = (op for block in layout.order for op in block.ops if op.opcode == "barrier")
    places = (sites.users_place(op.location) for op in barriers)
    if not all(place and place.line and place.path.endswith(_C_SUFFIXES) for place in places):
        yield "divergent-barrier"


def is_one_statement(sites: Sites, op: Op) -> bool:
    """What a compiler has merged from several places lacks a line or a column."""
    own = [place for place in sites.frames(op.location) if not is_library_file(place.path)]
    return bool(own) and all(place.line and place.column for place in own)


class MachineAccessSites(AccessSites):
    def __init__(self, sites: Sites, layout: Layout) -> None:
        super().__init__(sites, layout, is_cuda=False, may_wait=True)
        self._polls = set(polls_of(layout))
        stores = [op for block in layout.order for op in block.ops if op.opcode == "store"]
        self._stored_bytes = {
            (root, offset + n)
            for op in stores
            if _loads_moved(op.args[1])
            for root, offset in [split_offset(op.args[0])]
            for n in range(bits_of(op.accessed_type) // 8)
        }

    def may_be_padding(self, access: Access) -> bool:
        """The copy of a struct may take several instructions."""
        neighbours = (access.root, access.offset - 1), (access.root, access.offset + access.size)
        is_part = not self._stored_bytes.isdisjoint(neighbours)
        return is_part and all(_loads_moved(piece.args[1]) for piece in access.pieces)

    def _flags(self, access: Access) -> Flag:
        first, flags = access.first, super()._flags(access)
        paths = (place.path for place in self._sites.frames(first.location))
        if any("atomic" in path and is_library_file(path) for path in paths):
            flags |= Flag.SIGNALS | Flag.ACQUIRES * (first.opcode == "load")
        if first.opcode == "load":
            may_poll = Flag.SIGNALS & flags or first in self._polls
            is_speculative = any("speculative" in piece.flags for piece in access.pieces)
            flags &= ~(Flag.MAY_GO_UNUSED | Flag.NEEDS_VALUE * bool(may_poll))
            flags |= Flag.MAY_GO_UNUSED * is_speculative
        elif first.opcode == "store":
            moved = [_loads_moved(piece.args[1]) for piece in access.pieces]
            is_copy = all(moved) and all(op.space != SHARED for ops in moved for op in ops)
            flags |= Flag.COPIES * is_copy
        return Flag(flags)

    def _element(self, access: Access) -> str:
        """A register holds a float as an integer, so only a float's type is sure."""
        type_ = stored_type(access)
        return type_ if type_ in ("", *_FLOAT_TYPES) else "bits"


def _loads_moved(value: Op) -> list[Op]:
    """Those whose bits make up the value, or none if any part of it is computed."""
    ends = [op for op in closure([value], _parts) if not _parts(op)]
    loads = [op for op in ends if op.opcode == "load"]
    return loads if all(op.opcode in ("load", "const", "undef") for op in ends) else []


def _parts(op: Op) -> list[Op]:
    if op.opcode in PICKS:
        return op.args[op.opcode == "select" :]
    if op.opcode in CASTS and FLOATS.keys().isdisjoint((op.type, op.args[0].type)):
        return op.args
    if op.opcode in SHIFTS and op.args[1].is_const and op.args[1].number % 8 == 0:
        return op.args[:1]
    is_join = op.opcode == "add" and [arg.opcode for arg in op.args] == ["zext", "shl"]
    return op.args if is_join else []
