"""What a front end needs to write a kernel's scalar form, from IR or from machine code."""

from abc import ABC, abstractmethod

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.abi import Context, Stop
from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Op, Program

WITH_CONTEXT = frozenset({"context"})
ONCE = WITH_CONTEXT | {"once"}


class KernelBuilder(Builder, ABC):
    """`tiles` has those that the present block can use again, by their values."""

    def __init__(self, request: Request) -> None:
        super().__init__(Block())
        self.request, self.program = request, Program(request.kernel.name)

    def enter(self, block: Block) -> None:
        super().enter(block)
        self.tiles: dict[tuple[Op, ...], Op] = {}

    @abstractmethod
    def place(self, location: str) -> str:
        """An operation's location, as a message spells it."""

    @abstractmethod
    def unsupported(self, what: str, hint: str = "") -> CrosswaveError: ...

    @abstractmethod
    def active(self) -> Op:
        """Whether the GPU has the lane switched on."""

    def thread(self) -> Op:
        return self.pure(Op("thread", "i32"))

    def lane(self) -> Op:
        return self.binary("and", self.thread(), self.request.wave_size - 1)

    def thread_index(self, axis: int) -> Op:
        known = self.request.block.sizes
        if known[axis] == 1:
            return const("i32", 0)
        sizes = [known[n] or self.context(Context(Context.SIZE_X + 4 * n)) for n in range(3)]
        index = self.thread()
        for size in sizes[:axis]:
            index = self.binary("udiv", index, size)
        is_last = all(size == 1 for size in known[axis + 1 :])
        return index if is_last else self.binary("urem", index, sizes[axis])

    def host(self, name: str, type_: str, *args: Op, flags: frozenset[str] = frozenset()) -> Op:
        return self.append(Op("host", type_, list(args), name=name, flags=flags))

    def constant_data(self, name: str, data: bytes) -> Op:
        self.program.constants[name] = data
        return self.pure(Op("constant_data", "i64", name=name))

    def place_text(self, more: str = "") -> Op:
        """The address of a C string that names the current place."""
        text = self.place(self.location) + more
        return self.constant_data(f"place {text}", text.encode(errors="replace") + b"\0")

    def stop(self, reason: Stop, more: str = "") -> Op:
        arguments = const("i32", reason), self.place_text(more)
        return self.host("crosswave_stop", "void", *arguments, flags=WITH_CONTEXT)
