"""Execution spaces. To clang they are part of a function's signature, and to nvcc they are not.

The macros that these repairs write are in crt/dialect.h.
"""

from collections.abc import Iterator

from crosswave.porting.dialect.sites import (
    Change,
    Complaint,
    Site,
    next_of,
    onwards,
    partner,
    start_of_declaration,
    start_of_name,
    words_before,
)

_HOST, _DEVICE = b"__cw_host", b"__cw_device"
_STUBBED = b"__cw_stubbed"  # The host has the function too, but not its body.
_UNEVALUATED = (b"decltype", b"sizeof", b"noexcept", b"__typeof__")


def join_declarations(error: Complaint) -> Iterator[Change]:
    """To nvcc, a function runs wherever any of its declarations says."""
    if "__global__" in error.match[0]:
        return
    sites = [error.site, *error.noted("previous declaration is here")]
    is_stubbed = any(_STUBBED in words_before(site) for site in sites)
    for spaces, site in zip(error.match.groups(), sites, strict=False):
        if spaces == "__host__":  # Which is also what clang calls one that names no space.
            yield from _add(site, _DEVICE)
        elif spaces == "__device__" and "__host__ __device__" in error.match.groups():
            yield from _stub(site) if is_stubbed else _add(site, _HOST)


def join_member_declarations(error: Complaint) -> Iterator[Change]:
    """One of the two is for the device alone, and clang does not say which."""
    for declaration in error.noted("member declaration nearly matches")[:1]:
        yield from _add(declaration, _DEVICE)
        yield from _add(error.site, _DEVICE)


def match_template(error: Complaint) -> Iterator[Change]:
    """Clang names the spaces of neither side, so each round widens one of them by a step."""
    name, words = error.site, words_before(error.site)
    for primary in error.noted("target attributes do not match"):
        if b"__global__" in words_before(primary):
            yield from _add(name, b"__global__")
        elif not {b"__device__", _DEVICE} & {*words}:
            yield from _add(name, _DEVICE)
        elif not {b"__host__", _HOST} & {*words}:
            yield from _add(name, _HOST)
        elif b"__device__" in words_before(primary):
            yield from _stub(primary)
        else:
            yield from _add(primary, _HOST, _DEVICE)


def widen_candidates(error: Complaint) -> Iterator[Change]:
    for callee in error.noted("not viable: call to __(host|device)__ function from"):
        if _has_no_space(callee):
            yield from _add(callee, _HOST, _DEVICE)
    if _is_unevaluated(error.site):
        for callee in error.noted("not viable: call to __device__ function from"):
            yield from () if _has_no_space(callee) else _stub(callee)


def widen_callee(error: Complaint) -> Iterator[Change]:
    """The host may name a device function, and code for both sides may call one."""
    callee_space, caller_space = error.match.groups()
    is_call = not error.site.is_name() or error.site[1] in (b"(", b"<")
    for callee in error.noted("declared here"):
        if _has_no_space(callee):
            yield from _add(callee, _HOST, _DEVICE)
        elif callee_space == "__device__" and (caller_space != "__host__" or not is_call):
            yield from _stub(callee)


def show_lambda_to_host(error: Complaint) -> Iterator[Change]:
    """So that a trait such as std::invoke_result can ask what it returns."""
    for site in error.noted("^lambda$"):
        words = [each[0] for each in site.until(next_of(site, b"{"))]
        if b"__device__" in words and b"__host__" not in words:
            yield from _stub_lambda(site)


def _has_no_space(function: Site) -> bool:
    """nvcc ignores that of a defaulted member, and by --expt-relaxed-constexpr of a constexpr."""
    end = next_of(function, b";", b"{")
    return b"constexpr" in words_before(function) or (end[-2], end[-1]) == (b"=", b"default")


def _is_unevaluated(site: Site) -> bool:
    return any(
        each[0] in _UNEVALUATED and each[1] == b"(" and partner(each.moved(1)).index > site.index
        for each in start_of_declaration(site).until(site)
    )


def _add(function: Site, *marks: bytes) -> Iterator[Change]:
    present = words_before(function)
    if missing := [mark for mark in marks if mark not in present]:
        yield start_of_name(function).insert(b" ".join([*missing, b""]))


def _stub(function: Site) -> Iterator[Change]:
    """Gives a device function a host's side that ends the program, as nvcc does."""
    if function[0] == b"[":
        yield from _stub_lambda(function)
        return
    words = words_before(function)
    if _STUBBED in words or (function[0] != b"operator" and function[1] not in (b"(", b"<")):
        return
    yield from _add(function, _STUBBED)
    body = next_of(function, b"{", b";", b":", b"=" * (function[0] != b"operator"))
    if body[0] != b"{":
        return
    result = _trailing_result(function, body)
    if not result and b"auto" in words:
        result = b"-> decltype(auto)" if {b"decltype", b"&"} & {*words} else b"-> auto"
    yield from _hide(body, result)


def _stub_lambda(introducer: Site) -> Iterator[Change]:
    site = introducer
    while (body := _body_of_lambda(site)) is None and site.use:
        site = site.use
    if body is None or any(each[0] == _STUBBED for each in site.until(body)):
        return
    groups = [each for each in onwards(site) if each.index < body.index and each[0] == b"("]
    parameters = next((each for each in groups if each[-1] != b"__attribute__"), None)
    mark = b" %b " % _STUBBED
    yield partner(parameters).append(mark) if parameters else body.insert(mark)
    yield from _hide(body, _trailing_result(site, body) or b"-> auto")


def _body_of_lambda(start: Site) -> Site | None:
    """None if `start` is in a macro that ends before the body."""
    end = next((each for each in onwards(start) if each[0] == b"{" or each.is_boundary()), None)
    return end if end and end[0] == b"{" else None


def _trailing_result(start: Site, body: Site) -> bytes:
    arrow = next_of(start, b"->", b"{")
    return b" ".join(each[0] for each in arrow.until(body)) if arrow[0] == b"->" else b""


def _hide(body: Site, result: bytes) -> Iterator[Change]:
    if (end := partner(body))[0]:
        yield body.append(b" __cw_begin_body(%b) " % result if result else b" __cw_begin_any_body ")
        yield end.insert(b" __cw_end_body " if result else b" __cw_end_any_body ")
