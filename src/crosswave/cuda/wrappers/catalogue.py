"""Which libraries there are, and the files that each is made from."""

import os
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from crosswave.cuda.headers import HAND_WRITTEN
from crosswave.cuda.level import DEFAULT_RELEASE, Release
from crosswave.gpus.tables import read_table, split_cell

SOURCES = Path(__file__).parent.with_name("libraries")
SHARED_HEADERS = SOURCES.parent.with_name("include")

_INCLUDE = re.compile(rb'#\s*include\s*"([^"]+)"')


@dataclass(frozen=True)
class CudaLibrary:
    """A row of libraries.tsv, which says what the fields mean."""

    name: str
    tables: tuple[str, ...]
    borrows: tuple[str, ...]
    soname: str
    version: str
    status: str
    invalid: str
    unsupported: str
    unknown: str
    symbols: str
    needs: tuple[str, ...]
    release: Release = DEFAULT_RELEASE

    @property
    def folder(self) -> Path:
        return SOURCES / self.name

    @property
    def link_names(self) -> list[str]:
        """As they follow -l. The first is the shared library."""
        more = ["cufft_static_nocallback"] if self.name == "cufft" else []
        return [self.name, f"{self.name}_static", *more]

    def headers(self) -> list[Path]:
        """The HIP side, which comes before NVIDIA's declarations."""
        mends = sorted(SOURCES.glob("mends/*.h"))
        return [SOURCES / "hip_side.h", *mends, self.folder / "library.h"]

    def hand_written(self) -> list[Path]:
        headers = sorted(path for path in self.folder.glob("*.h") if path.name != "library.h")
        return [*headers, *sorted(self.folder.glob("*.cpp"))]

    def loops(self) -> list[Path]:
        """Its own arithmetic, which is optimised, and sees CUDA's headers and not HIP's."""
        return sorted(self.folder.glob("loops/*.cpp"))

    def inputs(self) -> list[Path]:
        room = SOURCES.parent
        sources = [*self.headers(), *self.hand_written(), *SOURCES.glob("*.[ch]")]
        sources += self.folder.glob("loops/*")
        code = [*Path(__file__).parent.glob("*.py"), *room.glob("*.py")]
        tables = [p for n in (*self.tables, *self.borrows) for p in room.glob(f"tables/**/{n}.tsv")]
        rules = [*SOURCES.glob("*.tsv"), *self.folder.glob("*.tsv")]
        return [*_with_includes(sources), *code, *tables, *rules]


@cache
def cuda_libraries(release: Release = DEFAULT_RELEASE) -> dict[str, CudaLibrary]:
    lists = ("tables", "borrows", "needs")
    found = [
        CudaLibrary(**{k: split_cell(v) if k in lists else v for k, v in row.items()})  # type: ignore[arg-type]
        for row in read_table(SOURCES / "libraries.tsv")
    ]
    return {each.name: _as_in(release, each) for each in found if each.folder.is_dir()}


def _as_in(release: Release, library: CudaLibrary) -> CudaLibrary:
    for row in read_table(SOURCES / "sonames.tsv"):
        if (row["release"], row["name"]) == (release, library.name):
            library = replace(library, soname=row["soname"], version=row["soname"])
    return replace(library, release=release)


def _with_includes(sources: list[Path]) -> list[Path]:
    found, due = set[Path](), list(sources)
    while due:
        if (path := due.pop()) not in found:
            found.add(path)
            for name in map(os.fsdecode, _INCLUDE.findall(path.read_bytes())):
                folders = path.parent, SHARED_HEADERS, HAND_WRITTEN
                places = (Path(os.path.normpath(folder / name)) for folder in folders)
                due += [place for place in places if place.exists()][:1]
    return list(found)
