"""Splits C++ source into tokens, on bytes, without preprocessing it.

Real files hold both branches of `#if`, broken macros and any encoding, so nothing is an error
here: every byte belongs to exactly one token, and the tokens join to give the file back.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""
      (?P<newline> \r\n|\r|\n )
    | (?P<space> (?:[ \t\f\v]|\\[ \t]*+(?:\r\n|\r|\n))++ | \A\xef\xbb\xbf )
    | (?P<comment> //(?:[^\\\r\n]++|\\[ \t]*+(?:\r\n|\r|\n)|\\)*+ | /\*(?:.*?\*/|.*) )
    | (?P<string> (?:u8|[uUL])?(?: R"(?P<fence>[^\s()\\]{0,16})\((?:.*?\)(?P=fence)"|.*)
                                 | "(?:[^"\\\r\n]++|\\\r\n|\\.)*+"? ) )
    | (?P<character> (?:u8|[uUL])?'(?:[^'\\\r\n]++|\\.){1,16}+' )
    | (?P<name> [A-Za-z_$\x80-\xff][\w$\x80-\xff]*+ )
    | (?P<number> \.?\d(?:[eEpP][+-]|'\w|[\w.])*+ )
    | (?P<symbol> ::|->|\#\#|. )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: bytes
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokenize(source: bytes) -> Iterator[Token]:
    for match in _TOKEN.finditer(source):
        yield Token(match.lastgroup or "", match[0], match.start())


def code_tokens(source: bytes) -> list[Token]:
    """The tokens that the preprocessor acts on. Line ends stay, as they close directives."""
    return [token for token in tokenize(source) if token.kind not in ("space", "comment")]
