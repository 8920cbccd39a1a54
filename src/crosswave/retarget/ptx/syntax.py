"""Parses the text of an `asm` template. The grammar is that of the PTX ISA, chapter 4."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Refusal(Exception):
    """PTX that cannot be translated. The message names the construct and a way forward."""


class Word(NamedTuple):
    kind: str
    text: str


@dataclass(frozen=True)
class Argument:
    """`brackets` is empty, `[`, `{` or `|`; only the last two have several expressions."""

    brackets: str
    expressions: tuple[tuple[Word, ...], ...]


@dataclass(frozen=True)
class Instruction:
    opcode: str
    arguments: tuple[Argument, ...]
    guard: tuple[Word, ...] = ()


@dataclass(frozen=True)
class Declaration:
    names: tuple[str, ...]
    are_predicates: bool


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Brace:
    opens: bool


Item = Instruction | Declaration | Label | Brace

MOST_REGISTERS = 1024
# A vector register is one register for each of these. One of 128 bits is a vector of two.
ELEMENTS = (".x", ".y", ".z", ".w")
_DEEPEST = 32

_WORD = re.compile(
    r"""
      (?P<space> \s+ | //[^\n]* | /\*.*?\*/ )
    | (?P<string> "[^"]*" )
    | (?P<operand> %\d{1,4}(?!\d)(?:\.\w+)? )
    | (?P<real> 0[fF][0-9a-fA-F]{8}\b | 0[dD][0-9a-fA-F]{16}\b
              | (?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)? | \d+[eE][+-]?\d+ )
    | (?P<integer> (?:0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[0-7]{0,22}|[1-9]\d{0,19})U?\b )
    | (?P<name> (?:%{0,2}|\.)[A-Za-z_$](?:[\w$]|%=|\.\w|::\w)* )
    | (?P<symbol> <<|>>|. )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_PREFIXES = frozenset("+-!~")
_INFIXES = frozenset({*"+-*/&^", "<<", ">>"})
_REGISTER = re.compile(
    r"\.reg(?:\.pred|\.b128|(?:\.v([24]))?\.(?:[bus](?:8|16|32|64)|f(?:16|16x2|32|64)))"
)
_END = Word("end", "the end")


def words(text: str) -> list[Word]:
    """`%%name` is `%name`. `%=` numbers a label in each copy of a statement, as C++ scopes do."""
    found = (Word(match.lastgroup or "", match[0]) for match in _WORD.finditer(text))
    return [
        Word(kind, spelling.replace("%%", "%").replace("%=", ""))
        for kind, spelling in found
        if kind != "space"
    ]


def parse(text: str) -> list[Item]:
    return list(_Parser(words(text)).items())


class _Parser:
    def __init__(self, source: list[Word]) -> None:
        self._rest = [_END, *reversed(source)]

    def _accept(self, text: str) -> bool:
        found = self._rest[-1].text == text
        if found:
            self._rest.pop()
        return found

    def _unexpected(self, wanted: str) -> Refusal:
        return Refusal(f"expected {wanted} before '{self._rest[-1].text}'; check the PTX's syntax")

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected(f"'{text}'")

    def _take(self, wanted: str, *kinds: str) -> Word:
        if self._rest[-1].kind not in kinds:
            raise self._unexpected(wanted)
        return self._rest.pop()

    def items(self) -> Iterator[Item]:
        while self._rest[-1] != _END:
            if self._rest[-1].text in ("{", "}"):
                yield Brace(self._rest.pop().text == "{")
            elif self._rest[-2].text == ":":
                yield Label(self._take("a label", "name").text)
                self._rest.pop()
            elif self._accept(".pragma"):
                self._take("a string", "string")
            elif not self._accept(";"):
                is_directive = self._rest[-1].text.startswith(".")
                yield self._declaration() if is_directive else self._instruction()
                self._expect(";")

    def _declaration(self) -> Declaration:
        spelling = ""
        while self._rest[-1].text.startswith("."):
            spelling += self._rest.pop().text
        if not (register := _REGISTER.fullmatch(spelling)):
            raise Refusal(
                f"'{spelling}' is not supported; only registers can be declared, "
                "so declare this in C++ and pass it as an operand"
            )
        names = self._register_names()
        while self._accept(","):
            names += self._register_names()
        if length := 2 if spelling.endswith(".b128") else int(register[1] or 0):
            names = [name + element for name in names for element in ELEMENTS[:length]]
        return Declaration(tuple(names), spelling == ".reg.pred")

    def _register_names(self) -> list[str]:
        name = self._take("a register's name", "name").text
        if not self._accept("<"):
            return [name]
        count = integer_value(self._take("a count", "integer").text)
        self._expect(">")
        if count > MOST_REGISTERS:
            raise Refusal(f"'{name}<{count}>' is above the limit; declare {MOST_REGISTERS} at most")
        return [f"{name}{number}" for number in range(count)]

    def _instruction(self) -> Instruction:
        guard: tuple[Word, ...] = ()
        if self._accept("@"):
            guard = (Word("symbol", "!"),) if self._accept("!") else ()
            guard += (self._take("a predicate", "name"),)
        opcode = self._take("an instruction", "name").text
        while self._rest[-1].kind == "name" and self._rest[-1].text.startswith("."):
            opcode += self._rest.pop().text
        found: list[Argument] = []
        while self._accept(",") if found else self._rest[-1].text != ";":
            found.append(self._argument())
        return Instruction(opcode, tuple(found), guard)

    def _argument(self) -> Argument:
        for opening, closing in ("[]", "{}"):
            if self._accept(opening):
                expressions = [self._expression()]
                while opening == "{" and self._accept(","):
                    expressions.append(self._expression())
                self._expect(closing)
                return Argument(opening, tuple(expressions))
        first = self._expression()
        if self._accept("|"):
            return Argument("|", (first, self._expression()))
        return Argument("", (first,))

    def _expression(self, depth: int = 0) -> tuple[Word, ...]:
        """PTX's operators bind as C's do, so the words need no tree."""
        found: list[Word] = []
        while True:
            while self._rest[-1].text in _PREFIXES:
                found.append(self._rest.pop())
            if depth < _DEEPEST and self._accept("("):
                found += [Word("symbol", "("), *self._expression(depth + 1), Word("symbol", ")")]
                self._expect(")")
            else:
                found.append(self._take("an operand", "operand", "name", "integer", "real"))
            if self._rest[-1].text not in _INFIXES and not (depth and self._rest[-1].text == "|"):
                return tuple(found)
            found.append(self._rest.pop())


def integer_value(text: str) -> int:
    digits = text.removesuffix("U")
    return int(digits, 8 if digits.isdigit() and digits.startswith("0") else 0) % (1 << 64)
