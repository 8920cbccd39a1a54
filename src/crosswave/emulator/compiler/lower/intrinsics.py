"""Lowers a call of an LLVM intrinsic, or names it as unsupported."""

import re
from collections.abc import Callable
from functools import reduce

from crosswave.emulator.compiler.abi import Context, Stop
from crosswave.emulator.compiler.builder import const
from crosswave.emulator.compiler.idle_instructions import barrier
from crosswave.emulator.compiler.llvm.model import Instruction
from crosswave.emulator.compiler.llvm.types import PRIVATE, SHARED, Type
from crosswave.emulator.compiler.lower import (
    cross_lane,
    elementwise,
    float8,
    floats,
    hardware,
    maths,
    memory,
)
from crosswave.emulator.compiler.lower.instructions import Lowering, regroup
from crosswave.emulator.compiler.lower.matrix import find_instruction, lower_matrix
from crosswave.emulator.compiler.lower.scope import Leaves, Scope, leaf_types, scalar_type
from crosswave.emulator.compiler.lower.subnormals import flush, is_scaled_up
from crosswave.emulator.compiler.scalar import FLOATS, Op, bits_of

_TYPE_SUFFIX = re.compile(r"\.(v\d+)?(i|f|bf|p)\d+$")
# They advise the compiler, or wait for what is complete at once here.
_HINTS = (
    "lifetime.start lifetime.end invariant.start invariant.end experimental.noalias.scope.decl "
    "dbg.assign dbg.declare dbg.label dbg.value assume donothing prefetch sideeffect debugtrap"
)
_AMDGCN_HINTS = (
    "sched.barrier sched.group.barrier iglp.opt s.setprio s.nop s.incperflevel s.decperflevel "
    "s.waitcnt s.wait.loadcnt s.wait.storecnt s.wait.dscnt s.wait.kmcnt s.wait.expcnt "
    "s.wait.samplecnt s.wait.bvhcnt s.wait.event.export.ready s.prefetch.data "
    "buffer.wbinvl1 buffer.wbinvl1.sc buffer.wbinvl1.vol "
    "s.dcache.inv s.dcache.inv.vol s.dcache.wb s.dcache.wb.vol"
)
_REDUCTIONS = {
    **{name: name for name in ("add", "mul", "and", "or", "xor", "fadd", "fmul")},
    **{name: name for name in ("smin", "smax", "umin", "umax")},
    **{"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"},
}
_FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}
# Whatever the mode. Source: the descriptions of V_RCP_F32 and its kin in AMD's CDNA2 manual.
_NO_SUBNORMAL_OPERANDS = {f"amdgcn.{name}" for name in ("rcp", "rsq", "sqrt", "log", "fmad.ftz")}
_NO_SUBNORMAL_RESULTS = {f"amdgcn.{name}" for name in ("rcp", "exp2", "fmad.ftz")}
_ON_BITS = ("fabs", "copysign")


