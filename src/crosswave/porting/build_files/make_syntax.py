"""Just enough of Make's syntax: statements, their words, and calls of functions.

Nothing is evaluated, so both branches of every conditional are read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crosswave.porting.build_files.changes import Word

_NAME = r"(?:[\w.+@-]|\$[({][\w.-]*[)}])+?"
_REST = r"(?:[^\\\n]+|\\\r?\n|\\.?)*"
_BRACKETED = r"[({](?:[^(){}]|[({](?:[^(){}]|[({][^(){}]*+[)}])*+[)}])*+[)}]"
_ASSIGNED = rf"(?:(?:override|export|private)[ \t]+)*({_NAME})[ \t]*([:+?!]?=|:{{2,3}}=)"

LINE = re.compile(rf"\A\xef\xbb\xbf|{_REST}(?:\n|\Z)")  # A BOM is no part of the first.
ASSIGNMENT = re.compile(rf"[ \t]*(?:[^\s:=#][^:=#\n]*:[ \t]*)??{_ASSIGNED}", re.ASCII)
CONDITIONAL = re.compile(r"[ \t]*(ifn?eq|ifn?def|if|else|endif)\b")
RULE = re.compile(rf"(?!\t)(?:[^:=#$]|\${_BRACKETED}|\$)++:(?!:?=)")
REFERENCE = re.compile(r"\$[({]([\w.-]+)[:)}]", re.ASCII)

_SPACE = re.compile(r"(?:\s|\\\r?\n)*", re.ASCII)
_PLAIN = re.compile(r"""(?:[^\s\\$"'`;&|]+|\$[({][\w.-]*[)}]|\\[^\r\n]|\$(?![({]))*""", re.ASCII)
_OPERATOR = re.compile(r"&&|\|\||[;&|`]")
_BRACKETS = {"(": re.compile(r"[(),]"), "{": re.compile(r"[{},]")}
_CALL = re.compile(r"\$[({]([a-z-]+)[ \t]+")
_COMMENT = re.compile(r"""\\.|"[^"\n]*"|'[^'\n]*'|(#)""", re.DOTALL)
# Commas past the last argument are plain text.
_ARITY = {"foreach": 3, "if": 3, "subst": 3, "patsubst": 3, "call": 99, "or": 99, "and": 99}
_ARITY |= dict.fromkeys(("addprefix", "addsuffix", "filter", "filter-out", "findstring"), 2)


class Call(NamedTuple):
    whole: Word
    function: str
    arguments: list[Word]


def without_comment(line: str) -> str:
    if "#" not in line:
        return line
    return next((line[: found.start()] for found in _COMMENT.finditer(line) if found[1]), line)


def is_operator(word: Word) -> bool:
    return bool(_OPERATOR.fullmatch(word.text))


def split_words(span: Word) -> list[Word]:
    """As a shell would, but a reference or a call stays whole. An operator is a word."""
    text, words = span.text, []
    position = _past(_SPACE, text, 0)
    while position < len(text):
        operator = _OPERATOR.match(text, position)
        end = operator.end() if operator else max(_word_end(text, position), position + 1)
        words.append(span.part(position, end))
        position = _past(_SPACE, text, end)
    return words


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _word_end(text: str, position: int) -> int:
    while (position := _past(_PLAIN, text, position)) < len(text):
        if text[position] == "$":
            position = _arguments(text, position)[-1] + 1
        elif text[position] in "\"'":
            position = max(text.find(text[position], position + 1), position) + 1
        else:
            break
    return min(position, len(text))


def _arguments(text: str, dollar: int) -> list[int]:
    """The places of the commas of the call that starts there, and then of its last bracket."""
    depth = 0
    places: list[int] = []
    for found in _BRACKETS[text[dollar + 1]].finditer(text, dollar + 1):
        depth += (found[0] in "({") - (found[0] in ")}")
        if depth == 0:
            return [*places, found.start()]
        if depth == 1 and found[0] == ",":
            places.append(found.start())
    return [len(text)]


def calls(word: Word) -> Iterator[Call]:
    """The outermost ones."""
    position = 0
    while call := _CALL.search(word.text, position):
        *commas, close = _arguments(word.text, call.start())
        ends = [*commas[: _ARITY.get(call[1], 1) - 1], close]
        starts = [call.end(), *(comma + 1 for comma in ends[:-1])]
        arguments = [word.part(start, end) for start, end in zip(starts, ends, strict=True)]
        yield Call(word.part(call.start(), close + 1), call[1], arguments)
        position = close + 1
