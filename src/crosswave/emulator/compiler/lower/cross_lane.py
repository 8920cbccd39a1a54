"""Intrinsics through which the lanes of a wave see each other.

Source: AMD's instruction set manuals for CDNA2 and RDNA3, and LLVM's AMDGPU user guide.
"""

from collections.abc import Callable, Sequence

from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.scalar import Op

Rule = Callable[..., Op]
_ROW = 16


def _read(b: KernelBuilder, value: Op, lane: Op) -> Op:
    source = b.binary("and", lane, b.request.wave_size - 1)
    return b.append(Op("permute", value.type, [value, source]))


def _read_or_zero(b: KernelBuilder, value: Op, lane: Op) -> Op:
    """The shared-memory crossbar delivers zero from a lane that is not running."""
    return _read(b, b.select(b.active(), value, 0), lane)


def _is_running(b: KernelBuilder, lane: Op) -> Op:
    return b.compare("ne", _read(b, b.cast("zext", b.active(), "i32"), lane), 0)


def ballot(b: KernelBuilder, predicate: Op) -> Op:
    return b.append(Op("ballot", "i64", [predicate]))


def _count_below(first_lane: int) -> Rule:
    """V_MBCNT: the set bits of a 32-lane mask that stand for lower lanes."""

    def count(b: KernelBuilder, mask: Op, start: Op) -> Op:
        lower = b.math("smin", b.math("smax", b.add(b.lane(), -first_lane), 0), 32)
        if mask.is_const and mask.signed == -1:
            return b.add(lower, start)
        below = b.add(b.binary("shl", const("i64", 1), b.cast("zext", lower, "i64")), -1)
        return b.add(b.math("ctpop", b.binary("and", mask, b.cast("trunc", below, "i32"))), start)

    return count


def _backward_permute(b: KernelBuilder, address: Op, value: Op) -> Op:
    return _read_or_zero(b, value, b.binary("lshr", address, 2))


def _forward_permute(b: KernelBuilder, address: Op, value: Op) -> Op:
    """Each lane sends. Of several senders the highest wins; a lane with none gets zero."""
    target = b.binary("and", b.binary("lshr", address, 2), b.request.wave_size - 1)
    target = b.select(b.active(), target, -1)
    result = const(value.type, 0)
    for sender in (const("i32", n) for n in range(b.request.wave_size)):
        is_mine = b.compare("eq", _read(b, target, sender), b.lane())
        result = b.select(is_mine, _read(b, value, sender), result)
    return result


def _swizzle(b: KernelBuilder, value: Op, pattern: Op) -> Op:
    code = pattern.number
    if code >= 0xC000:
        raise b.unsupported("the rotate and FFT modes of ds_swizzle")

    def source(lane: int) -> int:
        if code & 0x8000:
            return _quad(code, lane)
        return lane & 32 | (lane & code & 31 | code >> 5 & 31) ^ code >> 10 & 31

    return _read_or_zero(b, value, b.table("i32", map(source, range(b.request.wave_size))))


def _quad(selectors: int, lane: int) -> int:
    return lane & ~3 | selectors >> 2 * (lane & 3) & 3


def _dpp_source(control: int, lane: int, wave_size: int) -> int | None:
    """The lane that `lane` reads under a DPP control, or None if that is out of range."""
    row, column, amount = lane & -_ROW, lane % _ROW, control & 15
    if control < 0x100:
        return _quad(control, lane)
    in_row = {
        0x100: column + amount,
        0x110: column - amount,
        0x120: (column - amount) % _ROW,
        0x150: amount,
        0x160: column ^ amount,
    }
    if (found := in_row.get(control - amount)) is not None:
        return row + found if 0 <= found < _ROW else None
    in_wave = {
        0x130: lane + 1,
        0x134: (lane + 1) % wave_size,
        0x138: lane - 1,
        0x13C: (lane - 1) % wave_size,
        0x140: lane ^ 15,
        0x141: lane ^ 7,
        0x142: row - 1,
        0x143: 31 if lane >= 32 else -1,
    }
    return in_wave[control] if 0 <= in_wave[control] < wave_size else None


