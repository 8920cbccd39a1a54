"""Caches a build step under its command and the content of every file that it read."""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from crosswave.binary.debug_files import debug_root, is_intact
from crosswave.build.headers_seen import Search
from crosswave.toolchain.cache import (
    cache_root,
    digest,
    digest_files,
    ensure_folder,
    in_use,
    replacing,
)
from crosswave.toolchain.cache_manifests import is_whole
from crosswave.toolchain.files import scratch_folder

_MOST_RECORDS = 8  # Of one command: its results for different contents of the headers.
_OWN_CODE = ("build", "build/tables", "binary", "gpus", "toolchain")
_OWN_REWRITES = ("porting", "porting/dialect", "porting/ptx")
_OWN_CODE_FOR_IR = ("llvm", *(f"retarget/{n}" for n in ("", "passes", "ptx", "threads", "tiles")))


@dataclass(frozen=True)
class Product:
    """`inputs` may name files that are absent: the step must run again if one appears."""

    path: Path
    inputs: list[Path]
    log: str
    search: Search = field(default_factory=Search)
    debug_files: tuple[Path, ...] = ()


def cached_step(key: Iterable[str | bytes], make: Callable[[Path], Product]) -> Product:
    """The step's product, in the cache. `make` works in a scratch folder when there is none."""
    folder = in_use(cache_root() / "build" / digest(own_code(), *key))
    fingerprint = cache(_fingerprint)
    records = sorted(folder.glob("*.json"), reverse=True)
    if product := next(filter(None, (_look_up(path, fingerprint) for path in records)), None):
        return product

    started = time.time_ns()
    with scratch_folder() as scratch:
        made = make(scratch)
        stored = _stored(digest(made.path.read_bytes()))
        ensure_folder(stored.parent, lambda draft: shutil.copy(made.path, draft / stored.name))
        inputs = [path for path in made.inputs if not path.is_relative_to(scratch)]
    found = made.search.found()
    record = {
        "product": stored.parent.name,
        "inputs": {str(path): _fingerprint(str(path)) for path in inputs},
        "search": made.search,
        "found": found,
        "log": made.log,
        "debug_files": [str(path.relative_to(debug_root())) for path in made.debug_files],
    }
    # A file saved during the step may not be the file that the step read.
    seen = [*inputs, *map(Path, found)]
    if not any(path.exists() and path.stat().st_ctime_ns >= started for path in seen):
        folder.mkdir(exist_ok=True)
        with replacing(folder / f"{started}.json") as draft:
            draft.write_text(json.dumps(record))
    for old in records[_MOST_RECORDS - 1 :]:
        old.unlink(missing_ok=True)
    return Product(stored, inputs, made.log)


def changeable(paths: Iterable[Path]) -> list[Path]:
    """Without the headers in the cache, which never change under their names."""
    folders = [cache_root() / name for name in ("engines", "include", "precompiled", "toolchain")]
    forms = "|".join(re.escape(str(form)) for f in folders for form in (f, f.resolve()))
    fixed = re.compile(rf"{os.devnull}$|({forms})/[0-9a-f]{{12,}}/")
    return [path for path in dict.fromkeys(paths) if not fixed.match(str(path))]


def _stored(content: str) -> Path:
    return in_use(cache_root() / "build" / content) / "product"


def _look_up(record_path: Path, fingerprint: Callable[[str], str]) -> Product | None:
    try:
        record = json.loads(record_path.read_bytes())
    except (FileNotFoundError, ValueError):  # It is gone, cut short or has zero bytes.
        return None
    if (
        all(fingerprint(name) == then for name, then in record["inputs"].items())
        and Search(*record["search"]).found() == record["found"]
        and all(is_intact(debug_root() / name) for name in record["debug_files"])
        and is_whole((product := _stored(record["product"])).parent)
    ):
        return Product(product, list(map(Path, record["inputs"])), record["log"])
    return None


def _fingerprint(name: str) -> str:
    try:
        with Path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


@cache
def own_code() -> str:
    """Changes with the code of ours that makes products."""
    names = *_OWN_CODE, *_OWN_REWRITES, *_OWN_CODE_FOR_IR
    folders = [Path(__file__).parent.parent / name for name in names]
    return digest_files(p for f in folders for p in f.iterdir() if p.suffix in (".py", ".tsv"))
