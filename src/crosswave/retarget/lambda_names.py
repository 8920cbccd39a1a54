"""Gives the kernels that are templates on lambdas the names under which the host looks for them.

A lambda's name has its number within its function. nvcc counts only those with an execution space,
and clang all of them, so one under `#ifndef __CUDA_ARCH__` would make the host start the wrong
kernel. Their order is the same on both sides.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from crosswave.llvm.module import parse

_NUMBER = re.compile(r"E(\d*)_")  # Ends a lambda's name, in the Itanium ABI.


def named_as_on_host(bitcode: bytes, host_names: Iterable[str]) -> bytes:
    """Empty if no name changes."""
    module = parse(bitcode)
    kernels = {function.name: function for function in module.functions if function.is_kernel}
    wanted = _by_shape(host_names)
    changes: dict[str, str] = {}
    for shape, names in _by_shape(kernels).items():
        if len(names) == len(wanted[shape]) and names != wanted[shape]:
            changes |= dict(zip(names, wanted[shape], strict=True))
    for old in changes:
        kernels[old].rename("")
    for old, new in changes.items():
        kernels[old].rename(new)
    return module.bitcode if changes else b""


def _by_shape(names: Iterable[str]) -> dict[str, list[str]]:
    """Those that differ only in the numbers, in the order of the numbers."""
    groups = defaultdict(list)
    for name in sorted(names, key=lambda name: [int(n or -1) for n in _NUMBER.findall(name)]):
        groups[_NUMBER.sub("E_", name)].append(name)
    return groups