def dpp_move(
    b: KernelBuilder, value: Op, controls: Sequence[int], fetches_inactive: bool = False
) -> tuple[Op, Op]:
    """What each lane gets, and whether it is written."""
    control, rows, banks, zero_if_absent = controls
    lanes = range(b.request.wave_size)
    try:
        sources = [_dpp_source(control, lane, len(lanes)) for lane in lanes]
    except KeyError:
        raise b.unsupported(f"the DPP control {control:#x}") from None
    source = b.table("i32", (n or 0 for n in sources))
    valid = b.table("i1", (n is not None for n in sources))
    valid = valid if fetches_inactive else b.binary("and", valid, _is_running(b, source))
    writes = b.table("i1", (rows >> n // _ROW & banks >> n // 4 % 4 & 1 for n in lanes))
    if zero_if_absent:
        return b.select(valid, _read(b, value, source), 0), writes
    return _read(b, value, source), b.binary("and", writes, valid)


def _update_dpp(b: KernelBuilder, old: Op, value: Op, *controls: Op) -> Op:
    moved, is_written = dpp_move(b, value, [op.number for op in controls])
    return b.select(is_written, moved, old)


def _dpp8(b: KernelBuilder, value: Op, selectors: Op) -> Op:
    sources = (n & ~7 | selectors.number >> 3 * (n & 7) & 7 for n in range(b.request.wave_size))
    return _read_or_zero(b, value, b.table("i32", sources))


def read_or_keep(b: KernelBuilder, old: Op, value: Op, source: Op, *switches: int) -> Op:
    fetches_inactive, zero_if_absent = switches
    if fetches_inactive:
        return _read(b, value, source)
    return b.select(_is_running(b, source), _read(b, value, source), 0 if zero_if_absent else old)


def _permute_rows(flip: int) -> Rule:
    def permute(b: KernelBuilder, old: Op, value: Op, low: Op, high: Op, *switches: Op) -> Op:
        lanes = range(b.request.wave_size)
        selectors = b.select(b.table("i1", (n % _ROW < 8 for n in lanes)), low, high)
        column = b.field(
            b.binary("lshr", selectors, b.table("i32", (n % 8 * 4 for n in lanes))), 0, 4
        )
        source = b.add(b.table("i32", (n & -_ROW ^ flip for n in lanes)), column)
        return read_or_keep(b, old, value, source, *(op.number for op in switches))

    return permute


def _inverse_ballot(b: KernelBuilder, mask: Op) -> Op:
    return b.cast("trunc", b.binary("lshr", mask, b.resize(b.lane(), mask.type)), "i1")


_INTEGER_PREDICATES = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")

RULES: dict[str, Rule] = {
    "amdgcn.ballot": ballot,
    "amdgcn.inverse.ballot": _inverse_ballot,
    "amdgcn.icmp": lambda b, x, y, p: ballot(
        b, b.compare(_INTEGER_PREDICATES[p.number - 32], x, y)
    ),
    "amdgcn.mbcnt.lo": _count_below(0),
    "amdgcn.mbcnt.hi": _count_below(32),
    "amdgcn.readlane": _read,
    "amdgcn.readfirstlane": lambda b, value: b.append(Op("first_lane", value.type, [value])),
    "amdgcn.writelane": lambda b, new, n, old: b.select(b.compare("eq", b.lane(), n), new, old),
    "amdgcn.ds.bpermute": _backward_permute,
    "amdgcn.ds.permute": _forward_permute,
    "amdgcn.ds.swizzle": _swizzle,
    "amdgcn.update.dpp": _update_dpp,
    "amdgcn.mov.dpp": lambda b, value, *rest: _update_dpp(b, const(value.type, 0), value, *rest),
    "amdgcn.mov.dpp8": _dpp8,
    "amdgcn.permlane16": _permute_rows(0),
    "amdgcn.permlanex16": _permute_rows(_ROW),
    "amdgcn.permlane64": lambda b, value: _read(b, value, b.binary("xor", b.lane(), 32)),
}
