"""Checks what every pass may assume of scalar form, and so what a front end must give."""

import re
from collections.abc import Iterator
from functools import cache

from crosswave.emulator.compiler.opcodes import OPCODES, SLOTS
from crosswave.emulator.compiler.printer import Printer
from crosswave.emulator.compiler.scalar import FLOATS, Block, Function, Op, Program
from crosswave.emulator.compiler.turns.loops import KEPT
from crosswave.llvm.graphs import reverse_postorder

_INTEGER = re.compile(r"i[1-9]\d*")
_IN_NO_BLOCK = ("const", "undef")


def first_fault(program: Program) -> str | None:
    faults = (
        f"in {function.name}, {fault}"
        for function in program.functions.values()
        for fault in _Verifier(program, function).faults()
    )
    return next(faults, None)


class _Verifier:
    """Each check counts on those before it."""

    def __init__(self, program: Program, function: Function) -> None:
        self._program, self._function = program, function
        self._order = reverse_postorder(function.entry, lambda block: block.successors)
        self._rank = {block: rank for rank, block in enumerate(self._order)}
        self._dominators: dict[Block, int] = {}  # A bit for the rank of each.
        self._homes: dict[Op, tuple[int, int]] = {}  # The block's rank, and the place in it.

    def faults(self) -> Iterator[str]:
        for check in (self._edges, self._loop, self._definitions, self._uses):
            for block in self._order:
                for op, fault in check(block):
                    printer = Printer(self._function)
                    shown = f": {printer.operation(op)}" if op else ""
                    yield f"{printer.label(block)} has {fault}{shown}"

    def _edges(self, block: Block) -> Iterator[tuple[None, str]]:
        if len(block.successors) not in ((2,) if block.condition else (0, 1)):
            yield None, "successors that do not fit its condition"
        if any(block.successors.count(s) != s.predecessors.count(block) for s in block.successors):
            yield None, "a successor that does not list it"
        if any(p not in self._rank or block not in p.successors for p in block.predecessors):
            yield None, "a predecessor that does not lead to it from the entry"
        rank, above = self._rank[block], -1 if self._rank[block] else 0
        for source in block.predecessors:
            above &= self._dominators.get(source, -1)
        self._dominators[block] = above | 1 << rank

    def _loop(self, block: Block) -> Iterator[tuple[None, str]]:
        rank = self._rank[block]
        latches = [source for source in block.predecessors if self._rank[source] >= rank]
        if any(not self._dominators[latch] >> rank & 1 for latch in latches):
            yield None, "a loop that can also be entered elsewhere"
        if latches and (len(latches), len(block.predecessors)) != (1, 2):
            yield None, "a loop that lacks a single way in and a single latch"

    def _definitions(self, block: Block) -> Iterator[tuple[Op, str]]:
        for index, op in enumerate((*block.phis, *block.ops)):
            is_phi = op.opcode == "phi"
            if op in self._homes:
                yield op, "an operation that is listed twice"
            self._homes[op] = self._rank[block], index
            if not _fits(op.opcode, op.type, *(arg.type for arg in op.args)):
                types = ", ".join(arg.type for arg in op.args)
                yield op, f"an operation on ({types}) that the table does not allow"
            if is_phi != (index < len(block.phis)) or op.opcode in _IN_NO_BLOCK:
                yield op, "an operation out of its place"
            if is_phi and len(op.args) != len(block.predecessors):
                yield op, "a phi that lacks one operand for each predecessor"
            if op.opcode == "call":
                callee = self._program.functions.get(op.name)
                if not callee or callee.parameters != [arg.type for arg in op.args]:
                    yield op, "a call that fits no function"

    def _uses(self, block: Block) -> Iterator[tuple[Op | None, str]]:
        end = len(block.phis) + len(block.ops)
        for phi in (phi for phi in block.phis if phi.name != KEPT):
            for source, arg in zip(block.predecessors, phi.args, strict=True):
                if not self._reaches(arg, source, len(source.phis) + len(source.ops)):
                    yield phi, "a phi whose operand may not have been computed"
        for index, op in enumerate(block.ops, len(block.phis)):
            for arg in op.args[::2] if op.opcode in SLOTS else op.args:
                if not self._reaches(arg, block, index):
                    yield op, "an operand that may not have been computed"
        if (test := block.condition) and not (
            test.type == "i1" and self._reaches(test, block, end)
        ):
            yield None, "a condition that is no i1, or may not have been computed"

    def _reaches(self, value: Op, block: Block, index: int) -> bool:
        if value not in self._homes:
            return value.opcode in _IN_NO_BLOCK
        rank, own = self._homes[value]
        return own < index if rank == self._rank[block] else self._dominators[block] >> rank & 1 > 0


@cache
def _fits(opcode: str, result: str, *operands: str) -> bool:
    if opcode not in OPCODES:
        return False
    wanted = list(OPCODES[opcode].operands)
    if wanted and wanted[-1].endswith("*"):
        wanted[-1:] = [wanted[-1][:-1]] * (len(operands) - len(wanted) + 1)
    if len(operands) > len(wanted) or any("?" not in each for each in wanted[len(operands) :]):
        return False
    bound: dict[str, str] = {}
    pairs = zip([OPCODES[opcode].result, *wanted], [result, *operands], strict=False)
    return all(_matches(pattern.rstrip("?"), type_, bound) for pattern, type_ in pairs)


def _matches(pattern: str, type_: str, bound: dict[str, str]) -> bool:
    if not pattern.isupper():
        return pattern in ("_", type_)
    kinds = "IJT" if _INTEGER.fullmatch(type_) else "FT" if type_ in FLOATS else ""
    return pattern in kinds and bound.setdefault(pattern, type_) == type_
