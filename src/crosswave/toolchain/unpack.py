"""Unpacks the wanted files of a conda or Debian package whose hash has been checked."""

import io
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from crosswave.toolchain.compression import zstd
from crosswave.toolchain.packages import Package

_AR_MAGIC_BYTES = 8
_AR_HEADER_BYTES = 60


def unpack(package: Package, archive: Path, root: Path) -> None:
    def relative(name: str) -> str:
        return PurePosixPath(name).as_posix().removeprefix(f"{package.strip}/")

    with _payload(archive) as payload:
        for member in payload:
            name = relative(member.name)
            if member.isdir() or not _fits(name, package.keep) or _fits(name, package.drop):
                continue
            path = root / package.into / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                path.symlink_to(member.linkname)
            elif member.islnk():
                shutil.copy(root / package.into / relative(member.linkname), path)
            elif content := payload.extractfile(member):
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file, 1 << 20)
                path.chmod(member.mode & 0o755)
    for name, target in package.links.items():
        (root / name).symlink_to(target)


def _fits(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


@contextmanager
def _payload(archive: Path) -> Iterator[tarfile.TarFile]:
    if archive.suffix == ".deb":
        with tarfile.open(fileobj=io.BytesIO(_deb_data(archive)), mode="r:*") as payload:
            yield payload
        return
    with zipfile.ZipFile(archive) as outer:
        inner = next(name for name in outer.namelist() if name.startswith("pkg-"))
        stream = zstd.ZstdFile(outer.open(inner))
        with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 20) as payload:
            yield payload


def _deb_data(archive: Path) -> bytes:
    """A .deb is an `ar` archive whose member `data.tar.*` holds the files."""
    with archive.open("rb") as file:
        file.seek(_AR_MAGIC_BYTES)
        while True:
            header = file.read(_AR_HEADER_BYTES)
            size = int(header[48:58])
            if header.startswith(b"data.tar"):
                return file.read(size)
            file.seek(size + size % 2, io.SEEK_CUR)
