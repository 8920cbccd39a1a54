"""The releases of CUDA that programs can be built for, and the default compute capability."""

from enum import StrEnum

from crosswave.cuda.capabilities import DEFAULT_CAPABILITY
from crosswave.diagnostics import CrosswaveError

RELEASE_VARIABLE = "CROSSWAVE_CUDA_VERSION"


class Release(StrEnum):
    CUDA_12 = "12"
    CUDA_13 = "13"

    @property
    def version(self) -> str:
        """Such as 12.9.86."""
        return _VERSIONS[self]

    @property
    def short_version(self) -> str:
        """Such as 12.9."""
        return self.version.rpartition(".")[0]

    @property
    def number(self) -> int:
        """As CUDA_VERSION has it."""
        major, minor, _ = map(int, self.version.split("."))
        return 1000 * major + 10 * minor


# Ported source sees this one too, as include/crosswave/level.h says.
DEFAULT_RELEASE = Release.CUDA_12

_VERSIONS = {Release.CUDA_12: "12.9.86", Release.CUDA_13: "13.0.88"}


def parse_release(text: str | None) -> Release:
    for release in Release:
        if (text or DEFAULT_RELEASE) in (release, release.short_version):
            return release
    known = " or ".join(release.short_version for release in Release)
    raise CrosswaveError(
        f"there is no CUDA version '{text}' here",
        hint=f"give --cuda-version or {RELEASE_VARIABLE} {known}, or only its major number",
    )


def compute_capability() -> str:
    """Such as 80."""
    return str(DEFAULT_CAPABILITY)
