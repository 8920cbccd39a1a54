"""What a SPIR-V module asks of a device. Source: the SPIR-V specification, version 1.6."""

import array
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from crosswave.binary.regions import Malformed, Region, text
from crosswave.gpus.tables import read_table

_MAGIC = 0x07230203
_HEADER_WORDS = 5
_MAX_BYTES = 128 << 20
_NAMES = {
    (row["kind"], int(row["number"])): row["name"]
    for row in read_table(Path(__file__).with_name("spirv_names.tsv"))
}
_FLOAT_ENCODINGS = {0: "bfloat16", 4214: "float8e4m3", 4215: "float8e5m2"}
_MATRIX_USES = {0: "A", 1: "B", 2: "accumulator"}
_SPEC_ID, _BUILT_IN, _WORKGROUP_SIZE = 1, 11, 25
_LOCAL_SIZE, _LOCAL_SIZE_ID = 17, 38
# OpIAdd, OpISub, OpIMul, OpUDiv and OpSDiv, by which sizes are made from other constants.
_ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    128: operator.add,
    130: operator.sub,
    132: operator.mul,
    134: operator.floordiv,
    135: operator.floordiv,
}


class _Op(IntEnum):
    EXTENSION = 10
    EXT_INST_IMPORT = 11
    MEMORY_MODEL = 14
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    CAPABILITY = 17
    TYPE_INT = 21
    TYPE_FLOAT = 22
    CONSTANT = 43
    CONSTANT_COMPOSITE = 44
    CONSTANT_NULL = 46
    SPEC_CONSTANT = 50
    SPEC_CONSTANT_COMPOSITE = 51
    SPEC_CONSTANT_OP = 52
    FUNCTION = 54
    FUNCTION_END = 56
    FUNCTION_CALL = 57
    DECORATE = 71
    EXECUTION_MODE_ID = 331
    MATRIX_KHR = 4456
    MATRIX_NV = 5358


_WANTED = frozenset(map(int, _Op))


@dataclass(frozen=True)
class Number:
    """`value` is None if we cannot work it out, and a default if a pipeline can specialise it."""

    value: int | None
    specialisable: bool = False
    constant_id: int | None = None


@dataclass(frozen=True)
class EntryPoint:
    name: str
    model: str
    local_size: tuple[Number, ...]


@dataclass(frozen=True)
class MatrixType:
    """NV's types have no `use`."""

    extension: str
    component: str
    scope: str
    rows: Number
    columns: Number
    use: str


@dataclass
class Module:
    version: str
    memory_model: str = ""
    capabilities: list[str] = field(default_factory=list)
    extensions: list[str] = field(default_factory=list)
    instruction_sets: list[str] = field(default_factory=list)
    entry_points: list[EntryPoint] = field(default_factory=list)
    cooperative_matrices: list[MatrixType] = field(default_factory=list)


def read_spirv(region: Region) -> Module:
    if region.size > _MAX_BYTES:
        raise Malformed(f"the SPIR-V takes {region.size:,} bytes, and the limit is {_MAX_BYTES:,}")
    if region.size % 4 or region.size < 4 * _HEADER_WORDS:
        raise Malformed("truncated: the SPIR-V ends within its header or within a word")
    words = array.array("I", region.whole("the SPIR-V"))
    if words[0] != _MAGIC:
        words.byteswap()
    reader = _Reader(Module(f"{words[1] >> 16 & 0xFF}.{words[1] >> 8 & 0xFF}"))
    for opcode, operands in _instructions(words):
        try:
            reader.take(opcode, operands)
        except (IndexError, ValueError) as error:
            raise Malformed(f"damaged: SPIR-V instruction {opcode} lacks operands") from error
    return reader.finish()


def _instructions(words: "array.array[int]") -> Iterator[tuple[int, Sequence[int]]]:
    at = _HEADER_WORDS
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        if not length or at + length > len(words):
            raise Malformed(
                f"truncated or damaged: {length} words of SPIR-V cannot start at byte {4 * at:,}"
            )
        if opcode in _WANTED:
            yield opcode, words[at + 1 : at + length]
        at += length


