"""The clang flags for one source file."""

import os
from collections.abc import Iterable
from pathlib import Path

from crosswave.build.options import BuildOptions, Language
from crosswave.cuda import cccl
from crosswave.cuda.headers import include_folder
from crosswave.cuda.level import Release
from crosswave.gpus.targets import Target
from crosswave.retarget.device_library import SHARED_HEADERS
from crosswave.toolchain import flat_offsets
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.layout import TOOLKIT_MARKER, Toolchain
from crosswave.toolchain.maths_libraries import STAND_INS

# What nvcc and gcc accept, and what programs written for them have come to rely on.
_CUDA_DIALECT = ("-fno-strict-aliasing", "-fno-strict-return")
_CUDA_LENIENCE = (
    "-Wno-address-of-temporary",
    "-Wno-cuda-compat",
    "-Wno-increment-bool",
    "-Wno-c++11-narrowing",
    "-Wno-c++14-extensions",
    "-Wno-c++17-extensions",
    "-Wno-dynamic-exception-spec",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-deprecated-literal-operator",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-invalid-constexpr",
    "-Wno-invalid-specialization",
    "-Wno-vla-cxx-extension",
    "-Wno-writable-strings",
    "-Wno-invalid-source-encoding",
    "-Wno-unused-result",
    "-Wno-unused-value",
    "-Wno-unknown-pragmas",
    "-Wno-pass-failed",
    "-Wno-error=non-pod-varargs",
    "-Wno-error=return-mismatch",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-function-pointer-types",
)
# Flags meant for gcc, or for the other side, are no fault of the user's.
_QUIET = (
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
    "-Wno-unused-command-line-argument",
    "-Wno-option-ignored",
)
_OLDER_THAN_HEADERS = {"98", "03", "0x", "11"}
_CUDA_FRONT_END = (
    "-nocudainc",
    "-nocudalib",
    "--no-offload-new-driver",
    "-Wno-unknown-cuda-version",
    # The machine may have NVIDIA's toolkit, which must have no say.
    f"--cuda-path={os.devnull}",
    # Without this, clang would launch kernels as CUDA did before version 9.2.
    *("-Xclang", "-target-sdk-version=12.6"),
    *("-Xclang", "-fcuda-allow-variadic-functions"),
    "-D__CUDACC__",
    "-D__NVCC__",
    "-D__CUDACC_EXTENDED_LAMBDA__",
    "-D__CUDACC_RELAXED_CONSTEXPR__",
)


def header_folders(language: Language, options: BuildOptions) -> dict[str, list[Path]]:
    """The user's folders by clang's flag, in the order of search, with the environment's."""
    variable = "C_INCLUDE_PATH" if language == Language.C else "CPLUS_INCLUDE_PATH"
    return {
        "-iquote": _outside_toolkits(options.quote_folders),
        "-I": _outside_toolkits([*options.include_folders, *_listed_in("CPATH")]),
        "-isystem": _outside_toolkits([*options.system_folders, *_listed_in(variable)]),
    }


def _listed_in(variable: str) -> list[Path]:
    value = os.environ.get(variable)
    return list(map(Path, value.split(os.pathsep))) if value else []


def _outside_toolkits(folders: Iterable[Path]) -> list[Path]:
    """Our headers take the place of NVIDIA's, and of the copies that we make for gcc."""
    markers = ("crt/host_config.h", "../crt/host_config.h", TOOLKIT_MARKER)
    return [f for f in folders if not any(os.path.exists(f / marker) for marker in markers)]  # noqa: PTH110


def user_flags(language: Language, options: BuildOptions) -> list[str]:
    """The flags that a precompiled header can be loaded under, though it was not made with them."""
    flags = [*options.preprocessor_flags, *options.warning_flags, *_QUIET]
    for flag, folders in header_folders(language, options).items():
        flags += [word for folder in folders for word in (flag, str(folder))]
    if language == Language.HIP:  # Last, so that a ported project's own copies come first.
        flags += ["-idirafter", str(SHARED_HEADERS)]
    flags += [word for header in options.pre_includes for word in ("-include", header)]
    return flags if language in (Language.HIP, Language.OPENCL) else [*flags, *_CUDA_LENIENCE]


def language_flags(language: Language, options: BuildOptions, toolchain: Toolchain) -> list[str]:
    """The flags that the host pass and the device passes share."""
    flags = _standard_flags(language, options.standard)
    if language != Language.HIP:
        flags += ["-isystem", str(include_folder(options.release))]
        flags += ["-isystem", str(cccl.place(options.release))]
        flags += _CUDA_DIALECT
    if not language.has_device_code:
        flags += ["-isystem", str(Path(__file__).with_name("hip_platform"))]
    flags += [*toolchain.header_flags(), "-idirafter", str(STAND_INS), *_neutral_paths(toolchain)]
    if not language.has_device_code:
        return [*flags, "-x", language.value]
    # With C++20's modules on, clang 20 takes the host and device forms of a precompiled function
    # for two definitions of one.
    flags += ["-Xclang", "-fno-cxx-modules", *["-fgpu-rdc"] * options.relocatable]
    return flags + (
        _cuda_flags(options) if language == Language.CUDA else _hip_flags(options, toolchain)
    )


