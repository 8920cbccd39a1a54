"""Addresses and memory accesses. A pointer becomes an integer of its own width."""

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.llvm.model import Instruction, Operand
from crosswave.emulator.compiler.llvm.types import PRIVATE, SHARED, Type
from crosswave.emulator.compiler.lower.scope import Leaves, Scope, scalar_type
from crosswave.emulator.compiler.scalar import NO_FLAGS, WHOLE_BYTES, Op, bits_of, split_offset
from crosswave.llvm.graphs import closure

BASES = {SHARED: Context.SHARED_BASE, PRIVATE: Context.PRIVATE_BASE}
MEETING = frozenset({"meeting"})

_LAUNCH_DATA = (Context.ARGUMENTS, Context.IMPLICIT_ARGUMENTS, Context.DISPATCH_PACKET)
_VOLATILE = frozenset({"volatile"})
_RELEASING = ("release", "acq_rel", "seq_cst")
_WITHIN_WAVE = ('"wavefront', '"singlethread')
_SMALL = frozenset({"small"})
_LONGEST_UNROLLED_COPY = 1024
_NARROW_NULL = -1  # Zero is a valid address in shared and private memory.


def element_pointer(b: Scope, instruction: Instruction, operands: list[Leaves]) -> Leaves:
    if any(len(leaves) != 1 for leaves in operands):
        raise b.unsupported("vectors of pointers")
    (address,), *indices = operands
    type_: Type | None = None
    for (index,) in indices:
        if type_ is None or type_.is_sequence:
            type_ = type_.members[0] if type_ else instruction.pointee
            variable, constant = _split_index(b, index, address.type)
            address = b.offset(address, b.binary("mul", variable, type_.size))
            address = b.offset(address, constant * type_.size)
        else:
            distance, type_ = type_.member(index.number)
            address = b.offset(address, distance)
    return [address]


def _split_index(b: Scope, index: Op, type_: str) -> tuple[Op, int]:
    """The index at the pointer's width, without a constant term where that is exact."""
    index = b.resize(index, type_, "sext")
    no_wrap = {"sext": "nsw", "zext": "nuw"}.get(index.opcode)
    if no_wrap is None or no_wrap not in index.args[0].flags or index.args[0].opcode != "add":
        return split_offset(index)
    variable, constant = index.args[0].args
    if not constant.is_const:
        return index, 0
    return b.cast(index.opcode, variable, type_), b.cast(index.opcode, constant, type_).signed


def to_flat(b: Builder, address: Op, space: int) -> Op:
    if space not in BASES:
        return b.resize(address, "i64")
    root, constant = split_offset(address)
    flat = b.offset(b.context(BASES[space]), b.cast("sext", root, "i64", _SMALL))
    return b.offset(flat, constant)


def cast_space(b: Scope, address: Op, source: Operand, space: int) -> Op:
    if source.type.scalar.space in BASES:
        flat = to_flat(b, address, source.type.scalar.space)
        if address.opcode in ("private", "add"):
            return flat
        return b.select(b.compare("eq", address, _NARROW_NULL), 0, flat)
    if space not in BASES:
        return address
    narrow = b.cast("trunc", b.binary("sub", address, b.context(BASES[space])), "i32")
    return b.select(b.compare("eq", address, 0), _NARROW_NULL, narrow)


def is_in_space(b: Scope, address: Op, space: int) -> Op:
    extent = b.context(Context.PRIVATE_BYTES) if space == PRIVATE else const("i32", 1 << 30)
    distance = b.binary("sub", address, b.context(BASES[space]))
    return b.compare("ult", distance, b.cast("zext", extent, "i64"))


def is_launch_data(address: Op) -> bool:
    """Whether it lies in the arguments or the like, which nothing changes."""
    terms = closure([address], lambda op: op.args if op.opcode == "add" else [])
    return any(term.opcode == "constant_data" or is_launch_field(term) for term in terms)


def is_launch_field(address: Op) -> bool:
    """Whether it lies there at a known place, and so can always be read."""
    root, _ = split_offset(address)
    return root.opcode == "context" and root.number in _LAUNCH_DATA


def _alignment_at(alignment: int, offset: int) -> int:
    return min(alignment, offset & -offset) if offset else alignment


def _flags(instruction: Instruction) -> frozenset[str]:
    if "atomic" in instruction.flags:
        return _VOLATILE | {"atomic"} | _ordering(instruction)
    if "volatile" in instruction.flags and _is_one_instruction(instruction):
        return _VOLATILE | {"whole"}
    return _VOLATILE & instruction.flags


def _is_one_instruction(access: Instruction) -> bool:
    """Whether it moves several words at once, to or from memory that other blocks see."""
    type_, space = access.type, access.operands[-1].type.space
    is_wide = type_.kind == "vector" and type_.size == WHOLE_BYTES <= access.alignment
    return (
        is_wide and space not in BASES and len(type_.leaves) in (2, 4) and type_.scalar.bits >= 32
    )


def _scope(instruction: Instruction) -> str:
    return next((flag for flag in instruction.flags if flag.startswith('"')), "")


def _ordering(instruction: Instruction) -> frozenset[str]:
    scope = _scope(instruction)
    if scope.startswith(_WITHIN_WAVE) or instruction.flags.isdisjoint(_RELEASING):
        return NO_FLAGS
    return frozenset({"release"} if "workgroup" in scope else {"release", "beyond_block"})


