"""The folder of CUDA's headers: generated ones, hand-written ones, and the shared ones."""

import shutil
from functools import cache, partial
from pathlib import Path

from crosswave.cuda.level import DEFAULT_RELEASE, Release
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder

_ROOM = Path(__file__).parent
HAND_WRITTEN = _ROOM / "include"
SHARED = _ROOM.parent / "include"

_MAKERS = (
    *("advice", "c_text", "c_types", "declarations", "generated_headers", "headers"),
    *("jump_tables", "level", "names"),
)


def include_folder(release: Release = DEFAULT_RELEASE) -> Path:
    folder = cache_root() / "include" / digest(_key(), release)
    return ensure_folder(folder, partial(_write_headers, release))


@cache
def _key() -> str:
    inputs = [_ROOM / "headers.tsv", *(_ROOM / f"{module}.py" for module in _MAKERS)]
    inputs += [*_ROOM.glob("tables/**/*.tsv"), *SHARED.rglob("*.h")]
    return digest_files([*inputs, *filter(Path.is_file, HAND_WRITTEN.rglob("*"))])


def _write_headers(release: Release, folder: Path) -> None:
    from crosswave.cuda.generated_headers import generated_headers  # Most builds never need it.

    for name, text in generated_headers(release):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    for tree in (SHARED, HAND_WRITTEN):
        shutil.copytree(tree, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
