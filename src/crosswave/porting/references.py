"""Finds CUDA's texture and surface references, among programs' own uses of those two words."""

import re
from collections.abc import Iterator
from itertools import pairwise

from crosswave.porting.lexer import Token

_WORDS = (b"texture", b"surface")
_LONGEST_ARGUMENTS = 24  # In tokens.
_TYPE = rb"(?:(?:\w+|::) )+"
_TEXEL = rb"(?:(?:void|signed|unsigned|u?(?:char|short|int)[124]?|float[124]?) )+"
_SHAPE = rb"(?:[123]|cuda(?:Texture|Surface)Type\w+) "
# Tokens, each followed by a space: a built-in type alone, a type and a shape, or all three.
_ARGUMENTS = re.compile(
    rb"< (?:%b|%b, %b|%b, %b, %b)> " % (_TEXEL, _TYPE, _SHAPE, _TYPE, _TYPE, _TYPE)
)


def replacements(tokens: list[Token]) -> Iterator[tuple[int, int, bytes]]:
    """Also marks the references that have internal linkage, which clang would optimise away."""
    if not any(token.text in _WORDS for token in tokens):
        return
    code = [token for token in tokens if token.kind != "newline"]
    texts = [b";", *(token.text for token in code)]
    own = {name for kind, name in pairwise(texts) if kind in (b"class", b"struct", b"using")}
    unnamed = [False]  # For each open brace, whether it is an unnamed namespace's.
    for index, token in enumerate(code):
        before = texts[index]
        if token.text == b"{":
            unnamed.append(before == b"namespace")
        elif token.text == b"}" and len(unnamed) > 1:
            unnamed.pop()
        if token.text not in _WORDS or token.text in own or before in (b"::", b".", b"->"):
            continue
        if _ARGUMENTS.match(b" ".join([*texts[index + 2 : index + _LONGEST_ARGUMENTS], b""])):
            is_static = before == b"static" or (unnamed[-1] and before in (b"{", b"}", b";"))
            yield token.start, token.end, b"CW_KEEP_REFERENCE " * is_static + b"cw_" + token.text
