"""The DS instructions, which reach a block's shared memory."""

from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.semantics import transfers
from crosswave.emulator.isa.semantics.transfers import FORMAT, Place, format_of
from crosswave.emulator.isa.wave import Wave

_TWO = "(2|_2addr)(st64|_stride64)?_b(32|64)"


def _places(w: Wave, instruction: Instruction, address: Operand, count: int = 1) -> list[Place]:
    if "gds" in instruction.modifiers:
        raise w.unsupported("")
    offsets = [instruction.number("offset")]
    if count == 2:
        step = format_of(instruction.name).bits // 8 * (64 if "64_" in instruction.name else 1)
        offsets = [instruction.number(f"offset{n}") * step for n in range(count)]
    return [Place(w.offset(w.read(address), offset), SHARED) for offset in offsets]


def _load(w: Wave, instruction: Instruction) -> None:
    target, address = instruction.operands
    transfers.load_into(w, instruction, _places(w, instruction, address)[0], target)


def _load_two(w: Wave, instruction: Instruction) -> None:
    (target, address), bits = instruction.operands, format_of(instruction.name).bits
    places = _places(w, instruction, address, 2)
    w.write_dwords(target, [v for p in places for v in transfers.load(w, instruction, p, bits)])


def _store(w: Wave, instruction: Instruction) -> None:
    address, *sources = instruction.operands
    for place, source in zip(_places(w, instruction, address, len(sources)), sources, strict=True):
        transfers.store(w, instruction, place, source)


def _exchange_two(w: Wave, instruction: Instruction) -> None:
    target, address, *sources = instruction.operands
    pairs = zip(_places(w, instruction, address, 2), sources, strict=True)
    name = f"wrxchg{instruction.name[-4:]}"
    old = [transfers.atomic(w, name, place, w.dwords(source)) for place, source in pairs]
    w.write_dwords(target, [*old[0], *old[1]])


def _atomic(w: Wave, instruction: Instruction) -> None:
    returns = "_rtn_" in instruction.name
    if len(instruction.operands) < 2 + returns:
        raise w.unsupported("")
    address, *sources = instruction.operands[returns:]
    if instruction.name.startswith("ds_cmpst_"):  # Later GPUs have the new value first.
        sources.reverse()
    data = [dword for source in sources for dword in w.dwords(source)]
    old = transfers.atomic(w, instruction.name[3:], _places(w, instruction, address)[0], data)
    if returns:
        w.write_dwords(instruction.operands[0], old)


HANDLERS = {
    f"ds_(read|load)_{FORMAT}": _load,
    f"ds_(read|load){_TWO}": _load_two,
    f"ds_(write|store)(_{FORMAT}|{_TWO})": _store,
    "ds_(wrxchg2|storexchg_2addr)(st64|_stride64)?_rtn_b(32|64)": _exchange_two,
    r"ds_\w+_(bf|[biuf])(16|32|64)": _atomic,
}
