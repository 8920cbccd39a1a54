"""Follows half-precision values that are widened to fp32, to where they are narrowed again.

It follows registers through a function in the order of its addresses, and not through memory.
Most processors convert bf16 by shifts and masks, which count only with fp32 arithmetic between.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crosswave.binary.instructions.disassembly import Instruction

_REGISTER = re.compile(r"\b([vsa])(?:(\d+)|\[(\d+):(\d+)\])")
_WIDENS_FP16 = re.compile(r"[vs]_cvt_(hi_)?f32_f16|v_(fma|mad)_mix.*op_sel_hi:\[[0,]*1")
_NARROWS_FP16 = re.compile(r"[vs]_cvt_(pk_?(rtz)?_?|sr_)?f16_f32|v_(fma|mad)_mix(lo|hi)_f16")
_WIDENS_BF16 = re.compile(
    r"v_cvt_f32_bf16|v_(dual_)?(lshlrev_b32 \w+, 16,|and_b32 \w+, 0xffff0000,)|s_lshl_b32 .*, 16$"
)
_NARROWS_BF16 = re.compile(
    r"v_cvt_(pk|sr)_bf16_f32|v_(dual_)?lshrrev_b32 \w+, 16,|v_perm_b32|\w+_(store|write)_\w*d16_hi"
)
_FP32_ARITHMETIC = re.compile(r"[vs]_(?!cvt_|cmp)\w+_f32$")
_ACCUMULATES = re.compile(r"\w+_(f?mac|dot\d(c|acc))_")
_WRITES_NOTHING = re.compile(r"\w+_(store|write)|v_cmpx|s_(cmp|bitcmp|cbranch|setpc|wait)")
_LOADS = re.compile(r"\w+_(load|read|atomic)")


class RoundTrip(NamedTuple):
    type: str
    widened: Instruction
    narrowed: Instruction


class _Origin(NamedTuple):
    type: str
    instruction: Instruction
    is_certain: bool


def round_trips(instructions: Sequence[Instruction]) -> Iterator[RoundTrip]:
    """One for each instruction that narrows a value which depends on a widened one."""
    origins: dict[tuple[str, int], _Origin] = {}
    for instruction in instructions:
        results: dict[tuple[str, int], _Origin | None] = {}
        for opcode, operands in instruction.operations:
            text = f"{opcode} {operands}"
            widens = _widening(text, instruction)
            if not origins and not widens:
                continue
            first, _, rest = (
                ("", "", operands) if _WRITES_NOTHING.match(opcode) else operands.partition(",")
            )
            read = "" if _LOADS.match(opcode) else operands if _ACCUMULATES.match(opcode) else rest
            sources = [origins[register] for register in _registers(read) if register in origins]
            origin = next((source for source in sources if source.is_certain), None)
            origin = origin or widens
            if origin is None and sources and _FP32_ARITHMETIC.match(opcode):
                origin = sources[0]._replace(is_certain=True)
            if origin and origin.is_certain and _narrows(text, origin.type):
                yield RoundTrip(origin.type, origin.instruction, instruction)
                origin = None
            results |= dict.fromkeys(_registers(first), origin)
        for register, result in results.items():  # Both halves of a dual read before they write.
            if result:
                origins[register] = result
            else:
                origins.pop(register, None)


def _widening(text: str, instruction: Instruction) -> _Origin | None:
    if _WIDENS_FP16.match(text):
        return _Origin("fp16", instruction, is_certain=True)
    if _WIDENS_BF16.match(text):
        return _Origin("bf16", instruction, is_certain=False)
    return None


def _narrows(text: str, half_type: str) -> bool:
    return bool((_NARROWS_FP16 if half_type == "fp16" else _NARROWS_BF16).match(text))


def _registers(operands: str) -> Iterator[tuple[str, int]]:
    for bank, single, first, last in _REGISTER.findall(operands):
        for number in range(int(single or first), int(single or last) + 1):
            yield bank, number
