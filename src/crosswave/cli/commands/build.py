"""Build a CUDA or HIP program, or OpenCL kernels, for AMD GPUs.

A program holds a code object for each target, and links AMD's runtime. It runs
on such a GPU, and anywhere else through 'crosswave run'.

OpenCL C (.cl) gives a code object for clCreateProgramWithBinary. With several
targets, each gets a file named after OUT and the target, and the names are printed.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crosswave.build.opencl import compile_opencl
from crosswave.build.options import BuildOptions, CodeFormat, Ir, Language
from crosswave.build.outputs import check_output, deliver, output_for
from crosswave.build.program import build_program
from crosswave.build.sources import check_is_file
from crosswave.build.targeting import VERSIONS, choose_targets, for_runtime
from crosswave.cli import arguments
from crosswave.cli.terminal import Terminal
from crosswave.gpus.compatibility import Code, oldest_rocm
from crosswave.gpus.rocm import Rocm, parse_rocm
from crosswave.gpus.targets import Target
from crosswave.toolchain.locate import choose_toolchain, ready_toolchain
from crosswave.toolchain.process import in_parallel


def main(words: Sequence[str]) -> int:
    parser, terminal = _parser(), Terminal()
    # argparse has no way to say "any flag that starts so".
    opencl_flags = [word for word in words if word.startswith("-cl-")]
    parsed = arguments.parse_compiler_words(parser, [w for w in words if w not in opencl_flags])
    is_opencl = parsed.language == Language.OPENCL or (
        not parsed.language and all(path.suffix.lower() == ".cl" for path in parsed.files)
    )
    if opencl_flags and not is_opencl:
        parser.error(f"{opencl_flags[0]} is for OpenCL sources")
    if parsed.compress and is_opencl:
        parser.error("--compress is for programs: OpenCL loads only plain code objects")

    rocm = parse_rocm(parsed.rocm) if parsed.rocm else None
    # An installed ROCm is the runtime, unless another is named.
    installed = choose_toolchain()
    rocm = rocm or (None if installed.has_private_hip else Rocm(*installed.hip_version))
    ir = Ir.NONE if parsed.no_ir else Ir.OPTIMISED
    code_format = CodeFormat(
        parsed.wave, parsed.code_object_version, parsed.compress, ir, parsed.jit
    )
    if parsed.rocm and rocm:
        code_format = for_runtime(code_format, rocm)
    targets = choose_targets(parsed.target, code_format, rocm, terminal)
    if is_opencl and not parsed.code_object_version and not _has_generic(targets):
        # Drivers are often older than compilers, and version 6 only adds generic targets.
        code_format = replace(code_format, version=min(code_format.version or 5, 5))
    options = arguments.build_options(parsed, targets, code_format)

    if is_opencl:
        options = replace(options, device=replace(options.device, flags=tuple(opencl_flags)))
        _build_opencl(parsed.files, options, parsed.output, terminal)
    else:
        _build_program(parsed.files, options, rocm, parsed.output or Path("a.out"), terminal)
    return 0


def _parser() -> argparse.ArgumentParser:
    usage = "%(prog)s [flags] FILE... --target ID[,ID...] [-o OUT]"
    parser = arguments.command_parser("build", __doc__, usage)
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path,
        help="sources (.cu, .hip, .cpp, .c), objects and libraries; or OpenCL sources (.cl)",
    )  # fmt: skip
    parser.add_argument(
        "--target", metavar="ID[,ID...]", action="append", required=True,
        help="target IDs such as gfx1100 or gfx90a:xnack-, GPU names, families such as rdna3 or "
        "cdna, 'native' for this machine's GPUs, or 'all'",
    )  # fmt: skip
    parser.add_argument(
        "-o", "--output", metavar="OUT", type=Path,
        help="the file to write (default: a.out; for OpenCL, the source's name with .co)",
    )  # fmt: skip
    parser.add_argument(
        "--rocm", metavar="VERSION", help="build only what this release of ROCm can load"
    )
    parser.add_argument(
        "--code-object-version", type=int, choices=VERSIONS, default=0,
        help="the format of the device code (default: the newest that the runtime loads)",
    )  # fmt: skip
    parser.add_argument(
        "--compress", "--offload-compress", action="store_true", help="compress the device code"
    )
    parser.add_argument(
        "--no-ir", action="store_true",
        help="leave out the IR, which lets other machines emulate and retarget the program",
    )  # fmt: skip
    parser.add_argument(
        "--jit", action="store_true",
        help="leave out the machine code of CUDA files, and compile kernels as they are launched",
    )  # fmt: skip
    arguments.add_compiler_flags(parser)
    return parser


def _has_generic(targets: Sequence[Target]) -> bool:
    return any(target.processor.is_generic for target in targets)


def _build_program(
    files: Sequence[Path],
    options: BuildOptions,
    rocm: Rocm | None,
    output: Path,
    terminal: Terminal,
) -> None:
    check_output(output, files, strict=True)
    deliver(build_program(files, options, terminal, output), output)
    toolchain = choose_toolchain()
    linked = toolchain.runtime_version
    if rocm and rocm.major != linked.major:
        terminal.note(
            f"the device code suits ROCm {rocm}, but the host code needs the runtime of ROCm "
            f"{linked.major}, whose headers it was built with"
        )
    form = options.code_format
    version = form.version or toolchain.code_object_version
    needed = max(
        oldest_rocm(Code(t, version, compression=form.compression)) for t in options.targets
    )
    if needed > linked and not rocm:
        cure = f"; start it with 'crosswave run', or build it with --rocm {linked}"
        terminal.note(
            f"on a real GPU {output} needs ROCm {needed}, and the toolchain's runtime is {linked}"
            + (cure if _has_generic(options.targets) else "")
        )


def _build_opencl(
    files: Sequence[Path], options: BuildOptions, output: Path | None, terminal: Terminal
) -> None:
    usual = Path(files[0].name).with_suffix(".co")
    output = output / usual if output and output.is_dir() else output or usual
    several = len(options.targets) > 1
    outputs = {t: output_for(output, t) if several else output for t in options.targets}
    for path in files:
        check_is_file(path)
    for target, path in outputs.items():
        options.code_format.wave_size(target)
        check_output(path, files, strict=True)
    toolchain = ready_toolchain(terminal)
    products = in_parallel(lambda t: compile_opencl(files, t, options, toolchain), outputs)
    terminal.log("".join(dict.fromkeys(product.log for product in products)))
    for product, path in zip(products, outputs.values(), strict=True):
        deliver(product.path, path)
        if several:
            print(path)
