"""Lays constants out as bytes."""

from collections.abc import Iterator

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.llvm.model import Operand

# A pointer: the name of a variable or function, and a distance from its start.
Reference = tuple[str, int]


def constant_pieces(value: Operand, offset: int = 0) -> Iterator[tuple[int, bytes | Reference]]:
    """What lies at each offset. Zeros may be left out."""
    if value.kind == "bits":
        yield offset, value.bits.to_bytes(value.type.size, "little")
    elif value.kind == "bytes":
        yield offset, value.data
    elif value.kind == "aggregate":
        for index, element in enumerate(value.elements):
            yield from constant_pieces(element, offset + value.type.member(index)[0])
    elif value.kind not in ("zero", "undef"):
        name, distance = _reference(value)
        size = value.type.size
        yield offset, (name, distance) if name else (distance % 256**size).to_bytes(size, "little")


def _reference(value: Operand) -> Reference:
    """The name is empty for a plain number."""
    expression = value.instruction
    if expression is None:
        return value.name, value.bits
    name, distance = _reference(expression.operands[0])
    if expression.opcode in ("addrspacecast", "bitcast", "ptrtoint", "inttoptr"):
        return name, distance
    if expression.opcode != "getelementptr":
        raise CrosswaveError(
            f"the emulator cannot evaluate the '{expression.opcode}' in an initialiser",
            hint="set the variable in a kernel, or with cudaMemcpyToSymbol",
        )
    first, *inner = (_signed(index) for index in expression.operands[1:])
    type_ = expression.pointee
    distance += first * type_.size
    for index in inner:
        step, type_ = type_.member(index)
        distance += step
    return name, distance


def _signed(index: Operand) -> int:
    return index.bits - (index.bits >> index.type.bits - 1 << index.type.bits)