class _Reader:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._types: dict[int, str] = {}
        self._numbers: dict[int, Number] = {}
        self._composites: dict[int, Sequence[int]] = {}
        self._constant_ids: dict[int, int] = {}
        self._entries: list[tuple[int, int, str]] = []
        self._local_sizes: dict[int, tuple[int, Sequence[int]]] = {}
        self._size_built_in = 0
        self._function = 0
        self._defined: set[int] = set()
        self._called: set[int] = set()

    def take(self, opcode: int, operands: Sequence[int]) -> None:
        module = self._module
        match opcode:
            case _Op.CAPABILITY:
                module.capabilities.append(_name("Capability", operands[0]))
            case _Op.EXTENSION:
                module.extensions.append(_string(operands))
            case _Op.EXT_INST_IMPORT:
                module.instruction_sets.append(_string(operands[1:]))
            case _Op.MEMORY_MODEL:
                module.memory_model = _name("MemoryModel", operands[1])
            case _Op.ENTRY_POINT:
                self._entries.append((operands[0], operands[1], _string(operands[2:])))
            case _Op.EXECUTION_MODE | _Op.EXECUTION_MODE_ID:
                if operands[1] in (_LOCAL_SIZE, _LOCAL_SIZE_ID):
                    self._local_sizes[operands[0]] = operands[1], operands[2:5]
            case _Op.DECORATE if operands[1] == _SPEC_ID:
                self._constant_ids[operands[0]] = operands[2]
            case _Op.DECORATE if operands[1] == _BUILT_IN and operands[2] == _WORKGROUP_SIZE:
                self._size_built_in = operands[0]
            case _Op.TYPE_INT:
                self._types[operands[0]] = f"{'' if operands[2] else 'u'}int{operands[1]}"
            case _Op.TYPE_FLOAT:
                names = [_FLOAT_ENCODINGS.get(n, f"float encoding {n}") for n in operands[2:3]]
                self._types[operands[0]] = names[0] if names else f"float{operands[1]}"
            case _Op.CONSTANT | _Op.CONSTANT_NULL:
                self._numbers[operands[1]] = Number(sum(operands[2:3]))
            case _Op.SPEC_CONSTANT:
                constant_id = self._constant_ids.get(operands[1])
                self._numbers[operands[1]] = Number(operands[2], True, constant_id)
            case _Op.SPEC_CONSTANT_OP:
                self._numbers[operands[1]] = self._computed(operands[2], operands[3:])
            case _Op.CONSTANT_COMPOSITE | _Op.SPEC_CONSTANT_COMPOSITE:
                self._composites[operands[1]] = operands[2:5]
            case _Op.MATRIX_KHR | _Op.MATRIX_NV:
                module.cooperative_matrices.append(self._matrix(opcode, operands))
            case _Op.FUNCTION:
                self._function = operands[1]
            case _Op.FUNCTION_END:
                self._defined.add(self._function)
            case _Op.FUNCTION_CALL:
                self._called.add(operands[2])

    def finish(self) -> Module:
        module = self._module
        needed = self._called | {function for _, function, _ in self._entries} | {self._function}
        has_use = self._entries or (self._defined and "Linkage" in module.capabilities)
        if not module.memory_model or not has_use or needed - self._defined:
            raise Malformed("truncated or damaged: the SPIR-V ends before its functions do")
        for model, function, name in self._entries:
            mode, sides = self._local_sizes.get(function, (_LOCAL_SIZE, ()))
            if self._size_built_in in self._composites:  # It overrides the execution mode.
                mode, sides = _LOCAL_SIZE_ID, self._composites[self._size_built_in]
            size = tuple(Number(n) if mode == _LOCAL_SIZE else self._number(n) for n in sides)
            module.entry_points.append(EntryPoint(name, _name("ExecutionModel", model), size))
        return module

    def _number(self, identifier: int) -> Number:
        return self._numbers.get(identifier, Number(None))

    def _computed(self, opcode: int, operands: Sequence[int]) -> Number:
        values = [n for operand in operands if (n := self._number(operand).value) is not None]
        if opcode not in _ARITHMETIC or len(values) != 2:
            return Number(None, True)
        try:
            return Number(_ARITHMETIC[opcode](*values) & 0xFFFFFFFF, True)
        except ZeroDivisionError:
            return Number(None, True)

    def _matrix(self, opcode: int, operands: Sequence[int]) -> MatrixType:
        is_khr = opcode == _Op.MATRIX_KHR
        scope, rows, columns = map(self._number, operands[2:5])
        use = self._number(operands[5]).value if is_khr else None
        return MatrixType(
            extension="KHR" if is_khr else "NV",
            component=self._types.get(operands[1], "unknown"),
            scope="unknown" if scope.value is None else _name("Scope", scope.value),
            rows=rows,
            columns=columns,
            use="" if use is None else _MATRIX_USES.get(use, str(use)),
        )


def _name(kind: str, number: int) -> str:
    return _NAMES.get((kind, number), str(number))


def _string(words: Sequence[int]) -> str:
    return text(b"".join(word.to_bytes(4, "little") for word in words).partition(b"\0")[0])
