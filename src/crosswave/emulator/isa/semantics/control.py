"""Branches, barriers, messages, EXEC and the hardware's own registers."""

import re

from crosswave.emulator.compiler import idle_instructions as idle
from crosswave.emulator.compiler.abi import PRIVATE_APERTURE, SHARED_APERTURE, Context, Stop
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.kernel_builder import ONCE
from crosswave.emulator.compiler.lower import hardware
from crosswave.emulator.compiler.lower.calls import GRID_ARRIVAL
from crosswave.emulator.compiler.scalar import Op
from crosswave.emulator.isa.decoder import INVALID
from crosswave.emulator.isa.graph import IF_ENTRY, IF_TARGET, RETURNS_TO, SET_ENTRY, WILD_JUMP
from crosswave.emulator.isa.instruction import Instruction, Operand
from crosswave.emulator.isa.semantics.operations import find_operation
from crosswave.emulator.isa.semantics.terms import Term, evaluate
from crosswave.emulator.isa.values import ZERO
from crosswave.emulator.isa.wave import ENTRY, EXEC, INDEXING, MODE, SCC, TARGET, VCC, Wave

MEMORY_BASES = 15
_MODE, _FLAT_SCRATCH, _CYCLES, _UPPER_CYCLES = 1, (20, 21), 29, 30
_SATURATES_HALVES = 1 << 23
_INTERRUPT, _FREE_REGISTERS = 1, 3
_AWAITS_STORES = re.compile(r"vmcnt\(0\)|vscnt|storecnt")


def _nothing(_: Wave, __: Instruction) -> None:
    pass


def _wait(w: Wave, instruction: Instruction) -> None:
    """Every access is complete at once, but the host's compiler must keep stores in order."""
    if w.has_stored and _AWAITS_STORES.search(instruction.text):
        w.has_stored = False
        w.append(Op("fence", "void", name="block"))


def _invalidate(w: Wave, instruction: Instruction) -> None:
    """It ends an acquiring fence. x86 needs one only between a store and a later load."""
    is_local = instruction.name == "buffer_gl0_inv" or "SCOPE_SE" in instruction.text
    w.append(Op("fence", "void", name="block" if is_local else "device"))


def _branch(w: Wave, instruction: Instruction) -> None:
    test = instruction.name.removeprefix("s_cbranch_")
    if test.startswith("scc"):
        w.condition = w.binary("xor", w.registers[SCC], int(test == "scc0"))
    else:
        mask = w.mask(VCC if test.startswith("vcc") else EXEC)
        w.condition = w.compare("ne" if test.endswith("nz") else "eq", mask, 0)


def _address(w: Wave, offset: int) -> Op:
    return w.offset(w.context(Context.MODULE_DATA), offset)


def _jump(w: Wave, instruction: Instruction) -> None:
    if instruction.name == "s_call_b64":
        w.registers[TARGET] = _address(w, instruction.branch_target)
    else:
        w.registers[TARGET] = w.read(instruction.operands[-1], "b64")
    if RETURNS_TO in instruction.modifiers:
        w.write(instruction.operands[0], _address(w, instruction.number(RETURNS_TO)))


def _get_pc(w: Wave, instruction: Instruction) -> None:
    w.write(instruction.operands[0], _address(w, instruction.end))


def _if_target(w: Wave, instruction: Instruction) -> None:
    place = _address(w, w.read(instruction.operands[0], "b64").signed)
    w.condition = w.compare("eq", w.registers[TARGET], place)


def _set_entry(w: Wave, instruction: Instruction) -> None:
    w.registers[ENTRY] = w.read(instruction.operands[0])


def _if_entry(w: Wave, instruction: Instruction) -> None:
    w.condition = w.compare("eq", w.registers[ENTRY], w.read(instruction.operands[0]))


def _stop(w: Wave, instruction: Instruction) -> None:
    if instruction.name in ("s_trap", WILD_JUMP):
        w.stop(Stop.TRAP if instruction.name == "s_trap" else Stop.WILD_JUMP)
    else:
        raise w.unsupported("")


def _save_exec(w: Wave, instruction: Instruction) -> None:
    target, source = instruction.operands
    type_, old = instruction.name[-3:], w.read(EXEC, instruction.name[-3:])
    operation = find_operation(re.sub("_(save|wr)exec", "", instruction.name), w.generation)
    if not operation:
        raise w.unsupported("")
    terms = {"a": Term(w, w.read(source, type_)), "b": Term(w, old)}
    new = evaluate(w, operation.result, terms).op
    w.write(EXEC, new)
    w.write(target, old if "saveexec" in instruction.name else new)
    w.registers[SCC] = w.compare("ne", new, 0)


