"""Scalar form: the program of one lane, in SSA, on integers, floats and doubles only.

Pointers are integers, aggregates are split into their leaves, and 16-bit floats are `i16`.
opcodes.tsv has the operations, and `verifier` the rules for blocks and loops.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from crosswave.emulator.compiler.llvm.types import PRIVATE, SHARED
from crosswave.emulator.compiler.opcodes import ELEMENTWISE

FLOATS = {"float": 32, "double": 64}
WHOLE_BYTES = 16
NO_FLAGS: frozenset[str] = frozenset()

# An address space, and a variable's name or the offset of a pointer in the kernel's arguments.
Origin = tuple[int, str | int]


@cache
def bits_of(type_: str) -> int:
    return FLOATS.get(type_) or int(type_[1:])


def signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


@dataclass(eq=False, slots=True)
class Op:
    """`flags` may hold nsw, nuw, contract and volatile; small, on an extension that is known not
    to cross the ends of its type; and on a host call, context if it takes the wave's context
    first, and once if one call serves the whole wave. A fused product rounds each term once.
    A product or an atomic that flushes has no subnormal sums; for flushed, see `lower.subnormals`.
    Accesses and fences may have atomic, release and beyond_block, which only the checkers read.
    The pieces of a volatile access of WHOLE_BYTES have whole.
    The fence of assembly that clobbers memory has clobber. One at which lanes meet has meeting,
    and until the checkers are told of it, it may have their mask and its span as args.
    An atomic whose result nothing needs is unused. A load of machine code reloads: it may be
    waiting for another wave. One is speculative if the source may not have asked for it.
    The checkers do not hear of an access that is trusted.
    A phi is partial if only the lanes that gave it a value read it.
    """

    opcode: str
    type: str
    args: list["Op"] = field(default_factory=list)
    name: str = ""
    number: int = 0
    flags: frozenset[str] = NO_FLAGS
    space: int = 0
    lanes: tuple[int, ...] = ()
    location: str = ""
    origins: frozenset[Origin] = frozenset()  # What a kernel's access points into, if known.

    @property
    def is_const(self) -> bool:
        return self.opcode == "const"

    @property
    def signed(self) -> int:
        return signed(self.number, bits_of(self.type))

    @property
    def accessed_type(self) -> str:
        """What a load, store or atomic moves."""
        return self.args[1].type if self.opcode == "store" else self.type

    @property
    def signals(self) -> bool:
        """Whether it is an access by which threads may tell each other something."""
        return self.opcode == "atomic" or "volatile" in self.flags

    @property
    def is_block_local(self) -> bool:
        """Whether it accesses memory that only one host thread ever sees."""
        return self.space in (SHARED, PRIVATE)


@dataclass(eq=False, slots=True)
class Block:
    """Each phi has one argument for each predecessor. With a condition there are two successors.

    A dead end is a block after which the kernel is sure to stop. Any other block without
    successors returns.
    """

    phis: list[Op] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)
    predecessors: list["Block"] = field(default_factory=list)
    successors: list["Block"] = field(default_factory=list)
    condition: Op | None = None
    is_dead_end: bool = False
    unrolls: bool = False  # Whether LLVM is to unroll the whole loop of which this is the header.

    def link(self, successor: "Block") -> None:
        self.successors.append(successor)
        successor.predecessors.append(self)
        successor.is_dead_end |= self.is_dead_end

    def hand_branch_to(self, other: "Block") -> None:
        for successor in self.successors:
            successor.predecessors[successor.predecessors.index(self)] = other
        other.successors, other.condition = self.successors, self.condition
        self.successors, self.condition = [], None


@dataclass(eq=False)
class Function:
    name: str
    entry: Block
    parameters: list[str]
    result_types: list[str]
    results: list[Op] = field(default_factory=list)
    frame_bytes: int = 0  # For a whole wave, as are its slots.
    slot_bytes: int = 0
    waves: int = 1  # That one call runs.


@dataclass
class Program:
    """A kernel and all that it calls. The kernel comes first, and `title` is its symbol."""

    title: str = ""
    functions: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, bytes] = field(default_factory=dict)
    shared: dict[str, tuple[int, int]] = field(default_factory=dict)  # Offsets and sizes.
    shared_bytes: int = 0
    host_flushes: bool = False  # Whether it is to run with the host's subnormals switched off.
    warp_lanes: int = 0  # For CUDA code alone.
    hides_idling: bool = False  # See `analysis.waiting`.
    scratch_bytes: int = 0  # What a wave uses at the far end of its stack.

    @property
    def is_cuda(self) -> bool:
        return self.warp_lanes != 0


def is_elementwise(op: Op) -> bool:
    return op.opcode in ELEMENTWISE


def users_of(ops: Iterable[Op]) -> defaultdict[Op, list[Op]]:
    """For each value, those of the operations that take it."""
    users = defaultdict[Op, list[Op]](list)
    for op in ops:
        for arg in op.args:
            users[arg].append(op)
    return users


def split_offset(address: Op) -> tuple[Op, int]:
    """The address as a root and a constant, in the form that lowering gives it."""
    if address.opcode == "add" and address.args[1].is_const:
        return address.args[0], address.args[1].signed
    return address, 0
