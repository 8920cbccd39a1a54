"""One version of a file or symbolic link: its bytes and its mode."""

import hashlib
import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Self

LARGEST_TEXT = 64 << 20
LINK_MODE = stat.S_IFLNK | 0o777
PLAIN_MODE = stat.S_IFREG | 0o644

_SNIFFED = 8000  # As git does.


@dataclass(frozen=True)
class Version:
    """A link's content is its target. A large file stays on disk, and `content` is its path."""

    digest: str
    mode: int
    content: bytes | Path

    @classmethod
    def of(cls, content: bytes, mode: int = PLAIN_MODE) -> Self:
        state = hashlib.sha256(b"link" if stat.S_ISLNK(mode) else b"file")
        state.update(content)
        return cls(state.hexdigest(), mode, content)

    @classmethod
    def read(cls, path: Path) -> Self:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return cls.of(os.readlink(bytes(path)), LINK_MODE)  # noqa: PTH115 (keeps the spelling)
        if status.st_size <= LARGEST_TEXT:
            return cls.of(path.read_bytes(), status.st_mode)
        with path.open("rb") as file:
            state = hashlib.file_digest(file, lambda: hashlib.sha256(b"file"))
        return cls(state.hexdigest(), status.st_mode, path)

    @property
    def text(self) -> bytes | None:
        """The content, if it can be merged by lines."""
        if isinstance(self.content, Path) or stat.S_ISLNK(self.mode):
            return None
        return None if b"\0" in self.content[:_SNIFFED] else self.content

    def write(self, path: Path, *, durably: bool = False) -> None:
        if isinstance(self.content, Path):
            shutil.copyfile(self.content, path)
        elif stat.S_ISLNK(self.mode):
            path.symlink_to(os.fsdecode(self.content))
            return
        else:
            path.write_bytes(self.content)
        if durably:
            with path.open("rb") as file:
                os.fsync(file.fileno())
        path.chmod(stat.S_IMODE(self.mode))


def fingerprint(path: Path | str) -> tuple[int, ...]:
    """Changes when the file does. It is empty if there is none."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    return status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns
