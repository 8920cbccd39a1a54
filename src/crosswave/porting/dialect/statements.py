"""Pragmas, attributes and jumps that nvcc at most warns of."""

from collections.abc import Iterator

from crosswave.porting.dialect.sites import (
    Change,
    Complaint,
    Site,
    next_of,
    onwards,
    partner,
    start_of_declaration,
)

_WITHOUT_EFFECT = {b"nodiscard", b"maybe_unused", b"deprecated", b"noreturn"}
_LABELS = (b"case", b"default")


def drop_attribute(error: Complaint) -> Iterator[Change]:
    site = error.site
    if (site[0], site[1]) == (b"[", b"[") and site[2] in _WITHOUT_EFFECT:
        yield from (each.blank() for each in site.until(partner(site).moved(1)))


def put_attribute_first(error: Complaint) -> Iterator[Change]:
    """In a lambda, gcc wants it after `mutable`, and clang before."""
    first = site = error.site.use or error.site
    while first[-1] in (b"mutable", b"constexpr", b"noexcept"):
        first = first.moved(-1)
    if site.is_name() and (specifiers := first.until(site)):
        yield from (each.blank() for each in specifiers)
        last = partner(site.moved(1)) if site[1] == b"(" else site
        yield last.append(b"".join(b" " + each[0] for each in specifiers))


def drop_unroll_before(error: Complaint) -> Iterator[Change]:
    """One that no loop follows."""
    site = error.site
    while site.use and not _is_unroll(_hint_that_ends_at(site.moved(-1))):
        site = site.use
    words = _hint_that_ends_at(site.moved(-1))
    if _is_unroll(words):
        yield from (each.blank() for each in words)


def drop_unroll(error: Complaint) -> Iterator[Change]:
    """One with a count that clang refuses, or the second of two."""
    site = error.site
    while site.use and site[-1] != b"pragma" and not _is_unroll(_directive(site)):
        site = site.use
    words = _directive(site)
    if _is_unroll(words) or _is_unroll(words := _hint_that_ends_at(_end_of_use(site))):
        yield from (each.blank() for each in words)


def enclose_case(error: Complaint) -> Iterator[Change]:
    """Device code may jump over an initialisation, which a block around its case avoids."""
    for name in error.noted("jump bypasses variable initialization"):
        label = name
        while label[0] not in (*_LABELS, b"{", b""):
            label = (partner(label) if label[0] in (b"}", b")") else label).moved(-1)
        ends = (each for each in onwards(name) if each[0] in _LABELS)
        if label[0] in _LABELS and (end := next(ends, None)):
            yield next_of(label, b":").append(b" {")
            yield end.insert(b"} ")


def _directive(site: Site) -> list[Site]:
    first = last = site
    while first[0] not in (b"#", b"") and not first.is_boundary(-1):
        first = first.moved(-1)
    while first[0] == b"#" and not last.is_boundary():
        last = last.moved(1)
    return first.until(last) if first[0] == b"#" else []


def _end_of_use(site: Site) -> Site:
    return partner(site.moved(1)) if site[1] == b"(" else site


def _hint_that_ends_at(last: Site) -> list[Site]:
    """A directive, a `_Pragma`, or a macro that stands alone between statements."""
    if last.is_boundary():
        return _directive(last.moved(-1))
    first = partner(last).moved(-1) if last[0] == b")" else last
    return first.until(last.moved(1)) if start_of_declaration(first) == first else []


def _is_unroll(words: list[Site]) -> bool:
    texts = [each[0] for each in words]
    if texts[:1] == [b"#"]:
        return texts[1:3] in ([b"pragma", b"unroll"], [b"pragma", b"nounroll"])
    return b"unroll" in b"".join(texts).lower()
