"""Keeps what a command or a running program uses from being deleted from the cache.

An entry's name starts with a hash, whose first digits number a byte of the lock file. A user holds
that byte shared, and whoever deletes the entry takes it alone. Linux drops a lock when the last
process that has inherited it ends. The emulator's runtime does the same, in device/cache.cpp.
"""

import fcntl
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_FLOCK = struct.Struct("hhqqi4x")  # Type, whence, start, length, process.
_DIGITS = 15
_LEDGER_BYTE = 16**_DIGITS
_HIGH_DESCRIPTOR = 100  # Clear of those that programs and shell scripts count on.


def lock_file(root: Path) -> Path:
    return root / "locks"


def hold(root: Path, entry: Path) -> None:
    """Until this process, and any program that it becomes, has ended."""
    with suppress(OSError):  # Nobody can delete from a cache that has no locks.
        _lock(_lasting_descriptor(root), _byte_of(entry), fcntl.F_RDLCK, fcntl.F_OFD_SETLKW)


@contextmanager
def alone_with_ledger(root: Path) -> Iterator[int]:
    """Waits for the turn to measure and to delete. Yields the descriptor for `if_unused`."""
    descriptor = _open(root, os.O_RDWR)
    try:
        _lock(descriptor, _LEDGER_BYTE, fcntl.F_WRLCK, fcntl.F_OFD_SETLKW)
        yield descriptor
    finally:
        with suppress(OSError):  # A child that another thread forked would keep the lock.
            _lock(descriptor, _LEDGER_BYTE, fcntl.F_UNLCK)
        os.close(descriptor)


@contextmanager
def if_unused(descriptor: int, entry: Path) -> Iterator[bool]:
    """Yields whether nobody holds the entry. If so, nobody can until the block ends."""
    try:
        _lock(descriptor, _byte_of(entry), fcntl.F_WRLCK)
        is_unused = True
    except (BlockingIOError, PermissionError):
        is_unused = False
    try:
        yield is_unused
    finally:
        _lock(descriptor, _byte_of(entry), fcntl.F_UNLCK)


@contextmanager
def alone_to_fill(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Waits for the turn to make or to repair a folder. That lock is a file beside it."""
    with folder.with_name(f"{folder.name}.lock").open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # A child that another thread forked would keep it.


def _byte_of(entry: Path) -> int:
    return int(entry.name[:_DIGITS], 16)


def _open(root: Path, access: int) -> int:
    root.mkdir(parents=True, exist_ok=True)
    return os.open(lock_file(root), access | os.O_CREAT, 0o666)


@cache
def _lasting_descriptor(root: Path) -> int:
    low = _open(root, os.O_RDONLY)
    try:
        return fcntl.fcntl(low, fcntl.F_DUPFD, _HIGH_DESCRIPTOR)
    finally:
        os.close(low)


def _lock(descriptor: int, byte: int, kind: int, command: int = fcntl.F_OFD_SETLK) -> None:
    fcntl.fcntl(descriptor, command, _FLOCK.pack(kind, os.SEEK_SET, byte, 1, 0))
