"""Splits C++ source into tokens, on bytes, without preprocessing it.

Real files hold both branches of `#if`, broken macros and any encoding, so nothing is an error
here: every byte belongs to exactly one token, and the tokens join to give the file back.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

SPLICE = rb"\\[ \t]*+(?:\r\n|\r|\n)"
NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"

_COMMENT = rb"//(?:[^\\\r\n]++|%b|\\)*+ | /\*(?:[^*]++|\*(?!/))*+(?:\*/)?" % SPLICE
_RAW_STRING = rb"""R"(?P<fence>[^\s()\\]{0,16})\((?:.*?\)(?P=fence)"|.*)"""
_BARE_STRING = rb'"(?:[^"\\\r\n]++|\\\r\n|\\.)*+"?'
_BARE_CHARACTER = rb"'(?:[^'\\\r\n]++|\\.){1,16}+'"
_STRING = rb"(?:u8|[uUL])?(?:%b|%b)" % (_RAW_STRING, _BARE_STRING)
_CHARACTER = rb"(?:u8|[uUL])?" + _BARE_CHARACTER
_NUMBER = rb"\.?\d(?:[eEpP][+-]|'\w|[\w.])*+"
_TEXT = rb"(?P<comment>%b) | (?P<string>%b) | (?P<character>%b)" % (_COMMENT, _STRING, _CHARACTER)
_TEXT_START = rb"""/[/*] | (?:u8|[uUL])?(?:R"[^\s()\\]{0,16}\(|") | %b""" % _CHARACTER

_TOKEN = re.compile(
    rb"""
      (?P<newline> \r\n|\r|\n )
    | (?P<space> (?:[ \t\f\v]|%b)++ | \A\xef\xbb\xbf )
    | %b | (?P<name>%b) | (?P<number>%b) | (?P<symbol> ::|->|\#\#|. )
    """
    % (SPLICE, _TEXT, NAME, _NUMBER),
    re.VERBOSE | re.DOTALL,
)
# Passes over everything else in one match, which is many times faster than token by token.
_NEXT_TEXT = re.compile(
    rb"""(?: \A\xef\xbb\xbf | [^\w$\x80-\xff"'/.]++ | (?!%b)(?:%b|%b|.) )*+ (?:%b)?"""
    % (_TEXT_START, NAME, _NUMBER, _TEXT),
    re.VERBOSE | re.DOTALL,
)
# Faster again, and right unless a name or number runs up to the quote.
_BARE_TEXT = re.compile(
    b"|".join([_COMMENT, _BARE_STRING, _BARE_CHARACTER]), re.VERBOSE | re.DOTALL
)
_KINDS = {ord("/"): "comment", ord('"'): "string", ord("'"): "character"}
_JOINS_A_QUOTE = frozenset(b"".join(re.findall(rb"[\w$.+\x80-\xff-]", bytes(range(256)))))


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


def text_tokens(source: bytes) -> Iterator[Token]:
    """Only the comments, strings and characters."""
    position = 0
    while match := _BARE_TEXT.search(source, position):
        start = match.start()
        kind, text = _KINDS[source[start]], match[0]
        if kind != "comment" and start > position and source[start - 1] in _JOINS_A_QUOTE:
            match = _NEXT_TEXT.match(source, position)
            if not match or not match.lastgroup:
                return
            kind = match.lastgroup
            text, start = match[kind], match.start(kind)
        yield Token(kind, text, start)
        position = match.end()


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
