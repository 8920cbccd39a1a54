"""Says which of CUDA's headers, libraries and names are lacking, in the words of a failed build."""

import re
from functools import cache
from typing import NamedTuple

from crosswave.build import blockers
from crosswave.build.libraries import EMPTY_LIBRARIES
from crosswave.cuda import cccl, names
from crosswave.cuda.advice import way_forward
from crosswave.cuda.declarations import Function
from crosswave.cuda.generated_headers import HEADERS
from crosswave.cuda.headers import HAND_WRITTEN
from crosswave.cuda.level import Release
from crosswave.cuda.wrappers.catalogue import cuda_libraries
from crosswave.gpus.tables import read_table
from crosswave.porting.build_files.toolkit import libraries
from crosswave.porting.names import TABLES, headers
from crosswave.porting.source import Source
from crosswave.porting.vocabulary import header_key

CCCL_FOLDERS = ("cub/", "thrust/", "cuda/", "nv/")

_OUR_FOLDERS = ("cooperative_groups/", "crt/", "nvtx3/")
# The libraries that can only be ported.
_OTHER_TABLES = ("cudnn", "cusparselt", "cutensor")
_PREFIXED = re.compile(r"cu|CU|nccl|NCCL|nv|NV")
_TITLES = {
    "runtime": "the runtime API",
    "driver": "the driver API",
    "cublaslt": "cuBLASLt",
    "nccl": "NCCL",
    **{
        t.lower(): t for t in ("NVRTC", "NVML", "cuBLAS", "cuFFT", "cuRAND", "cuSOLVER", "cuSPARSE")
    },
}
_LEAVE_OUT = "leave it out under #ifndef CW_CUDA_VERSION"


class Gap(NamedTuple):
    code: str
    message: str
    hint: str


def header_gap(name: str, release: Release) -> Gap | None:
    """None for a header that is supplied, or is not known to be NVIDIA's."""
    if name in _supplied_headers():
        return None
    if name.startswith(CCCL_FOLDERS):
        # CCCL has no other headers in `cuda` with a suffix, and projects have such a folder too.
        if not cccl.place(release).is_dir() or re.fullmatch(r"(cuda|nv)/[^_].*\.\w+", name):
            return None
        if name in _cccl_headers(release):
            return None
    elif not name.startswith(_OUR_FOLDERS) and header_key(name) not in _unsupplied_headers():
        return None
    if found := blockers.for_header(name):
        return Gap("library", *found)
    return Gap("header", f"the header {name} is not supplied", _LEAVE_OUT)


@cache
def _supplied_headers() -> frozenset[str]:
    written = (str(path.relative_to(HAND_WRITTEN)) for path in HAND_WRITTEN.rglob("*"))
    return frozenset([*written, *(row["name"] for row in read_table(HEADERS)), "curand_precalc.h"])


@cache
def _cccl_headers(release: Release) -> frozenset[str]:
    folder = cccl.place(release)
    return frozenset(str(path.relative_to(folder)) for path in folder.rglob("*"))


@cache
def _unsupplied_headers() -> frozenset[str]:
    known = [row["cuda"] for row in read_table(TABLES / "libraries/index/headers.tsv")]
    known += [header.name for header in headers()]
    return frozenset(map(header_key, known)).difference(map(header_key, _supplied_headers()))


def library_gap(name: str) -> Gap | None:
    """`name` is as it follows -l."""
    library = libraries().get(name)
    ours = (other for each in cuda_libraries().values() for other in each.link_names)
    if not library or library.hip == "=" or name in ours or f"lib{name}.a" in EMPTY_LIBRARIES:
        return None
    if found := blockers.for_library(name):
        return Gap("library", *found)
    message = f"the library lib{name.removesuffix('_static')} is not supplied"
    return Gap("library", message, "turn off the part of the build that links it")


@cache
def lacking_names(release: Release) -> frozenset[bytes]:
    """Those that no header declares, and the functions that nothing serves."""
    # cuRAND's names for kernels are all hand-written, some of them by macros.
    rows = [
        row for table in names.LIBRARIES if table != "curand" for row in names.rows(table, release)
    ]
    for table in _OTHER_TABLES:
        rows += names.read_rows(TABLES / f"libraries/{table}.tsv")
    undeclared = {row.name for row in rows if _PREFIXED.match(row.name)}
    undeclared -= {row.name for row in rows if row.declaration}
    undeclared -= {row["guard"] for row in read_table(HEADERS)}
    records = " ".join(row.declaration for row in rows if "{" in row.declaration)
    undeclared -= set(re.findall(r"\w+", records))  # A member has a row too.
    lacking = set(map(str.encode, undeclared))
    for path in filter(lambda path: path.is_file(), HAND_WRITTEN.rglob("*")):
        lacking -= Source(path.read_bytes()).words
    newer = (name for name, first in names.later_names().items() if first > release)
    later = (row.name for row in names.rows(names.LATER_CAPABILITIES))
    return frozenset(lacking.union(map(str.encode, [*_unserved(release), *later, *newer])))


@cache
def _unserved(release: Release) -> dict[str, Function]:
    """The legacy cuBLAS is left out, as cublas_v2.h gives its names other meanings."""
    tables = (table for table in names.LIBRARIES if table != "cublas_legacy")
    functions = (f for table in tables for f in names.library(table, release).functions.values())
    return {name: f for f in functions if not f.served for name in (f.name, *f.aliases)}


def is_declared(name: str, release: Release) -> bool:
    """Then only a call that reaches machine code fails."""
    return name in _unserved(release)


@cache
def name_gap(name: str, release: Release) -> Gap:
    """For one of `lacking_names`."""
    if (first := names.later_names().get(name)) and first > release:
        return Gap("name", f"a part of CUDA {first} is used", blockers.way_to(first))
    if found := blockers.for_name(name):
        if "compute capability" in found.what:
            return Gap("capability", *found)
        return Gap("library", *found)
    function = _unserved(release).get(name)
    hint = way_forward(function) if function else _LEAVE_OUT
    table = next(
        (t for t in names.LIBRARIES if any(r.name == name for r in names.rows(t, release))), ""
    )
    return Gap("name", f"a part of {_TITLES.get(table, 'CUDA')} is not supplied", hint)
