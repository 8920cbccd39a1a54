"""Tells a library's header from the user's own source, by the path in a line table."""

import re

_LIBRARY = re.compile(
    r"^/(usr/(include|lib)|opt/rocm)|/lib/clang/|/libstdc\+\+-v3/|/crosswave/(include|toolchain)/"
    r"|/include/(\w+/)?(crosswave|hip|hipcub|rocprim|rocrand|rocwmma|thrust|c\+\+)/"
    r"|/include/[0-9a-f]{24}/|/(toolchain|engines)/[0-9a-f]{12}/"  # The cache, wherever it is.
)


def is_library_file(path: str) -> bool:
    return _LIBRARY.search(path) is not None
