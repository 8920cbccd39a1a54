"""CMake's commands and their arguments. Source: cmake-language(7)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crosswave.porting.build_files.changes import Word

MAX_NESTING = 200

COMMENT = r"#\[(?P<comment>=*)\[.*?(?:\](?P=comment)\]|\Z)|#[^\n]*"
_TOKEN = re.compile(
    rf"(?P<skip>\xef\xbb\xbf|{COMMENT})|\[(?P<level>=*)\[.*?(?:\](?P=level)\]|\Z)|[()]"
    r"""|"(?:[^"\\]|\\.)*+"?|(?:[^\s()#"\\$]+|\\.|\$(?:\(\w*\))?|"(?:[^"\\\n]|\\.)*+")+""",
    re.DOTALL | re.ASCII,
)
_OPENERS = ("if", "foreach", "while", "function", "macro", "block")


class Command(NamedTuple):
    """`blocks` tells apart the branches, loops and functions around it, the outermost first."""

    word: Word
    name: str  # In lower case.
    arguments: list[Word]
    end: int
    blocks: tuple[int, ...]

    @property
    def start(self) -> int:
        return self.word.start

    @property
    def values(self) -> list[str]:
        return [argument.text.strip('"') for argument in self.arguments]

    @property
    def opens(self) -> bool:
        return self.name in _OPENERS

    @property
    def closes(self) -> bool:
        return self.name.startswith("end") and self.name[3:] in _OPENERS


def read_commands(text: str) -> Iterator[Command]:
    """What is no command, such as a template's `@PLACEHOLDER@`, is passed over."""
    name, depth = Word(0, ""), 0
    arguments: list[Word] = []
    blocks: list[int] = []
    for token in _TOKEN.finditer(text):
        if token["skip"]:
            continue
        word = Word(token.start(), token[0])
        depth += (word.text == "(") - (word.text == ")" and depth > 0)
        if depth == 0 and word.text == ")":
            command = Command(name, name.text.lower(), arguments[1:], word.end, ())
            if blocks and (command.closes or command.name in ("else", "elseif")):
                blocks.pop()
            yield command._replace(blocks=tuple(blocks[:MAX_NESTING]))
            if command.opens or command.name in ("else", "elseif"):
                blocks.append(command.start)
        elif depth == 0:
            name, arguments = word, []
        else:
            arguments.append(word)
