"""Remembers that an entry of the cache was found whole, so that it need not be read again.

A file's stamp is its size and its change time, which every write, copy and restore alters. Only a
power cut can lose a file's data and keep both, so the stamps of new files count for one boot.

The file of stamps holds the boot's ID or `any`, a line "SIZE TIME NAME" for each part of the
outline, an empty line, a line for each other part, and `end`. The emulator's runtime reads it too,
in device/cache.cpp.
"""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

STAMPS = ".crosswave-stamps"

_ANY_BOOT, _END = b"any", b"end"
# Linux starts to write a file to the disk after 30 seconds (vm.dirty_expire_centisecs).
_SURELY_ON_DISK_NS = 600 * 10**9


def take_stamps(folder: Path, names: Iterable[str]) -> bytes:
    outline, rest, newest = list[bytes](), list[bytes](), 0
    for name in names:
        status = (folder / name).lstat()
        is_outline = stat.S_ISDIR(status.st_mode) or name.count("/") < 2
        line = b"%d %d %s" % (status.st_size, status.st_ctime_ns, os.fsencode(name))
        (outline if is_outline else rest).append(line)
        newest = max(newest, status.st_ctime_ns)
    boot = _ANY_BOOT if time.time_ns() - newest > _SURELY_ON_DISK_NS else _this_boot()
    return b"\n".join([boot, *outline, b"", *rest, _END])


def save_stamps(folder: Path, stamps: bytes) -> None:
    """A file that is cut short has no `end` and counts for nothing, so it needs no draft."""
    with suppress(OSError):
        for path in _stamp_files(folder, to_write=True):
            with suppress(OSError):
                path.unlink(missing_ok=True)
                with path.open("xb") as file:
                    file.write(stamps)
                return


def is_unchanged(folder: Path, *, outline_only: bool = False) -> bool:
    """The outline is every folder, which shows a deletion, and the files of the top two levels."""
    with suppress(OSError):
        for path in _stamp_files(folder):
            with suppress(OSError, ValueError):
                if _match(folder, path.read_bytes(), outline_only):
                    return True
    return False


def _match(folder: Path, stamps: bytes, outline_only: bool) -> bool:
    outline, rest = stamps.split(b"\n\n")
    boot, *lines = outline.split(b"\n")
    if boot not in (_ANY_BOOT, _this_boot()) or not stamps.endswith(b"\n" + _END):
        return False
    if not outline_only:
        lines += rest.split(b"\n")[:-1]
    descriptor = os.open(folder, os.O_PATH)
    try:
        for line in lines:
            size, changed, name = line.split(b" ", 2)
            status = os.lstat(name, dir_fd=descriptor)
            if status.st_ctime_ns != int(changed) or status.st_size != int(size):
                return False
    finally:
        os.close(descriptor)
    return True


def _stamp_files(folder: Path, *, to_write: bool = False) -> Iterator[Path]:
    """In the entry, and for a cache that is read-only, in a temporary folder of the user's own."""
    yield folder / STAMPS
    entry = folder.stat()
    spare = Path(os.environ.get("TMPDIR") or "/tmp", f"crosswave-stamps-{os.getuid()}")
    if to_write:
        spare.mkdir(0o700, exist_ok=True)
    if spare.lstat().st_uid == os.getuid():
        yield spare / f"{entry.st_dev}-{entry.st_ino}"


@cache
def _this_boot() -> bytes:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_bytes().strip()
    except OSError:
        return b"unknown"
