"""Writes the operations of one block, for the lanes that are running."""

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.analysis.private import FRAME_ALIGNMENT
from crosswave.emulator.compiler.emit import calls, cross_lane, pauses
from crosswave.emulator.compiler.emit.arithmetic import emit_arithmetic
from crosswave.emulator.compiler.emit.calls import Symbols
from crosswave.emulator.compiler.emit.matrix import Tiles
from crosswave.emulator.compiler.emit.memory import emit_accesses, group_accesses
from crosswave.emulator.compiler.emit.observation import emit_observation
from crosswave.emulator.compiler.emit.scattered import emit_atomic
from crosswave.emulator.compiler.emit.slots import access_slot
from crosswave.emulator.compiler.emit.wave import Wave
from crosswave.emulator.compiler.opcodes import TILES
from crosswave.emulator.compiler.scalar import Function, Op

_BY_OPCODE = {
    "atomic": emit_atomic,
    "ballot": cross_lane.ballot,
    "first_lane": cross_lane.first_lane,
    "permute": cross_lane.permute,
    "host": calls.call_host,
    "fence": calls.fence,
    "prefetch": calls.prefetch,
}


def emit_operations(w: Wave, ops: list[Op], function: Function, symbols: Symbols) -> None:
    accesses, tiles = group_accesses(w, ops), Tiles(w, ops)
    for op in ops:
        if op in accesses:
            if accesses[op]:
                emit_accesses(w, accesses[op])
        elif op.opcode in TILES:
            w.values[op] = tiles.emit(op)
        else:
            emit_operation(w, op, function, symbols)


def emit_operation(w: Wave, op: Op, function: Function, symbols: Symbols) -> None:
    """One that is no access, and has nothing to do with tiles."""
    if op.opcode in _BY_OPCODE:
        w.values[op] = _BY_OPCODE[op.opcode](w, op)
    elif (values := _of_the_wave(w, op, function, symbols)) is not None:
        w.values[op] = values
    else:
        emit_arithmetic(w, op)


def _of_the_wave(w: Wave, op: Op, function: Function, symbols: Symbols) -> list[str] | None:
    count = len(w.starts)
    match op.opcode:
        case "context":
            return [w.context(op.number)]
        case "thread":
            return [_times_wave(w, op, w.width) if op.args else w.context(Context.FIRST_THREAD)]
        case "active":
            return list(w.mask)
        case "constant_data":
            return [w.pure(f"ptrtoint ptr {symbols.constant(op.name)} to i64")]
        case "frame":
            return [_frame(w, op, function)]
        case "keep" | "kept":
            return access_slot(w, op, function)
        case "argument":
            return [f"%argument{op.number}.{start}" for start in w.starts]
        case "call":
            return calls.call_function(w, op, symbols)
        case "result":
            return w.values[op.args[0]][op.number * count : (op.number + 1) * count]
        case "barrier":
            return calls.barrier(w, op)
        case "pause":
            return pauses.pause(w, op, symbols)
        case "note":
            return pauses.note(w, op, symbols)
        case "observe":
            return emit_observation(w, op, symbols)
    return None


def _times_wave(w: Wave, op: Op, factor: int) -> str:
    return w.pure(f"mul nuw nsw i32 {w.lane(op.args[0])}, {factor}")


def _frame(w: Wave, op: Op, function: Function) -> str:
    size = function.frame_bytes * function.waves
    frames = w.at_entry(f"alloca [{size} x i8], align {FRAME_ALIGNMENT}")
    address = w.at_entry(f"ptrtoint ptr {frames} to i64")
    offset = w.at_entry(f"sub i64 {address}, {w.context(Context.PRIVATE_BASE)}")
    first = w.at_entry(f"trunc i64 {offset} to i32")
    return (
        w.pure(f"add i32 {first}, {_times_wave(w, op, function.frame_bytes)}") if op.args else first
    )
