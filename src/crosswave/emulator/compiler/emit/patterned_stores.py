"""Stores that follow a pattern: shuffles, and then whole registers."""

from collections.abc import Iterator
from functools import reduce
from itertools import chain

from crosswave.emulator.compiler.abi import WRITABLE_SHARED_BYTES
from crosswave.emulator.compiler.emit.patterned import Pattern, Run
from crosswave.emulator.compiler.emit.shuffles import pick
from crosswave.emulator.compiler.emit.wave import Parts
from crosswave.emulator.compiler.emit.writer import NON_TEMPORAL, vector_literal

_CACHE_LINE = 64


def stays_writable(p: Pattern) -> str:
    """The condition on which all that a store rewrites can be written, if one is needed."""
    if not p.rewrites or (p.is_simple and p.w.is_full):
        return ""
    lows: dict[str, int] = {}
    for run in p.runs:
        first = p.w.first_of_chunk(p.root, run.start)
        lows[first] = min(run.low, lows.get(first, run.low))
    starts = (p.w.pure(f"add i32 {first}, {low}") for first, low in lows.items())
    merged = reduce(lambda a, b: p.w.pure(f"or i32 {a}, {b}"), starts)
    reach = max(run.low + (run.span + run.length) * p.size for run in p.runs)
    room = WRITABLE_SHARED_BYTES - reach + min(lows.values())
    return p.w.pure(f"icmp ult i32 {merged}, {max(room, 0)}")


def streams(p: Pattern) -> str:
    """The condition on which the stores bypass the cache, if they may and fill whole lines."""
    w, chunk = p.w, p.w.shapes[p.root].chunk
    if p.is_load or len(p.group[0].args) < 3 or p.length * p.size < 16:
        return ""
    firsts, count = [], len(p.group) * p.length
    for start in range(0, w.width, chunk):
        runs = [run for run in p.runs if start <= run.start < start + chunk]
        places = {run.low + n * p.size for run in runs for n in chain(*run.picks)}
        low, length = min(places), len(places) * p.size
        is_solid = all(run.span == len({*chain(*run.picks)}) == count for run in runs)
        is_even = all((run.low - low) % (p.length * p.size) == 0 for run in runs)
        is_tiled = len(places) == count * len(runs) and max(places) < low + length
        if not (is_solid and is_even and is_tiled) or length % _CACHE_LINE:
            return ""
        firsts.append(w.pure(f"add i64 {w.first_of_chunk(p.root, start)}, {low}"))
    merged = reduce(lambda a, b: w.pure(f"or i64 {a}, {b}"), firsts)
    is_aligned = w.pure(f"icmp eq i64 {w.pure(f'and i64 {merged}, {_CACHE_LINE - 1}')}, 0")
    is_far = w.pure(f"icmp uge i64 {firsts[0]}, {w.lane(p.group[0].args[2])}")
    return w.both(is_aligned, is_far)


def stream(p: Pattern) -> Parts:
    """Stores for all lanes, past the cache. `streams` must hold."""
    hint = f"align {min(p.length * p.size, _CACHE_LINE)}{NON_TEMPORAL}"
    for run, start, value, _ in _shuffled(p):
        p.w.do(f"store {p.vector} {value}, ptr {p.pointer(run, start)}, {hint}")
    return []


def store(p: Pattern, masked: bool) -> Parts:
    w, length = p.w, p.length
    if p.is_simple:
        for member, op in enumerate(p.group):
            parts = w.parts(op.args[1])
            for run in p.runs:
                pointer = p.pointer(run, run.picks[member][0])
                _write(p, p.slice(parts, run, p.type), pointer, p.mask(run, masked))
        return []
    for run, start, value, origins in _shuffled(p):
        mask = ""
        if masked:
            lanes = (length if n is None else n % length for n in origins)
            mask = w.shuffle(length, "i1", p.mask(run, masked), "zeroinitializer", lanes)
        elif None in origins:
            mask = vector_literal("i1", [n is not None for n in origins])
        _write(p, value, p.pointer(run, start), mask)
    return []


def _shuffled(p: Pattern) -> Iterator[tuple[Run, int, str, list[int | None]]]:
    """Each register's worth of each span: its first element, its value, and whence each element
    comes. One with no origin is to keep what it holds.
    """
    values = [p.w.parts(op.args[1]) for op in p.group]
    for run in p.runs:
        sources = [p.slice(parts, run, p.type) for parts in values]
        origin_of = {element: n for n, element in enumerate(chain(*run.picks))}
        for start in range(0, run.span, run.length):
            origins = [origin_of.get(element) for element in range(start, start + run.length)]
            if used := [n for n in origins if n is not None]:
                picks = [used[0] if n is None else n for n in origins]
                yield run, start, pick(p.w, sources, run.length, p.type, picks), origins


def _write(p: Pattern, value: str, pointer: str, mask: str) -> None:
    w, vector = p.w, p.vector
    if mask and p.rewrites:
        old = w.load_vector(p.length, p.type, pointer)
        value = w.value(f"select <{p.length} x i1> {mask}, {vector} {value}, {vector} {old}")
    w.store_vector(p.length, p.type, value, pointer, "" if p.rewrites else mask)
