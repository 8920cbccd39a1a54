"""Writes an outlined kernel: its control flow and scalars, and a call for everything else."""

from collections import Counter

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.shapes import VARYING, flat
from crosswave.emulator.compiler.emit.addresses import advance
from crosswave.emulator.compiler.emit.arithmetic import compute_parts, may_trap
from crosswave.emulator.compiler.emit.calls import Symbols
from crosswave.emulator.compiler.emit.function import FunctionEmitter
from crosswave.emulator.compiler.emit.memory import group_accesses
from crosswave.emulator.compiler.emit.operations import emit_operation
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import literal
from crosswave.emulator.compiler.opcodes import EFFECTS, LANELESS, READS_LANES
from crosswave.emulator.compiler.outline.frame import (
    ALIGNMENT,
    SCALAR_BYTES,
    Call,
    Cell,
    Frame,
    Place,
    Span,
)
from crosswave.emulator.compiler.outline.routines import (
    Node,
    Operand,
    Routine,
    RoutineWriter,
    Step,
    part_bytes,
)
from crosswave.emulator.compiler.outline.steps import StepBuilder
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Function, Op, is_elementwise

# LLVM's quick instruction selector leaves the rest of a block to the slow one when it fails.
_CALLS_A_BLOCK = 32


class _BitWave(Wave):
    """Its masks have one part, with a bit for each lane."""

    def use_bits(self) -> "_BitWave":
        self.mask_type = "i64"
        self.mask = self.all_lanes = [literal("i64", (1 << self.width) - 1)]
        return self

    def any(self, mask: Parts) -> str:
        return self.pure(f"icmp ne i64 {mask[0]}, 0")