def _barrier(w: Wave, instruction: Instruction) -> None:
    number = instruction.operands[0].number if instruction.operands else None
    idle.barrier(w, instruction.name, number)


def _grid_barrier(w: Wave, _: Instruction) -> None:
    w.only_in(w.running, Op("host", "void", name=GRID_ARRIVAL, flags=ONCE))


def _send_message(w: Wave, instruction: Instruction) -> None:
    if instruction.immediate == _INTERRUPT:
        w.host("crosswave_interrupt", "void", flags=ONCE)
    elif instruction.immediate != _FREE_REGISTERS or w.generation < 11:
        raise w.unsupported("")


def _ask(w: Wave, instruction: Instruction) -> None:
    if instruction.name.startswith("s_sendmsg"):
        answer = hardware.answer_to(w, instruction.encoding[0])
    else:
        answer = hardware.cycles(w) if instruction.name == "s_memtime" else hardware.real_time(w)
    w.write(instruction.operands[0], answer)


def _get_register(w: Wave, instruction: Instruction) -> None:
    number, start, size = hardware.register_field(instruction.immediate)
    if number == _MODE:
        whole = w.registers[MODE]
    elif number == MEMORY_BASES:
        whole = const("i32", SHARED_APERTURE | PRIVATE_APERTURE >> 16)
    elif number in (_CYCLES, _UPPER_CYCLES):
        whole = w.halves(hardware.cycles(w))[number == _UPPER_CYCLES]
    else:
        whole, start = hardware.read_register(w, instruction.immediate), 0
    w.write(instruction.operands[0], w.binary("and", w.binary("lshr", whole, start), 2**size - 1))


def _set_register(w: Wave, instruction: Instruction) -> None:
    fields = {"s_round_mode": (_MODE, 0, 4), "s_denorm_mode": (_MODE, 4, 4)}
    number, start, size = fields.get(instruction.name) or hardware.register_field(
        instruction.immediate
    )
    if number in _FLAT_SCRATCH:
        return
    place = 2**size - 1 << start
    value = w.binary("and", w.binary("shl", w.read(instruction.operands[-1]), start), place)
    if number != _MODE or (value.is_const and value.number & _SATURATES_HALVES):
        raise w.unsupported("")
    w.registers[MODE] = w.binary("or", w.binary("and", w.registers[MODE], ~place), value)


def _set_indexing(w: Wave, instruction: Instruction) -> None:
    if instruction.operands:
        w.registers["m0"] = w.binary("and", w.read(instruction.operands[0]), 0xFF)
    if instruction.name != "s_set_gpr_idx_idx":
        is_on = instruction.name == "s_set_gpr_idx_on"
        w.registers[INDEXING] = const("i32", instruction.encoding[1] & 15) if is_on else ZERO


def _move_relative(w: Wave, instruction: Instruction) -> None:
    sides = re.findall("[sd]", instruction.name.split("_")[1].removeprefix("movrel"))

    def indexed(operand: Operand, side: str) -> Operand:
        return operand._replace(is_indexed=side in sides)

    target, source = map(indexed, instruction.operands, "ds")
    w.write_dwords(target, w.dwords(source))


HANDLERS = {
    f"s_endpgm|s_branch|ds_gws_init|{idle.HINTS}": _nothing,
    idle.WAITS: _wait,
    idle.INVALIDATIONS: _invalidate,
    "s_cbranch_(scc[01]|(vcc|exec)n?z)": _branch,
    "s_(setpc|swappc|call)_b64": _jump,
    "s_getpc_b64": _get_pc,
    IF_TARGET: _if_target,
    SET_ENTRY: _set_entry,
    IF_ENTRY: _if_entry,
    f"s_trap|{WILD_JUMP}|{INVALID}": _stop,
    "s_.*_(save|wr)exec_b(32|64)": _save_exec,
    idle.BARRIERS: _barrier,
    "ds_gws_barrier": _grid_barrier,
    "s_sendmsg": _send_message,
    "s_mem(real)?time|s_sendmsg_rtn_b(32|64)": _ask,
    "s_getreg_b32": _get_register,
    "s_setreg(_imm32)?_b32|s_(round|denorm)_mode": _set_register,
    "s_set_gpr_idx_(on|off|idx)": _set_indexing,
    "[sv]_movrel(s|d|sd)_b(32|64)": _move_relative,
}
