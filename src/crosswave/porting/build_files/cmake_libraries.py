"""From CUDA's libraries to ROCm's imported targets, each of which has a package to find."""

import re
from collections.abc import Sequence
from itertools import takewhile

from crosswave.porting.build_files import toolkit
from crosswave.porting.build_files.changes import Word
from crosswave.porting.build_files.cmake_script import Script
from crosswave.porting.build_files.cmake_syntax import Command

_VARIABLE = r"\$\{(?P<variable>CUDA_(?:(?P<stem>\w+)_)?LIBRAR(?:Y|IES))\}"
_IMPORTED = re.compile(rf"CUDA::(?P<imported>[\w-]+)|{_VARIABLE}")
_BARE = re.compile(r'"?(?:-l)?([\w-]+)"?')
_SCOPES = ("PUBLIC", "PRIVATE", "INTERFACE", "debug", "optimized")
_FOLDERS = ("HINTS", "PATHS", "PATH_SUFFIXES", "DOC")
_PACKAGES = {
    "thrust": "find rocthrust, and link roc::rocthrust",
    "cub": "find hipcub, and link hip::hipcub",
    "cccl": "find rocthrust and hipcub, and link roc::rocthrust and hip::hipcub",
    "libcudacxx": "remove it: the port brings the headers that its sources need",
    "cudnn": "find miopen, and link MIOpen",
    "nccl": "find rccl, and link rccl",
    "cutensor": "find hiptensor, and link hiptensor::hiptensor",
}


class Libraries:
    def __init__(self, script: Script, variables: set[str]) -> None:
        self.script, self.changes = script, script.changes
        targets = {c.values[0] for c in script.commands if "add_library" in c.name and c.values}
        self._own = variables | targets

    def found(self, package: str, command: Command) -> None:
        self.script.provide(f"find_package({package} REQUIRED)", command)

    def port(self, command: Command, arguments: Sequence[Word]) -> None:
        if command.name == "find_package" and arguments:
            self._remark_on_package(arguments[0])
        elif command.name == "find_library":
            self._search(arguments[1:])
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

    def _remark_on_package(self, word: Word) -> None:
        if hint := _PACKAGES.get(word.text.lower()):
            message = f"this finds NVIDIA's {word.text}, and ROCm's package has other targets"
            self.changes.remark(word, "build-library", message, hint)

    def _search(self, arguments: Sequence[Word]) -> None:
        """The names end where the folders begin, and one of those may be called cuda."""
        for word in takewhile(lambda word: word.text not in _FOLDERS, arguments):
            name = word.text.strip('"')
            if library := toolkit.known_library(name, word, self.changes):
                new = toolkit.linked_name(library) or toolkit.RUNTIME
                self.changes.rewrite(word, word.text.replace(name, new))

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