class OutlinedEmitter(FunctionEmitter):
    """Its shapes must have no guards."""

    attributes = "#0 noinline optnone"

    def __init__(
        self,
        function: Function,
        flow: Flow,
        request: Request,
        symbols: Symbols,
        declarations: dict[str, str],
    ) -> None:
        self.frame: Frame[tuple[Step, str]] = Frame()
        self.places: dict[Op, Place] = {}
        self.incoming: dict[Op, Place] = {}  # Of the phis that vary.
        self.of_calls: dict[Op, list[Place]] = {}
        self.products: dict[str, Op] = {}
        self.foldable: set[Op] = set()
        self.loops: dict[Block, Span] = {}  # Those around the present block, by header.
        ops = (op for block in flow.layout.order for op in (*block.phis, *block.ops))
        self.uses = Counter(arg for op in ops for arg in op.args)
        self.uses.update(block.condition for block in flow.layout.order if block.condition)
        super().__init__(function, flow, request, symbols, declarations)

    def _wave(self, declarations: dict[str, str], request: Request) -> Wave:
        return _BitWave(declarations, request.isa, self.flow.shapes, compute_parts).use_bits()

    def _entry_mask(self, block_threads: int) -> Parts:
        w = self.w
        if block_threads and block_threads % w.width == 0:
            return w.all_lanes
        threads, first = w.context(Context.BLOCK_THREADS), w.context(Context.FIRST_THREAD)
        left = "i32", w.pure(f"sub i32 {threads}, {first}")
        count = w.pure(
            f"zext i32 {w.call('i32', 'llvm.umin.i32', left, ('i32', str(w.width)))} to i64"
        )
        return [w.pure(f"lshr i64 -1, {w.pure(f'sub i64 64, {count}')}")]

    def _place(self, type_: str, count: int = 1) -> Place:
        return Place(Cell(count * len(self.w.starts) * part_bytes(self.w, type_)))

    def _call(
        self,
        builder: StepBuilder,
        tops: list[Node] | list[Node | Operand],
        results: list[Place],
        lanes: Parts,
        *,
        is_pure: bool = False,
    ) -> None:
        w = self.w
        step = builder.step(*tops, is_full=lanes is w.all_lanes)
        place = len(w.lines), tuple(self.loops.values())
        self.frame.calls.append(Call((step, lanes[0]), results, builder.arguments, *place, is_pure))
        w.do("")
        if len(self.frame.calls) % _CALLS_A_BLOCK == 0:
            w.do(f"br label %{(label := w.fresh('more'))}")
            w.label(label)

    def _builder(self) -> StepBuilder:
        return StepBuilder(self.w, self.places, self.foldable)

    def _scalars(self, type_: str, first: int, count: int) -> list[str]:
        w = self.w
        places = (advance(w, "%frame", SCALAR_BYTES * n) for n in range(first, first + count))
        return [w.value(f"load {type_}, ptr {place}") for place in places]

    def _block(self, block: Block) -> None:
        self._leave_loops(block)
        if block in self.flow.layout.loops:
            self.loops[block] = Span(len(self.frame.calls))
        self.foldable = set()
        super()._block(block)

    def _leave_loops(self, following: Block | None) -> None:
        for header in [h for h in self.loops if following not in self.flow.layout.loops[h].blocks]:
            self.loops.pop(header).last = len(self.frame.calls) - 1

    def _declare_phi(self, phi: Op) -> None:
        if self.w.shapes[phi] is VARYING:
            self.incoming[phi] = self._place(phi.type)
        else:
            super()._declare_phi(phi)

    def _clear_phi(self, phi: Op) -> None:
        if phi in self.incoming:
            loops = tuple(self.loops.values())
            self.frame.calls.append(Call(None, [self.incoming[phi]], [], 0, loops))

    def _read_phi(self, block: Block, phi: Op) -> None:
        if phi not in self.incoming:
            super()._read_phi(block, phi)
            return
        self.places[phi] = self.incoming[phi]
        if block in self.flow.layout.loops:  # The latch writes it while the old value is needed.
            builder, copy = self._builder(), self._place(phi.type)
            self._call(builder, [builder.value(phi)], [copy], self.w.all_lanes, is_pure=True)
            self.places[phi] = copy

    def _write_phi(self, phi: Op, value: Op, lanes: Parts, blends: bool) -> None:
        if phi not in self.incoming:
            super()._write_phi(phi, value, lanes, blends)
            return
        builder = self._builder()
        top = builder.value(value)
        if blends:
            old = builder.add(phi.type, VARYING)
            builder.arguments.append(self.incoming[phi])
            top = Node("select", phi.type, (Node("active", "i1", ()), top, old))
        self._call(builder, [top], [self.incoming[phi]], lanes if blends else self.w.all_lanes)

    def _taken(self, condition: Op) -> Parts:
        builder, width = self._builder(), self.w.width
        ballot = Node("ballot", "i64", (builder.value(condition),), flat(64, width, width))
        self._call(builder, [ballot], [], self.w.mask)
        return self._scalars("i64", 0, 1)

    def _operations(self, block: Block) -> None:
        w = self.w
        accesses = group_accesses(w, block.ops)
        for op in block.ops:
            is_scalar = w.shapes[op] is not VARYING and op.opcode not in READS_LANES
            if op in accesses:
                self._outline(accesses[op])
            elif op.opcode == "element":
                size = len(w.starts) * part_bytes(w, op.type)
                self.places[op] = Place(self.places[op.args[0]].cell, op.number * size)
            elif op.opcode == "result":
                self.places[op] = self.of_calls[op.args[0]][op.number]
            elif is_scalar or op.opcode in LANELESS:
                emit_operation(w, op, self.function, self.symbols)
            else:
                self._outline([op])

    def _outline(self, group: list[Op]) -> None:
        if not group:
            return
        w, builder, first = self.w, self._builder(), group[0]
        is_access = first.opcode in ("load", "store")
        tops = builder.accesses(group) if is_access else [builder.node(first)]
        given = [op for op in group if op.type != "void" and "unused" not in op.flags]
        if first.opcode == "call":
            types = self.symbols.program.functions[first.name].result_types
            results = self.of_calls[first] = list(map(self._place, types))
            given = []
        else:
            count = first.number if first.opcode in ("tile", "product") else 1
            varying = [op for op in given if w.shapes[op] is VARYING]
            self.places |= {op: self._place(op.type, count) for op in varying}
            results = [self.places[op] for op in varying]
        if first.opcode == "product":
            self.products[first.name] = first
        is_pure = bool(results) and first.opcode not in EFFECTS and not first.signals
        is_plain = is_elementwise(first) and not may_trap(first)
        self._call(builder, tops, results, w.all_lanes if is_plain else w.mask, is_pure=is_pure)
        if is_plain and (self.uses[first] == 1 or first.opcode == "bitcast"):
            self.foldable.add(first)
        for n, op in enumerate([] if results else given):
            chunks = w.width // w.shapes[op].chunk
            w.values[op] = self._scalars(op.type, n * chunks, chunks)

    def _complete(self) -> None:
        w = self.w
        self._leave_loops(None)
        needed = self.frame.needed_calls()
        size = self.frame.place_cells(needed)
        self.function.slot_bytes = size
        w.prologue.append(f"%frame = alloca [{size} x i8], align {ALIGNMENT}")
        routines: dict[Step, Routine] = {}
        for call in needed.values():
            if not call.routine:
                continue
            step, lanes = call.routine
            if not (routine := routines.get(step)):
                writer = RoutineWriter(w, self.function, self.symbols, self.products)
                routine = routines[step] = writer.write(step, f"routine.{len(routines)}")
            words = ["ptr %frame", *["ptr %context"] * routine.needs_context]
            words += [f"i64 {lanes}"] * routine.needs_lanes
            words += [
                f"i32 {item.cell.offset + item.start}" if isinstance(item, Place) else item
                for item in (*call.results, *call.arguments)
            ]
            w.lines[call.line] = f"call void @{routine.name}({', '.join(words)})"