def lower_intrinsic(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    """`call.operands` and `operands` are the arguments, without the callee."""
    name = call.detail.removeprefix("llvm.")
    while True:
        if name in _SPECIAL:
            return _SPECIAL[name](b, call, operands)
        if name in elementwise.RULES:
            return _elementwise(b, name, call, operands)
        if name in cross_lane.RULES:
            rule = cross_lane.RULES[name]
            return [_fitted(b, rule(b, *row), call.type.scalar) for row in _rows(call, operands)]
        if instruction := find_instruction(b, name):
            return lower_matrix(b, instruction, call, operands)
        if not _TYPE_SUFFIX.search(name):
            raise b.unsupported(f"the intrinsic {call.detail}")
        name = _TYPE_SUFFIX.sub("", name)


def _rows(call: Instruction, operands: list[Leaves]) -> list[list[Op]]:
    count = len(call.type.leaves)
    return [[leaves[n if len(leaves) > 1 else 0] for leaves in operands] for n in range(count)]


def _fitted(b: Scope, value: Op, type_: Type) -> Op:
    if value.type in FLOATS:
        return floats.convert(b, value, type_.kind)
    return b.resize(value, scalar_type(type_), "sext")


def _operand(b: Scope, name: str, value: Op, kind: str) -> Op:
    value = floats.widen(b, value, kind)
    if kind == "float" and name in _NO_SUBNORMAL_OPERANDS and not b.modes.by_host:
        return value if is_scaled_up(value) else flush(b, value)
    return value if name in _ON_BITS else b.modes.operand(b, value, kind, name)


def _result(b: Scope, name: str, value: Op, type_: Type) -> Op:
    if type_.kind == "float" and name in _NO_SUBNORMAL_RESULTS and not b.modes.by_host:
        value = flush(b, value)
    elif name not in _ON_BITS:
        value = b.modes.result(b, value, type_.kind, name)
    return _fitted(b, value, type_)


def _elementwise(b: Scope, name: str, call: Instruction, operands: list[Leaves]) -> Leaves:
    if name in ("amdgcn.sdot2", "amdgcn.udot2"):
        operands = [regroup(b, leaves, ["i32"]) for leaves in operands[:2]] + operands[2:]
    kind, results = call.type.scalar.kind, []
    for row in _rows(call, operands):
        pairs = zip(row, (operand.type.scalar.kind for operand in call.operands), strict=True)
        args = [_operand(b, name, value, its_kind) for value, its_kind in pairs]
        if name in ("fma", "fmuladd") and kind in floats.NARROW_FLOATS:
            args = [b.cast("fpext", arg, "double") for arg in args]  # Or the sum would round twice.
        results.append(_result(b, name, elementwise.RULES[name](b, *args), call.type.scalar))
    return results


def _reduction(name: str) -> Lowering:
    def lower(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
        def combine(left: Op, right: Op) -> Op:
            x, y = (_operand(b, name, value, call.type.kind) for value in (left, right))
            total = b.math(name, x, y) if name in elementwise.RULES else b.binary(name, x, y)
            return _result(b, name, total, call.type)

        return [reduce(combine, (leaf for leaves in operands for leaf in leaves))]

    return lower


def _with_overflow(opcode: str, extension: str) -> Lowering:
    def lower(b: Scope, _: Instruction, operands: list[Leaves]) -> Leaves:
        results, flags = [], []
        for x, y in zip(*operands, strict=True):
            results.append(b.binary(opcode, x, y))
            if extension == "zext" and opcode != "mul":
                flags.append(b.compare("ult", *((results[-1], x) if opcode == "add" else (x, y))))
                continue
            p, q, r = (b.cast(extension, v, f"i{2 * bits_of(x.type)}") for v in (x, y, results[-1]))
            flags.append(b.compare("ne", b.binary(opcode, p, q), r))
        return results + flags

    return lower


def _saturating(is_signed: bool) -> Lowering:
    def lower(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
        values = (floats.widen(b, x, call.operands[0].type.scalar.kind) for x in operands[0])
        return [floats.to_integer(b, x, scalar_type(call.type.scalar), is_signed) for x in values]

    return lower


def _is_class(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    fraction_bits = _FRACTION_BITS[call.operands[0].type.scalar.kind]
    return [maths.is_class(b, b.as_integer(x), fraction_bits, c) for x, c in _rows(call, operands)]


def _frexp(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    value_type, exponent_type = (member.scalar for member in call.type.members)
    pairs = [maths.frexp(b, _operand(b, "frexp", x, value_type.kind)) for x in operands[0]]
    mantissas = [_fitted(b, mantissa, value_type) for mantissa, _ in pairs]
    return mantissas + [_fitted(b, exponent, exponent_type) for _, exponent in pairs]


def _float_dot(kind: str) -> Lowering:
    def lower(b: Scope, _: Instruction, operands: list[Leaves]) -> Leaves:
        xs, ys, (start,), *clamp = operands
        total = elementwise.float_dot(b, kind, xs, ys, start)
        if clamp and clamp[0][0].number:
            total = b.math("minnum", b.math("maxnum", total, 0.0), 1.0)
        return [floats.convert(b, total, kind) if start.type == "i16" else total]

    return lower


def _pack_toward_zero(b: Scope, _: Instruction, operands: list[Leaves]) -> Leaves:
    return [floats.half_toward_zero(b, x) for (x,) in operands]


def _copy(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    target, source = ((operands[n][0], call.operands[n].type.space) for n in (0, 1))
    alignments = call.operands[0].alignment, call.operands[1].alignment
    memory.copy(b, target, source, operands[2][0], alignments)
    return []


def _fill(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    memory.fill(b, (operands[0][0], call.operands[0].type.space), operands[1][0], operands[2][0])
    return []


def _thread_index(axis: int) -> Lowering:
    return _value(lambda b: b.thread_index(axis))


def _value(make: Callable[[Scope], Op]) -> Lowering:
    return lambda b, _, __: [make(b)]


def _context(field: Context) -> Lowering:
    return _value(lambda b: b.context(field))


def _effect(opcode: str, name: str = "") -> Lowering:
    def lower(b: Scope, _: Instruction, __: list[Leaves]) -> Leaves:
        b.append(Op(opcode, "void", name=name))
        return []

    return lower


def _split_barrier(mnemonic: str) -> Lowering:
    def lower(b: Scope, _: Instruction, operands: list[Leaves]) -> Leaves:
        barrier(b, mnemonic, operands[0][0].signed)
        return []

    return lower


def _hint(_: Scope, call: Instruction, __: list[Leaves]) -> Leaves:
    return [Op("undef", type_) for type_ in leaf_types(call.type)]


def _trap(b: Scope, _: Instruction, __: list[Leaves]) -> Leaves:
    b.stop(Stop.TRAP)
    return []


def _message(b: Scope, call: Instruction, operands: list[Leaves]) -> Leaves:
    return [_fitted(b, hardware.answer_to(b, operands[0][0].number), call.type)]


def _first(_: Scope, __: Instruction, operands: list[Leaves]) -> Leaves:
    return operands[0]


_SPECIAL: dict[str, Lowering] = {
    **dict.fromkeys(_HINTS.split(), _hint),
    **{f"amdgcn.{name}": _hint for name in _AMDGCN_HINTS.split()},
    **{f"vector.reduce.{name}": _reduction(step) for name, step in _REDUCTIONS.items()},
    **dict.fromkeys(("expect", "expect.with.probability", "ssa.copy", "arithmetic.fence"), _first),
    **dict.fromkeys(("launder.invariant.group", "strip.invariant.group"), _first),
    **dict.fromkeys(("memcpy", "memcpy.inline", "memmove"), _copy),
    **dict.fromkeys(("memset", "memset.inline"), _fill),
    **{
        f"{sign}{opcode}.with.overflow": _with_overflow(opcode, extension)
        for sign, extension in (("s", "sext"), ("u", "zext"))
        for opcode in ("add", "sub", "mul")
    },
    **{f"amdgcn.workitem.id.{axis}": _thread_index(n) for n, axis in enumerate("xyz")},
    **float8.CONVERSIONS,
    "fptosi.sat": _saturating(True),
    "fptoui.sat": _saturating(False),
    "is.fpclass": _is_class,
    "frexp": _frexp,
    "trap": _trap,
    "ubsantrap": _trap,
    "readcyclecounter": _value(hardware.cycles),
    "readsteadycounter": _value(hardware.real_time),
    "amdgcn.class": _is_class,
    "amdgcn.fdot2": _float_dot("half"),
    "amdgcn.fdot2.f16.f16": _float_dot("half"),
    "amdgcn.fdot2.f32.bf16": _float_dot("bfloat"),
    "amdgcn.fdot2c.f32.bf16": _float_dot("bfloat"),
    "amdgcn.fdot2.bf16.bf16": _float_dot("bfloat"),
    "amdgcn.cvt.pkrtz": _pack_toward_zero,
    "amdgcn.workgroup.id.x": _context(Context.BLOCK_X),
    "amdgcn.workgroup.id.y": _context(Context.BLOCK_Y),
    "amdgcn.workgroup.id.z": _context(Context.BLOCK_Z),
    "crosswave.block.size.x": _context(Context.SIZE_X),
    "crosswave.block.size.y": _context(Context.SIZE_Y),
    "crosswave.block.size.z": _context(Context.SIZE_Z),
    "amdgcn.kernarg.segment.ptr": _context(Context.ARGUMENTS),
    "amdgcn.implicitarg.ptr": _context(Context.IMPLICIT_ARGUMENTS),
    "amdgcn.dispatch.ptr": _context(Context.DISPATCH_PACKET),
    "amdgcn.wavefrontsize": _value(lambda b: const("i32", b.request.wave_size)),
    "amdgcn.groupstaticsize": _value(lambda b: const("i32", b.program.shared_bytes)),
    "amdgcn.is.shared": lambda b, _, ops: [memory.is_in_space(b, ops[0][0], SHARED)],
    "amdgcn.is.private": lambda b, _, ops: [memory.is_in_space(b, ops[0][0], PRIVATE)],
    "amdgcn.s.barrier": _effect("barrier"),
    "amdgcn.s.barrier.signal": _split_barrier("s_barrier_signal"),
    "amdgcn.s.barrier.wait": _split_barrier("s_barrier_wait"),
    "amdgcn.wave.barrier": _effect("fence", "wave"),
    "amdgcn.s.sleep": _effect("fence", "block"),
    "amdgcn.s.memtime": _value(hardware.cycles),
    "amdgcn.s.memrealtime": _value(hardware.real_time),
    "amdgcn.s.sendmsg.rtn": _message,
    "amdgcn.s.getreg": lambda b, _, ops: [hardware.read_register(b, ops[0][0].number)],
}
