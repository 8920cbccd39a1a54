"""Makes the compiler's output easier to act on."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from crosswave.diagnostics import CrosswaveError

# A pattern in clang's or lld's output, and the way forward. `{}` is the pattern's first group.
_HINTS = (
    (
        r"'((?:cu|nv|npp|nccl|cooperative_groups|thrust/|cub/|mma)[\w/.]*)' file not found",
        "if {} is one of CUDA's headers, Crosswave does not supply it; if it is yours, add -I",
    ),
    (r"'([^']+)' file not found", "add the folder that holds {} with -I"),
    (
        r"(?:undeclared identifier|unknown type name) '(cuda[A-Z]\w*|cu[A-Z]\w*|CU\w+)'",
        "if {} is CUDA's, it has no counterpart here; leave it out under #ifndef CW_CUDA_VERSION",
    ),
    (
        r"(?:constraint '[^']+' in asm|<inline asm>|invalid % escape in inline assembly)()",
        "inline PTX cannot run on AMD GPUs; write it with CUDA's intrinsics",
    ),
    (
        r"undefined hidden symbol: (.+)",
        "device code is linked one file at a time; define {} in the file that calls it",
    ),
    (r"undefined symbol: (.+)", "name the file that defines {}, or its library with -l"),
    (r"unable to find library -l(\S+)", "add the folder that holds lib{} with -L"),
    (
        r"local memory \((\d+)\) exceeds limit",
        "the kernel declares {} bytes of shared memory, more than this GPU gives a block",
    ),
)

_DIAGNOSTIC = re.compile(
    r"(?:^In file included .*\n)*^.*: (?:warning|error|remark): .*\n"
    r"(?:^(?!In file included|\d+ (?:warning|error)|.*: (?:warning|error|remark): ).*\n)*",
    re.MULTILINE,
)


def merge_logs(logs: Iterable[str]) -> str:
    """Each diagnostic once, although the host pass and every device pass repeat it."""
    return "".join(dict.fromkeys(found for log in logs for found in _DIAGNOSTIC.findall(log)))


@contextmanager
def explained() -> Iterator[None]:
    """Adds a way forward to the failure of a tool."""
    try:
        yield
    except CrosswaveError as error:
        found = error.diagnostic
        for pattern, hint in _HINTS:
            if match := re.search(pattern, found.log):
                raise CrosswaveError(
                    found.message, hint=hint.format(match[1]), log=found.log
                ) from error
        raise
