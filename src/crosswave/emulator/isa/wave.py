"""The registers of a wave, as the values that they hold at one point of the code."""

import struct
from collections.abc import Hashable, Sequence

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.abi import PRIVATE_APERTURE, SHARED_APERTURE, Stop
from crosswave.emulator.compiler.builder import const, const_bits
from crosswave.emulator.compiler.lower.subnormals import Modes
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Op, signed
from crosswave.emulator.compiler.source import Source
from crosswave.emulator.isa.instruction import Operand, is_vector_register, parse_operand
from crosswave.emulator.isa.masks import FALSE, TRUE, Masks
from crosswave.emulator.isa.values import ZERO

# Besides the registers that instructions name. The last two are those of `graph`.
SCC, MODE, INDEXING, TARGET, ENTRY = "scc", "mode", "indexing", "target", "entry"
EXEC, VCC = parse_operand("exec"), parse_operand("vcc")
APERTURES = {"src_shared_base": SHARED_APERTURE, "src_private_base": PRIVATE_APERTURE}
_FLOAT_FORMATS = {"f16": "e", "f32": "f", "f64": "d"}
_MOST_INDEXED = 32  # The longest vector that compilers keep in registers.


class Unsupported(CrosswaveError):
    """The kernel stops if it comes to the instruction."""


