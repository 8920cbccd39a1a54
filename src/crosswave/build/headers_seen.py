"""Notices a new header that would change a build, though no file that the build read has changed.

It may hide one further along the search path, or be what `__has_include` asked for.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_DEEPEST_NAME = 6
_ASKED_FOR = re.compile(rb'__has_include(?:_next)?\s*\(\s*[<"]([^>"\n\0]+)')


class Search(NamedTuple):
    """The names that a build may have looked for, and the folders in which it looked."""

    folders: Sequence[str] = ()
    names: Sequence[str] = ()

    def found(self) -> list[str]:
        by_first_part: dict[str, list[str]] = {}
        for name in self.names:
            by_first_part.setdefault(name.partition("/")[0], []).append(name)
        paths = (
            f"{folder}/{name}" if first else name
            for folder in self.folders
            for first in by_first_part.keys() & _listing(folder)
            for name in by_first_part[first]
        )
        return sorted(filter(os.path.isfile, paths))


def search_of(read: Iterable[Path], users: Sequence[Path], folders: Iterable[Path]) -> Search:
    """`read` is every file that the compiler read, and `users` are the user's own among them."""
    # Whatever an #include said, macros and all, it is an end of the path of the file that it found.
    names = {
        "/".join(path.parts[-depth:])
        for path in read
        for depth in range(1, min(len(path.parts), _DEEPEST_NAME) + 1)
    }
    names = {name for name in names if not name.startswith("/")}
    for path in filter(Path.is_file, users):
        names.update(map(os.fsdecode, _ASKED_FOR.findall(path.read_bytes())))
    # The working folder is where -include looks first.
    searched = [*folders, *(path.parent for path in users), Path()]
    return Search(sorted(set(map(str, searched))), sorted(names))


def _listing(folder: str) -> set[str]:
    try:
        return {"", ".", "..", *os.listdir(folder)}  # noqa: PTH208 (paths are slow to make)
    except OSError:
        return set()
