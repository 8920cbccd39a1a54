"""Say what is wrong with the toolchain, or what a project uses that Crosswave lacks.

With a PROJECT, reads its sources and build files, with no compiler, and lists the headers,
libraries, names, PTX instructions and features that would stop its build.

Changes nothing unless --install is given. Exits 1 if something would stop a build or a run.
"""

import argparse
from collections.abc import Sequence
from operator import call
from pathlib import Path

from crosswave.build.shared_libraries import shared_folder
from crosswave.build.targeting import parse_targets
from crosswave.cli.arguments import add_release_option, command_parser
from crosswave.cli.terminal import Terminal, print_table
from crosswave.cli.views import readiness
from crosswave.cuda import cccl
from crosswave.cuda.capabilities import best_capability, named_capabilities
from crosswave.cuda.level import Release, parse_release
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.runtime_library import runtime_folder
from crosswave.gpus.processors import Processor
from crosswave.readiness.expressions import UNDEFINED, UNKNOWN, Macro, evaluate
from crosswave.readiness.project import examine_project
from crosswave.run.health import examine, processors_for
from crosswave.toolchain.amd_libraries import Supply, amd_libraries
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.locate import choose_toolchain, make_whole
from crosswave.toolchain.process import in_parallel
from crosswave.toolchain.runtimes import ready_runtime


def main(words: Sequence[str]) -> int:
    parser = command_parser("doctor", __doc__)
    parser.add_argument(
        "--install", action="store_true", help="first set up all that 'run' would on first use"
    )
    parser.add_argument(
        "project", metavar="PROJECT", nargs="*", type=Path, help="folders or files of source"
    )
    add_release_option(parser)
    group = parser.add_argument_group("AMD's runtime and libraries, where no ROCm is installed")
    group.add_argument(
        "--library", metavar="NAME", action="append", default=[], choices=amd_libraries(),
        help="with --install, download this one too, such as hipblas",
    )  # fmt: skip
    group.add_argument(
        "--target", metavar="ID[,ID...]", action="append", default=[],
        help="for these GPUs, in place of this machine's",
    )  # fmt: skip
    group = parser.add_argument_group("with a project")
    group.add_argument("--json", action="store_true", help="print the findings as JSON")
    group.add_argument(
        "-arch", metavar="sm_NN", default="",
        help="the compute capability that the build will ask for (default: sm_80)",
    )  # fmt: skip
    group.add_argument(
        "-D", dest="macros", metavar="NAME[=VALUE]", action="append", default=[], type=_defined,
        help="the build will define this macro",
    )  # fmt: skip
    group.add_argument(
        "-U", dest="macros", metavar="NAME", action="append", type=lambda name: (name, UNDEFINED),
        help="the build will not define this macro",
    )  # fmt: skip
    arguments = parser.parse_intermixed_args(words)
    if not arguments.project and (arguments.json or arguments.arch or arguments.macros):
        parser.error("--json, -arch, -D and -U need a PROJECT")
    if arguments.library and not arguments.install:
        parser.error("--library needs --install")
    release, targets = parse_release(arguments.cuda_version), parse_targets(arguments.target)
    if generic := [target for target in targets if target.processor.is_generic]:
        parser.error(f"--target must name the GPUs themselves, and {generic[0]} is a family")
    if arguments.library and not processors_for(targets):
        parser.error("this machine has no AMD GPU, so --library needs --target")
    if arguments.install:
        terminal = Terminal()
        toolchain = choose_toolchain()
        make_whole(toolchain, terminal)
        _install_for_gpus(arguments.library, processors_for(targets), toolchain)
        cccl.include_folder(release, terminal)
        in_parallel(
            call,
            [
                lambda: runtime_folder(toolchain, terminal),
                lambda: shared_folder(toolchain, release),
            ],
        )
    if arguments.project:
        return _examine_project(arguments, release)
    findings = list(examine(targets))
    print_table([(f.subject, ("" if f.healthy else "PROBLEM: ") + f.text) for f in findings])
    return 0 if all(finding.healthy for finding in findings) else 1


def _install_for_gpus(names: list[str], processors: list[Processor], toolchain: Toolchain) -> None:
    if names and toolchain.rocm:
        raise CrosswaveError(
            f"the ROCm in {toolchain.rocm} is in use, and its libraries are not downloaded",
            hint=f"install its package {names[0]}-dev, or set CROSSWAVE_TOOLCHAIN=private",
        )
    if processors:
        supply = Supply(processors, ready_runtime(processors, toolchain, Terminal()).version)
        for name in names:
            supply.fetch(amd_libraries()[name], Terminal())


def _defined(word: str) -> tuple[str, Macro]:
    name, equals, body = word.partition("=")
    return name, Macro(True, evaluate(body, lambda _: UNKNOWN) if equals else 1)


def _examine_project(arguments: argparse.Namespace, release: Release) -> int:
    capability = best_capability(named_capabilities(arguments.arch))
    report = examine_project(arguments.project, capability, release, dict(arguments.macros))
    if arguments.json:
        print(readiness.as_json(report, capability), end="")
    else:
        print(*readiness.as_text(report, capability), sep="\n")
    return int(any(finding.severity == "error" for finding in report.findings))
