"""Installs a table of pinned packages into the cache, without root."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.tables import read_table
from crosswave.toolchain.cache import digest, ensure_folder
from crosswave.toolchain.cache_manifests import Manifest, is_whole, list_parts, save_manifest
from crosswave.toolchain.cache_stamps import save_stamps, take_stamps
from crosswave.toolchain.process import in_parallel
from crosswave.toolchain.reporter import Reporter

if TYPE_CHECKING:
    from crosswave.toolchain.packages import Package

UNPACKED = Path(__file__).with_name("unpacked.tsv")

_CONNECTIONS = 4


class DownloadError(CrosswaveError):
    """No address served a package."""


def install_folder(table: Path, parent: Path) -> Path:
    return parent / digest(table.read_bytes())[:12]


def install(table: Path, parent: Path, title: str, reporter: Reporter) -> Path:
    """The folder under `parent` that holds the table's packages, installed if need be."""

    def read() -> "list[Package]":
        from crosswave.toolchain.packages import read_packages  # Slow to import, and needed once.

        return read_packages(table)

    return install_packages(read, install_folder(table, parent), title, reporter)


def install_packages(
    list_packages: "Callable[[], list[Package]]", folder: Path, title: str, reporter: Reporter
) -> Path:
    if is_installed(folder):
        return folder

    def fill(draft: Path) -> None:
        # Slow to import, and needed once.
        from crosswave.toolchain.download import download
        from crosswave.toolchain.unpack import unpack

        packages = list_packages()
        total = sum(package.size for package in packages)
        downloads = folder.with_name(f"{folder.name}.downloads")
        downloads.mkdir(exist_ok=True)
        why = "again, as some of its files are lost or damaged" if folder.exists() else "once"
        size = f"{total >> 20} MiB" if total >> 20 else f"{total >> 10} KiB"
        reporter.note(f"installing {title} in {folder} ({why}; {size} to download)")
        with reporter.transfer(title, total) as advance:

            def add(package: "Package") -> None:
                unpack(package, download(package, downloads, advance), draft)

            in_parallel(add, packages, _CONNECTIONS)
        shutil.rmtree(downloads)

    def on_wait() -> None:
        reporter.note(f"waiting for another command that is installing {title}")

    return ensure_folder(folder, fill, on_wait)


def is_installed(folder: Path) -> bool:
    """Whether it is there and whole. One that lacks only its manifest is known by its digest."""
    if is_whole(folder):
        return True
    pinned = {row["folder"]: row["digest"] for row in read_table(UNPACKED)}
    if folder.name not in pinned:
        return False
    try:
        manifest = list_parts(folder)
        if digest_parts(manifest) != pinned[folder.name]:
            return False
        save_stamps(folder, take_stamps(folder, manifest))
    except OSError:
        return False
    with suppress(OSError):  # The cache may be read-only.
        save_manifest(folder, manifest)
    return True


def digest_parts(manifest: Manifest) -> str:
    return digest(*(text for part in manifest.items() for text in part))
