"""Puts each use of a kernel in device code into a lambda, where clang accepts it.

cuda/include/crt/device_runtime.h has the function that calls the lambda.
"""

from collections.abc import Iterator

from crosswave.porting.dialect.sites import Change, Complaint, Site, partner

_KEYWORDS = (b"else", b"do", b"return")
_JOINS = (b"::", b".", b"->", b"##")


def wrap_launch(error: Complaint) -> Iterator[Change]:
    """The error is at the `<<<`. If a macro holds only a part of the launch, its use is wrapped."""
    lacks_kernel = True
    for site in reversed(error.expansions):
        first = _start_of_operand(site.moved(-1)) if lacks_kernel else site
        lacks_kernel = lacks_kernel and first[-1] == b"define"
        if not lacks_kernel and (last := _end_of_launch(site)):
            return _wrap(first, last, b"__cw_with_kernels([&] { ", b"; })")
    return iter(())


def wrap_kernel(error: Complaint) -> Iterator[Change]:
    """The error is at the kernel's name, which is launched or else has its address taken."""
    for site in reversed(error.expansions):
        name = _end_of_name(site)
        following = name.moved(1)
        is_launch = _is_triple(following, b"<") or _is_name(following)  # That is a macro.
        if is_launch and (last := _end_of_launch(following)):
            return _wrap(_start_of_operand(name), last, b"__cw_with_kernels([&] { ", b"; })")
    name = _end_of_name(error.site)
    return _wrap(_start_of_operand(name), name, b"(*__cw_with_kernels([] { return &", b"; }))")


def _wrap(first: Site, last: Site, opening: bytes, closing: bytes) -> Iterator[Change]:
    return iter((first.insert(opening), last.append(closing)))


def _is_triple(site: Site, bracket: bytes) -> bool:
    return site[0] == site[1] == site[2] == bracket


def _is_name(site: Site) -> bool:
    return site.is_name() and site[0] not in _KEYWORDS


def _end_of_name(site: Site) -> Site:
    """Goes on from any word of a name such as `a::B<T>::c<U>`."""
    while True:
        if site[0] in (b"::", b"template") or site[1] == b"::":
            site = site.moved(1)
        elif site[0] != b">" and site[1] == b"<" and not _is_triple(site.moved(1), b"<"):
            site = partner(site.moved(1))
        else:
            return site


def _start_of_operand(site: Site) -> Site:
    """Goes back from the last token of an expression such as `a::b<T>` or `s.table[n]`."""
    while True:
        if site[0] in (b")", b"]", b">"):
            site = partner(site)
            before = site.moved(-1)
            if site[0] == b"(" and not _is_name(before) and before[0] != b">":
                return site
            site = before
        elif site[-1] == b"template" and site[-2] in _JOINS:
            site = site.moved(-1)
        elif site[-1] == b"::" and not (_is_name(site.moved(-2)) or site[-2] == b">"):
            return site.moved(-1)
        elif site[-1] in _JOINS:
            site = site.moved(-2)
        elif site[-1] == site[-2] == b"#":
            site = site.moved(-3)
        else:
            return site


def _end_of_launch(site: Site) -> Site | None:
    """The bracket that ends the arguments. `site` is the `<<<`, or a macro that holds it."""
    if _is_triple(site, b"<"):
        while not site.is_boundary() and not (_is_triple(site, b">") and site[3] != b">"):
            site = (partner(site) if site[0] in (b"(", b"[", b"{") else site).moved(1)
        site = site.moved(2)
    if site[1] != b"(":
        return None
    while site[1] == b"(":
        site = partner(site.moved(1))
    return site if site[0] else None
