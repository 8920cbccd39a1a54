"""Memory accesses whose lanes lie at known distances from each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain

from crosswave.emulator.compiler.abi import WRITABLE_SHARED_BYTES
from crosswave.emulator.compiler.emit.addresses import host_pointer
from crosswave.emulator.compiler.emit.shuffles import pick
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import NON_TEMPORAL, vector_literal
from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.scalar import Op, bits_of, split_offset

# Past this many registers for each one wanted, loading all and shuffling loses to a gather.
_SPARSEST = 4
_CACHE_LINE = 64


@dataclass(frozen=True)
class Run:
    """Neighbouring lanes that share a base. Their accesses span `span` elements from byte `low`.

    `picks` has, for each access of the group, the element that each lane reaches.
    """

    start: int
    length: int
    low: int
    span: int
    picks: list[list[int]]

    @property
    def is_contiguous(self) -> bool:
        return all(row == list(range(row[0], row[0] + self.length)) for row in self.picks)

    @property
    def is_broadcast(self) -> bool:
        return all(len(set(row)) == 1 for row in self.picks)


class Pattern:
    """A group of loads, or of stores, at constant distances from one root that has a shape."""

    def __init__(self, w: Wave, group: list[Op]) -> None:
        self.w, self.group, self.space = w, group, group[0].space
        self.is_load = group[0].opcode == "load"
        self.type = group[0].accessed_type
        self.size = bits_of(self.type) // 8
        self.root = split_offset(group[0].args[0])[0]
        self.length = min(w.shapes[self.root].chunk, w.lanes)
        self.vector = f"<{self.length} x {self.type}>"
        self.runs = list(self._find_runs())
        # No other thread sees shared memory, so a store may write back what it should leave alone.
        self._rewrites = not self.is_load and self.space == SHARED and not w.isa.has_mask_registers

    def _find_runs(self) -> Iterator[Run]:
        steps = self.w.shapes[self.root].steps
        distances = [split_offset(op.args[0])[1] for op in self.group]
        for start in range(0, self.w.width, self.length):
            rows = [[d + step for step in steps[start : start + self.length]] for d in distances]
            low, high = min(map(min, rows)), max(map(max, rows))
            if all((n - low) % self.size == 0 for row in rows for n in row):
                picks = [[(n - low) // self.size for n in row] for row in rows]
                yield Run(start, self.length, low, (high - low) // self.size + 1, picks)

    def _is_dense(self, run: Run) -> bool:
        if self.is_load:
            return run.span <= _SPARSEST * len(self.group) * self.length
        reached, count = {n for row in run.picks for n in row}, len(self.group) * self.length
        most = _SPARSEST * count if self.w.isa.has_mask_registers or self._rewrites else count
        return len(reached) == count and run.span <= most

    @property
    def is_simple(self) -> bool:
        """Whether each access is as cheap alone as in a group."""
        return all(run.is_contiguous or (self.is_load and run.is_broadcast) for run in self.runs)

    @property
    def is_usable(self) -> bool:
        whole = len(self.runs) * self.length == self.w.width and self.size in (1, 2, 4, 8)
        return whole and (self.is_simple or all(map(self._is_dense, self.runs)))

    @property
    def takes_many_shuffles(self) -> bool:
        most = self.length * (4 if self.size >= 4 else 2)
        return not self.is_simple and any(run.span > most for run in self.runs)

    @property
    def ignores_mask(self) -> bool:
        """Any address in shared memory can be read, as on the GPU."""
        return self.w.is_full or (self.is_load and self.space == SHARED)

    @property
    def can_mask(self) -> bool:
        isa = self.w.isa
        has_masked_moves = isa.has_mask_registers or (isa.has_gather and self.size >= 4)
        all_broadcast = self.is_load and all(run.is_broadcast for run in self.runs)
        can_move_mask = self.is_simple or (isa.has_mask_registers and not self.is_load)
        return all_broadcast or (can_move_mask and has_masked_moves) or self._rewrites

    @property
    def is_slow_masked(self) -> bool:
        """AVX2's masked moves are, on AMD's CPUs."""
        return not self.w.isa.has_mask_registers and not self._rewrites

    def stays_writable(self) -> str:
        """The condition on which all that a store rewrites can be written, if one is needed."""
        if not self._rewrites or (self.is_simple and self.w.is_full):
            return ""
        lows: dict[str, int] = {}
        for run in self.runs:
            first = self.w.first_of_chunk(self.root, run.start)
            lows[first] = min(run.low, lows.get(first, run.low))
        starts = (self.w.pure(f"add i32 {first}, {low}") for first, low in lows.items())
        merged = reduce(lambda a, b: self.w.pure(f"or i32 {a}, {b}"), starts)
        reach = max(run.low + (run.span + run.length) * self.size for run in self.runs)
        room = WRITABLE_SHARED_BYTES - reach + min(lows.values())
        return self.w.pure(f"icmp ult i32 {merged}, {max(room, 0)}")

    def streams(self) -> str:
        """The condition on which the stores bypass the cache, if they may and fill whole lines."""
        w, chunk = self.w, self.w.shapes[self.root].chunk
        if self.is_load or len(self.group[0].args) < 3 or self.length * self.size < 16:
            return ""
        firsts, count = [], len(self.group) * self.length
        for start in range(0, w.width, chunk):
            runs = [run for run in self.runs if start <= run.start < start + chunk]
            places = {run.low + n * self.size for run in runs for n in chain(*run.picks)}
            low, length = min(places), len(places) * self.size
            is_solid = all(run.span == len({*chain(*run.picks)}) == count for run in runs)
            is_even = all((run.low - low) % (self.length * self.size) == 0 for run in runs)
            is_tiled = len(places) == count * len(runs) and max(places) < low + length
            if not (is_solid and is_even and is_tiled) or length % _CACHE_LINE:
                return ""
            firsts.append(w.pure(f"add i64 {w.first_of_chunk(self.root, start)}, {low}"))
        merged = reduce(lambda a, b: w.pure(f"or i64 {a}, {b}"), firsts)
        is_aligned = w.pure(f"icmp eq i64 {w.pure(f'and i64 {merged}, {_CACHE_LINE - 1}')}, 0")
        is_far = w.pure(f"icmp uge i64 {firsts[0]}, {w.lane(self.group[0].args[2])}")
        return w.both(is_aligned, is_far)

    def _pointer(self, run: Run, element: int) -> str:
        base = self.w.first_of_chunk(self.root, run.start)
        return host_pointer(self.w, self.space, base, run.low + element * self.size)

    def _slice(self, parts: Parts, run: Run, type_: str) -> str:
        part, start = parts[run.start // self.w.lanes], run.start % self.w.lanes
        return self.w.shuffle(self.w.lanes, type_, part, "undef", range(start, start + run.length))

    def _mask(self, run: Run, masked: bool) -> str:
        return self._slice(list(map(self.w.condition, self.w.mask)), run, "i1") if masked else ""

    def load(self, masked: bool) -> Parts:
        """The parts of each load of the group, one load after another."""
        pieces = [self._load_run(run, masked) for run in self.runs]
        each = self.w.lanes // self.length
        return [
            self.w.join([row[member] for row in pieces[n : n + each]], self.length, self.type)
            for member in range(len(self.group))
            for n in range(0, len(pieces), each)
        ]

    def _load_run(self, run: Run, masked: bool) -> list[str]:
        w = self.w
        if run.is_broadcast:
            pointers = [self._pointer(run, row[0]) for row in run.picks]
            if masked:
                pointers = [or_safe(w, pointer, run.start, run.length) for pointer in pointers]
            scalars = [w.value(f"load {self.type}, ptr {pointer}, align 1") for pointer in pointers]
            return [w.splat(run.length, self.type, scalar) for scalar in scalars]
        if run.is_contiguous:
            pointers = [self._pointer(run, row[0]) for row in run.picks]
            mask = self._mask(run, masked)
            return [w.load_vector(run.length, self.type, pointer, mask) for pointer in pointers]
        sources = [self._cover(run, start) for start in range(0, run.span, run.length)]
        return [pick(w, sources, run.length, self.type, row) for row in run.picks]

    def _cover(self, run: Run, start: int) -> str:
        """One register's worth of the span, reading nothing past its end."""
        w, count = self.w, min(run.length, run.span - start)
        if count == run.length or self.space == SHARED:
            return w.value(f"load {self.vector}, ptr {self._pointer(run, start)}, align 1")
        loaded = run.length if run.span > run.length else count
        pointer = self._pointer(run, run.span - loaded)
        tail = w.value(f"load <{loaded} x {self.type}>, ptr {pointer}, align 1")
        picks = [min(loaded - count + n, loaded - 1) for n in range(run.length)]
        return w.shuffle(loaded, self.type, tail, "undef", picks)

    def stream(self) -> Parts:
        """Stores for all lanes, past the cache. `streams` must hold."""
        w, hint = self.w, f"align {min(self.length * self.size, _CACHE_LINE)}{NON_TEMPORAL}"
        values = [w.parts(op.args[1]) for op in self.group]
        for run in self.runs:
            sources = [self._slice(parts, run, self.type) for parts in values]
            origins = {element: n for n, element in enumerate(chain(*run.picks))}
            for start in range(0, run.span, run.length):
                row = [origins[element] for element in range(start, start + run.length)]
                value = pick(w, sources, run.length, self.type, row)
                w.do(f"store {self.vector} {value}, ptr {self._pointer(run, start)}, {hint}")
        return []

    def store(self, masked: bool) -> Parts:
        w = self.w
        values = [w.parts(op.args[1]) for op in self.group]
        if self.is_simple:
            for member, parts in enumerate(values):
                for run in self.runs:
                    value, mask = self._slice(parts, run, self.type), self._mask(run, masked)
                    pointer = self._pointer(run, run.picks[member][0])
                    self._write(value, pointer, mask)
            return []
        for run in self.runs:
            sources = [self._slice(parts, run, self.type) for parts in values]
            origins = {element: n for n, element in enumerate(chain(*run.picks))}
            for start in range(0, run.span, run.length):
                row = [origins.get(element) for element in range(start, start + run.length)]
                self._store_shuffled(run, start, sources, row, self._mask(run, masked))
        return []

    def _store_shuffled(
        self, run: Run, start: int, sources: list[str], origins: list[int | None], running: str
    ) -> None:
        """One register's worth of the span. An element with no origin keeps what it holds."""
        w, length = self.w, run.length
        if not (used := [n for n in origins if n is not None]):
            return
        value = pick(w, sources, length, self.type, [used[0] if n is None else n for n in origins])
        mask = ""
        if running:
            lanes = (length if n is None else n % length for n in origins)
            mask = w.shuffle(length, "i1", running, "zeroinitializer", lanes)
        elif len(used) < length:
            mask = vector_literal("i1", [n is not None for n in origins])
        self._write(value, self._pointer(run, start), mask)

    def _write(self, value: str, pointer: str, mask: str) -> None:
        w, vector = self.w, self.vector
        if mask and self._rewrites:
            old = w.load_vector(self.length, self.type, pointer)
            value = w.value(f"select <{self.length} x i1> {mask}, {vector} {value}, {vector} {old}")
        w.store_vector(self.length, self.type, value, pointer, "" if self._rewrites else mask)


def or_safe(w: Wave, pointer: str, start: int, length: int) -> str:
    """The pointer if any of those lanes is running, or else one that can always be read."""
    if length >= w.lanes:
        running = w.any(w.mask[start // w.lanes : (start + length) // w.lanes])
    else:
        wanted = ((1 << length) - 1) << start % w.lanes
        bits = w.pure(f"and i{w.lanes} {w.part_bits(w.mask[start // w.lanes])}, {wanted}")
        running = w.pure(f"icmp ne i{w.lanes} {bits}, 0")
    return w.pure(f"select i1 {running}, ptr {pointer}, ptr %context")
