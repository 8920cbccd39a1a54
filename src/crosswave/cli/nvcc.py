"""usage: crosswave-nvcc [options] FILE...

Compile and link as NVIDIA's nvcc does, with its options, but for AMD GPUs.
-arch and -gencode choose __CUDA_ARCH__, and not the GPU. These are Crosswave's own:

  --offload-arch=ID[,ID...]  the GPUs to build for, by target ID or name
                             (default: CROSSWAVE_TARGETS, which 'crosswave exec' sets;
                             else this machine's AMD GPUs; else the one that 'run' emulates)
  --warp {32,native}         the lanes in a warp (default: CROSSWAVE_WARP, else 32)
  --cuda-version {12,13}     the release of CUDA (default: CROSSWAVE_CUDA_VERSION, else 12.9)
"""

import os
import sys
from collections.abc import Sequence
from itertools import pairwise

from crosswave import __version__
from crosswave.build.compiler_flags import read_invocation
from crosswave.build.driver import final_output
from crosswave.build.invocation import Invocation, Phase
from crosswave.build.nvcc_options import ASK_HOST, translate
from crosswave.build.options import Warp
from crosswave.build.toolkit import toolkit_folder
from crosswave.cli.compiler import quoted, run_compiler, with_targets
from crosswave.cli.terminal import Terminal, guarded
from crosswave.cuda.level import RELEASE_VARIABLE, Release, compute_capability, parse_release
from crosswave.run.destination import choose_destination
from crosswave.run.launch import become, program_environment
from crosswave.toolchain.host import find_host_compiler
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter


def main(argv: Sequence[str] | None = None) -> int:
    return guarded(lambda: _run(sys.argv[1:] if argv is None else argv))


def _run(words: Sequence[str]) -> int:
    flags = translate(words)
    if "--verbose" in flags or "-###" in flags:
        # Before any mistake is reported: CMake asks with a file that does not exist.
        Terminal().log(_settings(Warp.NATIVE if "native" in flags else Warp.CUDA, _release(flags)))
    if ASK_HOST in flags:
        print(_ask_host(flags), end="")
        return 0
    call = read_invocation(flags, cuda=True)
    if answers := [
        text for flag, text in _answers(call.options.release).items() if flag in call.switches
    ]:
        print(answers[0].rstrip())
        return 0
    call = with_targets(call)
    run_compiler(call)
    if call.phase == Phase.RUN and "-###" not in call.switches:
        _start(call)
    return 0


def _release(flags: Sequence[str]) -> Release:
    given = [flag.partition("=")[2] for flag in flags if flag.startswith("--cuda-version=")]
    return parse_release(given[-1] if given else os.environ.get(RELEASE_VARIABLE))


def _answers(release: Release) -> dict[str, str]:
    """Build systems match the first and the fourth line of the version by their words."""
    return {
        "--help": __doc__,
        "--version": "nvcc: NVIDIA (R) Cuda compiler driver\n"
        f"This is Crosswave {__version__} standing in for it. It builds for AMD GPUs.\n"
        "It is not NVIDIA's software.\n"
        f"Cuda compilation tools, release {release.short_version}, V{release.version}\n"
        f"Build crosswave_{__version__}",
        "--list-gpu-code": f"sm_{compute_capability()}",
        "--list-gpu-arch": f"compute_{compute_capability()}",
    }


def _ask_host(flags: Sequence[str]) -> str:
    """Like gcc, it then compiles nothing. Build systems name a file that does not exist."""
    questions = [word for flag, word in pairwise(flags) if flag == ASK_HOST]
    host = find_host_compiler(dict(pairwise(flags)).get("--host-compiler", ""))
    command = [str(host.path)] if host else ready_toolchain(Terminal()).compiler()
    if not host:  # Clang has only the one, which gives the full version.
        questions = [word.replace("-dumpfullversion", "-dumpversion") for word in questions]
    failure = f"the host compiler does not answer {' '.join(questions)}"
    return run_tool([*command, *questions], failure).text


def _settings(warp: Warp, release: Release) -> str:
    """The lines of nvcc's verbose output from which CMake learns about the toolkit."""
    toolchain = ready_toolchain(Terminal())
    toolkit = toolkit_folder(toolchain, warp, release)
    lines = [
        f"TOP={toolkit}",
        f"NVVMIR_LIBRARY_DIR={toolkit}/nvvm/libdevice",
        f"PATH={os.environ.get('PATH', '')}",
        f"INCLUDES={quoted(f'-I{toolkit}/include')}",
        f"LIBRARIES={quoted(f'-L{toolkit}/lib64')}",
        f"sources see -arch compute_{compute_capability()}",
    ]
    return "".join(f"#$ {line}\n" for line in lines)


def _start(call: Invocation) -> None:
    program, terminal = final_output(call).absolute(), Terminal()
    environment = dict(os.environ)
    if "CROSSWAVE_EMULATED_DEVICE" not in environment:
        destination = choose_destination(None, Reporter())
        if destination.emulated:
            destination = choose_destination(str(call.options.targets[0]), terminal)
        environment = program_environment(
            destination, terminal, program=program, release=call.options.release
        )
    become(program, [str(program), *call.run_arguments], environment)


if __name__ == "__main__":
    sys.exit(main())
