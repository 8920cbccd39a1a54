"""Chooses how each load and store is done."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.emit.addresses import host_pointer
from crosswave.emulator.compiler.emit.consecutive import may_be_consecutive, try_consecutive
from crosswave.emulator.compiler.emit.patterned import Pattern
from crosswave.emulator.compiler.emit.patterned_loads import load, or_safe
from crosswave.emulator.compiler.emit.patterned_stores import stays_writable, store, stream, streams
from crosswave.emulator.compiler.emit.rows import access_rows, distance_of, split_rows
from crosswave.emulator.compiler.emit.scattered import load_scattered, store_scattered
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.whole import access_whole, whole_groups
from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.opcodes import EFFECTS
from crosswave.emulator.compiler.scalar import Op, split_offset

COMPILER_FENCE = 'fence syncscope("singlethread") seq_cst'
_WIDEST_GROUP_BYTES = 128


def group_accesses(w: Wave, ops: list[Op]) -> dict[Op, list[Op]]:
    """For each load and store, the accesses to do in its place: its whole group, or none.

    The fields of a struct, or of a float4, are strided one by one but contiguous together. Loads
    move up to the first of their group and stores down to the last, never past each other.
    """
    plan = {op: [op] for op in ops if op.opcode in ("load", "store")}
    for group in whole_groups(ops):
        plan |= _as_one(group)
    for candidates in _neighbours(w, ops):
        for group in _windows(candidates):
            if pattern := _pattern(w, group):
                is_better = not pattern.is_simple or w.shapes[pattern.root].guarded
            else:
                is_better = bool(split_rows(group))
            if is_better and not _lanes_collide(w, group):
                plan |= _as_one(group)
    return plan


def _as_one(group: list[Op]) -> dict[Op, list[Op]]:
    place = group[0] if group[0].opcode == "load" else group[-1]
    return {op: group if op is place else [] for op in group}


def _lanes_collide(w: Wave, group: list[Op]) -> bool:
    """Whether one lane is known to store where another has. Then the order of the stores counts."""
    shape = w.shapes[split_offset(group[0].args[0])[0]]
    if group[0].opcode == "load" or shape is VARYING:
        return False
    reached = [
        {(lane // shape.chunk, step + distance) for lane, step in enumerate(shape.steps)}
        for distance in set(map(distance_of, group))
    ]
    return len(set().union(*reached)) < sum(map(len, reached))


def _pattern(w: Wave, group: list[Op]) -> Pattern | None:
    if w.shapes[split_offset(group[0].args[0])[0]] is VARYING:
        return None
    pattern = Pattern(w, group)
    if not pattern.is_usable:
        return None
    return None if pattern.takes_many_shuffles and split_rows(group) else pattern


def _neighbours(w: Wave, ops: list[Op]) -> Iterator[list[Op]]:
    open_groups: defaultdict[tuple[object, ...], list[Op]] = defaultdict(list)
    for op in ops:
        if op.opcode != "load" and op.opcode not in EFFECTS:
            continue
        key = None
        if op.opcode in ("load", "store") and "volatile" not in op.flags:
            root = split_offset(op.args[0])[0]
            key = op.opcode, root, op.space, op.accessed_type
        for other in list(open_groups):
            if other != key and not (key and key[0] == other[0] == "load"):
                yield open_groups.pop(other)
        if key and (op.opcode == "store" or w.shapes[op] is VARYING):
            open_groups[key].append(op)
    yield from open_groups.values()


def _windows(candidates: list[Op]) -> Iterator[list[Op]]:
    """Groups of two or more that lie close together. Stores keep their order."""
    is_load = candidates[0].opcode == "load"
    windows: list[list[Op]] = []
    for op in sorted(candidates, key=distance_of) if is_load else candidates:
        if windows and abs(distance_of(op) - distance_of(windows[-1][0])) < _WIDEST_GROUP_BYTES:
            windows[-1].append(op)
        else:
            windows.append([op])
    return (sorted(window, key=candidates.index) for window in windows if len(window) > 1)


def emit_accesses(w: Wave, group: list[Op]) -> None:
    first = group[0]
    if "volatile" in first.flags:
        w.do(COMPILER_FENCE)
    if "whole" in first.flags:
        access_whole(w, group)
    elif first.opcode == "load" and w.shapes[first] is not VARYING:
        w.values[first] = _load_chunks(w, first)
    elif first.opcode == "store" and all(w.shapes[a].is_uniform for op in group for a in op.args):
        for op in group:
            (root, distance), value = split_offset(op.args[0]), op.args[1]
            pointer = host_pointer(w, op.space, w.lane(root), distance)
            w.do(f"store {value.type} {w.lane(value)}, ptr {pointer}, align 1")
    else:
        parts, count = _access_lanes(w, group), len(w.starts)
        w.values |= {op: parts[n * count : (n + 1) * count] for n, op in enumerate(group)}
    if "volatile" in first.flags:
        w.do(COMPILER_FENCE)


def _load_chunks(w: Wave, op: Op) -> list[str]:
    (root, distance), chunk = split_offset(op.args[0]), w.shapes[op].chunk
    scalars = []
    for start in range(0, w.width, chunk):
        step = w.shapes[root].steps[start]
        pointer = host_pointer(w, op.space, w.first_of_chunk(root, start), distance + step)
        if chunk < w.width and not w.is_full and op.space != SHARED:
            pointer = or_safe(w, pointer, start, chunk)
        volatile = "volatile " if "volatile" in op.flags else ""
        scalars.append(w.value(f"load {volatile}{op.type}, ptr {pointer}, align 1"))
    return scalars


def _access_lanes(w: Wave, group: list[Op]) -> Parts:
    def scattered() -> Parts:
        if rows := split_rows(group):
            return access_rows(w, group, rows)
        if group[0].opcode == "load":
            return [part for op in group for part in load_scattered(w, op)]
        for op in group:
            store_scattered(w, op)
        return []

    root = split_offset(group[0].args[0])[0]
    if w.shapes[root] is VARYING and len(group) == 1 and may_be_consecutive(w, group[0]):
        return try_consecutive(w, group[0], scattered)
    if not (pattern := _pattern(w, group)):
        return scattered()
    condition = w.both(w.guards.get(root, ""), stays_writable(pattern))
    type_ = w.part_type(pattern.type)
    masked = not pattern.ignores_mask and pattern.can_mask
    if not pattern.ignores_mask and not masked:
        condition = w.both(condition, w.every(w.mask))

    def patterned() -> Parts:
        move = partial(load if pattern.is_load else store, pattern)
        if masked and pattern.is_slow_masked:
            return w.either(w.every(w.mask), lambda: move(False), lambda: move(True), type_)
        return move(masked)

    def maybe_streamed() -> Parts:
        if not (may_stream := streams(pattern)):
            return patterned()
        if masked:
            may_stream = w.both(may_stream, w.every(w.mask))
        return w.either(may_stream, partial(stream, pattern), patterned)

    if not condition:
        return maybe_streamed()
    return w.either(condition, maybe_streamed, scattered, type_)