def _stored_leaves(b: Scope, type_: Type) -> list[tuple[int, Type]]:
    if type_.kind == "vector" and type_.scalar.bits % 8:
        raise b.unsupported("vectors of bits in memory")
    return type_.leaves


def _whole_bytes(type_: str) -> str:
    return type_ if bits_of(type_) % 8 == 0 else f"i{bits_of(type_) // 8 * 8 + 8}"


def load(
    b: Scope, type_: Type, address: Op, space: int, alignment: int, flags: frozenset[str] = NO_FLAGS
) -> Leaves:
    leaves = []
    for offset, leaf in _stored_leaves(b, type_):
        access = Op("load", _whole_bytes(scalar_type(leaf)), [b.offset(address, offset)])
        access.space, access.number, access.flags = space, _alignment_at(alignment, offset), flags
        leaves.append(b.cast("trunc", b.append(access), scalar_type(leaf)))
    return leaves


def load_instruction(b: Scope, instruction: Instruction, operands: list[Leaves]) -> Leaves:
    space = instruction.operands[0].type.space
    return load(
        b, instruction.type, operands[0][0], space, instruction.alignment, _flags(instruction)
    )


def store_instruction(b: Scope, instruction: Instruction, operands: list[Leaves]) -> Leaves:
    values, (address,) = operands
    space = instruction.operands[1].type.space
    for (offset, _), value in zip(_stored_leaves(b, instruction.type), values, strict=True):
        args = [b.offset(address, offset), b.cast("zext", value, _whole_bytes(value.type))]
        alignment = _alignment_at(instruction.alignment, offset)
        b.append(
            Op("store", "void", args, number=alignment, flags=_flags(instruction), space=space)
        )
    return []


def atomic(b: Scope, instruction: Instruction, operands: list[Leaves]) -> Leaves:
    (address,), values, *replacement = operands
    space, flags = instruction.operands[0].type.space, _ordering(instruction)
    if replacement:
        args = [address, values[0], replacement[0][0]]
        old = b.append(Op("atomic", values[0].type, args, name="cmpxchg", flags=flags, space=space))
        return [old, b.compare("eq", old, values[0])]
    # A packed atomic is atomic for each element alone. The name keeps the type that `i16` hides.
    name = f"{instruction.detail} {instruction.type.scalar.kind}"
    if instruction.type.scalar.kind == "float" and instruction.detail != "xchg":
        values = [b.modes.operand(b, value, "float") for value in values]
        flags |= {"flushes"} if "float" in b.modes.outputs and not b.modes.by_host else NO_FLAGS
    return [
        b.append(
            Op("atomic", value.type, [b.offset(address, offset), value], name, 0, flags, space)
        )
        for (offset, _), value in zip(instruction.type.leaves, values, strict=True)
    ]


def fence(b: Scope, instruction: Instruction, _: list[Leaves]) -> Leaves:
    scope = _scope(instruction)
    within_block = scope.startswith(('"workgroup', *_WITHIN_WAVE))
    # On x86, only the order of a store and a later load needs an instruction.
    needs_instruction = not within_block and "seq_cst" in instruction.flags
    name = "device" if needs_instruction else "wave" if "wavefront" in scope else "block"
    flags = _ordering(instruction)
    if name == "wave" and not instruction.flags.isdisjoint(_RELEASING):
        flags |= MEETING
    b.append(Op("fence", "void", name=name, flags=flags))
    return []


def private(b: Builder, size: int, alignment: int) -> Op:
    return b.append(Op("private", "i32", [const("i32", alignment)], number=size))


def allocate(b: Scope, instruction: Instruction, operands: list[Leaves]) -> Leaves:
    count = operands[0][0] if operands else const("i32", 1)
    if not count.is_const:
        raise b.unsupported("alloca and variable-length arrays", "give the array a fixed length")
    return [private(b, instruction.pointee.size * count.number, instruction.alignment)]


def _words(length: int) -> list[tuple[int, str]]:
    whole = length // 4 * 4
    return [(n, "i32") for n in range(0, whole, 4)] + [(n, "i8") for n in range(whole, length)]


def copy(
    b: Scope,
    target: tuple[Op, int],
    source: tuple[Op, int],
    length: Op,
    alignments: tuple[int, int] = (1, 1),
) -> None:
    """memmove between two addresses, each with its space. The first word tells the alignment."""
    if not length.is_const or length.number > _LONGEST_UNROLLED_COPY:
        b.host("memmove", "void", to_flat(b, *target), to_flat(b, *source), b.resize(length, "i64"))
        return
    words = {
        offset: b.append(
            Op(
                "load",
                type_,
                [b.offset(source[0], offset)],
                number=1 if offset else alignments[1],
                space=source[1],
            )
        )
        for offset, type_ in _words(length.number)
    }
    for offset, word in words.items():
        b.append(
            Op(
                "store",
                "void",
                [b.offset(target[0], offset), word],
                number=1 if offset else alignments[0],
                space=target[1],
            )
        )


def fill(b: Scope, target: tuple[Op, int], byte: Op, length: Op) -> None:
    word = b.cast("zext", byte, "i32")
    if not length.is_const or length.number > _LONGEST_UNROLLED_COPY:
        b.host("memset", "void", to_flat(b, *target), word, b.resize(length, "i64"))
        return
    values = {"i32": b.binary("mul", word, 0x01010101), "i8": byte}
    for offset, type_ in _words(length.number):
        args = [b.offset(target[0], offset), values[type_]]
        b.append(Op("store", "void", args, number=1, space=target[1]))
