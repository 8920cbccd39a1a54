"""Declarations of variables: in shared memory, of a variable size, and constant."""

from collections.abc import Iterator

from crosswave.porting.dialect.sites import (
    Change,
    Complaint,
    Site,
    next_of,
    onwards,
    partner,
    start_of_declaration,
    words_before,
)

_SPACES = (b"__device__", b"__constant__", b"__managed__")
_ROOM = (
    b" union __room_of_@ { %b __type_of_@ value;"
    b" __device__ __room_of_@() {} __device__ ~__room_of_@() {} };"
    b" static __shared__ __room_of_@ __shared_@;"
    b" static constexpr __type_of_@& @ = __shared_@.value;"
)


def skip_constructor(error: Complaint) -> Iterator[Change]:
    """nvcc runs no constructor for shared memory, and a union runs none for its member."""
    name, last = error.site, next_of(error.site, b";", b"=", b"{")
    if last[0] != b";" or name[1] == b"(" or b"__shared__" not in words_before(name):
        return
    alignment = b""
    for site in start_of_declaration(name).until(name):
        if site[0] in (b"__shared__", b"static", b"__device__"):
            yield site.replace(b"typedef" if site[0] == b"__shared__" else b"")
        elif site[0] in (b"alignas", b"_Alignas"):
            words = site.until(partner(site.moved(1)).moved(1))
            alignment += b"alignas " + b" ".join(word[0] for word in words[1:])
            yield from (word.replace(b"") for word in words)
    yield name.replace(b"__type_of_" + name[0])
    yield last.append(_ROOM.replace(b"@", name[0]) % alignment)


def unsize_dynamic_memory(error: Complaint) -> Iterator[Change]:
    """Whatever its type says, an `extern __shared__` variable is the start of that memory."""
    name = next_of(error.site, b"[", b";").moved(-1)
    if name[1] == b"[":
        yield from (size.blank() for size in name.moved(2).until(partner(name.moved(1))))
    elif name[1] == b";" and name.is_name():
        yield name.replace(b"__start_of_%b[]" % name[0])
        yield name.moved(1).append(
            b" static constexpr auto& @ = *__start_of_@;".replace(b"@", name[0])
        )


def drop_memory_space(error: Complaint) -> Iterator[Change]:
    """It means nothing beside `__shared__`, or on a parameter."""
    site = error.site
    end = next_of(site, b";", b")")
    if site[0] in _SPACES and (end[0] == b")" or b"__shared__" in words_before(end)):
        yield site.blank()


def make_constexpr(error: Complaint) -> Iterator[Change]:
    """In device code, a `const float` is as constant as a `const int`."""
    if not error.noted("read of non-constexpr variable"):
        return
    for name in error.noted("^declared here"):
        words = start_of_declaration(name).until(name)
        texts = {word[0] for word in words}
        if name[1] in (b"=", b"{") and not texts & {b"*", b"&", b"(", b"extern"}:
            yield from (word.replace(b"constexpr") for word in words if word[0] == b"const")


def fill_array(error: Complaint) -> Iterator[Change]:
    """gcc initialises an array whose size is no constant, like any other."""
    equals = next_of(_declarator(error.site), b"=", b";")
    if (equals[-1], equals[0], equals[1]) != (b"]", b"=", b"{"):
        return
    name, last, element = equals.moved(-1), partner(equals.moved(1)), b""
    while name[0] == b"]":
        name, element = partner(name).moved(-1), element + b"[0]"
    values = equals.moved(2).until(last)
    is_zero = all(each[0].strip(b"{},.0fFuUlL") == b"" and not each.is_name() for each in values)
    if last[1] != b";" or not (is_zero or element == b"[0]"):
        return
    zero = b'; static_assert(__is_trivial(__typeof__(@%b)), ""); __builtin_memset(@, 0, sizeof @);'
    yield equals.replace(zero.replace(b"@", name[0]) % element)
    if is_zero:
        yield from (each.blank() for each in equals.moved(1).until(last.moved(1)))
        return
    starts = [equals.moved(1), *(each for each in onwards(values[0]) if each[0] == b",")]
    for index, start in enumerate(starts):
        yield start.replace(b"" if start[1] == b"}" else b"; %b[%d] =" % (name[0], index))
    yield last.blank()


def _declarator(site: Site) -> Site:
    """Clang points into the size of the array, or at its name."""
    end = next_of(site, b"]", b"=")
    return end.moved(1) if end[0] == b"]" else site
