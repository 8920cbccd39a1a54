"""NVIDIA's Thrust, CUB and libcu++, fetched once and used as they are."""

import re
from pathlib import Path

from crosswave.cuda.level import DEFAULT_RELEASE, Release
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install, install_folder
from crosswave.toolchain.reporter import Reporter

PACKAGES = {
    Release.CUDA_12: Path(__file__).with_name("cccl.toml"),
    Release.CUDA_13: Path(__file__).with_name("cccl3.toml"),
}


def place(release: Release = DEFAULT_RELEASE) -> Path:
    """Where `include_folder` is or will be, which takes no time to say."""
    return install_folder(PACKAGES[release], cache_root() / "engines") / "include"


def version(release: Release) -> tuple[int, ...]:
    """Its major, minor and patch numbers, which the pinned package's name has."""
    numbers = re.findall(r"/cccl-(\d+)\.(\d+)\.(\d+)-", PACKAGES[release].read_text())[0]
    return tuple(map(int, numbers))


def include_folder(release: Release = DEFAULT_RELEASE, reporter: Reporter | None = None) -> Path:
    """It goes on the include path after our own headers, some of which wrap CCCL's."""
    table, title = PACKAGES[release], "Thrust, CUB and libcu++"
    return install(table, cache_root() / "engines", title, reporter or Reporter()) / "include"
