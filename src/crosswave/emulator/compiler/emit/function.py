"""Writes a function: its blocks in layout order, with the masks and jumps that `Flow` planned.

Phis and the lanes pending at a block live in stack slots, which LLVM turns back into SSA values.
"""

from collections import defaultdict

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.emit.arithmetic import compute_parts
from crosswave.emulator.compiler.emit.calls import Symbols, result_type
from crosswave.emulator.compiler.emit.operations import emit_operations
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import UNROLL, vector_literal
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Function, Op


class FunctionEmitter:
    attributes = "#0"

    def __init__(
        self,
        function: Function,
        flow: Flow,
        request: Request,
        symbols: Symbols,
        declarations: dict[str, str],
    ) -> None:
        self.function, self.flow, self.symbols = function, flow, symbols
        self.is_kernel = function.name == request.kernel.name
        self.position = flow.layout.position
        self.w = w = self._wave(declarations, request)
        is_full = request.is_machine_code
        self.masks = {function.entry: w.all_lanes if is_full else self._entry_mask(request.lanes)}
        self.pending: dict[Block, list[str]] = {}
        self.slots: dict[Op, list[str]] = {}
        self.anchored: defaultdict[Block, list[Block]] = defaultdict(list)
        for block, anchor in flow.layout.anchor.items():
            self.anchored[anchor].append(block)
            if flow.plans[block].mask_owner is block:
                self.pending[block] = [w.variable(w.mask_type) for _ in w.all_lanes]
            for phi in block.phis:
                self._declare_phi(phi)

    def text(self) -> str:
        w = self.w
        w.do("br label %block0")
        for block in self.flow.layout.order:
            self._block(block)
        self._complete()
        name = self.symbols.function(self.function.name)
        if self.is_kernel:
            head = f"internal void @{name}(ptr %context)"
        else:
            parameters = ["ptr %context", "i64 %running"] + [
                f"{w.part_type(type_)} %argument{n}.{start}"
                for n, type_ in enumerate(self.function.parameters)
                for start in w.starts
            ]
            head = f"internal {result_type(w, self.function)} @{name}({', '.join(parameters)})"
        head = f"define {head} {self.attributes} {{"
        return "\n".join([head, "entry:", *w.prologue, *filter(None, w.lines), "}"])

    def _wave(self, declarations: dict[str, str], request: Request) -> Wave:
        return Wave(declarations, request.isa, self.flow.shapes, compute_parts)

    def _complete(self) -> None:
        """Comes after the last block."""

    def _entry_mask(self, block_threads: int) -> Parts:
        w = self.w
        if not self.is_kernel:
            return w.from_bits("%running")
        if block_threads and block_threads % w.width == 0:
            return w.all_lanes
        threads, first = w.context(Context.BLOCK_THREADS), w.context(Context.FIRST_THREAD)
        left = w.splat(w.lanes, "i32", w.pure(f"sub i32 {threads}, {first}"))
        lanes = (vector_literal("i32", range(start, start + w.lanes)) for start in w.starts)
        return [w.as_mask(w.pure(f"icmp slt {w.part_type('i32')} {n}, {left}")) for n in lanes]

    def _slot_type(self, phi: Op) -> str:
        return self.w.part_type(phi.type) if self.w.shapes[phi] is VARYING else phi.type

    def _slot_lanes(self, phi: Op) -> range:
        shape = self.w.shapes[phi]
        return self.w.starts if shape is VARYING else range(0, self.w.width, shape.chunk)

    def _load(self, type_: str, slots: list[str]) -> list[str]:
        return [self.w.value(f"load {type_}, ptr {slot}") for slot in slots]

    def _store(self, type_: str, slots: list[str], values: list[str]) -> None:
        for slot, value in zip(slots, values, strict=False):
            self.w.do(f"store {type_} {value}, ptr {slot}")

    def _label(self, block: Block, has_lanes: bool = False) -> str:
        """Where to jump for a block: past its check, if lanes are sure to be pending."""
        checks = self.flow.plans[block].skip_to is not None and not has_lanes
        return f"label %{'check' if checks else 'block'}{self.position[block]}"

    def _block(self, block: Block) -> None:
        w, plan = self.w, self.flow.plans[block]
        if plan.skip_to:
            w.start(f"check{self.position[block]}")
            has_lanes = w.any(self._load(w.mask_type, self.pending[block]))
            w.do(f"br i1 {has_lanes}, {self._label(block, True)}, {self._label(plan.skip_to)}")
        w.start(f"block{self.position[block]}")
        if block in self.pending:
            self.masks[block] = self._load(w.mask_type, self.pending[block])
        w.mask = self.masks[plan.mask_owner]
        for phi in block.phis:
            self._read_phi(block, phi)
        self._operations(block)

        # Clearing here also keeps old contents from staying alive around an enclosing loop.
        for later in self.anchored[block]:
            self._store(w.mask_type, self.pending.get(later, []), ["zeroinitializer"] * w.width)
            for phi in later.phis:
                self._clear_phi(phi)
        if not block.successors:
            self._finish(block)
        elif plan.is_divergent:
            self._diverge(block)
        else:
            self._jump(block)

    def _operations(self, block: Block) -> None:
        emit_operations(self.w, block.ops, self.function, self.symbols)

    def _taken(self, condition: Op) -> Parts:
        return self.w.running(self.w.parts(condition))

    def _finish(self, block: Block) -> None:
        w = self.w
        if block.is_dead_end:
            w.do("unreachable")
            return
        returned, result = result_type(w, self.function), "undef"
        typed = [
            (w.part_type(op.type), part) for op in self.function.results for part in w.parts(op)
        ]
        for index, (type_, part) in enumerate(typed):
            result = w.value(f"insertvalue {returned} {result}, {type_} {part}, {index}")
        w.do(f"ret {returned} {result}" if typed else "ret void")

    def _jump(self, block: Block) -> None:
        w = self.w
        edges = [w.fresh("edge") for _ in block.successors]
        if block.condition:
            w.do(f"br i1 {w.lane(block.condition)}, label %{edges[0]}, label %{edges[1]}")
        targets = zip(edges, block.successors, self.flow.plans[block].goes_to, strict=True)
        for edge, successor, following in targets:
            if block.condition:
                w.start(edge)
            self._send(block, successor, w.mask)
            is_back = self.position[successor] <= self.position[block]
            hint = UNROLL * (is_back and successor.unrolls)
            w.do(f"br {self._label(following, following is successor)}{hint}")

    def _diverge(self, block: Block) -> None:
        w = self.w
        assert block.condition
        taken = self._taken(block.condition)
        others = [w.combine("xor", a, b) for a, b in zip(w.mask, taken, strict=True)]
        edges = list(zip(block.successors, (taken, others), strict=True))
        for successor, lanes in edges:
            self._send(block, successor, lanes)
        onward = self._label(self.flow.plans[block].goes_to[0])
        for header, lanes in edges:
            if self.position[header] <= self.position[block]:
                w.do(f"br i1 {w.any(lanes)}, {self._label(header, True)}, {onward}")
                return
        w.do(f"br {onward}")

    def _send(self, block: Block, successor: Block, lanes: Parts) -> None:
        """Makes `lanes` pending at the successor, with their values for its phis."""
        w = self.w
        blends = successor in self.flow.plans[block].blends
        if slots := self.pending.get(successor):
            pairs = zip(self._load(w.mask_type, slots) if blends else [], lanes, strict=False)
            self._store(w.mask_type, slots, [w.combine("or", a, b) for a, b in pairs] or lanes)
        index = successor.predecessors.index(block)
        for phi in successor.phis:
            if phi.args[index].opcode != "undef":
                self._write_phi(phi, phi.args[index], lanes, blends)

    def _declare_phi(self, phi: Op) -> None:
        self.slots[phi] = [self.w.variable(self._slot_type(phi)) for _ in self._slot_lanes(phi)]

    def _clear_phi(self, phi: Op) -> None:
        self._store(self._slot_type(phi), self.slots[phi], ["undef"] * self.w.width)

    def _read_phi(self, block: Block, phi: Op) -> None:
        self.w.values[phi] = self._load(self._slot_type(phi), self.slots[phi])

    def _write_phi(self, phi: Op, value: Op, lanes: Parts, blends: bool) -> None:
        w, type_ = self.w, self._slot_type(phi)
        if w.shapes[phi] is not VARYING:
            values = [w.lane(value, lane) for lane in self._slot_lanes(phi)]
        elif blends:
            rows = zip(lanes, w.parts(value), self._load(type_, self.slots[phi]), strict=True)
            values = [w.blend(mask, phi.type, new, old) for mask, new, old in rows]
        else:
            values = w.parts(value)
        self._store(type_, self.slots[phi], values)
