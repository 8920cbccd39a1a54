"""Memory accesses whose lanes lie at known distances from each other."""

from collections.abc import Iterator
from dataclasses import dataclass

from crosswave.emulator.compiler.emit.addresses import host_pointer
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.llvm.types import SHARED
from crosswave.emulator.compiler.scalar import Op, bits_of, split_offset

# Past this many registers for each one wanted, loading all and shuffling loses to a gather.
_SPARSEST = 4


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
        self.rewrites = not self.is_load and self.space == SHARED and not w.isa.has_mask_registers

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
        most = _SPARSEST * count if self.w.isa.has_mask_registers or self.rewrites else count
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
        return all_broadcast or (can_move_mask and has_masked_moves) or self.rewrites

    @property
    def is_slow_masked(self) -> bool:
        """AVX2's masked moves are, on AMD's CPUs."""
        return not self.w.isa.has_mask_registers and not self.rewrites

    def pointer(self, run: Run, element: int) -> str:
        base = self.w.first_of_chunk(self.root, run.start)
        return host_pointer(self.w, self.space, base, run.low + element * self.size)

    def slice(self, parts: Parts, run: Run, type_: str) -> str:
        part, start = parts[run.start // self.w.lanes], run.start % self.w.lanes
        return self.w.shuffle(self.w.lanes, type_, part, "undef", range(start, start + run.length))

    def mask(self, run: Run, masked: bool) -> str:
        return self.slice(list(map(self.w.condition, self.w.mask)), run, "i1") if masked else ""
