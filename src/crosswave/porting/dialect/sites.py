"""Places in a file's tokens, and the ways to move between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crosswave.porting.edits import Edit
from crosswave.porting.lexer import Token

Change = tuple[Path, Edit]

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}", b"<": b">"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}


@dataclass(frozen=True)
class Site:
    """A token of a file. `tokens` have no line ends, except those that close a directive.

    If the token is spelt in a macro, `use` is where that macro is used.
    """

    path: Path
    tokens: list[Token] = field(compare=False)
    index: int
    use: "Site | None" = field(default=None, compare=False)

    def __getitem__(self, distance: int) -> bytes:
        index = self.index + distance
        return self.tokens[index].text if 0 <= index < len(self.tokens) else b""

    def is_name(self, distance: int = 0) -> bool:
        return bool(self[distance]) and self.tokens[self.index + distance].kind == "name"

    def is_boundary(self, distance: int = 0) -> bool:
        """The end of a directive, or either end of the file."""
        return not self[distance].strip()

    def moved(self, distance: int) -> "Site":
        return Site(self.path, self.tokens, self.index + distance)

    def until(self, end: "Site") -> list["Site"]:
        return [self.moved(n) for n in range(end.index - self.index)]

    def insert(self, text: bytes) -> Change:
        start = self.tokens[self.index].start
        return self.path, Edit(start, start, text)

    def append(self, text: bytes) -> Change:
        end = self.tokens[self.index].end
        return self.path, Edit(end, end, text)

    def replace(self, text: bytes) -> Change:
        token = self.tokens[self.index]
        return self.path, Edit(token.start, token.end, text)

    def blank(self) -> Change:
        return self.replace(b" " * len(self[0]))


# Stands for a place in a header that is not the user's. Changes to it are dropped.
ELSEWHERE = Site(Path(), [Token("symbol", b"", 0)], 0)


@dataclass(frozen=True)
class Complaint:
    """An error where its token is spelt, which may be in a macro, and the places of its notes.

    `expansions` has its place in the file, and then in each macro, even as an argument of that.
    """

    match: re.Match[str]
    site: Site
    notes: list[tuple[str, Site]]
    expansions: list[Site]

    def noted(self, pattern: str) -> list[Site]:
        return [site for text, site in self.notes if re.search(pattern, text)]


def partner(site: Site) -> Site:
    """The other bracket of the pair."""
    own, depth = site[0], 0
    other, step = (_CLOSERS[own], 1) if own in _CLOSERS else (_OPENERS[own], -1)
    while site[0] and (depth := depth + (site[0] == own) - (site[0] == other)):
        if own in (b"<", b">") and site[0] == (b"(" if step > 0 else b")"):
            site = partner(site)  # In there, they compare.
        site = site.moved(step)
    return site


def onwards(site: Site) -> Iterator[Site]:
    """From here to the end of the enclosing brackets. Of inner ones, only the first is seen."""
    while site[0]:
        yield site
        if site[0] in (b")", b"]", b"}"):
            return
        site = (partner(site) if site[0] in (b"(", b"[", b"{") else site).moved(1)


def next_of(site: Site, *texts: bytes) -> Site:
    return next((each for each in onwards(site) if each[0] in texts), ELSEWHERE)


def start_of_name(site: Site) -> Site:
    """Goes back over the qualifiers, as in `a::B<T>::name`."""
    while site[-1] == b"::":
        site = partner(site.moved(-2)).moved(-1) if site[-2] == b">" else site.moved(-2)
        if site[-1] == b"template" and site[-2] == b"::":
            site = site.moved(-1)
    return site


def end_of_name(site: Site) -> Site:
    """Goes past the qualifiers, to `name` in `::a::template B<T>::name` or `decltype(b)::name`."""
    while site[0] in (b"::", b"template"):
        site = site.moved(1)
    last = partner(site.moved(1)) if site[1] == b"<" or site[0] == b"decltype" else site
    return end_of_name(last.moved(1)) if last[1] == b"::" else site


def start_of_declaration(site: Site) -> Site:
    while site[-1] not in (b";", b"{", b"}") and not site.is_boundary(-1):
        site = site.moved(-1)
    return site


def words_before(name: Site) -> list[bytes]:
    """Those of the declaration of this name."""
    return [site[0] for site in start_of_declaration(name).until(name)]
