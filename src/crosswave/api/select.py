"""Chooses the file that a device can load."""

import os
from collections.abc import Iterable
from pathlib import Path

from crosswave.binary.selection import choose, examine
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.gpus.device_names import find_loader

PathName = str | os.PathLike[str]


def select(
    device: str,
    files: PathName | Iterable[PathName],
    *,
    rocm: str | None = None,
    abi: str | None = None,
) -> Path | None:
    """The one of `files` that `device` should load, or None.

    `device` is a target ID, a CL_DEVICE_NAME or a GPU's name. `rocm` is the runtime's version,
    by default the newest, and `abi` its loader: "hsa" (the default), "pal" or "mesa".
    """
    loader = find_loader(device, rocm and str(rocm), abi)
    paths = [files] if isinstance(files, str | os.PathLike) else files
    try:
        chosen = choose([examine(Path(path), loader) for path in paths])
    except OSError as error:
        place = Place(str(error.filename))
        raise CrosswaveError(f"cannot read it: {error.strerror}", place=place) from error
    return chosen.path if chosen else None
