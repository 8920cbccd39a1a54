"""What the lifter adds for the checkers, as it alone knows the instructions and their lanes."""

from collections.abc import Sequence

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.opcodes import ACCESSES, CHANGES, ELEMENTWISE
from crosswave.emulator.compiler.scalar import Block, Op, split_offset, users_of
from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.masks import TRUE
from crosswave.emulator.isa.wave import Wave
from crosswave.llvm.graphs import closure

# AMD's heap and its calls of the host. They are long, and keep to memory of their own.
_SERVICES = ("__ockl_dm_", "__ockl_hostcall_")


def service_code(image: Image) -> list[range]:
    symbols = (symbol for symbol in image.elf.symbols if symbol.name.startswith(_SERVICES))
    return [range(symbol.value, symbol.value + symbol.size) for symbol in symbols]


def annotate(w: Wave, ops: Sequence[Op], is_of_service: bool) -> None:
    """`ops` are those of one instruction."""
    for op in ops:
        if op.opcode == "barrier":
            op.args = [w.running]  # The GPU ignores EXEC here, but it is as the source has it.
        elif is_of_service and op.opcode in ACCESSES:
            op.flags |= {"trusted"}


def mark_speculative_loads(w: Wave, block: Block) -> None:
    """A compiler may load a variable, which cannot fault, in threads that will not need it."""
    loads = [op for op in block.ops if op.opcode == "load" and _is_of_variable(op.args[0])]
    users = users_of(block.ops if loads else ())

    def passes_on(value: Op) -> list[Op]:
        return [
            u for u in users[value] if u.opcode in ELEMENTWISE and u.opcode not in ("select", "and")
        ]

    for load in loads:
        effects = (u for v in closure([load], passes_on) for u in users[v] if u.opcode in CHANGES)
        lanes = w.predicates.get(load, TRUE)
        if not any(w.is_within(lanes, w.predicates.get(op, TRUE)) for op in effects):
            load.flags |= {"speculative"}


def _is_of_variable(address: Op) -> bool:
    """In LDS, or in the module's data, perhaps through its table of addresses."""
    root = split_offset(address)[0]
    inputs = closure([root], lambda op: [] if op.opcode == "phi" else op.args)
    leaves = (op for op in inputs if not op.args or op.opcode == "phi")
    return all(
        op.is_const or (op.opcode, op.number) == ("context", Context.MODULE_DATA) for op in leaves
    )
