"""Tells a file that upstream moved from one deleted and another added, by what they hold."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from crosswave.porting.project.record import Bases, Entry
from crosswave.porting.project.versions import Version
from crosswave.porting.project.workers import map_on_cores

_LEAST_LIKENESS = 0.5  # As in git.
_COMMON = 8  # A line that more files than this have, such as a licence's, tells nothing.


def find_renames(
    gone: Mapping[str, Entry],
    added: Sequence[str],
    new_version: Callable[[str], Version],
    bases: Bases,
) -> dict[str, str]:
    """The old path of each added file that has one."""
    if not gone or not added:
        return {}
    by_digest, by_line = defaultdict(list), defaultdict(list)
    for path, entry in gone.items():
        by_digest[entry.digest].append(path)
        for line in _lines(bases.read(entry)):
            by_line[line].append(path)
    sizes = Counter(path for paths in by_line.values() if len(paths) <= _COMMON for path in paths)

    def candidates(path: str) -> list[tuple[float, bool, str, str]]:
        new = new_version(path)
        likeness = dict.fromkeys(by_digest.get(new.digest, [])[:_COMMON], 2.0)
        holders = [by_line.get(line, []) for line in _lines(new.text)]
        telling = [paths for paths in holders if len(paths) <= _COMMON]
        for old, shared in Counter(old for paths in telling for old in paths).items():
            likeness.setdefault(old, shared / max(sizes[old], len(telling)))
        name = posixpath.basename(path)
        return [
            (score, posixpath.basename(old) == name, old, path)
            for old, score in likeness.items()
            if score >= _LEAST_LIKENESS
        ]

    renames: dict[str, str] = {}
    taken = set()
    pairs = (pair for found in map_on_cores(candidates, added) for pair in found)
    for _, _, old, path in sorted(pairs, reverse=True):
        if old not in taken and path not in renames:
            renames[path] = old
            taken.add(old)
    return renames


def _lines(text: bytes | None) -> set[int]:
    return {hash(line) for line in map(bytes.strip, (text or b"").splitlines()) if line}
