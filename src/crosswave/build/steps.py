"""Caches a build step under its command and the content of every file that it read."""

import hashlib
import json
import os
import random
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crosswave.toolchain.cache import cache_root, digest, digest_files, replacing, trim

_RECORD_VERSION = 1
_LIMIT_BYTES = 2 << 30
_TRIM_ONE_IN = 64  # Measuring the cache takes longer than a small step does.


@dataclass(frozen=True)
class Product:
    """`inputs` may name files that are absent: the step must run again if one appears."""

    path: Path
    inputs: list[Path]
    log: str


def cached_step(key: Iterable[str | bytes], make: Callable[[Path], Product]) -> Product:
    """The step's product, in the cache. `make` works in a scratch folder when there is none."""
    folder = cache_root() / "build" / digest(_own_code(), str(_RECORD_VERSION), *key)
    record_path = folder / "record.json"
    if product := _look_up(record_path):
        os.utime(folder)
        return product

    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    if random.randrange(_TRIM_ONE_IN) == 0:
        trim(folder.parent, _LIMIT_BYTES)
    started = time.time_ns()
    with tempfile.TemporaryDirectory(prefix="crosswave-") as scratch:
        made = make(Path(scratch))
        stored = folder / digest(made.path.read_bytes())
        with replacing(stored) as draft:
            shutil.copy(made.path, draft)
        inputs = [path for path in made.inputs if not path.is_relative_to(scratch)]
    record = {
        "version": _RECORD_VERSION,
        "product": stored.name,
        "inputs": {str(path): _fingerprint(path) for path in inputs},
        "log": made.log,
    }
    # A file saved during the step may not be the file that the step read.
    if not any(path.exists() and path.stat().st_ctime_ns >= started for path in inputs):
        with replacing(record_path) as draft:
            draft.write_text(json.dumps(record))
    return Product(stored, inputs, made.log)


def dependency_flags(listing: Path) -> list[str]:
    # The driver drops -MD from a device pass, which may read headers that the host pass does not.
    flags = ["-dependency-file", str(listing), "-MT", "out", "-sys-header-deps"]
    return [word for flag in flags for word in ("-Xclang", flag)]


def read_dependency_file(path: Path) -> list[Path]:
    """The prerequisites of the first rule in a file that clang or lld wrote for make."""
    rule = os.fsdecode(path.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    words = re.findall(r"(?:\\[ #]|\S)+", rule.partition(": ")[2])
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return list(map(Path, dict.fromkeys(names)))


def _look_up(record_path: Path) -> Product | None:
    try:
        record = json.loads(record_path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    product = record_path.with_name(record["product"])
    inputs = {Path(name): fingerprint for name, fingerprint in record["inputs"].items()}
    if product.is_file() and all(_fingerprint(path) == then for path, then in inputs.items()):
        return Product(product, list(inputs), record["log"])
    return None


def _fingerprint(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


@cache
def _own_code() -> str:
    package = Path(__file__).parent.parent
    rooms = ("build", "porting", "binary", "toolchain")
    return digest_files(path for room in rooms for path in (package / room).glob("*.py"))
