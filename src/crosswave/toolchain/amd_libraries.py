"""AMD's own maths libraries, for a machine with no ROCm. Each is downloaded when it is needed."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.overrides import VARIABLE, override
from crosswave.gpus.processors import PROCESSORS, Processor
from crosswave.gpus.rocm import Rocm
from crosswave.gpus.tables import read_table, split_cell
from crosswave.toolchain.cache import cache_root, digest
from crosswave.toolchain.install import DownloadError, install_packages, is_installed
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.runtimes import (
    NEWER,
    ROCM_GUIDE,
    Glibc,
    amd_root,
    lacking_glibc,
    parse_glibc,
    split_library_path,
    why_not_newer,
)

if TYPE_CHECKING:
    from crosswave.toolchain.packages import Package

TABLE = Path(__file__).with_suffix(".tsv")
LOADER_CACHE = Path("/etc/ld.so.cache")


@dataclass(frozen=True)
class AmdLibrary:
    """A row of the table, which says what the fields mean."""

    name: str
    title: str
    sonames: tuple[str, ...]
    needs: tuple[str, ...]
    glibc: Glibc
    targets: tuple[str, ...]
    data: str
    path: str
    sha256: str
    sha1: str
    size: int

    def has_code_for(self, processor: Processor) -> bool:
        return not self.targets or not {processor.name, processor.generic}.isdisjoint(self.targets)


@cache
def amd_libraries() -> dict[str, AmdLibrary]:
    lists = ("sonames", "needs", "targets")
    return {
        row["name"]: AmdLibrary(
            **row  # type: ignore[arg-type]
            | {column: split_cell(row[column]) for column in lists}
            | {"glibc": parse_glibc(row["glibc"]), "size": int(row["size"] or 0)}
        )
        for row in read_table(TABLE)
    }


class Supply:
    """Where the libraries come from, for some processors under a runtime.

    A library that the machine has is used as it is, and is never downloaded.
    """

    def __init__(self, processors: Sequence[Processor], runtime: Rocm) -> None:
        self.processors, self.runtime = processors, runtime
        # What an outer command put on the path may be the emulator's.
        listed = split_library_path(os.environ)
        self.users_folders = [f for f in listed if not f.is_relative_to(cache_root())]
        roots = filter(None, (os.environ.get("ROCM_PATH"), "/opt/rocm"))
        folders = (Path(root, "lib") for root in roots)
        self._rocm_folders = [f for f in folders if not f.is_relative_to(cache_root())]
        self._known_to_loader = b""
        with suppress(OSError):
            self._known_to_loader = LOADER_CACHE.read_bytes()

    def is_on_machine(self, library: AmdLibrary) -> bool:
        return self._is_on_path(library) or bool(self._rocm_folder(library))

    def is_ready(self, library: AmdLibrary) -> bool:
        folders = map(self._folder, self.pinned_parts(library))
        return not self.objection(library) and all(map(is_installed, folders))

    def folders(self) -> list[Path]:
        """Those that the loader must be told of, to find every library that is ready."""
        found: list[Path | None] = []
        for library in filter(self.is_ready, amd_libraries().values()):
            if not self._is_on_path(library):
                found.append(self._rocm_folder(library) or self._folder(library))
        return list(dict.fromkeys(filter(None, found)))

    def pinned_parts(self, library: AmdLibrary) -> list[AmdLibrary]:
        """It and all that it needs, less what the machine has, in the order to load them."""
        if self.is_on_machine(library):
            return []
        below = (self.pinned_parts(amd_libraries()[name]) for name in library.needs)
        return [*dict.fromkeys(part for parts in below for part in parts), library]

    def download_size(self, library: AmdLibrary) -> int:
        parts = self.pinned_parts(library)
        return sum(part.size for part in parts if not is_installed(self._folder(part)))

    def objection(self, library: AmdLibrary) -> str:
        """Why the pinned one cannot serve, or an empty string."""
        parts = self.pinned_parts(library)
        for part in parts:
            if not part.path:
                return f"there is no pinned {part.title}"
            if not any(map(part.has_code_for, self.processors)):
                return f"the pinned {part.title} has no code for {_names(self.processors)}"
        for part in sorted(parts, key=lambda part: part.glibc, reverse=True):
            if reason := lacking_glibc(part.glibc):
                return f"the pinned {part.title} {reason}"
        if parts and self.runtime < NEWER:
            reason = why_not_newer() or "that is not downloaded"
            return f"the pinned {library.title} needs the runtime {NEWER}, and {reason}"
        return ""

    def fetch(self, library: AmdLibrary, reporter: Reporter) -> list[Path]:
        """The files to load, in order. Raises with what to install, if they cannot be had."""
        if objection := self.objection(library):
            message = f"AMD's {library.title} is needed, and {objection}"
            raise CrosswaveError(message, hint=self.cure(library))
        parts = self.pinned_parts(library)
        for part in parts:
            try:
                self._install(part, reporter)
            except DownloadError as error:
                raise CrosswaveError(
                    f"AMD's {library.title} is needed: {error.diagnostic.message}",
                    hint=f"{error.diagnostic.hint}; or {self.cure(library)}",
                ) from None
        return [self._folder(part) / part.sonames[0] for part in parts]

    def cure(self, library: AmdLibrary) -> str:
        text = (
            f"install the packages hip-dev and {library.name}-dev of a ROCm whose {library.title} "
            f"supports {_names(self.processors)} ({ROCM_GUIDE})"
        )
        if value := self._override(library):
            return f"set {VARIABLE}={value}, which is safe for this GPU; or {text}"
        return text

    def _override(self, library: AmdLibrary) -> str:
        """One that would let the pinned library serve, if only its code objects are in the way."""
        parts, real = self.pinned_parts(library), self.processors[0]
        claims = (p for p in PROCESSORS.values() if p != real and not p.is_generic)
        if all(part.has_code_for(real) for part in parts):
            return ""
        safe = (claim for claim in claims if override(real, claim).grade == "safe")
        served = (claim for claim in safe if not Supply([claim], self.runtime).objection(library))
        return next((override(real, claim).value for claim in served), "")

    def _is_on_path(self, library: AmdLibrary) -> bool:
        soname = library.sonames[-1]
        is_known = f"/{soname}\0".encode() in self._known_to_loader
        return is_known or bool(_folder_with(soname, self.users_folders))

    def _rocm_folder(self, library: AmdLibrary) -> Path | None:
        return _folder_with(library.sonames[-1], self._rocm_folders)

    def _kept_targets(self, library: AmdLibrary) -> list[str]:
        wanted = {processor.name for processor in self.processors}
        return [name for name in library.targets if library.data and name in wanted]

    def _folder(self, library: AmdLibrary) -> Path:
        key = digest(library.sha256, library.data, *library.sonames)[:12]
        return amd_root() / "-".join([library.name, *self._kept_targets(library), key])

    def _install(self, library: AmdLibrary, reporter: Reporter) -> None:
        def packages() -> "list[Package]":
            from crosswave.toolchain.packages import Package  # Slow to import, and needed once.

            if lacking := [p for p in self.processors if not library.has_code_for(p)]:
                reporter.note(f"the pinned {library.title} will not run on {_names(lacking)}")
            others = set(library.targets).difference(self._kept_targets(library))
            package = Package(
                "debian",
                library.path,
                library.sha256,
                library.size,
                keep=[f"{library.sonames[0]}*", *([f"{library.data}/*"] if library.data else [])],
                drop=[f"{library.data}/*{name}[.-]*" for name in others],
                strip="usr/lib/x86_64-linux-gnu",
                sha1=library.sha1,
                links=dict.fromkeys(library.sonames[1:], library.sonames[0]),
            )
            return [package]

        install_packages(packages, self._folder(library), library.title, reporter)


def _folder_with(soname: str, folders: Iterable[Path]) -> Path | None:
    return next((folder for folder in folders if os.access(folder / soname, os.R_OK)), None)


def _names(processors: Iterable[Processor]) -> str:
    return " or ".join(processor.name for processor in processors)
