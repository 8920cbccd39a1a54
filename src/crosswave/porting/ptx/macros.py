"""Reads a file's `#define` lines and the calls of them, without deciding any `#if`."""

from collections.abc import Iterator
from dataclasses import dataclass

from crosswave.porting.lexer import Token


@dataclass(frozen=True)
class Macro:
    """`parameters` is None for a macro without parentheses."""

    name: Token
    parameters: tuple[bytes, ...] | None
    body: list[Token]


def directive_end(tokens: list[Token], start: int) -> int:
    return next((n for n in range(start, len(tokens)) if tokens[n].kind == "newline"), len(tokens))


def closing_bracket(tokens: list[Token], opening: int) -> int | None:
    """The index of the `)` that matches, if a `(` is at `opening`."""
    if opening >= len(tokens) or tokens[opening].text != b"(":
        return None
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index].text == b"(") - (tokens[index].text == b")")
        if depth == 0:
            return index
    return None


def split_at(tokens: list[Token], separator: bytes) -> list[list[Token]]:
    """Separators inside parentheses do not count."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == b"(") - (token.text == b")")
        if token.text == separator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def read_macro(line: list[Token]) -> Macro | None:
    if len(line) < 3 or (line[0].text, line[1].text) != (b"#", b"define"):
        return None
    name, rest = line[2], line[3:]
    closing = closing_bracket(rest, 0)
    if closing is None or rest[0].start != name.end:
        return Macro(name, None, rest)
    parameters = tuple(token.text for token in rest[1:closing] if token.kind == "name")
    return Macro(name, parameters, rest[closing + 1 :])


def lines(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    while start < len(tokens):
        end = directive_end(tokens, start)
        yield tokens[start:end]
        start = end + 1


def arguments(tokens: list[Token], name: int) -> tuple[list[list[Token]], int] | None:
    """The arguments of the call whose name is at that index, and the index after the call."""
    closing = closing_bracket(tokens, name + 1)
    if closing is None:
        return None
    return split_at(tokens[name + 2 : closing], b","), closing + 1
