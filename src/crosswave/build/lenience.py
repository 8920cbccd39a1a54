"""Flags with which clang passes over errors in code that is never emitted, as nvcc does.

They cost time or change how names are found, so only a file that fails without them gets them.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from crosswave.build.messages import errors_in


class Lenience(NamedTuple):
    """If it `hides_mistakes`, a build that still fails is explained without it."""

    pattern: str  # It sees an error with its notes.
    flag: str
    is_for_host_too: bool
    hides_mistakes: bool


# With this one clang lets device code call the host's, and the link finds the calls that are made.
_HOST_CALLS = "--hipstdpar"
_LENIENCES = (
    Lenience(
        r"reference to __host__ function .* in __host__ __device__ function",
        _HOST_CALLS,
        is_for_host_too=False,
        hides_mistakes=False,
    ),
    Lenience(
        r"call to __host__ function from __device__ f|__host__ function .* in __device__ function",
        _HOST_CALLS,
        is_for_host_too=True,
        hides_mistakes=True,
    ),
    # nvcc and gcc check these when a template is instantiated, and clang when it is defined.
    Lenience(
        r"\A(?![\s\S]*note: in instantiation of).*error: (?:no member named .* in '.*<"
        r"|cannot assign to non-static data member|member access into incomplete type"
        r"|'.*' is a (?:private|protected) member of)",
        "-fdelayed-template-parsing",
        is_for_host_too=True,
        hides_mistakes=True,
    ),
)


def lenience_for(log: str) -> set[Lenience]:
    """Empty unless it covers every error."""
    found = [{each for each in _LENIENCES if re.search(each.pattern, e)} for e in errors_in(log)]
    return set().union(*found) if all(found) else set()


def lenience_flags(chosen: Collection[Lenience], *, is_host: bool) -> list[str]:
    flags = {each.flag for each in chosen if each.is_for_host_too or not is_host}
    return [word for flag in sorted(flags) for word in ("-Xclang", flag)]
