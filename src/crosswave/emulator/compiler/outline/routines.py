"""Describes one kind of step, and writes its routine with the emitters that other kernels use.

A routine is made from its description alone, so all steps with one description can share it.
"""

from dataclasses import dataclass
from typing import NamedTuple

from crosswave.emulator.compiler.analysis.shapes import VARYING, Shape
from crosswave.emulator.compiler.analysis.transfer import Shapes
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.emit.addresses import advance
from crosswave.emulator.compiler.emit.arithmetic import compute_parts
from crosswave.emulator.compiler.emit.calls import Symbols
from crosswave.emulator.compiler.emit.matrix import multiply
from crosswave.emulator.compiler.emit.memory import emit_accesses
from crosswave.emulator.compiler.emit.operations import emit_operation
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.outline.frame import SCALAR_BYTES
from crosswave.emulator.compiler.scalar import Function, Op, bits_of

TILE = "tile"  # The type of an operand that is a whole tile.


class Operand(NamedTuple):
    """The step's operand of that `number`. It is in the frame if it varies, and otherwise comes
    as one scalar for each chunk. A constant is not passed."""

    number: int
    type: str
    shape: Shape


class Node(NamedTuple):
    """An `Op`. An access is at `distance` from its first argument."""

    opcode: str
    type: str
    args: tuple["Node | Operand", ...]
    shape: Shape = VARYING
    name: str = ""
    number: int = 0
    flags: frozenset[str] = frozenset()
    space: int = 0
    distance: int = 0


class Step(NamedTuple):
    """One value or effect, or a group of accesses. `is_full` if every lane is running."""

    tops: tuple[Node | Operand, ...]
    operands: tuple[Operand, ...]
    is_full: bool


@dataclass(frozen=True)
class Routine:
    """Its parameters are the frame, then the context and the lanes if it needs them, the offsets
    of the results, and the operands."""

    name: str
    needs_context: bool
    needs_lanes: bool


def part_bytes(w: Wave, type_: str) -> int:
    return w.lanes * bits_of(w.mask_element if type_ == "i1" else type_) // 8


class RoutineWriter:
    """`like` is a wave of the kernel, and `products` has one operation of each name."""

    def __init__(
        self, like: Wave, function: Function, symbols: Symbols, products: dict[str, Op]
    ) -> None:
        self.function, self.symbols, self.products = function, symbols, products
        self.w = Wave(like.declarations, like.isa, Shapes(like.width), compute_parts)
        self.ops: dict[Node | Operand, Op] = {}
        self.results = self.scalars = 0

    def write(self, step: Step, name: str) -> Routine:
        w = self.w
        w.mask = w.all_lanes if step.is_full else w.from_bits("%lanes")
        if isinstance(step.tops[0], Node) and step.tops[0].opcode in ("load", "store"):
            group = [self._access(top) for top in step.tops if isinstance(top, Node)]
            emit_accesses(w, group)
            for op in group if group[0].opcode == "load" else ():
                self._give(op)
        else:
            self._do(step.tops[0])
        body = "\n".join(["entry:", *w.prologue, *w.lines, "ret void"])
        routine = Routine(name, "%context" in body, "%lanes" in body)
        parameters = ["ptr %frame", *["ptr %context"] * routine.needs_context]
        parameters += ["i64 %lanes"] * routine.needs_lanes
        parameters += [f"i32 %result{n}" for n in range(self.results)]
        parameters += [p for operand in step.operands for p in self._parameters(operand)]
        w.declarations[name] = (
            f"define internal void @{name}({', '.join(parameters)}) #0 {{\n{body}\n}}"
        )
        return routine

    def _parameters(self, operand: Operand) -> list[str]:
        if operand.shape is VARYING:
            return [f"i32 %operand{operand.number}"]
        chunks = 0 if operand.shape.is_constant else self.w.width // operand.shape.chunk
        return [f"{operand.type} %operand{operand.number}.{n}" for n in range(chunks)]

    def _do(self, top: Node | Operand) -> None:
        w = self.w
        if isinstance(top, Node) and top.opcode == "tile":
            self._store(top.type, [part for arg in top.args for part in w.parts(self._op(arg))])
        elif isinstance(top, Node) and top.opcode == "product":
            *tiles, place = map(self._op, top.args)
            pointers = [*(w.values[tile][0] for tile in tiles), self._result()]
            multiply(w, self.products[top.name], place, pointers)
        elif isinstance(top, Node) and top.opcode == "call":
            parts = iter(w.values[self._op(top)])
            for type_ in self.symbols.program.functions[top.name].result_types:
                self._store(type_, [next(parts) for _ in w.starts])
        elif isinstance(top, Operand):
            self._store(top.type, w.parts(self._op(top)))
        else:
            self._give(self._op(top))

    def _give(self, op: Op) -> None:
        w = self.w
        if op.type == "void" or "unused" in op.flags:
            return
        if w.shapes[op] is VARYING:
            self._store(op.type, w.values[op])
            return
        for scalar in w.values[op]:
            w.do(f"store {op.type} {scalar}, ptr {advance(w, '%frame', self.scalars)}, align 1")
            self.scalars += SCALAR_BYTES

    def _result(self) -> str:
        self.results += 1
        return self.w.value(f"getelementptr i8, ptr %frame, i32 %result{self.results - 1}")

    def _store(self, type_: str, parts: Parts) -> None:
        w, pointer = self.w, self._result()
        for n, part in enumerate(parts):
            place = advance(w, pointer, n * part_bytes(w, type_))
            w.do(f"store {w.part_type(type_)} {part}, ptr {place}, align 1")

    def _op(self, item: Node | Operand) -> Op:
        if item not in self.ops:
            if isinstance(item, Operand):
                self.ops[item] = self._operand(item)
            else:
                self.ops[item] = op = self._copy(item)
                emit_operation(self.w, op, self.function, self.symbols)
        return self.ops[item]

    def _copy(self, node: Node) -> Op:
        args = list(map(self._op, node.args))
        op = Op(node.opcode, node.type, args, node.name, node.number, node.flags, node.space)
        self.w.shapes[op] = node.shape
        return op

    def _access(self, node: Node) -> Op:
        op = self._copy(node)
        root = op.args[0]
        op.args[0] = Op("add", root.type, [root, const(root.type, node.distance)])
        self.w.shapes[op.args[0]] = self.w.shapes[root]
        return op

    def _operand(self, operand: Operand) -> Op:
        w, number = self.w, operand.shape.number
        op = Op("argument" if number is None else "const", operand.type, number=number or 0)
        w.shapes[op] = operand.shape
        if operand.shape is not VARYING:
            w.values[op] = [parameter.split()[1] for parameter in self._parameters(operand)]
            return op
        pointer = w.pure(f"getelementptr i8, ptr %frame, i32 %operand{operand.number}")
        if operand.type == TILE:
            w.values[op] = [pointer]
            return op
        places = (advance(w, pointer, n * part_bytes(w, op.type)) for n in range(len(w.starts)))
        w.values[op] = [w.value(f"load {w.part_type(op.type)}, ptr {p}, align 1") for p in places]
        return op
