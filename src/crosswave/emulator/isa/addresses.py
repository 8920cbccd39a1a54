"""Finds where indirect jumps and calls may lead, by following the addresses that code forms.

What it finds only has to be likely: the lifted code compares the real address with it.
"""

import re

from crosswave.emulator.compiler.scalar import signed
from crosswave.emulator.isa.decoder import INVALID, Decoder
from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.instruction import Instruction

CALLS = ("s_swappc_b64", "s_call_b64")
JUMP = "s_setpc_b64"
ENDS = ("s_endpgm", "s_trap", "s_code_end", INVALID)
_ADDS = ("s_add_u32", "s_add_co_u32")
_SUBTRACTS = ("s_sub_u32", "s_sub_co_u32")
_GETS_PC = re.compile(rb"(?=\x00[\x1c\x1f\x47][\x80-\xff]\xbe)")  # In each of its encodings.
_LONGEST_FORMING = 4  # Instructions.
_LOADS = re.compile(r"s_load_(dwordx2|b64)")

Known = dict[str, int]  # By the register that holds an address's lower half.


def next_addresses(instruction: Instruction) -> list[int]:
    """Those that the instruction itself names. That of a branch that is taken comes first."""
    if instruction.name == "s_branch":
        return [instruction.branch_target]
    if instruction.name.startswith("s_cbranch_"):
        return [instruction.branch_target, instruction.end]
    return [] if instruction.name in (*ENDS, JUMP) else [instruction.end]


class Addresses:
    """`targets` has each jump and call that the kernel may reach, and its target if known."""

    def __init__(self, image: Image, decoder: Decoder, entry: int) -> None:
        self._image, self._decoder = image, decoder
        self.targets: dict[int, int | None] = {}
        self.leaders = {entry}
        self._before: dict[int, Known] = {}
        self._formed: set[int] = set()
        self._functions: list[int] | None = None
        self._explore(entry)

    def functions(self) -> list[int]:
        """The places whose address this kernel forms, or a compiler has formed or stored."""
        if self._functions is None:
            found = {*self._image.pointers.values(), *self._formed}
            found.update(map(self._formed_at, self._image.words_like(_GETS_PC)))
            self._functions = sorted(filter(self._image.is_code, found))
            for address in self._functions:
                self._explore(address)
        return self._functions

    def _formed_at(self, address: int) -> int:
        """A library has far too much code to decode it all. A compiler adds an offset at once."""
        known = Known()
        for _ in range(_LONGEST_FORMING):
            instruction = self._decoder.at(address)
            address, known = instruction.end, self._after(instruction, known)
            if instruction.name in _ADDS and instruction.operands[-1].is_literal:
                return known.get(_first_register(instruction, 0), -1)
        return -1

    def _explore(self, start: int) -> None:
        self.leaders.add(start)
        waiting: list[tuple[int, Known]] = [(start, {})]
        while waiting:
            address, known = waiting.pop()
            if (earlier := self._before.get(address)) is not None:
                known = {name: at for name, at in earlier.items() if known.get(name) == at}
                if len(known) == len(earlier):
                    continue
            self._before[address] = known
            instruction = self._decoder.at(address)
            after = self._after(instruction, known)
            if instruction.name in (*_ADDS, *_SUBTRACTS):
                self._formed.add(after.get(_first_register(instruction, 0), -1))
            following = [(at, after) for at in next_addresses(instruction)]
            if instruction.name in (*CALLS, JUMP):
                self.targets[address] = target = self._target(instruction, known)
                if target is not None:
                    following.append((target, after if instruction.name == JUMP else {}))
            if instruction.name in CALLS or [at for at, _ in following] != [instruction.end]:
                self.leaders.update(at for at, _ in following)
            waiting += following

    @staticmethod
    def _target(instruction: Instruction, known: Known) -> int | None:
        if instruction.name == "s_call_b64":
            return instruction.branch_target
        return known.get(_first_register(instruction, -1))

    def _after(self, instruction: Instruction, known: Known) -> Known:
        name, operands = instruction.name, instruction.operands
        if not (known or name == "s_getpc_b64") or not operands or name == JUMP:
            return known
        written, source = _first_register(instruction, 0), _first_register(instruction, 1)
        value, last = None, operands[-1].number
        if name == "s_getpc_b64":
            value = instruction.end
        elif name in ("s_mov_b32", "s_mov_b64"):
            value = known.get(source)
        elif name == "v_writelane_b32":  # Scalar registers are spilled to lanes.
            written, value = f"{written}.{last}", known.get(source)
        elif name == "v_readlane_b32":
            value = known.get(f"{source}.{last}")
        elif source in known and isinstance(last, int) and name in _ADDS:
            value = known[source] + signed(last, 32)
        elif name in (*_ADDS, *_SUBTRACTS) and {source, _first_register(instruction, 2)} <= {
            *known
        }:
            distance = known[_first_register(instruction, 2)]
            value = known[source] + (distance if name in _ADDS else -distance)
        elif name in ("s_add_i32", "s_add_co_i32") and not (source or last is None):
            # Assembly that is written by hand puts the distance to a label in a register.
            value = sum(signed(int(operand.number or 0), 32) for operand in operands[1:])
        elif name == "s_abs_i32" and source in known:
            value = abs(known[source])
        elif source in known and isinstance(last, int) and _LOADS.fullmatch(name):
            value = self._image.pointers.get(known[source] + last)
        lost = {written, *operands[0].registers}
        if value is None and lost.isdisjoint(known):
            return known
        kept = {name: at for name, at in known.items() if name not in lost}
        return kept if value is None else kept | {written: value}


def _first_register(instruction: Instruction, index: int) -> str:
    operands = instruction.operands
    return "".join(operands[index].registers[:1]) if index < len(operands) else ""
