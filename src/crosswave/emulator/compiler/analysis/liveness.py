"""Drops the operations whose results nothing needs, and flags such atomics as unused."""

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.opcodes import EFFECTS
from crosswave.emulator.compiler.scalar import Function
from crosswave.llvm.graphs import closure


def remove_dead_operations(function: Function, layout: Layout) -> None:
    needed = list(function.results)
    for block in layout.order:
        needed += [op for op in block.ops if op.opcode in EFFECTS or "volatile" in op.flags]
        needed += [block.condition] if block.condition else []
    live = closure(needed, lambda op: op.args)
    used = {*function.results, *(b.condition for b in layout.order)}
    used.update(arg for op in live for arg in op.args)
    for op in live - used:
        op.flags |= {"unused"} if op.opcode == "atomic" else set()
    for block in layout.order:
        block.phis = [op for op in block.phis if op in live]
        block.ops = [op for op in block.ops if op in live]
