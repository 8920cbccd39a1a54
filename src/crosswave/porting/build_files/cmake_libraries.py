"""From CUDA's libraries to ROCm's imported targets, each of which has a package to find."""

import re
from collections.abc import Sequence

from crosswave.porting.build_files import toolkit
from crosswave.porting.build_files.changes import Word
from crosswave.porting.build_files.cmake_script import Script
from crosswave.porting.build_files.cmake_syntax import Command

_VARIABLE = r"\$\{(?P<variable>CUDA_(?:(?P<stem>\w+)_)?LIBRAR(?:Y|IES))\}"
_IMPORTED = re.compile(rf"CUDA::(?P<imported>[\w-]+)|{_VARIABLE}")
_BARE = re.compile(r'"?(?:-l)?([\w-]+)"?')
_SCOPES = ("PUBLIC", "PRIVATE", "INTERFACE", "debug", "optimized")


class Libraries:
    def __init__(self, script: Script, variables: set[str]) -> None:
        self.script, self.changes = script, script.changes
        targets = {c.values[0] for c in script.commands if "add_library" in c.name and c.values}
        self._own = variables | targets

    def found(self, package: str, command: Command) -> None:
        self.script.provide(f"find_package({package} REQUIRED)", command)

    def port(self, command: Command, arguments: Sequence[Word]) -> None:
        links = command.name in ("target_link_libraries", "link_libraries")
        linked: set[str] = set()
        for word in arguments[command.name == "target_link_libraries" :]:
            if word.text in _SCOPES:
                linked.clear()
            for name, place, is_imported in self._named(word, links):
                library = toolkit.known_library(name, place, self.changes)
                if not library:
                    continue
                # With CUDA::cudart in reach, the toolkit's package has been found.
                if library.package and not (is_imported and library.package == "hip"):
                    self.script.require(f"find_package({library.package} REQUIRED)", command)
                if links and place == word and (not library.target or library.target in linked):
                    self.changes.remove(word.start, word.end)
                else:
                    self.changes.rewrite(place, library.target or "hip::host")
                linked.add(library.target if place == word else "")

    def _named(self, word: Word, links: bool) -> list[tuple[str, Word, bool]]:
        bare = _BARE.fullmatch(word.text)
        if links and bare and bare[1] not in self._own and bare[1] != "toolkit":
            return [(bare[1], word, False)]
        return [
            (found["imported"] or _stem(found), word.part(*found.span()), bool(found["imported"]))
            for found in _IMPORTED.finditer(word.text)
            if found["variable"] not in self._own
        ]


def _stem(variable: re.Match[str]) -> str:
    stem = variable["stem"] or "cudart"
    return stem.lower() if stem.isupper() else stem
