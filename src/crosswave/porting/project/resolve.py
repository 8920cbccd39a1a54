"""Finds the file that an include means, without knowing the build's flags."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from crosswave.porting.project.tree import Tree
from crosswave.porting.vocabulary import Vocabulary, header_key

EXTERNAL = "include/external/"


class Resolver:
    """Adds to the tree the headers that its sources need and it lacks."""

    def __init__(self, tree: Tree, include_folders: Sequence[Path], vocabulary: Vocabulary) -> None:
        self._tree, self._vocabulary = tree, vocabulary
        # NVIDIA's own headers are replaced, not ported.
        self._folders = [f for f in include_folders if not (f / "crt/host_config.h").exists()]
        self._paths = {origin: path for path, origin in tree.origins.items()}
        self._known: dict[tuple[str, str, bool], str | None] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(tree.files | tree.links):
            self._by_name[posixpath.basename(path).lower()].append(path)

    def resolve(self, includer: str, name: str, quoted: bool) -> str | None:
        key = posixpath.dirname(includer), name.replace("\\", "/"), quoted
        if key not in self._known:
            self._known[key] = self._search(includer, *key[1:])
        return self._known[key]

    def _search(self, includer: str, name: str, quoted: bool) -> str | None:
        if "\0" in name:
            return None
        key = header_key(name)
        is_library = key.startswith(("cub/", "thrust/"))  # A copy of NVIDIA's may be in the tree.
        beside = [self._tree.origin(includer).parent] if quoted else []
        for folder in beside + self._folders * (not is_library):
            if found := self._take(folder / name):
                return found
        is_toolkits = key in self._vocabulary.headers or key in self._vocabulary.header_notes
        if is_library or (is_toolkits and not quoted):
            return None
        # Some -I of the build's must lead to it. The nearest file of that name is the best guess.
        ending = "/" + posixpath.normpath(key).replace("../", "")
        named = self._by_name.get(posixpath.basename(ending), [])
        fitting = [path for path in named if f"/{path.lower()}".endswith(ending)]
        if not fitting:
            return None
        nearest = max(fitting, key=lambda path: len(posixpath.commonpath([path, includer])))
        return nearest if nearest in self._tree.files else self._take(self._tree.root / nearest)

    def _take(self, candidate: Path) -> str | None:
        if not os.path.isfile(candidate):  # noqa: PTH113 (also for names that are too long)
            return None
        origin = candidate.resolve()
        if origin not in self._paths:
            if origin.is_relative_to(self._tree.root):
                path = str(origin.relative_to(self._tree.root))
                if self._tree.is_whole and path not in self._tree.files:
                    return None
            else:
                path = self._external_path(origin)
                self._tree.origins[path] = origin
            self._paths[origin] = path
            self._tree.files.add(path)
        return self._paths[origin]

    def _external_path(self, origin: Path) -> str:
        shared = os.path.commonpath([origin, self._tree.root])
        path = EXTERNAL + str(origin.relative_to(shared))
        while path in self._tree.origins:
            path = f"{EXTERNAL}up/{path.removeprefix(EXTERNAL)}"
        return path
