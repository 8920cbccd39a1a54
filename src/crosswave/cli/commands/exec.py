"""Run any command with Crosswave as its CUDA toolkit.

What the command builds with nvcc is built for the chosen GPU, and what it runs
runs there. For example: crosswave exec --gpu mi210 make test
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from crosswave.build.options import parse_warp
from crosswave.build.targeting import parse_targets
from crosswave.cli import arguments, checking
from crosswave.cli.terminal import Terminal
from crosswave.cuda.level import parse_release
from crosswave.diagnostics import CrosswaveError
from crosswave.run.launch import become
from crosswave.run.project import project_environment


def main(words: Sequence[str]) -> int:
    usage = "%(prog)s [--gpu NAME] [--count N] [--check] [options] COMMAND..."
    parser = arguments.command_parser("exec", __doc__, usage)
    arguments.add_destination_options(parser)
    parser.add_argument(
        "--target", metavar="ID[,ID...]", action="append", default=[],
        help="build for these GPUs as well",
    )  # fmt: skip
    arguments.add_warp_option(parser)
    arguments.add_release_option(parser)
    checking.add_check_options(parser)
    parser.add_argument(
        "command", metavar="COMMAND", nargs=argparse.REMAINDER, help="a program and its arguments"
    )
    parsed = parser.parse_args(words)
    command = parsed.command[1:] if parsed.command[:1] == ["--"] else parsed.command
    if not command:
        parser.error("name the command to run")
    checking.check_options(parser, parsed)

    terminal = Terminal()
    targets, warp = parse_targets(parsed.target), parse_warp(parsed.warp)
    release = parse_release(parsed.cuda_version)
    destination = checking.destination_for(parsed, terminal)
    environment = project_environment(destination, targets, warp, release, terminal, parsed.check)
    program = shutil.which(command[0], path=environment["PATH"])
    if program is None:
        raise CrosswaveError(
            f"cannot find the command '{command[0]}'",
            hint="a program in this folder is named as ./NAME; for shell syntax use sh -c '...'",
        )
    if not parsed.check:
        become(Path(program), command, environment)
    return checking.run_checked(Path(program), command, environment, destination, parsed)
