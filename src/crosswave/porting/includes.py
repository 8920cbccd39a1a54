"""Finds a file's `#include` lines, in every branch of its conditionals."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from crosswave.porting.lexer import Token


class Include(NamedTuple):
    name: str
    quoted: bool
    conditional: bool


def directives(tokens: list[Token]) -> Iterator[list[Token]]:
    """The tokens of each preprocessor line, after its `#`."""
    line: list[Token] = []
    for token in [*tokens, Token("newline", b"", 0)]:
        if token.kind != "newline":
            line.append(token)
            continue
        if len(line) > 1 and line[0].text == b"#":
            yield line[1:]
        line = []


def find_includes(source: bytes, tokens: list[Token]) -> Iterator[Include]:
    """Names that a macro computes are left out: only the compiler knows them."""
    depth = 0
    for keyword, *rest in directives(tokens):
        depth += (keyword.text in (b"if", b"ifdef", b"ifndef")) - (keyword.text == b"endif")
        if keyword.text != b"include" or not rest:
            continue
        if rest[0].kind == "string":
            yield Include(os.fsdecode(rest[0].text.strip(b'"')), True, depth > 0)
        elif rest[0].text == b"<":
            name = source[rest[0].end : rest[-1].end].partition(b">")[0]
            yield Include(os.fsdecode(name), False, depth > 0)
