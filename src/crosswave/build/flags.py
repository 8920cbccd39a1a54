"""The clang flags for one source file."""

from pathlib import Path

from crosswave.build.cuda_headers import cuda_include_folder
from crosswave.build.options import BuildOptions, Language
from crosswave.toolchain.layout import Toolchain

# What nvcc and g++ accept, and what programs written for them have come to rely on.
_CUDA_DIALECT = (
    "-fno-strict-aliasing",
    "-fno-strict-return",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-vla-cxx-extension",
    "-Wno-writable-strings",
    "-Wno-invalid-source-encoding",
    "-Wno-unused-result",
    "-Wno-unused-value",
    "-Wno-pass-failed",
    "-Wno-unknown-warning-option",
)
_SYSTEM_INCLUDES = ("/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include")


def user_include_folders(options: BuildOptions) -> list[Path]:
    """The user's folders, without NVIDIA's own: our headers take the place of those."""
    return [f for f in options.include_folders if not (f / "crt/host_config.h").exists()]


def user_flags(options: BuildOptions) -> list[str]:
    return [*options.preprocessor_flags, *(f"-I{f}" for f in user_include_folders(options))]


def source_flags(language: Language, options: BuildOptions, toolchain: Toolchain) -> list[str]:
    """The flags that the host pass and the device passes share, but for the user's own."""
    flags = [f"-O{options.optimization}", "-D__HIP_PLATFORM_AMD__"]
    if options.standard and ("++" in options.standard) == (language != Language.C):
        flags.append(f"-std={options.standard}")
    if language != Language.HIP:
        flags += ["-isystem", str(cuda_include_folder()), *_CUDA_DIALECT]
    flags += ["-idirafter", str(toolchain.include)]
    if toolchain.private:
        # After our own C library, so that the headers of the machine's other libraries are found.
        flags += [flag for folder in _SYSTEM_INCLUDES for flag in ("-idirafter", folder)]
    if language.has_device_code:
        flags += [f"--rocm-path={toolchain.root}", "-nogpulib"]
        flags.append(f"-mcode-object-version={toolchain.code_object_version}")
    return [*flags, "-x", "hip" if language.has_device_code else language.value]
