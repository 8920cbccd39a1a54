"""The addresses of global, flat, scratch and buffer instructions."""

from collections.abc import Iterable

from crosswave.binary.kernels import Kernel
from crosswave.emulator.compiler.abi import PRIVATE_APERTURE, SHARED_APERTURE
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.llvm.types import FLAT, GLOBAL, PRIVATE, SHARED
from crosswave.emulator.compiler.lower.hardware import register_field
from crosswave.emulator.compiler.lower.memory import to_flat
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.image import Descriptor
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.semantics import transfers
from crosswave.emulator.isa.semantics.control import MEMORY_BASES
from crosswave.emulator.isa.semantics.transfers import FORMAT, Place, is_coherent
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import APERTURES, Wave

_ADDS_LANE = 1 << 23
# The buffer through which older GPUs reach scratch. Its base counts from the wave's own.
SCRATCH_RESOURCE = (0, 1 << 31, -1, _ADDS_LANE)
_FIRST_REGISTERS = ("s0", "s1", "s2", "s3")
_QUEUE_POINTER = 1 << 2


def uses_apertures(kernel: Kernel, descriptor: Descriptor, code: Iterable[Instruction]) -> bool:
    """Whether a flat address may lead to shared or private memory."""
    kinds = {argument.kind for argument in kernel.arguments}
    if descriptor.properties & _QUEUE_POINTER or kinds & {
        "hidden_shared_base",
        "hidden_private_base",
    }:
        return True
    return any(
        any(operand.text in APERTURES for operand in instruction.operands)
        or (
            instruction.name == "s_getreg_b32"
            and register_field(instruction.immediate)[0] == MEMORY_BASES
        )
        for instruction in code
    )


def polls_wide(code: Iterable[Instruction]) -> bool:
    return any(i.name.endswith(("load_dwordx4", "load_b128")) and is_coherent(i) for i in code)


def _scratch(w: Wave, offset: Op) -> Op:
    if w.scratch is None:
        raise w.unsupported("scratch memory that the kernel has not asked for")
    return w.offset(w.scratch, offset) if offset.is_const else w.add(w.scratch, offset)


def _global_place(w: Wave, vector: Operand, scalar: Operand) -> Place:
    if scalar.is_absent:
        return Place(w.read(vector, "b64"), GLOBAL)
    return Place(w.sum(w.read(scalar, "b64"), w.resize(w.read(vector), "i64")), GLOBAL)


def _flat_place(w: Wave, vector: Operand) -> Place:
    address = w.read(vector, "b64")
    if not w.has_apertures:
        return Place(address, GLOBAL)
    low, high = w.dwords(vector)
    apertures = {SHARED_APERTURE: (low, SHARED)}
    apertures |= {PRIVATE_APERTURE: (_scratch(w, low), PRIVATE)} if w.scratch else {}
    if high.is_const:
        return Place(*apertures.get(high.number, (address, GLOBAL)))
    for aperture, inside in apertures.items():
        address = w.select(w.compare("eq", high, aperture), to_flat(w, *inside), address)
    return Place(address, FLAT)


def buffer_place(w: Wave, instruction: Instruction, *operands: Operand) -> Place:
    vector, resource, scalar = operands
    low, high, count, settings = w.dwords(resource)
    modifiers, given = instruction.modifiers, w.dwords(vector)
    own, constant = given[-1] if "offen" in modifiers else ZERO, instruction.number("offset")
    offset = w.add(own, constant)
    if not modifiers.keys().isdisjoint(("tfe", "addr64")):
        raise w.unsupported("")
    may_be_scratch = resource.registers == _FIRST_REGISTERS and w.scratch is not None
    if settings.number & _ADDS_LANE if settings.is_const else may_be_scratch:
        # Its scalar parts count the bytes of the whole wave.
        start = w.binary("udiv", w.add(low, w.read(scalar)), w.request.wave_size)
        return Place(_scratch(w, w.add(start, offset)), PRIVATE)
    w.stop_if(
        w.compare("ne", w.binary("lshr", high, 31 - (w.generation >= 11)), 0),
        "a buffer that is swizzled",
    )
    index, stride = given[0] if "idxen" in modifiers else ZERO, w.field(high, 16, 14)
    base = w.sum(w.join(low, w.binary("and", high, 0xFFFF)), w.resize(w.read(scalar), "i64"))
    distance = w.resize(w.add(w.binary("mul", index, stride), offset), "i64")

    def reaches(byte: int) -> Op:
        # The sum must not wrap, as libraries switch a lane off with an offset of -1.
        room = w.binary("sub", count, w.math("umin", count, const("i32", constant + byte)))
        is_within = w.compare("ult", own, room)
        if "idxen" not in modifiers:
            return is_within
        return w.select(w.compare("eq", stride, 0), is_within, w.compare("ult", index, count))

    return Place(w.sum(base, distance), GLOBAL, reaches=reaches)


def _place(w: Wave, instruction: Instruction, operands: list[Operand]) -> Place:
    kind = instruction.name.partition("_")[0]
    if kind == "buffer":
        return buffer_place(w, instruction, *operands)
    if kind == "scratch":
        place = Place(_scratch(w, w.add(*map(w.read, operands))), PRIVATE)
    else:
        place = _flat_place(w, operands[0]) if kind == "flat" else _global_place(w, *operands)
    return Place(w.offset(place.address, instruction.number("offset")), place.space)


def _load(w: Wave, instruction: Instruction) -> None:
    if "lds" in instruction.modifiers or "_lds_" in instruction.name:
        _load_to_shared(w, instruction)
        return
    target, *address = instruction.operands
    transfers.load_into(w, instruction, _place(w, instruction, address), target)


def _load_to_shared(w: Wave, instruction: Instruction) -> None:
    """The lanes' values lie side by side, from the address in M0."""
    bits, is_signed, _ = transfers.format_of(instruction.name)
    values = transfers.load(w, instruction, _place(w, instruction, instruction.operands), bits)
    start = w.add(w.field(w.registers.get("m0", ZERO), 0, 18), instruction.number("offset"))
    address = w.add(start, w.binary("mul", w.lane(), 4 if bits <= 32 else 16))
    for n, value in enumerate(values):
        args = [w.offset(address, 4 * n), w.resize(value, "i32", "sext" if is_signed else "zext")]
        w.only_in(w.running, Op("store", "void", args, number=1, space=SHARED))


def _store(w: Wave, instruction: Instruction) -> None:
    address = list(instruction.operands)
    source = address.pop(0 if instruction.name.startswith("buffer") else 1)
    transfers.store(w, instruction, _place(w, instruction, address), source)


def _atomic(w: Wave, instruction: Instruction) -> None:
    kind, _, name = instruction.name.partition("_atomic_")
    address, target = list(instruction.operands), instruction.operands[0]
    if kind == "buffer":
        returns = instruction.asks_for_old_value
    elif returns := len(address) > (2 if kind == "flat" else 3):
        del address[0]
    data = w.dwords(address.pop(0 if kind == "buffer" else 1))
    old = transfers.atomic(w, name, _place(w, instruction, address), data)
    if returns:
        w.write_dwords(target, old)


_KINDS = "(global|flat|scratch|buffer)"
HANDLERS = {
    f"{_KINDS}_load_(lds_)?{FORMAT}": _load,
    f"{_KINDS}_store_{FORMAT}": _store,
    rf"{_KINDS}_atomic_\w+": _atomic,
}
