"""A CMake file as statements that can be added and removed, in the file's own layout."""

import re
from collections import defaultdict
from collections.abc import Iterable

from crosswave.porting.build_files.changes import Changes
from crosswave.porting.build_files.cmake_syntax import Command, read_commands

_REST_OF_LINE = re.compile(r"[ \t]*(?:#(?!\[=*\[)[^\r\n]*)?(?=\r?\n|\Z)")
_BLANK_LINE_FOLLOWS = re.compile(r"[^\n]*\n[ \t]*\r?\n|\s*\Z")
_INDENT = re.compile(r"[ \t]*")
_LONGEST_INDENT = 200


class Script:
    def __init__(self, changes: Changes) -> None:
        self.changes = changes
        self.commands = list(read_commands(changes.text))
        self._newline = "\r\n" if "\r\n" in changes.text else "\n"
        self._dropped: set[int] = set()
        self._extended: set[int] = set()
        self._after: dict[int, list[str]] = defaultdict(list)
        self._scopes: dict[str, set[tuple[int, ...]]] = defaultdict(set)

    def add_after(self, command: Command, lines: Iterable[str]) -> None:
        self._after[command.start] += lines

    def require(self, statement: str, command: Command) -> None:
        """Puts it before the command, unless it has been put where it runs before it anyway."""
        blocks, scopes = command.blocks, self._scopes[statement]
        if not any(blocks[:depth] in scopes for depth in range(len(blocks) + 1)):
            self.provide(statement, command)
            self._extended.add(command.start)
            self.changes.insert(command.start, statement + self._break(command))

    def provide(self, statement: str, command: Command) -> None:
        """The command does what the statement would."""
        self._scopes[statement].add(command.blocks)

    def drop(self, command: Command) -> None:
        self._dropped.add(command.start)

    def is_dropped(self, command: Command) -> bool:
        return command.start in self._dropped

    def kept(self) -> list[Command]:
        """The commands that stay, as far as is known yet."""
        gaps = sorted(self._gaps(), reverse=True)
        kept, position = [], 0
        for command in self.commands:
            while gaps and gaps[-1][0] <= command.start:
                position = max(position, gaps.pop()[1])
            kept += [command] if command.start >= position else []
        return kept

    def finish(self) -> None:
        for command in self.commands:
            if lines := self._after.get(command.start):
                self._write_after(command, lines)
        for start, end in self._gaps():
            rest = _REST_OF_LINE.match(self.changes.text, end)
            self.changes.remove_statement(start, rest.end() if rest else end)

    def _break(self, command: Command) -> str:
        text, start = self.changes.text, command.start
        line = text.rfind("\n", max(start - _LONGEST_INDENT, 0), start) + 1
        indent = _INDENT.match(text, line, start)
        return self._newline + (indent[0] if indent else "")

    def _write_after(self, command: Command, lines: list[str]) -> None:
        new_line = self._break(command)
        if "" in lines and not _BLANK_LINE_FOLLOWS.match(self.changes.text, command.end):
            lines = [*lines, ""]
        text = "".join(new_line + line if line else self._newline for line in lines)
        if self.is_dropped(command):
            self._dropped.remove(command.start)
            self.changes.replace(command.start, command.end, text.removeprefix(new_line))
        elif rest := _REST_OF_LINE.match(self.changes.text, command.end):
            self.changes.insert(rest.end(), text)
        else:
            self.changes.insert(command.end, text + new_line)

    def _gaps(self) -> list[tuple[int, int]]:
        """The dropped commands, and the branches and loops that held nothing else."""
        gaps: list[tuple[int, int]] = []
        opened: list[Command] = []
        last_kept = -1
        for command in self.commands:
            if command.name in ("if", "foreach") and command.start not in self._extended:
                opened.append(command)
            elif command.name in ("endif", "endforeach") and opened:
                start = opened.pop().start
                if last_kept < start and gaps and gaps[-1][0] > start:
                    gaps.append((start, command.end))
                else:
                    last_kept = command.start
            elif self.is_dropped(command) and command.start not in self._extended:
                gaps.append((command.start, command.end))
            elif command.name not in ("else", "elseif"):
                opened += [command] if command.name in ("if", "foreach") else []
                last_kept = command.start
        return gaps
