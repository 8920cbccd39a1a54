"""Lifts a kernel's graph into scalar form, block by block.

A loop's header needs a phi for each register that the loop changes, before the loop has been seen.
That is guessed from the operands. If the latch shows a guess to be wrong, all is lifted again.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from crosswave.binary.kernels import Kernel
from crosswave.emulator.compiler.abi import Stop
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Function, Op, Program
from crosswave.emulator.compiler.source import Source
from crosswave.emulator.isa.addresses import Addresses
from crosswave.emulator.isa.decoder import Decoder
from crosswave.emulator.isa.graph import Graph, Node
from crosswave.emulator.isa.image import Descriptor, Image
from crosswave.emulator.isa.instruction import Instruction
from crosswave.emulator.isa.loops import normalise_loops
from crosswave.emulator.isa.masks import FALSE
from crosswave.emulator.isa.observation import annotate, mark_speculative_loads, service_code
from crosswave.emulator.isa.predication import branch_around_accesses
from crosswave.emulator.isa.semantics.dispatch import execute
from crosswave.emulator.isa.semantics.scalar_memory import invalidates_scalars
from crosswave.emulator.isa.semantics.vector_memory import polls_wide, uses_apertures
from crosswave.emulator.isa.start import entry_address, start_wave
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.waits import EarlyUses, check_waits, find_early_uses
from crosswave.emulator.isa.wave import ENTRY, EXEC, SCC, TARGET, VCC, Unsupported, Wave
from crosswave.llvm.graphs import reverse_postorder

_WRITES_NO_OPERAND = re.compile(r".*_(store|write(?!lane))|s_(cmp|bitcmp|setpc)|v_cmpx")
_WRITES_TWO = re.compile(r"v_.*(_co_|addc|subb|div_scale|mad_[iu]64)")
_LEAVES_LANES_BEHIND = re.compile(r"s_and(n2|_not1)_b")


@dataclass
class _Guesses:
    """`changed` has the registers for which each header gets a phi."""

    changed: dict[Node, set[str]]
    unbounded: set[Hashable] = field(default_factory=set)

    def count(self) -> int:
        return len(self.unbounded) + sum(map(len, self.changed.values()))


def lift(
    image: Image, kernel: Kernel, descriptor: Descriptor, request: Request, source: Source
) -> Program:
    decoder, entry = Decoder(image, request.wave_size), entry_address(descriptor)
    graph = Graph(decoder, Addresses(image, decoder, entry), entry)
    loops = normalise_loops(graph.entry)
    order = reverse_postorder(graph.entry, lambda node: node.successors)
    written = {n: {r for i in n.instructions for r in _likely_written(i)} for n in order}
    always = {SCC, TARGET, ENTRY, *VCC.registers}
    guesses = _Guesses({h: always.union(*map(written.__getitem__, b)) for h, b in loops.items()})
    instructions = [instruction for node in order for instruction in node.instructions]
    has_apertures, early_uses = uses_apertures(kernel, descriptor, instructions), {}
    services = service_code(image) if request.is_observed else []
    if request.is_observed:
        early_uses = find_early_uses(order, request.processor.version[0], has_apertures)
    has_wide_polls, may_reread = polls_wide(instructions), invalidates_scalars(instructions)
    while True:
        w, count = Wave(request, guesses.unbounded, source), guesses.count()
        w.has_apertures, w.polls_wide, w.may_reread = has_apertures, has_wide_polls, may_reread
        start_wave(w, kernel, descriptor)
        blocks = _Lifting(w, guesses, descriptor.entry, early_uses, services).run(order)
        if guesses.count() == count:
            break
    for block in blocks:
        if request.is_observed:
            mark_speculative_loads(w, block)
        branch_around_accesses(block, w.predicates)
    w.program.title = kernel.name
    w.program.shared_bytes, w.program.hides_idling = descriptor.shared_bytes, True
    w.program.functions[request.kernel.name] = Function(request.kernel.name, blocks[0], [], [])
    return w.program


def _likely_written(instruction: Instruction) -> list[str]:
    """EXEC counts only if lanes leave, as it is usually restored before the loop's end."""
    name = instruction.name
    count = 0 if _WRITES_NO_OPERAND.match(name) else 2 if _WRITES_TWO.match(name) else 1
    names = [register for operand in instruction.operands[:count] for register in operand.registers]
    if not _LEAVES_LANES_BEHIND.match(name):
        names = [register for register in names if register not in EXEC.registers]
    return names + (_likely_written(instruction.partner) if instruction.partner else [])


class _Lifting:
    def __init__(
        self, w: Wave, guesses: _Guesses, origin: int, early_uses: EarlyUses, services: list[range]
    ) -> None:
        self.w, self.guesses, self.origin = w, guesses, origin
        self.early_uses, self.services = early_uses, services
        self.counted = list(dict.fromkeys(load for uses in early_uses.values() for load in uses))
        self.blocks: dict[Node, Block] = {}
        self.at_end: dict[Block, dict[str, Op]] = {}
        self.at_headers: dict[Node, dict[str, Op]] = {}

    def run(self, order: list[Node]) -> list[Block]:
        w = self.w
        self.blocks = {node: Block() for node in order} | {order[0]: w.block}
        for number, node in enumerate(order):
            if number:
                self._enter(node, number)
            for instruction in node.instructions:
                self._execute(instruction)
            block = w.block
            self.at_end[block], w.exec_at_end[block] = w.registers, w.running
            block.condition = w.condition if len(node.successors) == 2 else None
            for successor in node.successors:
                block.link(self.blocks[successor])
                if successor in self.at_headers:
                    self._close_loop(successor)
        w.finish()
        return list(self.blocks.values())

    def _execute(self, instruction: Instruction) -> None:
        w = self.w
        w.location, w.condition = f"{instruction.address - self.origin:#x}", FALSE
        if self.counted:
            check_waits(w, instruction, self.early_uses, self.counted, self.origin)
        start = len(w.block.ops)
        try:
            execute(w, instruction)
        except Unsupported as refusal:
            what = refusal.diagnostic.message
            w.stop(Stop.UNKNOWN_INSTRUCTION, f", {what + ' in ' * bool(what)}{instruction.text}")
        if w.request.is_observed:
            is_of_service = any(instruction.address in span for span in self.services)
            annotate(w, w.block.ops[start:], is_of_service)

    def _enter(self, node: Node, number: int) -> None:
        w, block = self.w, self.blocks[node]
        w.enter(block)
        first, *others = (self.at_end[source] for source in block.predecessors)
        w.registers = registers = dict(first)
        if node in self.guesses.changed:
            w.headers.add(block)
            for name in sorted(self.guesses.changed[node]):
                registers[name] = w.phi(block, [first.get(name, ZERO)])
                w.names[registers[name]] = number, name
            self.at_headers[node] = dict(registers)
        for name in sorted({name for other in others for name, _ in first.items() ^ other.items()}):
            registers[name] = w.phi(block, [state.get(name, ZERO) for state in (first, *others)])
        w.refresh_exec()
        w.exec_at_start[block] = w.running

    def _close_loop(self, header: Node) -> None:
        w, before, changed = self.w, self.at_headers[header], self.guesses.changed[header]
        for name in changed:
            before[name].args.append(w.registers[name])
        entering = w.exec_at_start[self.blocks[header]]
        keeps_lanes = w.lane_set(entering) == w.lane_set(w.running)
        for name, value in w.registers.items():
            is_same = value is before.get(name) or (name in EXEC.registers and keeps_lanes)
            if not is_same:
                changed.add(name)
