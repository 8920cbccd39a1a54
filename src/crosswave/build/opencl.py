"""Compiles OpenCL C ahead of time, into a code object for `clCreateProgramWithBinary`."""

from collections.abc import Sequence
from pathlib import Path

from crosswave.build import flags
from crosswave.build.device_code import DeviceIr, finish_code_object, frontend_flags
from crosswave.build.headers_seen import search_of
from crosswave.build.messages import merge_logs
from crosswave.build.options import BuildOptions, Language
from crosswave.build.sources import read_content
from crosswave.build.steps import Product, cached_step, changeable
from crosswave.gpus.targets import Target
from crosswave.toolchain import flat_offsets
from crosswave.toolchain.cache import digest
from crosswave.toolchain.dependency_files import dependency_flags, read_dependency_file
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

# What AMD's runtime gives its own compiler.
_RUNTIME_FLAGS = ("-cl-kernel-arg-info", "-D__OPENCL_VERSION__=200", "-D__IMAGE_SUPPORT__=1")
_USUAL_STANDARD = "CL1.2"  # As the specification has it.
# The optimiser turns printf into calls of this, after the library's unused parts are cut.
_KEEPS_PRINTF = b"""global char* __printf_alloc(uint);
__attribute__((used)) static global char* __keep(uint __n) { return __printf_alloc(__n); }"""


def compile_opencl(
    sources: Sequence[Path], target: Target, options: BuildOptions, toolchain: Toolchain
) -> Product:
    """One code object with the kernels of all the sources."""
    command = _frontend(target, options, toolchain)
    failure = f"cannot compile {', '.join(map(str, sources))} for {target}"

    def make(scratch: Path) -> Product:
        parts = [scratch / f"{index}.bc" for index in range(len(sources))]
        logs, read = [], list(sources)
        for source, part in zip(sources, parts, strict=True):
            listing = part.with_suffix(".d")
            words = [flags.as_operand(source), "-o", str(part), *dependency_flags(listing)]
            logs.append(run_tool([*command, *words], failure).log)
            read += read_dependency_file(listing)
        if any(b"printf" in part.read_bytes() for part in parts):
            parts.append(scratch / "printf.bc")
            run_tool([*command, "-w", "-", "-o", parts[-1]], failure, stdin=_KEEPS_PRINTF)
        linked = parts[0]
        if len(parts) > 1:
            linked = scratch / "linked.bc"
            run_tool([toolchain.tool("llvm-link"), *parts, "-o", linked], failure)
        form = options.device, options.code_format
        inputs = changeable(read)
        identity = digest(repr(options), *map(str, inputs), *map(Path.read_bytes, inputs))
        finished = finish_code_object(DeviceIr(linked, identity), target, *form, toolchain, failure)
        output = scratch / "code_object"
        output.write_bytes(finished.data)
        log, search = merge_logs([*logs, finished.log]), search_of(read, inputs, folders)
        return Product(output, inputs, log, search, finished.debug_files)

    folders = [f for fs in flags.header_folders(Language.OPENCL, options).values() for f in fs]
    key = [toolchain.identity, str(Path.cwd()), *command, *map(str, sources)]
    return cached_step([*key, *map(read_content, sources)], make)


def _frontend(target: Target, options: BuildOptions, toolchain: Toolchain) -> list[str]:
    command = [*toolchain.compiler("clang"), "--target=amdgcn-amd-amdhsa", f"-mcpu={target}"]
    command += [*toolchain.code_object_flags(options.code_format.version), "-nogpulib"]
    command += [*options.code_format.wave_flags(target), f"-O{options.device.optimization}"]
    command += flat_offsets.FLAGS
    # The built-in functions are a thin layer over the libraries that HIP uses too. With that layer
    # in it, the embedded IR needs nothing that a HIP program's does not.
    library = toolchain.bitcode / "opencl.bc"
    command += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
    command += [*_RUNTIME_FLAGS, f"-cl-std={options.standard or _USUAL_STANDARD}"]
    command += [*options.device.flags, *flags.user_flags(Language.OPENCL, options)]
    return [*command, *frontend_flags(options.device), "-x", "cl"]
