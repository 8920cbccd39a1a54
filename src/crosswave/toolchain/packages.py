"""Pinned conda and Debian packages, and the addresses that may serve each."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

_CONDA_FORGE = "https://conda.anaconda.org/conda-forge"
_DEBIAN = "https://deb.debian.org/debian"
_DEBIAN_SNAPSHOT = "https://snapshot.debian.org"

MIRROR_VARIABLES = {"conda-forge": "CROSSWAVE_CONDA_MIRROR", "debian": "CROSSWAVE_DEBIAN_MIRROR"}


@dataclass(frozen=True)
class Package:
    source: str
    path: str
    sha256: str
    size: int
    keep: list[str]
    drop: list[str] = field(default_factory=list)
    strip: str = ""
    into: str = ""
    links: dict[str, str] = field(default_factory=dict)
    sha1: str = ""  # Only an address: Debian's snapshot archive names files by it.

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


def read_packages(table: Path) -> list[Package]:
    return [Package(**row) for row in tomllib.loads(table.read_text("utf-8"))["package"]]


def addresses(package: Package) -> list[str]:
    """Where to look, in order. Debian drops old files from its mirrors; its archive keeps them."""
    chosen = os.environ.get(MIRROR_VARIABLES[package.source])
    if package.source == "conda-forge":
        return [f"{(chosen or _CONDA_FORGE).rstrip('/')}/{package.path}"]
    mirrors = [chosen] if chosen else [*apt_mirrors(Path("/etc/apt")), _DEBIAN]
    archive = os.environ.get("CROSSWAVE_DEBIAN_SNAPSHOT") or _DEBIAN_SNAPSHOT
    found = [f"{mirror.rstrip('/')}/{package.path}" for mirror in mirrors]
    return [*dict.fromkeys(found), f"{archive.rstrip('/')}/file/{package.sha1}"]


def apt_mirrors(apt_folder: Path) -> list[str]:
    """The mirrors of Debian itself that this machine's apt uses, in either of apt's formats."""
    lists = [apt_folder / "sources.list", *sorted(apt_folder.glob("sources.list.d/*"))]
    return [
        match[1]
        for path in lists
        if path.is_file() and os.access(path, os.R_OK)
        for line in path.read_text(errors="replace").splitlines()
        if line.startswith(("deb ", "URIs:"))
        for match in re.finditer(r"(https?://\S+/debian)/?(?:\s|$)", line)
    ]
