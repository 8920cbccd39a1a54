"""How a value differs between the lanes of a wave.

The lanes fall into chunks of equal length. In each chunk,

    value[lane] = base + offsets[lane]        (modulo the width of the type)

where the offsets are known now, and the base, known only at run time, is a multiple of 2**known.
One chunk with equal offsets is a uniform value; `known` equal to the width is a constant in every
lane. A value with such a shape costs one scalar a chunk, namely the value in the chunk's first
lane, and memory accesses through it need no gather. Any other value is VARYING.
"""

from dataclasses import dataclass
from functools import cache

from crosswave.emulator.compiler.scalar import signed

# Shorter chunks would take more scalar instructions than the vector ones they replace.
SHORTEST_CHUNK = 8


@dataclass(frozen=True, eq=False)
class Shape:
    """Equal shapes are the same object. A guarded shape holds only if a run-time check passes.

    `steps` is each lane's signed distance from the first lane of its chunk. `flat_chunk` is the
    length of the chunks in which the value does not change at all, or 0 if those are too short.
    """

    bits: int
    chunk: int
    known: int
    offsets: tuple[int, ...]
    guarded: bool
    steps: tuple[int, ...]
    flat_chunk: int

    @property
    def is_constant(self) -> bool:
        return self.known == self.bits

    @property
    def is_uniform(self) -> bool:
        return self.flat_chunk == len(self.offsets) and not self.guarded

    @property
    def is_chunked(self) -> bool:
        """Whether one value for each chunk of lanes tells them all."""
        return self is not VARYING and not self.guarded

    @property
    def number(self) -> int | None:
        """The value, if it is one constant for all lanes."""
        return self.offsets[0] if self.is_constant and self.is_uniform else None

    @property
    def trailing_zeros(self) -> int:
        combined = 1 << self.known
        for offset in set(self.offsets):
            combined |= offset
        return (combined & -combined).bit_length() - 1


VARYING = Shape(1, 1, 0, (0,), False, (0,), 0)


def shape(
    bits: int, chunk: int, known: int, offsets: tuple[int, ...], guarded: bool = False
) -> Shape:
    width = len(offsets)
    if known >= bits:
        return _interned(bits, width, bits, tuple(n % (1 << bits) for n in offsets), False)
    if chunk < min(SHORTEST_CHUNK, width):
        return VARYING
    # Whole multiples of 2**known belong to the base.
    spare = [offsets[lane - lane % chunk] >> known << known for lane in range(width)]
    offsets = tuple((n - s) % (1 << bits) for n, s in zip(offsets, spare, strict=True))
    return _interned(bits, chunk, known, offsets, guarded)


@cache
def _interned(bits: int, chunk: int, known: int, offsets: tuple[int, ...], guarded: bool) -> Shape:
    steps = tuple(signed(n - offsets[lane - lane % chunk], bits) for lane, n in enumerate(offsets))
    if bits == 1 and not known and any(steps):
        return VARYING
    return Shape(bits, chunk, known, offsets, guarded, steps, longest_flat_chunk(steps, chunk))


def longest_flat_chunk(values: tuple[int, ...], chunk: int) -> int:
    while chunk >= min(SHORTEST_CHUNK, len(values)):
        if all(n == values[lane - lane % chunk] for lane, n in enumerate(values)):
            return chunk
        chunk //= 2
    return 0


@cache
def flat(bits: int, width: int, chunk: int, known: int = 0) -> Shape:
    """Some multiple of 2**known, the same throughout each chunk."""
    return shape(bits, chunk, known, (0,) * width) if chunk else VARYING


@cache
def constant(bits: int, width: int, number: int) -> Shape:
    return shape(bits, width, bits, (number,) * width)


def split(value: Shape, at: int) -> tuple[int, tuple[int, ...]]:
    """The length of the chunks in which the bits from `at` up agree, and the bits below `at`."""
    high = tuple(n >> at for n in value.offsets)
    return longest_flat_chunk(high, value.chunk), tuple(n % (1 << at) for n in value.offsets)


@cache
def meet(a: Shape, b: Shape, chunk: int = 64) -> Shape:
    """The shape of a value that is either `a` or `b` throughout each `chunk` lanes."""
    if VARYING in (a, b) or a.guarded or b.guarded:
        return VARYING
    if a is b and (a.is_constant or chunk >= a.chunk):
        return a
    gaps = tuple((x - y) % (1 << a.bits) for x, y in zip(a.offsets, b.offsets, strict=True))
    known = min(a.known, b.known, *((gap & -gap).bit_length() - 1 for gap in set(gaps) if gap), 128)
    return shape(a.bits, longest_flat_chunk(gaps, min(a.chunk, b.chunk, chunk)), known, a.offsets)
