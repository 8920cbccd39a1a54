"""What C let pointers do, and what gcc has built in."""

from collections.abc import Iterator

from crosswave.porting.dialect.sites import Change, Complaint, partner

_ZEROS = (b"0", b"NULL", b"nullptr", rb"'\0'")
_NULL = b"(const volatile void*)0"
_BYTES = b"__cw_bytes"  # See crt/dialect.h.


def compare_with_null(error: Complaint) -> Iterator[Change]:
    site = error.site
    operands = site.moved(-1), site.moved(1 + (site[1] == b"="))
    yield from [operand.replace(_NULL) for operand in operands if operand[0] in _ZEROS][-1:]


def truncate_pointer(error: Complaint) -> Iterator[Change]:
    """It goes by way of an integer that is wide enough."""
    site = error.site
    if site[0] == b"(":
        yield partner(site).append(b"(__UINTPTR_TYPE__)")
        return
    opening = partner(site.moved(1)).moved(1) if site[1] == b"<" else site.moved(1)
    if opening[0] == b"(":
        yield from [site.replace(b"static_cast")] * (site[0] == b"reinterpret_cast")
        yield opening.append(b"(__UINTPTR_TYPE__)(")
        yield partner(opening).insert(b")")


def count_in_bytes(error: Complaint) -> Iterator[Change]:
    site = error.site
    if site[0] not in (b"+", b"-") or site[1] == site[0] or _BYTES in (site[-3], site[2]):
        return
    if site[1] == b"=":
        yield site.moved(1).append(b" %b() = " % _BYTES)
    else:
        yield site.insert(b" + %b() " % _BYTES)


def respell_typeof(error: Complaint) -> Iterator[Change]:
    if error.site[0] == b"typeof":
        yield error.site.replace(b"__typeof__")


def use_builtins(error: Complaint) -> Iterator[Change]:
    """gcc works these out as it compiles, and clang only under their other names."""
    for site in error.noted("non-constexpr function '(strlen|strn?cmp|memcmp)'"):
        while site[1] == b"::" or site[0] == b"::":
            yield site.blank()
            site = site.moved(1)
        yield site.insert(b"__builtin_")
