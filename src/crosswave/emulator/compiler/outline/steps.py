"""Describes the step that does an operation, in terms that as many steps as possible share."""

from collections.abc import Container, Mapping
from functools import cache

from crosswave.emulator.compiler.analysis.shapes import VARYING, Shape, flat, shape
from crosswave.emulator.compiler.emit.wave import Wave
from crosswave.emulator.compiler.emit.writer import literal
from crosswave.emulator.compiler.opcodes import DIVISIONS, SHIFTS
from crosswave.emulator.compiler.outline.frame import Place
from crosswave.emulator.compiler.outline.routines import TILE, Node, Operand, Step
from crosswave.emulator.compiler.scalar import Op, bits_of, split_offset

# These make better code of a constant operand. The others take it as a parameter.
_SPECIALISED = SHIFTS | DIVISIONS | {"permute"}
_MOST_FOLDED = 3


class StepBuilder:
    """Operations that are `foldable` may be done within the step of their user."""

    def __init__(self, w: Wave, places: Mapping[Op, Place], foldable: Container[Op]) -> None:
        self.w, self.places, self.foldable = w, places, foldable
        self.operands: list[Operand] = []
        self.arguments: list[Place | str] = []
        self._known: dict[tuple[Op, Shape], Operand] = {}

    def step(self, *tops: Node | Operand, is_full: bool) -> Step:
        return Step(tops, tuple(self.operands), is_full)

    def node(self, op: Op, room: int = _MOST_FOLDED) -> Node:
        """`room` is how deep its operands may be folded into it."""
        args = [self.value(arg, room - 1, user=op) for arg in op.args]
        return self._with(op, args)

    def value(self, op: Op, room: int = _MOST_FOLDED, user: Op | None = None) -> Node | Operand:
        # A product is always folded into its sum, so that the two are fused as elsewhere.
        is_fused = user and user.opcode in ("fadd", "fsub") and op.opcode == "fmul"
        if op in self.foldable and (room > 0 or is_fused):
            return self.node(op, room)
        own = self.w.shapes[op]
        if own.is_constant:
            is_kept = not own.is_uniform or (user and user.opcode in _SPECIALISED)
            return self._operand(op, own if is_kept else _general(own))
        return self._operand(op, _general(own))

    def accesses(self, group: list[Op]) -> list[Node]:
        """The group's own distance is a parameter, and only those within it are constants."""
        root, first = split_offset(group[0].args[0])
        general, whole = _general(self.w.shapes[root]), self.w.width
        base = self.value(root, _MOST_FOLDED + 1) if general is VARYING else None
        base = base or self._operand(root, general)
        distance = self.add(root.type, flat(bits_of(root.type), whole, whole))
        self.arguments.append(f"{root.type} {literal(root.type, first)}")
        start = Node("add", root.type, (base, distance), general)
        return [
            self._with(op, [start, *(self.value(arg, 1) for arg in op.args[1:])])._replace(
                distance=split_offset(op.args[0])[1] - first
            )
            for op in group
        ]

    def add(self, type_: str, shape_: Shape) -> Operand:
        """The caller adds its arguments."""
        self.operands.append(Operand(len(self.operands), type_, shape_))
        return self.operands[-1]

    def _with(self, op: Op, args: list[Node | Operand]) -> Node:
        own = _general(self.w.shapes[op])
        return Node(op.opcode, op.type, tuple(args), own, op.name, op.number, op.flags, op.space)

    def _operand(self, op: Op, general: Shape) -> Operand:
        if (op, general) not in self._known:
            type_ = TILE if op.opcode in ("tile", "product") else op.type
            self._known[op, general] = self.add(type_, general)
            if general is VARYING:
                self.arguments.append(self.places[op])
            elif not general.is_constant:
                starts = range(0, self.w.width, general.chunk)
                self.arguments += [f"{op.type} {self.w.first_of_chunk(op, n)}" for n in starts]
        return self._known[op, general]


@cache
def _general(own: Shape) -> Shape:
    """With nothing known of the first lane of each chunk."""
    if own is VARYING or (own.bits == 1 and any(own.steps)):
        return own
    return shape(own.bits, own.chunk, 0, own.offsets)
