"""Downloads a pinned package and checks its hash."""

import hashlib
import http.client
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path

from crosswave.toolchain.cache import replacing
from crosswave.toolchain.install import DownloadError
from crosswave.toolchain.packages import MIRROR_VARIABLES, Package, addresses

_TIMEOUT_SECONDS = 60
_TRIES = 3


class _BadTransferError(Exception):
    """The server answered, but not with the pinned bytes."""


def download(package: Package, folder: Path, advance: Callable[[int], object]) -> Path:
    """The package's file in `folder`. One that an interrupted install left there is reused."""
    path = folder / package.file_name
    if path.is_file() and _sha256(path) == package.sha256:
        advance(package.size)
        return path
    failures = []
    for address in addresses(package):
        for tries_left in reversed(range(_TRIES)):
            try:
                _fetch(address, package, path, advance)
            except (_BadTransferError, ConnectionResetError, http.client.HTTPException) as error:
                if tries_left:
                    continue
                failures.append(f"{address}: {error}")
            except (urllib.error.URLError, TimeoutError, ValueError) as error:
                failures.append(f"{address}: {getattr(error, 'reason', error)}")
            else:
                return path
            break
    raise DownloadError(
        "\n    ".join([f"cannot download {package.file_name}", *failures]),
        hint="the first command needs the network, once: check the connection and https_proxy, "
        f"or set {MIRROR_VARIABLES[package.source]} to a mirror of {package.source}",
    )


def _fetch(address: str, package: Package, path: Path, advance: Callable[[int], object]) -> None:
    received = 0
    request = urllib.request.Request(address, headers={"User-Agent": "crosswave"})
    try:
        with replacing(path) as draft:
            with (
                urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response,
                draft.open("wb") as file,
            ):
                while received <= package.size and (chunk := response.read(1 << 18)):
                    file.write(chunk)
                    received += len(chunk)
                    advance(len(chunk))
            if _sha256(draft) != package.sha256:
                raise _BadTransferError("the file does not have the pinned SHA-256 hash")
    except Exception:
        advance(-received)
        raise


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
