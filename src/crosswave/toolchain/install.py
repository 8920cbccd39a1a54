"""Installs a table of pinned packages into the cache, without root."""

import shutil
from pathlib import Path

from crosswave.toolchain.cache import digest, ensure_folder
from crosswave.toolchain.process import in_parallel
from crosswave.toolchain.reporter import Reporter

_CONNECTIONS = 4


def install_folder(table: Path, parent: Path) -> Path:
    return parent / digest(table.read_bytes())[:12]


def install(table: Path, parent: Path, title: str, reporter: Reporter) -> Path:
    """The folder under `parent` that holds the table's packages, installed if need be."""
    folder = install_folder(table, parent)

    def fill(draft: Path) -> None:
        # Slow to import, and needed once.
        from crosswave.toolchain.download import download
        from crosswave.toolchain.packages import Package, read_packages
        from crosswave.toolchain.unpack import unpack

        packages = read_packages(table)
        total = sum(package.size for package in packages)
        downloads = folder.with_name(f"{folder.name}.downloads")
        downloads.mkdir(exist_ok=True)
        reporter.note(f"installing {title} in {folder} (once; {total >> 20} MiB to download)")
        with reporter.transfer(title, total) as advance:

            def add(package: Package) -> None:
                unpack(package, download(package, downloads, advance), draft)

            in_parallel(add, packages, _CONNECTIONS)
        shutil.rmtree(downloads)

    def on_wait() -> None:
        reporter.note(f"waiting for another command that is installing {title}")

    return ensure_folder(folder, fill, on_wait)
