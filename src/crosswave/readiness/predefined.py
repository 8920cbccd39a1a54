"""The macros that a build with Crosswave settles, whatever the project does."""

import re
from functools import cache

from crosswave.build.flags import cuda_macros
from crosswave.cuda import cccl, names
from crosswave.cuda.level import Release
from crosswave.readiness.expressions import UNDEFINED, Macro

_OF_EVERY_COMPILER = {"__linux__": 1, "__linux": 1, "__unix__": 1, "__x86_64__": 1, "true": 1}
_VERSION = re.compile(r"(CU|NV)\w*_VER")
# Other systems and compilers, and what only capabilities from 9.0 define.
_NEVER_DEFINED = re.compile(
    r"false|_{0,2}WIN(32|64)_{0,2}|_MSC_VER|__CYGWIN__|__MINGW(32|64)__|__APPLE__|__MACH__"
    r"|_{0,2}MACOSX|_{0,2}QNX_{0,2}|__ANDROID__|__aarch64__|__arm__|__powerpc(64)?__"
    r"|__HIP(CC|_DEVICE_COMPILE|_PLATFORM_(AMD|HCC))?__|__AMDGCN__|__gfx\w+__|__MUSA\w*__"
    r"|__CUDACC_RTC__|_NVHPC_CUDA|__NVCOMPILER\w*|__SYCL_DEVICE_ONLY__"
    r"|__CUDA_ARCH_(FEAT_\w+|HAS_FEATURE__|(FAMILY_)?SPECIFIC__)|__CUDA_HAS_ARCH_\w+"
    r"|_CG_HAS_CLUSTER_GROUP"
)


def predefined(name: str, capability: int, release: Release, *, is_device: bool) -> Macro | None:
    if name == "__CUDA_ARCH__":
        return Macro(True, 10 * capability) if is_device else UNDEFINED
    if _NEVER_DEFINED.fullmatch(name):
        return UNDEFINED
    value = _values(capability, release).get(name)
    return None if value is None else Macro(True, value)


@cache
def _values(capability: int, release: Release) -> dict[str, int]:
    values = {"__CUDACC__": 1, "__NVCC__": 1, **_OF_EVERY_COMPILER}
    values |= {name: int(value) for name, value in cuda_macros(capability, release).items()}
    for row in (row for table in names.LIBRARIES for row in names.rows(table, release)):
        if _VERSION.match(row.name) and (number := re.fullmatch(r"define (\d+)", row.declaration)):
            values[row.name] = int(number[1])
    values["CW_CUDA_VERSION"] = values["CUDA_VERSION"]
    major, minor, patch = cccl.version(release)
    values["CCCL_VERSION"] = 1_000_000 * major + 1000 * minor + patch
    values["CUB_VERSION"] = values["THRUST_VERSION"] = 100_000 * major + 100 * minor + patch
    for library in ("CCCL", "CUB", "THRUST"):
        values |= {f"{library}_MAJOR_VERSION": major, f"{library}_MINOR_VERSION": minor}
    return values
