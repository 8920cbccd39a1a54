"""Writes each piece of device code to a file of its own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosswave.binary.device_code import DeviceCode
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.toolchain.cache import replacing

_SUFFIXES = {"code-object": "co", "bitcode": "bc", "spirv": "spv"}


def extract(codes: Sequence[DeviceCode], stem: str, folder: Path) -> Iterator[Path]:
    """Names are STEM.TARGET.co, with a number after the stem if a target occurs more than once."""
    labels = [re.sub(r"[^\w+-]", "_", code.target or "module", flags=re.ASCII) for code in codes]
    most = max(Counter(labels).values())
    seen: Counter[str] = Counter()
    paths = []
    for code, label in zip(codes, labels, strict=True):
        seen[label] += 1
        number = f".{seen[label]:0{len(str(most))}}" if most > 1 else ""
        paths.append(folder / f"{stem}{number}.{label[:64]}.{_SUFFIXES[code.kind]}")

    for code, path in zip(codes, paths, strict=True):
        if path.exists() and not _holds(path, code):
            raise CrosswaveError(
                "refusing to overwrite this file, which holds something else",
                hint="delete it, or give --extract another folder",
                place=Place(str(path)),
            )
    folder.mkdir(parents=True, exist_ok=True)
    for code, path in zip(codes, paths, strict=True):
        with replacing(path) as draft, draft.open("wb") as file:
            file.writelines(code.region.chunks("a code object"))
        yield path


def _holds(path: Path, code: DeviceCode) -> bool:
    if not path.is_file() or path.stat().st_size != code.size:
        return False
    with path.open("rb") as file:
        return all(file.read(len(chunk)) == chunk for chunk in code.region.chunks("a code object"))
