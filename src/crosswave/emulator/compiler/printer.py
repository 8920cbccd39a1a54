"""Scalar form as text, for people to read."""

import struct
from collections.abc import Iterator

from crosswave.emulator.compiler.scalar import FLOATS, Block, Function, Op, Program
from crosswave.llvm.graphs import reverse_postorder

_MOST_LANES_SHOWN = 64


def program_text(program: Program) -> str:
    functions = (line for each in program.functions.values() for line in Printer(each).lines())
    return "".join(f"{line}\n" for line in functions)


class Printer:
    """It also prints what is not valid. A value that is in no block has a ? in its name."""

    def __init__(self, function: Function) -> None:
        self._function = function
        order = reverse_postorder(function.entry, lambda block: block.successors)
        self._blocks = {block: f"b{n}" for n, block in enumerate(order)}
        ops = (op for block in order for op in (*block.phis, *block.ops) if op.type != "void")
        calls = (op for block in order for op in block.ops if op.opcode == "call")
        self._values = {op: f"%{n}" for n, op in enumerate([*ops, *calls])}

    def lines(self) -> Iterator[str]:
        function = self._function
        sizes = {"frame": function.frame_bytes, "slots": function.slot_bytes}
        facts = [f"{name}={size}" for name, size in sizes.items() if size]
        facts += [f"waves={function.waves}"] * (function.waves > 1)
        yield " ".join([f"function {function.name}({', '.join(function.parameters)})", *facts])
        for block in self._blocks:
            sources = ", ".join(map(self.label, block.predecessors))
            notes = [f"from {sources}"] * bool(sources) + ["unrolls"] * block.unrolls
            yield " ".join([f"{self.label(block)}:", *notes])
            yield from (f"  {self.operation(op)}" for op in (*block.phis, *block.ops))
            yield f"  {self._ending(block)}"

    def label(self, block: Block) -> str:
        return self._blocks.get(block, "b?")

    def operation(self, op: Op) -> str:
        words = [f"{self._values[op]} ="] if op in self._values else []
        words += [op.opcode, *sorted(op.flags)]
        words += [f'"{op.name}"'] if op.name else []
        words += [op.type] if op.type != "void" else []
        words += [", ".join(map(self._value, op.args))] if op.args else []
        words += [f"{key}={n}" for key, n in (("number", op.number), ("space", op.space)) if n]
        if op.lanes:
            shown = [*map(str, op.lanes[:_MOST_LANES_SHOWN])]
            words.append(f"[{' '.join(shown + ['...'] * (len(shown) < len(op.lanes)))}]")
        return " ".join(words) + (f"  ; {op.location}" if op.location else "")

    def _value(self, op: Op) -> str:
        if op.opcode == "undef":
            return "undef"
        if not op.is_const:
            return self._values.get(op, f"%?{op.opcode}")
        if op.type not in FLOATS:
            return str(op.number if op.type == "i1" else op.signed)
        form = ">f" if op.type == "float" else ">d"
        return str(*struct.unpack(form, op.number.to_bytes(struct.calcsize(form))))

    def _ending(self, block: Block) -> str:
        targets = ", ".join(map(self.label, block.successors))
        if block.condition:
            return f"branch {self._value(block.condition)}, {targets}"
        if targets or block.is_dead_end:
            return f"jump {targets}" if targets else "stop"
        return f"return {', '.join(map(self._value, self._function.results))}".rstrip()