def cuda_macros(capability: int, release: Release) -> dict[str, str]:
    major, minor, build = release.version.split(".")
    return {
        "__CUDACC_VER_MAJOR__": major,
        "__CUDACC_VER_MINOR__": minor,
        "__CUDACC_VER_BUILD__": build,
        "__CUDACC_DEVICE_ATOMIC_BUILTINS__": "1",
        "__CUDA_API_VER_MAJOR__": major,
        "__CUDA_API_VER_MINOR__": minor,
        "__CUDA_ARCH_LIST__": str(10 * capability),
    }


def _cuda_flags(options: BuildOptions) -> list[str]:
    macros = cuda_macros(options.capability, options.release)
    if options.relocatable:
        macros["__CUDACC_RDC__"] = "1"
    if options.device.debug and options.device.optimization == "0":
        macros["__CUDACC_DEBUG__"] = "1"  # That is -G, without -dopt.
    flags = [*_CUDA_FRONT_END, *(f"-D{name}={value}" for name, value in macros.items())]
    return [*flags, f"--cuda-gpu-arch=sm_{options.capability}", "-x", "cuda"]


def _hip_flags(options: BuildOptions, toolchain: Toolchain) -> list[str]:
    flags = ["-D__HIP_PLATFORM_AMD__", f"--rocm-path={toolchain.hip_root}", "-nogpulib"]
    flags += toolchain.code_object_flags(options.code_format.version)
    macros = {flag.partition("=")[0] for flag in options.preprocessor_flags}
    if "-DCUDA_API_PER_THREAD_DEFAULT_STREAM" in macros:
        flags.append("-fgpu-default-stream=per-thread")
    return [*flags, "-x", "hip"]


def _neutral_paths(toolchain: Toolchain) -> list[str]:
    """Keeps the builder's home out of `__FILE__` in our headers and AMD's, as in an `assert`."""
    folders = {cache_root(), cache_root().resolve(), SHARED_HEADERS.parent, toolchain.hip_root}
    return [f"-fmacro-prefix-map={folder}/=crosswave/" for folder in sorted(folders)]


def _standard_flags(language: Language, standard: str) -> list[str]:
    family, is_cxx, year = standard.partition("++")
    if not standard or language == Language.ASSEMBLY or bool(is_cxx) == (language == Language.C):
        return []
    if language == Language.CUDA and year in _OLDER_THAN_HEADERS:
        return [f"-std={family}++14"]
    return [f"-std={standard}"]


def host_flags(language: Language, options: BuildOptions) -> list[str]:
    # Always position-independent: any linker may get the object, for a program or a library.
    flags = [f"-O{options.host.optimization}", "-fPIC", *options.host.flags]
    if language == Language.CUDA and options.has_native_warp:
        flags.append("-DCW_WAVE_LANES=64")
    return [*flags, "--cuda-host-only"] if language.has_device_code else flags


def nvvm_flags(lanes: int, options: BuildOptions) -> list[str]:
    """For CUDA's device code. `lanes` is 0, unless a warp is a whole wave."""
    flags = ["--cuda-device-only", "--cuda-feature=+ptx87", "-ffp-contract=fast-honor-pragmas"]
    flags.append("-fno-strict-float-cast-overflow")  # See retarget/passes/arithmetic.py.
    # A function that shuffles may be passed a value that only the sending lane has set.
    flags += ["-Xclang", "-no-enable-noundef-analysis"]
    flags += ["-Xclang", "-dwarf-version=5"]  # For NVIDIA's tools, clang would write version 2.
    flags += [f"-DCW_WAVE_LANES={lanes}"] if lanes else []
    return [*flags, f"-O{options.device.optimization}", *options.device.flags]


def amdgcn_flags(target: Target, options: BuildOptions) -> list[str]:
    flags = [f"--offload-arch={target}", "--cuda-device-only", "--no-gpu-bundle-output"]
    flags += flat_offsets.FLAGS
    if wide := options.code_format.wave_flags(target):
        flags += [*wide, "-isystem", str(Path(__file__).with_name("wave64"))]
    return [*flags, f"-O{options.device.optimization}", *options.device.flags]


def as_operand(path: Path) -> str:
    """Keeps clang from reading a file's name as an option or a response file."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)
