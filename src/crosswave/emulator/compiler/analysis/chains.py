"""Brings the steps of each running sum together, where a block keeps many sums at once.

A GPU holds 64 sums a lane in registers, so kernels step through them all in turn. The host cannot,
and would load and store a sum at every step. One sum at a time stays in a register.
"""

from collections import Counter
from itertools import groupby

from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.opcodes import EFFECTS
from crosswave.emulator.compiler.scalar import Op

_FEWEST_CHAINS = 8
_SHORTEST_CHAIN = 3


def gather_chains(layout: Layout) -> None:
    ops = [op for block in layout.order for op in (*block.phis, *block.ops)]
    uses = Counter(arg for op in ops for arg in op.args)
    for block in layout.order:
        stretches = groupby(block.ops, lambda op: op.opcode in EFFECTS)
        block.ops = [op for _, stretch in stretches for op in _gathered(list(stretch), uses)]


def _gathered(ops: list[Op], uses: Counter[Op]) -> list[Op]:
    products = {op for op in ops if op.opcode == "fmul" and uses[op] == 1}
    chains: dict[Op, list[Op]] = {}  # By the last step.
    lengths: Counter[Op] = Counter()
    for op in ops:
        if op.opcode not in ("fadd", "fsub") and op.name not in ("fma", "fmuladd"):
            continue
        addends = op.args[2:] or op.args
        earlier = next((arg for arg in addends if arg in chains and uses[arg] == 1), op)
        chains[op] = chains.pop(earlier, [])
        chains[op] += [*filter(products.__contains__, op.args), op]
        lengths[op] = lengths[earlier] + 1
    chains = {last: chain for last, chain in chains.items() if lengths[last] >= _SHORTEST_CHAIN}
    if len(chains) < _FEWEST_CHAINS:
        return ops
    moved = {op for chain in chains.values() for op in chain}
    return [step for op in ops for step in chains.get(op, [] if op in moved else [op])]
