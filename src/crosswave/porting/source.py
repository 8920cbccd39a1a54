"""A source file, in a form that plain patterns can search.

`code` is as long as the file, so a match in it is a span of the file. Comments, the insides of
literals, header names and line splices are blanks there, and every logical line ends in `\\n`.
"""

import codecs
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crosswave.porting.lexer import NAME, SPLICE, Token, code_tokens, text_tokens

_LONGEST_CALL = 4096
_WORD = re.compile(rb"(?<![\w$\x80-\xff])" + NAME)
_SPLICE = re.compile(SPLICE)
_LINE_END = re.compile(rb"\r\n|\r|\n")
_DIRECTIVE = re.compile(rb"^[ \t]*+(#[ \t]*+(\w++)[ \t]*+)(.*)", re.MULTILINE)
_HEADER_NAME = re.compile(rb'<[^<>\r\n]{1,4096}>|"[^"\r\n]{1,4096}"')
_PROBE = re.compile(rb"__has_include\s*+\(\s*+")
_BRACKET = re.compile(rb"[][(){},]")


class Include(NamedTuple):
    """`start` and `end` enclose the name and its brackets. `directive` is where the `#` is.

    A probe is the operand of `__has_include`, and counts as conditional.
    """

    name: str
    quoted: bool
    conditional: bool
    is_probe: bool
    directive: int
    start: int
    end: int


class Source:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.strings: list[Token] = []
        self.includes: list[Include] = []
        self.start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
        code = bytearray(content.replace(b"\r\n", b" \n").replace(b"\r", b"\n"))
        code[: self.start] = b" " * self.start
        for token in text_tokens(content):
            code[token.start : token.end] = b" " * len(token.text)
            if token.kind != "comment":
                code[token.start] = code[token.end - 1] = ord('"')
            if token.kind == "string":
                self.strings.append(token)
        for splice in _SPLICE.finditer(content):
            code[splice.start() : splice.end()] = b" " * len(splice[0])
        self._read_directives(code)
        self.code = bytes(code)

    def _read_directives(self, code: bytearray) -> None:
        open_conditions: list[bool] = []  # False for an include guard.
        for number, line in enumerate(_DIRECTIVE.finditer(bytes(code))):
            keyword, rest = line[2], line.start(3)
            if keyword in (b"if", b"ifdef", b"ifndef"):
                guard = re.compile(rb"\s*+#\s*+define\s++(\w++)").match(code, line.end())
                guards = number < 2 and guard is not None and guard[1] == line[3].strip()
                open_conditions.append(keyword != b"ifndef" or not guards)
            elif keyword == b"endif" and open_conditions:
                open_conditions.pop()
            elif keyword in (b"error", b"warning"):
                code[rest : line.end()] = b" " * len(line[3])
            is_probe = keyword != b"include"
            probes = (probe.end() for probe in _PROBE.finditer(line[3]))
            for offset in probes if is_probe else [0]:
                if found := _HEADER_NAME.match(self.content, rest + offset):
                    start, end = found.span()
                    code[start + 1 : end - 1] = b" " * (end - start - 2)
                    name, quoted = os.fsdecode(found[0][1:-1]), found[0].startswith(b'"')
                    facts = quoted, is_probe or any(open_conditions), is_probe
                    self.includes.append(Include(name, *facts, line.start(1), start, end))

    @cached_property
    def words(self) -> frozenset[bytes]:
        return frozenset(match[0] for match in _WORD.finditer(self.code))

    @cached_property
    def tokens(self) -> list[Token]:
        """Costly: ask only once a pattern has shown that a rule may apply."""
        return code_tokens(self.content)

    @cached_property
    def line_end(self) -> bytes:
        first = _LINE_END.search(self.content)
        return first[0] if first else b"\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [self.start, *(match.end() for match in _LINE_END.finditer(self.content))]

    @cached_property
    def _blocks(self) -> tuple[list[int], list[int], dict[int, int]]:
        """Every brace, the block that is open after it, and where each block ends."""
        braces, inside, ends, open_blocks = [-1], [-1], {}, [-1]
        for brace in re.finditer(rb"[{}]", self.code):
            if brace[0] == b"{":
                open_blocks.append(brace.start())
            elif len(open_blocks) > 1:
                ends[open_blocks.pop()] = brace.end()
            braces.append(brace.start())
            inside.append(open_blocks[-1])
        return braces, inside, ends

    def occurrences(self, wanted: frozenset[bytes]) -> Iterator[re.Match[bytes]]:
        """Each place where one of these names stands."""
        if not wanted.isdisjoint(self.words):
            yield from (match for match in _WORD.finditer(self.code) if match[0] in wanted)

    def line_of(self, position: int) -> int:
        return max(1, bisect_right(self._line_starts, position))

    def line_span(self, line: int) -> tuple[int, int]:
        """With its line end."""
        starts = self._line_starts
        return starts[line - 1], starts[line] if line < len(starts) else len(self.content)

    def block_at(self, position: int) -> tuple[int, int]:
        """The innermost braces around a position. Outside all, that is from -1 to the end."""
        braces, inside, ends = self._blocks
        opening = inside[bisect_right(braces, position) - 1]
        return opening, ends.get(opening, len(self.code))

    def before(self, position: int, length: int = 64) -> bytes:
        return self.code[max(0, position - length) : position].rstrip()

    def arguments(self, position: int) -> tuple[list[bytes], int] | None:
        """What stands in the parentheses that come next, and where they end."""
        opening = re.compile(rb"\s{0,256}\(").match(self.code, position)
        if not opening:
            return None
        found, depth, start = [], 0, opening.end()
        for bracket in _BRACKET.finditer(self.code, start, start + _LONGEST_CALL):
            depth += (bracket[0] in b"([{") - (bracket[0] in b")]}")
            if depth < 0 or (depth == 0 and bracket[0] == b","):
                found.append(self.code[start : bracket.start()].strip())
                start = bracket.end()
            if depth < 0:
                return found, start
        return None
