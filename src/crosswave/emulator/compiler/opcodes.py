"""The table of scalar form's operations, and the sets of opcodes that its traits make.

In a row's types, I and J each stand for one integer type, F for one float type, T for any one type,
and _ for anything. An operand with ? may be absent, and one with * may repeat.
"""

from pathlib import Path
from typing import NamedTuple

from crosswave.gpus.tables import read_table, split_cell


class Opcode(NamedTuple):
    result: str
    operands: tuple[str, ...]
    traits: tuple[str, ...]


OPCODES = {
    row["opcode"]: Opcode(row["result"], tuple(row["operands"].split()), split_cell(row["traits"]))
    for row in read_table(Path(__file__).with_name("opcodes.tsv"))
}


def _with(trait: str) -> frozenset[str]:
    return frozenset(name for name, opcode in OPCODES.items() if trait in opcode.traits)


# Equal operands give an equal result, in any thread of the block and at any time.
ELEMENTWISE = _with("elementwise")
COMMUTATIVE = _with("commutes")
IGNORES_ZERO = _with("ignores_zero")  # As its second operand.
LINEAR = _with("linear")
BITWISE = _with("bitwise")
SHIFTS = _with("shift")
DIVISIONS = _with("division")
CASTS = _with("cast")
EXTENSIONS = _with("extension")
PICKS = _with("picks")  # The result is one of the operands.
CHEAP = _with("cheap")  # It costs less to compute again than to keep.

ACCESSES = _with("access")
EFFECTS = _with("effect")  # It stays, and stays in order, even if nothing uses its result.
CHANGES = _with("changes")  # Another wave may come to see that it has run.
OPAQUE = _with("opaque")  # Its result is data, of which its operands tell nothing.

CROSS_LANE = _with("cross_lane")  # It depends on which lanes make up the wave.
READS_LANES = _with("reads_lanes")  # It takes each lane's operands, even for one result.
LANELESS = _with("laneless")  # It is the same whichever lanes run.
ALWAYS_VARYING = _with("varying")
OF_THE_WAVE = _with("of_the_wave")
# A wave that may pause, or that calls, needs a stack of its own. So does one that multiplies tiles,
# whose memory is managed within one basic block, which `turns` would split at a barrier.
NEEDS_STACK = _with("needs_stack")
TILES = _with("tiles")
SLOTS = _with("slot")  # Its second operand only names a slot, and is not read.
