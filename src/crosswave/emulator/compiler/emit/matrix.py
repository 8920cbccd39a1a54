"""Matrix instructions, as calls of small host matrix products.

A tile lies in stack memory: the first element of every lane, then the second, and so on. Each kind
of product is written once, however often a kernel uses it.
"""

from collections import defaultdict
from collections.abc import Sequence

from crosswave.emulator.compiler.abi import Stop
from crosswave.emulator.compiler.emit.addresses import advance
from crosswave.emulator.compiler.emit.calls import CONTEXT
from crosswave.emulator.compiler.emit.shuffles import pick
from crosswave.emulator.compiler.emit.wave import Parts, Wave
from crosswave.emulator.compiler.emit.writer import Writer, suffix
from crosswave.emulator.compiler.scalar import Op, bits_of

# Enough independent sums to keep two multipliers busy, and few enough to stay in registers.
_SUMS_AT_ONCE = 8
_LANES_THAT_SHARE_B = 16


def tile_bytes(op: Op, width: int) -> int:
    return op.number * width * bits_of(op.type) // 8


class Tiles:
    """Writes the tile operations of one block. Memory is used again once its tile is dead."""

    OPCODES = ("tile", "product", "element")

    def __init__(self, w: Wave, ops: list[Op]) -> None:
        self.w = w
        users = (op for op in ops if op.opcode in ("product", "element"))
        self._last_user = {tile: user for user in users for tile in user.args[:3]}
        self._taken: defaultdict[int, list[Op | None]] = defaultdict(list)

    def emit(self, op: Op) -> Parts:
        w = self.w
        if op.opcode == "product":
            return [self._multiply(op)]
        if op.opcode == "element":
            self._release(op.args[0], op)
            memory = _Memory(w, op.type, w.lanes, w.values[op.args[0]][0])
            return [memory.load(op.number * w.width + start) for start in w.starts]
        memory = _Memory(w, op.type, w.lanes, self._allocate(op))
        for e, value in enumerate(op.args):
            for start, part in zip(w.starts, w.parts(value), strict=True):
                memory.store(e * w.width + start, part)
        return [memory.pointer]

    def _allocate(self, tile: Op) -> str:
        size = tile_bytes(tile, self.w.width)
        slots = self._taken[size]
        if None not in slots:
            slots.append(None)
        index = slots.index(None)
        slots[index] = tile
        return self.w.at_entry(f"alloca [{size} x i8], align 64", f"tile {size} {index}")

    def _release(self, tile: Op, user: Op) -> None:
        slots = self._taken[tile_bytes(tile, self.w.width)]
        if self._last_user[tile] is user and tile in slots:
            slots[slots.index(tile)] = None

    def _multiply(self, op: Op) -> str:
        w = self.w
        a, b, c, place = op.args
        if not w.is_full:
            _require_whole_wave(w, place)
        if c not in (a, b):
            self._release(c, op)  # Each sum is read before it is written.
        pointers = [*(w.values[tile][0] for tile in (a, b, c)), self._allocate(op)]
        for tile in (a, b, c):
            self._release(tile, op)
        if op.name not in w.declarations:
            w.declarations[op.name] = _product_function(w, op)
        w.call("void", op.name, *(("ptr", pointer) for pointer in pointers))
        return pointers[-1]


def _require_whole_wave(w: Wave, place: Op) -> None:
    """The hardware ignores the mask, and would overwrite the registers of lanes that are off."""

    def stop() -> Parts:
        reason = "i32", f"{Stop.PARTIAL_WAVE:d}"
        w.call("void", "crosswave_stop", CONTEXT, reason, ("i64", w.lane(place)))
        return []

    w.either(w.every(w.mask), list, stop)
    w.mask = w.all_lanes


class _Memory:
    def __init__(self, w: Writer, type_: str, lanes: int, pointer: str) -> None:
        self.w, self.type, self.lanes, self.pointer = w, type_, lanes, pointer
        self.vector = f"<{lanes} x {type_}>"

    def _address(self, place: int) -> str:
        return advance(self.w, self.pointer, place * bits_of(self.type) // 8)

    def load(self, place: int) -> str:
        return self.w.value(f"load {self.vector}, ptr {self._address(place)}, align 32")

    def store(self, place: int, value: str) -> None:
        self.w.do(f"store {self.vector} {value}, ptr {self._address(place)}, align 32")

    def collect(self, places: Sequence[int]) -> str:
        w = self.w
        if len(set(places)) == 1:
            scalar = w.value(f"load {self.type}, ptr {self._address(places[0])}")
            return w.splat(self.lanes, self.type, scalar)
        starts = sorted({place - place % self.lanes for place in places})
        picks = [starts.index(n - n % self.lanes) * self.lanes + n % self.lanes for n in places]
        return pick(w, list(map(self.load, starts)), self.lanes, self.type, picks)


def _product_function(wave: Wave, op: Op) -> str:
    w, lanes, count = Writer(wave.declarations), wave.lanes, op.number * wave.width
    a, b, c, d = (_Memory(w, op.type, lanes, f"%{name}") for name in "abcd")
    stride = len(op.lanes) // count
    order = sorted(range(0, count, lanes), key=lambda n: n % wave.width // _LANES_THAT_SHARE_B)
    for first in range(0, len(order), _SUMS_AT_ONCE):
        sums = {start: c.load(start) for start in order[first : first + _SUMS_AT_ONCE]}
        for step in range(0, stride, 2):
            for start, total in sums.items():
                rows = op.lanes[start * stride + step : (start + lanes) * stride]
                # LLVM merges the loads that these sums have in common.
                x, y = a.collect(rows[::stride]), b.collect(rows[1::stride])
                sums[start] = _multiply_add(w, op, lanes, x, y, total)
        for start, total in sums.items():
            d.store(start, total)
    head = f"define internal void @{op.name}(ptr %a, ptr %b, ptr %c, ptr %d) #0 {{"
    return "\n".join([head, *w.lines, "ret void", "}"])


def _multiply_add(w: Writer, op: Op, lanes: int, x: str, y: str, total: str) -> str:
    vector = f"<{lanes} x {op.type}>"
    if op.type == "i32":
        return w.value(f"add {vector} {total}, {w.value(f'mul {vector} {x}, {y}')}")
    name = f"llvm.{'fma' if 'fused' in op.flags else 'fmuladd'}.{suffix(op.type, lanes)}"
    return w.call(vector, name, (vector, x), (vector, y), (vector, total))
