"""Recovers the values that machine code keeps in pieces of 32 bits.

An address or a double is a pair of registers. To the kernel compiler it must be one value, or it
could not see that lanes reach consecutive memory. So joining the halves of a value gives that value
back, also through phis.
"""

from abc import ABC
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Op, bits_of

ZERO = const("i32", 0)


class Values(KernelBuilder, ABC):
    """`homes` has the block of each operation. A header's phis lack their second argument until
    `finish`. `names` tell those phis apart in the same way whenever the kernel is lifted."""

    def __init__(self, request: Request) -> None:
        self._shared_by_block: dict[Block, dict[tuple[object, ...], Op]] = {}
        super().__init__(request)
        self.homes: dict[Op, Block] = {}
        self.headers: set[Block] = set()
        self.names: dict[Op, Hashable] = {}
        self.unfinished = deque[Callable[[], None]]()
        self._derived: dict[tuple[Hashable, ...], Op] = {}
        self._halves: dict[Op, tuple[Op, Op]] = {}
        self._wholes: dict[Op, tuple[Op, Op]] = {}  # For an upper half: the lower, and the whole.
        self._carries: dict[Op, tuple[str, Op, Op]] = {}

    def enter(self, block: Block) -> None:
        super().enter(block)
        self._seen = self._shared_by_block.setdefault(block, {})

    @contextmanager
    def at_end_of(self, block: Block) -> Iterator[None]:
        present = self.block, self._seen
        self.block, self._seen = block, self._shared_by_block[block]
        yield
        self.block, self._seen = present

    def append(self, op: Op) -> Op:
        self.homes[op] = self.block
        return super().append(op)

    def phi(self, block: Block, args: list[Op]) -> Op:
        block.phis.append(phi := Op("phi", args[0].type, args))
        self.homes[phi] = block
        return phi

    def finish(self) -> None:
        while self.unfinished:
            self.unfinished.popleft()()

    def through(self, key: Hashable, phis: Sequence[Op], convert: Callable[..., Op]) -> Op:
        """The phi of what `convert` makes of the arguments of those phis, which share a block."""
        if known := self._derived.get((key, *phis)):
            return known
        block = self.homes[phis[0]]

        def argument(index: int) -> Op:
            with self.at_end_of(block.predecessors[index]):
                return convert(*(phi.args[index] for phi in phis))

        if block in self.headers:
            result = self.phi(block, [argument(0)])
            self.names[result] = key, *(self.names[phi] for phi in phis)
            self.unfinished.append(lambda: result.args.append(argument(1)))
        elif (args := list(map(argument, range(len(block.predecessors))))) == phis[0].args:
            result = phis[0]
        else:
            result = args[0] if len(set(args)) == 1 else self.phi(block, args)
        self._derived[key, *phis] = result
        return result

    def halves(self, value: Op) -> tuple[Op, Op]:
        if value in self._halves:
            return self._halves[value]
        bits = bits_of(value.type) // 2
        if value.is_const:
            return const(f"i{bits}", value.number), const(f"i{bits}", value.number >> bits)
        with self.at_end_of(self.homes[value]):
            low = self._lower_half(value, f"i{bits}")
            if value.opcode == "zext" and bits_of(value.args[0].type) <= bits:
                high = const(low.type, 0)
            else:
                high = self.cast("trunc", self.binary("lshr", value, bits), low.type)
                self._wholes[high] = low, value
        self._halves[value] = low, high
        return low, high

    def _lower_half(self, value: Op, type_: str) -> Op:
        """Compilers multiply and add in 64 bits even where they want 32."""
        if value.opcode in ("add", "mul") and type_ == "i32":
            left, right = (self.halves(arg)[0] for arg in value.args)
            return self.binary(value.opcode, left, right)
        return self.cast("trunc", value, type_)

    def join(self, low: Op, high: Op, *, is_number: bool = True) -> Op:
        """Unless it `is_number`, the two may be unrelated, and a phi of both would be a waste."""
        bits = bits_of(low.type)
        type_ = f"i{2 * bits}"
        if (found := self._wholes.get(high)) and found[0] is low:
            return found[1]
        if _is_sign_of(high, low):
            return self.cast("sext", low, type_)
        if is_number and bits == 32 and self._are_phis_of_one_block(low, high):
            whole = self.through("join", (low, high), self.join)
            if self.homes.get(whole) is self.homes[low]:
                self._halves.setdefault(whole, (low, high))
            return whole
        upper = self.binary("shl", self.cast("zext", high, type_), bits)
        whole = self.add(self.cast("zext", low, type_), upper)
        if not whole.is_const:
            self._halves.setdefault(whole, (low, high))
        return whole

    def _are_phis_of_one_block(self, low: Op, high: Op) -> bool:
        return low.opcode == high.opcode == "phi" and self.homes[low] is self.homes[high]

    def _belong_together(self, low: Op, high: Op) -> bool:
        is_split = self._wholes.get(high, (None,))[0] is low
        is_extended = high is ZERO or _is_sign_of(high, low)
        return is_split or is_extended or self._are_phis_of_one_block(low, high)

    def carry(self, opcode: str, a: Op, b: Op, incoming: Op | None = None) -> Op:
        """Out of a sum, or the borrow of a difference."""
        partial = self._combined(opcode, a, b)
        out = self.compare("ult", *((partial, a) if opcode == "add" else (a, b)))
        if incoming is None:
            if not out.is_const:
                self._carries[out] = opcode, a, b
            return out
        passes = self.compare("eq", partial, -1 if opcode == "add" else 0)
        return self.binary("or", out, self.binary("and", passes, incoming))

    def with_carry(self, opcode: str, c: Op, d: Op, carry: Op) -> Op:
        """The upper half of a sum or difference. Its whole is noted, if the carry is known."""
        high = self.binary(opcode, self.binary(opcode, c, d), self.cast("zext", carry, "i32"))
        earlier, a, b = self._carries.get(carry, ("", c, d))
        if earlier != opcode or self.homes[carry] is not self.block:
            return high
        low = self._combined(opcode, a, b)
        straight, crossed = (
            sum(map(self._belong_together, (a, b), uppers)) for uppers in ((c, d), (d, c))
        )
        c, d = (d, c) if opcode == "add" and crossed > straight else (c, d)
        self._wholes[high] = low, self._combined(opcode, self.join(a, c), self.join(b, d))
        return high

    def _combined(self, opcode: str, x: Op, y: Op) -> Op:
        return self.sum(x, y) if opcode == "add" else self.binary(opcode, x, y)

    def sum(self, x: Op, y: Op) -> Op:
        """With its constant part outermost, as addresses need it."""
        x, y = (y, x) if x.is_const else (x, y)
        return self.add(x, y) if x.is_const else self.offset(x, y)


def _is_sign_of(high: Op, low: Op) -> bool:
    return high.opcode == "ashr" and high.args == [low, const(low.type, bits_of(low.type) - 1)]
