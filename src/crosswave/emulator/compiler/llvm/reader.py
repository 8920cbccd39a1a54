"""Reads types and operands from one line of LLVM IR."""

import re
import struct
from collections.abc import Callable
from typing import TypeVar

from crosswave.emulator.compiler.llvm import types
from crosswave.emulator.compiler.llvm.model import Instruction, Operand, unescape
from crosswave.emulator.compiler.llvm.types import Type

Item = TypeVar("Item")

_TOKEN = re.compile(r'[%@$c]?"[^"]*"|[%@!#$]?[-\w.$+]+|<\{|\}>|\S')
_TYPE_WORD = re.compile(
    r"i\d+|ptr|void|half|bfloat|float|double|metadata|token|label|<\{|[<\[{]|%.+"
)
_PLAIN_CONSTANTS = {"null": "zero", "zeroinitializer": "zero", "undef": "undef", "poison": "undef"}
_CLOSERS = {"[": "]", "<": ">", "{": "}", "<{": "}>"}

CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)
BINARY = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
    | {"fadd", "fsub", "fmul", "fdiv", "frem"}
)
_EXPRESSIONS = CASTS | BINARY | {"getelementptr", "icmp"}
_VALUE_WORDS = {"true", "false", "splat", "asm", *_PLAIN_CONSTANTS, *_CLOSERS, *_EXPRESSIONS}


class UnreadableError(Exception):
    """IR that this reader has no rule for."""


class Reader:
    """`named_types` gives the type for a name such as `%struct.Point`."""

    def __init__(self, line: str, named_types: Callable[[str], Type]) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(line))]
        self._named_types = named_types

    def peek(self) -> str:
        return self._tokens[-1]

    def take(self) -> str:
        if not self._tokens[-1]:
            raise UnreadableError("the line ends early")
        return self._tokens.pop()

    def accept(self, token: str) -> bool:
        if self._tokens[-1] != token:
            return False
        self._tokens.pop()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UnreadableError(f"'{self.peek()}' stands where '{token}' should")

    def rest(self) -> list[str]:
        return self._tokens[:0:-1]

    def items(self, read: Callable[[], Item], closer: str) -> list[Item]:
        found = []
        while not self.accept(closer):
            found.append(read())
            self.accept(",")
        return found

    def skip_brackets(self) -> None:
        depth = int(self.accept("("))
        while depth:
            token = self.take()
            depth += (token == "(") - (token == ")")

    def words(self) -> list[str]:
        """The flags and attributes up to the next type."""
        found = []
        while not _TYPE_WORD.fullmatch(self.peek()):
            found.append(self.take())
            self.skip_brackets()
        return found

    def address_space(self) -> int:
        if not self.accept("addrspace"):
            return 0
        self.expect("(")
        return int(self.items(self.take, ")")[0])

    def type(self) -> Type:
        token = self.take()
        if token[0] == "i":
            return types.integer(int(token[1:]))
        if token == "ptr":
            return types.pointer(self.address_space())
        if token in types.FLOAT_BITS:
            return types.floating(token)
        if token in ("[", "<"):
            count = int(self.take())
            self.expect("x")
            members = tuple(self.items(self.type, _CLOSERS[token]))
            return types.composite("array" if token == "[" else "vector", members, count)
        if token in ("{", "<{"):
            members = tuple(self.items(self.type, _CLOSERS[token]))
            return types.composite("struct" if token == "{" else "packed", members)
        if token[0] == "%":
            return self._named_types(token)
        if token in ("void", "opaque", "metadata", "token", "label"):
            return types.VOID
        raise UnreadableError(f"the type '{token}'")

    def operand(self) -> Operand:
        """A type, any attributes, and a value."""
        type_, alignment = self.type(), 1
        while (token := self.peek()) not in _VALUE_WORDS and token[:1].isalpha():
            if token.startswith('c"'):
                break
            if self.take() == "align":
                alignment = int(self.take())
            self.skip_brackets()
        operand = self.value(type_)
        operand.alignment = alignment
        return operand

    def value(self, type_: Type) -> Operand:
        token = self.take()
        if token[0] in "%@":
            return Operand(type_, "local" if token[0] == "%" else "global", name=token[1:])
        if token[0].isdigit() or token[0] == "-":
            return Operand(type_, "bits", bits=_number_bits(token, type_))
        if token in ("true", "false"):
            return Operand(type_, "bits", bits=int(token == "true"))
        if token in _PLAIN_CONSTANTS:
            return Operand(type_, _PLAIN_CONSTANTS[token])
        if token in _CLOSERS:
            return Operand(type_, "aggregate", elements=self.items(self.operand, _CLOSERS[token]))
        if token == "splat":
            self.expect("(")
            return Operand(type_, "aggregate", elements=self.items(self.operand, ")") * type_.count)
        if token.startswith('c"'):
            return Operand(type_, "bytes", data=unescape(token))
        if token in _EXPRESSIONS:
            return Operand(type_, "expression", instruction=self._expression(token, type_))
        if token[0] == "!":  # Metadata, as an argument.
            if self.peek().startswith('"'):
                self.take()
            return Operand(type_, "undef")
        raise UnreadableError(f"the constant '{token}'")

    def _expression(self, opcode: str, type_: Type) -> Instruction:
        instruction = Instruction(opcode, type_)
        while not self.accept("("):
            instruction.detail = self.take()
            if instruction.detail == "inrange":
                self.skip_brackets()
        if opcode == "getelementptr":
            instruction.pointee = self.type()
        while not self.accept(")"):
            if self.accept("to"):
                self.type()
            elif not self.accept(",") and not self.accept("inrange"):
                instruction.operands.append(self.operand())
        return instruction


def _number_bits(token: str, type_: Type) -> int:
    if type_.kind == "int":
        return int(token) % (1 << type_.bits)
    if token.startswith(("0xH", "0xR")):
        return int(token[3:], 16)
    # Other floats are written as doubles, in decimal or as their bits.
    raw = bytes.fromhex(token[2:].zfill(16)) if "x" in token else struct.pack(">d", float(token))
    bits = int.from_bytes(raw)
    if type_.kind == "double":
        return bits
    if bits >> 52 & 0x7FF == 0x7FF:  # Converting a NaN could change its payload.
        return bits >> 63 << 31 | 0x7F800000 | bits >> 29 & 0x7FFFFF
    return int.from_bytes(struct.pack(">f", *struct.unpack(">d", raw)))
