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
from crosswave.emulator.compiler.emit.writer import Writer, flush_floats, suffix
from crosswave.emulator.compiler.scalar import Op, bits_of
from crosswave.toolchain.cache import digest

Places = list[tuple[int, ...]]  # For each vector, where in a tile each of its lanes is.

# Enough independent sums to keep two multipliers busy, and few enough to stay in registers.
_SUMS_AT_ONCE = 8
_LANES_THAT_SHARE_B = 16


def tile_bytes(op: Op, width: int) -> int:
    return op.number * width * bits_of(op.type) // 8


class Tiles:
    """Writes the tile operations of one block. Memory is used again once its tile is dead."""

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
        if c not in (a, b):
            self._release(c, op)  # Each sum is read before it is written.
        pointers = [*(w.values[tile][0] for tile in (a, b, c)), self._allocate(op)]
        for tile in (a, b, c):
            self._release(tile, op)
        multiply(w, op, place, pointers)
        return pointers[-1]


def multiply(w: Wave, op: Op, place: Op, pointers: list[str]) -> None:
    """`pointers` lead to the two factors, the sums and the result."""
    if not w.is_full:
        _require_whole_wave(w, place)
    if op.name not in w.declarations:
        w.declarations[op.name] = _product_function(w, op)
    w.call("void", op.name, *(("ptr", pointer) for pointer in pointers))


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
        """For memory that does not change any more."""
        w = self.w
        if len(set(places)) == 1:
            scalar = w.pure(f"load {self.type}, ptr {self._address(places[0])}")
            return w.splat(self.lanes, self.type, scalar)
        starts = sorted({place - place % self.lanes for place in places})
        picks = [starts.index(n - n % self.lanes) * self.lanes + n % self.lanes for n in places]
        sources = [w.pure(f"load {self.vector}, ptr {self._address(n)}, align 32") for n in starts]
        return pick(w, sources, self.lanes, self.type, picks)


def _product_function(wave: Wave, op: Op) -> str:
    """Takes the sums a few vectors at a time. Steps that differ only in place share their code."""
    w, lanes, count = Writer(wave.declarations), wave.lanes, op.number * wave.width
    terms = len(op.lanes) // count // 2
    order = sorted(range(0, count, lanes), key=lambda n: n % wave.width // _LANES_THAT_SHARE_B)
    for first in range(0, len(order), _SUMS_AT_ONCE):
        starts = order[first : first + _SUMS_AT_ONCE]
        a, b = (
            [
                op.lanes[2 * (start * terms + k) + side : 2 * (start + lanes) * terms : 2 * terms]
                for k in range(terms)
                for start in starts
            ]
            for side in (0, 1)
        )
        d = [tuple(range(start, start + lanes)) for start in starts]
        origins, places = zip(*map(_from_origin, (a, b, d, d)), strict=True)
        name = f"step.{digest(op.type, *sorted(op.flags), repr(places))}"
        if name not in w.declarations:
            w.declarations[name] = _definition(name, _step(Writer(w.declarations), op, *places[:3]))
        size = bits_of(op.type) // 8
        pointers = (advance(w, f"%{p}", n * size) for p, n in zip("abcd", origins, strict=True))
        w.call("void", name, *(("ptr", pointer) for pointer in pointers))
    return _definition(op.name, w)


def _from_origin(vectors: Places) -> tuple[int, Places]:
    origin = min(map(min, vectors))
    if any(len(set(places)) > 1 for places in vectors):
        origin -= origin % len(vectors[0])
    return origin, [tuple(place - origin for place in places) for places in vectors]


def _step(w: Writer, op: Op, left: Places, right: Places, sums: Places) -> Writer:
    lanes = len(sums[0])
    a, b, c, d = (_Memory(w, op.type, lanes, f"%{name}") for name in "abcd")

    def settled(total: str) -> str:
        return flush_floats(w, total, lanes) if "flushes" in op.flags else total

    totals = [settled(c.collect(places)) for places in sums]
    for n, (x, y) in enumerate(zip(left, right, strict=True)):
        total = totals[n % len(sums)]
        totals[n % len(sums)] = _multiply_add(w, op, lanes, a.collect(x), b.collect(y), total)
    for places, total in zip(sums, totals, strict=True):
        d.store(places[0], settled(total))
    return w


def _definition(name: str, body: Writer) -> str:
    head = f"define internal void @{name}(ptr %a, ptr %b, ptr %c, ptr %d) #0 {{"
    return "\n".join([head, *body.lines, "ret void", "}"])


def _multiply_add(w: Writer, op: Op, lanes: int, x: str, y: str, total: str) -> str:
    vector = f"<{lanes} x {op.type}>"
    if op.type == "i32":
        return w.value(f"add {vector} {total}, {w.value(f'mul {vector} {x}, {y}')}")
    name = f"llvm.{'fma' if 'fused' in op.flags else 'fmuladd'}.{suffix(op.type, lanes)}"
    return w.call(vector, name, (vector, x), (vector, y), (vector, total))
