"""Releases of ROCm, and the first that can load each format."""

import re
from typing import NamedTuple

from crosswave.diagnostics import CrosswaveError


class Rocm(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


ANY_ROCM = Rocm(0, 0)

# Sources: the release tags of ROCR-Runtime and of clr. That 7.0 is the first to read version 3 of
# compressed bundles is inferred: 6.4.3 does not.
CODE_OBJECT_VERSIONS = {2: ANY_ROCM, 3: ANY_ROCM, 4: Rocm(4, 1), 5: Rocm(5, 2), 6: Rocm(6, 2)}
COMPRESSION_VERSIONS = {0: ANY_ROCM, 1: Rocm(6, 2), 2: Rocm(6, 2), 3: Rocm(7, 0)}
COMPRESSED_GENERIC = Rocm(7, 0)
PORTABLE_CODE = Rocm(6, 4)  # SPIR-V in a bundle, which HIP compiles as it loads it.


def parse_rocm(text: str) -> Rocm:
    """Takes 6, 6.4, 6.4.3-120 and rocm-6.4.3."""
    pattern = r"(?:rocm)?[-\sv]*(\d{1,3})(?:\.(\d{1,3})(?:\.[\w.+~-]+)?)?"
    if not (match := re.fullmatch(pattern, text.strip().lower())):
        raise CrosswaveError(f"'{text}' is not a version of ROCm", hint="give one such as 6.4")
    return Rocm(int(match[1]), int(match[2] or 0))
