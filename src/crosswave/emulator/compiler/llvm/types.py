"""LLVM's types, with the sizes and alignments that amdgcn gives them."""

from dataclasses import dataclass
from functools import cache, cached_property

FLAT, GLOBAL, SHARED, CONSTANT, PRIVATE = 0, 1, 3, 4, 5
_NARROW_SPACES = (2, SHARED, PRIVATE, 6)
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}


def align_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def _power_of_two(at_least: int) -> int:
    return 1 << max(at_least - 1, 0).bit_length()


@dataclass(frozen=True, eq=False)
class Type:
    """`kind` is int, ptr, a float's name, vector, array, struct, packed or void."""

    kind: str
    bits: int = 0
    space: int = 0
    count: int = 0
    members: tuple["Type", ...] = ()

    @property
    def is_sequence(self) -> bool:
        return self.kind in ("vector", "array")

    @property
    def scalar(self) -> "Type":
        """The element of a vector, or the type itself."""
        return self.members[0] if self.kind == "vector" else self

    @cached_property
    def alignment(self) -> int:
        if self.kind == "vector":
            return self.size
        if self.bits:
            return min(_power_of_two(-(-self.bits // 8)), 8)
        if self.kind == "packed":
            return 1
        return max((member.alignment for member in self.members), default=1)

    @cached_property
    def size(self) -> int:
        """The distance between neighbours in an array."""
        if self.kind == "vector":
            return _power_of_two(-(-self.count * self.scalar.bits // 8))
        if self.kind == "array":
            return self.count * self.members[0].size
        end = self.offsets[-1] + self.members[-1].size if self.members else -(-self.bits // 8)
        return align_up(end, self.alignment)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each member of a struct starts."""
        offsets, end = [], 0
        for member in self.members:
            offsets.append(end if self.kind == "packed" else align_up(end, member.alignment))
            end = offsets[-1] + member.size
        return offsets

    def member(self, index: int) -> tuple[int, "Type"]:
        if self.is_sequence:
            return index * self.members[0].size, self.members[0]
        return self.offsets[index], self.members[index]

    @cached_property
    def leaves(self) -> list[tuple[int, "Type"]]:
        """Every scalar inside, with its offset."""
        if self.bits:
            return [(0, self)]
        members = map(self.member, range(self.count if self.is_sequence else len(self.members)))
        return [(start + offset, leaf) for start, part in members for offset, leaf in part.leaves]

    def leaf_span(self, indices: list[int]) -> slice:
        """The leaves of the member that `extractvalue` would reach through `indices`."""
        start, inner = 0, self
        for index in indices:
            if inner.is_sequence:
                start += index * len(inner.members[0].leaves)
            else:
                start += sum(len(member.leaves) for member in inner.members[:index])
            inner = inner.member(index)[1]
        return slice(start, start + len(inner.leaves))


VOID = Type("void")


@cache
def integer(bits: int) -> Type:
    return Type("int", bits)


@cache
def floating(name: str) -> Type:
    return Type(name, FLOAT_BITS[name])


@cache
def pointer(space: int) -> Type:
    return Type("ptr", 32 if space in _NARROW_SPACES else 64, space)


@cache
def composite(kind: str, members: tuple[Type, ...], count: int = 0) -> Type:
    return Type(kind, count=count, members=members)
