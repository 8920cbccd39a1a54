"""The constants and types of `cuda.h`. include/crosswave/driver has its calls."""

import re
from collections.abc import Iterator
from pathlib import Path

from crosswave.gpus.tables import read_table
from crosswave.porting.names import TABLES

_TABLE = TABLES / "libraries/driver.tsv"
_RESULT = re.compile(r"CUDA_SUCCESS|CUDA_ERROR_\w+")
_VERSIONED = re.compile(r"(\w+?)(_v\d|_st|_enum|_v\d_st)?")
# What our headers declare themselves, as HIP's differ in their types or their numbers.
_DECLARED = re.compile(
    r"CU(result|deviceptr|(tex|surf)Object|memGenericAllocationHandle|streamCallback|linkState)"
    r"|CUjit_option|CUjitInputType|CU_JIT_(?!CACHE_OPTION)\w+|cudaError"
    r"|CUDA_(MEMCPY[23]D|RESOURCE_DESC|(KERNEL|MEMSET)_NODE_PARAMS)"
)


def inputs() -> list[Path]:
    return [Path(__file__), _TABLE]


def headers() -> Iterator[tuple[str, list[str]]]:
    """Each file's name and lines."""
    rows = [row for row in read_table(_TABLE) if not row["note"].startswith("needs")]
    names = {row["cuda"]: row["hip"] for row in rows}
    results = [
        f"X({name}, {hip})" for name, hip in names.items() if _RESULT.fullmatch(name) and hip
    ]
    lines = ["#undef CUDA_SUCCESS"]  # HIP's headers define it.
    lines += [" \\\n  ".join(["#define CW_DRIVER_ERRORS(X)", *results])]
    lines += [f"#define {name} {to}" for name, hip in names.items() if (to := _meaning(name, hip))]
    yield "crosswave/driver_names.h", lines


def _meaning(name: str, hip: str) -> str:
    """Empty for a name that is no macro."""
    versioned = _VERSIONED.fullmatch(name)
    assert versioned
    plain, suffix = versioned[1], versioned[2] or ""
    if name.startswith("cu") or _DECLARED.fullmatch(plain):
        return plain if re.fullmatch(r"_v\d", suffix) else ""
    return "" if _RESULT.fullmatch(name) else hip
