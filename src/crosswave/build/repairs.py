"""Repairs the overlay's copy of a file from clang's errors, and remembers the repair.

Code that clang accepts pays one look into the cache for each file.
"""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from crosswave.build.messages import errors_in, headline
from crosswave.build.steps import own_code
from crosswave.porting.dialect.sites import ELSEWHERE, Complaint, Site
from crosswave.porting.dialect.table import REPAIRS
from crosswave.porting.edits import Edit, apply_edits
from crosswave.porting.lexer import Token, code_tokens
from crosswave.toolchain.cache import cache_root, digest, ensure_folder, in_use
from crosswave.toolchain.cache_manifests import is_whole

# Places as they are in the file, whatever #line says, and every step of a macro's expansion.
EXACT_PLACES = (
    *("-fsyntax-only", "-w", "-fmacro-backtrace-limit=0"),
    *("-Xclang", "-fno-diagnostics-use-presumed-location"),
)

_TEXT = "text"
_LINE = re.compile(r"^(.+?):(\d+):(\d+): (?:error|note): (.*)", re.MULTILINE)
_LAMBDA = re.compile(r"\(lambda at (.+?):(\d+):(\d+)\)")


def may_be_repaired(log: str) -> bool:
    return any(pattern.match(error) for error in errors_in(log) for pattern, _ in REPAIRS)


def repaired(logs: Iterable[str], texts: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """The new text of each file that changes. The logs were made with `EXACT_PLACES`."""
    find = _site_finder(texts)
    edits: dict[Path, set[Edit]] = defaultdict(set)
    for error in {error for log in logs for error in errors_in(log)}:
        for pattern, repair in REPAIRS:
            if match := pattern.match(error):
                for path, edit in repair(_complaint(match, error, find)):
                    edits[path].add(edit)
    edits.pop(ELSEWHERE.path, None)
    return {path: apply_edits(texts[path], sorted(found)) for path, found in edits.items()}


def remember(before: bytes, after: bytes) -> None:
    ensure_folder(_folder(before), lambda draft: (draft / _TEXT).write_bytes(after))


def as_remembered(text: bytes) -> bytes:
    """Each file that includes a header may add repairs, so they form a chain."""
    seen = set()
    while (folder := _folder(text)) not in seen and folder.exists() and is_whole(in_use(folder)):
        seen.add(folder)
        text = (folder / _TEXT).read_bytes()
    return text


def _folder(text: bytes) -> Path:
    return cache_root() / "repairs" / digest(own_code(), text)


_Finder = Callable[[str, int, int], Site]


def _complaint(match: re.Match[str], error: str, find: _Finder) -> Complaint:
    """A place is followed by those of its macros, which hold the token unless it is an argument."""
    places: list[tuple[str, Site]] = []
    expansions = []
    for path, line, column, text in _LINE.findall(error):
        site = find(path, int(line), int(column))
        if not places or not text.startswith("expanded from macro"):
            places.append((text, site))
        elif site != ELSEWHERE and text.endswith(f"'{os.fsdecode((use := places[-1][1])[0])}'"):
            places[-1] = places[-1][0], replace(site, use=use)
        if len(places) == 1:
            expansions.append(site)
    (_, first), *notes = places or [("", ELSEWHERE)]
    lambdas = _LAMBDA.findall(headline(error))
    notes += [("lambda", find(path, int(line), int(column))) for path, line, column in lambdas]
    return Complaint(match, first, notes, expansions)


def _site_finder(texts: Mapping[Path, bytes]) -> _Finder:
    @cache
    def read(path: Path) -> tuple[list[Token], list[int]]:
        lines = texts[path].splitlines(keepends=True)
        return list(_without_plain_line_ends(texts[path])), [0, *accumulate(map(len, lines))]

    def find(name: str, line: int, column: int) -> Site:
        if (path := Path(os.path.abspath(name))) not in texts:  # noqa: PTH100 (keeps links)
            return ELSEWHERE
        tokens, starts = read(path)
        if line > len(starts):
            return ELSEWHERE
        offset = starts[line - 1] + column - 1
        return Site(path, tokens, bisect_right(tokens, offset, key=lambda t: t.start) - 1)

    return find


def _without_plain_line_ends(text: bytes) -> Iterator[Token]:
    starts_line, in_directive = True, False
    for token in code_tokens(text):
        if token.kind != "newline" or in_directive:
            yield token
        in_directive |= starts_line and token.text == b"#"
        starts_line = token.kind == "newline"
        in_directive &= not starts_line
