"""Loads that follow a pattern: whole registers, and then shuffles."""

from crosswave.emulator.compiler.emit.patterned import Pattern, Run
from crosswave.emulator.compiler.emit.shuffles import pick
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.llvm.types import SHARED


def load(p: Pattern, masked: bool) -> Parts:
    """The parts of each load of the group, one load after another."""
    pieces = [_load_run(p, run, masked) for run in p.runs]
    each = p.w.lanes // p.length
    return [
        p.w.join([row[member] for row in pieces[n : n + each]], p.length, p.type)
        for member in range(len(p.group))
        for n in range(0, len(pieces), each)
    ]


def _load_run(p: Pattern, run: Run, masked: bool) -> list[str]:
    w = p.w
    if run.is_broadcast:
        pointers = [p.pointer(run, row[0]) for row in run.picks]
        if masked:
            pointers = [or_safe(w, pointer, run.start, run.length) for pointer in pointers]
        scalars = [w.value(f"load {p.type}, ptr {pointer}, align 1") for pointer in pointers]
        return [w.splat(run.length, p.type, scalar) for scalar in scalars]
    if run.is_contiguous:
        pointers = [p.pointer(run, row[0]) for row in run.picks]
        mask = p.mask(run, masked)
        return [w.load_vector(run.length, p.type, pointer, mask) for pointer in pointers]
    sources = [_cover(p, run, start) for start in range(0, run.span, run.length)]
    return [pick(w, sources, run.length, p.type, row) for row in run.picks]


def _cover(p: Pattern, run: Run, start: int) -> str:
    """One register's worth of the span, reading nothing past its end."""
    w, count = p.w, min(run.length, run.span - start)
    if count == run.length or p.space == SHARED:
        return w.value(f"load {p.vector}, ptr {p.pointer(run, start)}, align 1")
    loaded = run.length if run.span > run.length else count
    pointer = p.pointer(run, run.span - loaded)
    tail = w.value(f"load <{loaded} x {p.type}>, ptr {pointer}, align 1")
    picks = [min(loaded - count + n, loaded - 1) for n in range(run.length)]
    return w.shuffle(loaded, p.type, tail, "undef", picks)


def or_safe(w: Wave, pointer: str, start: int, length: int) -> str:
    """The pointer if any of those lanes is running, or else one that can always be read."""
    if length >= w.lanes:
        running = w.any(w.mask[start // w.lanes : (start + length) // w.lanes])
    else:
        wanted = ((1 << length) - 1) << start % w.lanes
        bits = w.pure(f"and i{w.lanes} {w.part_bits(w.mask[start // w.lanes])}, {wanted}")
        running = w.pure(f"icmp ne i{w.lanes} {bits}, 0")
    return w.pure(f"select i1 {running}, ptr {pointer}, ptr %context")