class Wave(Masks):
    """`predicates` has the lanes of each access that not all run. `condition` is that of the last
    branch. `scratch` is the address of the lane's private memory."""

    def __init__(self, request: Request, unbounded: set[Hashable], source: Source) -> None:
        super().__init__(request, unbounded)
        self.source = source
        self.generation = request.processor.version[0]
        self.registers: dict[str, Op] = {}
        self.running = TRUE
        self.predicates: dict[Op, Op] = {}
        self.condition: Op | None = None
        self.scratch: Op | None = None
        self.has_apertures = self.has_stored = self.polls_wide = False
        self.may_reread = False  # Whether a scalar load may find what the kernel has stored.
        self.known_arguments: dict[int, int] = {}  # Bytes, by their offsets.
        self.quotients: set[Op] = set()

    def place(self, location: str) -> str:
        return str(self.source.place(location))

    def unsupported(self, what: str, hint: str = "") -> CrosswaveError:
        return Unsupported(what)

    def active(self) -> Op:
        return self.running

    def only_in(self, lanes: Op, op: Op) -> Op:
        """Appends an operation that has effects, for those lanes."""
        if lanes is FALSE:
            return const_bits(op.type, 0) if op.type != "void" else op
        if lanes is not TRUE:
            self.predicates[op] = lanes
            self.tiles.clear()  # The block will be split here.
        return self.append(op)

    def stop_if(self, condition: Op, what: str) -> None:
        if condition is not FALSE:
            self.stop(Stop.UNKNOWN_INSTRUCTION, f", {what}")
            self.only_in(condition, self.block.ops.pop())

    def constant(self, name: str) -> int:
        """The content of a register that decides what instructions mean."""
        if not (value := self.registers[name]).is_const:
            raise self.unsupported(f"a {name} that depends on the way taken")
        return value.number

    def modes(self) -> Modes:
        """Source: the MODE register in AMD's manuals."""
        mode, kinds = self.constant(MODE), {4: ("float",), 6: ("half", "double")}
        if mode & 15:
            raise self.unsupported("rounding other than to nearest")
        inputs, outputs = (
            frozenset(kind for at in kinds for kind in kinds[at] if not mode >> at + side & 1)
            for side in (0, 1)
        )
        return Modes(inputs, outputs, by_host=False)

    def dwords(self, operand: Operand, *, in_all_lanes: bool = False) -> list[Op]:
        if not operand.registers:
            return [self.read(operand, "b32")]
        if operand.is_indexed:
            return [self._read_indexed(name) for name in operand.registers]
        values = [self.registers.get(name, ZERO) for name in operand.registers]
        if operand.is_vector and not in_all_lanes:
            return [self.within(self.running, value) for value in values]
        return values

    def read(self, operand: Operand, type_: str = "b32") -> Op:
        """Its 32 or 64 bits. The type, such as u32 or f64, decides what a constant means."""
        is_wide = type_.endswith("64")
        if operand.number is not None:
            return const("i64" if is_wide else "i32", _constant_bits(operand, type_))
        if operand.registers:
            low, *rest = self.dwords(operand)
            return self.join(low, rest[0] if rest else ZERO) if is_wide else low
        return self.resize(self._special(operand.text), "i64" if is_wide else "i32")

    def _special(self, name: str) -> Op:
        if name in APERTURES:
            return const("i64", APERTURES[name] << 32)
        if name == "src_scc":
            return self.registers[SCC]
        if name in ("src_vccz", "src_execz"):
            return self.compare("eq", self.mask(VCC if name == "src_vccz" else EXEC), 0)
        raise self.unsupported(f"the operand {name}")

    def mask(self, operand: Operand) -> Op:
        return self.read(operand, f"b{self.request.wave_size}")

    def predicate(self, operand: Operand) -> Op:
        """The lane's bit of a mask, for an instruction that runs under EXEC."""
        return self.predicate_within(self.running, self.predicate_of(self.mask(operand)))

    def write(self, operand: Operand, value: Op, lanes: Op | None = None) -> None:
        self.write_dwords(operand, self.halves(value) if value.type == "i64" else [value], lanes)

    def write_dwords(self, operand: Operand, values: Sequence[Op], lanes: Op | None = None) -> None:
        """Vector registers change only in the `lanes`, which are by default those of EXEC."""
        if not operand.registers and not operand.is_absent:
            raise self.unsupported(f"a write to {operand.text}")
        lanes = lanes or self.running
        for name, value in zip(operand.registers, values, strict=False):
            if operand.is_indexed:
                for index, other in enumerate(self._indexed_names(name)):
                    old = self.registers.get(other, ZERO)
                    is_it = self.compare("eq", self.registers["m0"], index)
                    self._set(other, self.select(is_it, value, old), lanes)
            else:
                self._set(name, value, lanes)
        if operand.registers and operand.registers[0] in EXEC.registers:
            self.refresh_exec()

    def _set(self, name: str, value: Op, lanes: Op) -> None:
        if is_vector_register(name) and name in self.registers:
            value = self.merge(lanes, value, self.registers[name])
        self.registers[name] = value

    def refresh_exec(self) -> None:
        self.running = self.predicate_of(self.mask(EXEC))
        if self.running.is_const:
            names = EXEC.registers[: self.request.wave_size // 32]
            self.registers |= dict.fromkeys(names, const("i32", -self.running.number))

    def _indexed_names(self, first: str) -> list[str]:
        if not first[1:].isdigit():
            raise self.unsupported(f"an index from {first}")
        self.registers.setdefault("m0", ZERO)
        is_beyond = self.compare("uge", self.registers["m0"], _MOST_INDEXED)
        self.stop_if(
            self.logic("and", is_beyond, self.running), f"an index of {_MOST_INDEXED} or more"
        )
        start, end = int(first[1:]), self.request.kernel.vgprs if first[0] == "v" else 106
        return [f"{first[0]}{n}" for n in range(start, min(start + _MOST_INDEXED, end))]

    def _read_indexed(self, first: str) -> Op:
        result = ZERO
        for index, name in enumerate(self._indexed_names(first)):
            (value,) = self.dwords(parse_operand(name))
            result = self.select(self.compare("eq", self.registers["m0"], index), value, result)
        return result


def _constant_bits(operand: Operand, type_: str) -> int:
    """Source: "Inline Constants" and "Literal Constants" in AMD's manuals."""
    number, is_wide = operand.number or 0, type_.endswith("64")
    if isinstance(operand.number, float):
        if type_ == "bf16":
            return const("float", number).number >> 16
        form = _FLOAT_FORMATS.get(type_, "d" if is_wide else "f")
        return int.from_bytes(struct.pack(f">{form}", operand.number))
    assert isinstance(number, int)
    if operand.is_literal and is_wide and 0 <= number < 1 << 32:
        return number << 32 if type_ == "f64" else signed(number, 32) if type_ == "i64" else number
    return number
