"""The program that `run` and `compare` are given: sources to build, or one that is built."""

import argparse
from dataclasses import replace
from pathlib import Path

from crosswave.build.options import CodeFormat, Ir
from crosswave.build.program import build_program, is_binary
from crosswave.build.sources import check_is_file, is_linker_input
from crosswave.cli.arguments import build_options
from crosswave.gpus.targets import Target
from crosswave.toolchain.reporter import Reporter


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path,
        help="sources (.cu, .hip, .cpp, .c), objects and libraries; or one built program",
    )  # fmt: skip


def is_built(path: Path) -> bool:
    return is_binary(path) and not is_linker_input(path)


def check_files(parser: argparse.ArgumentParser, parsed: argparse.Namespace) -> None:
    for path in parsed.files:
        check_is_file(path)
    if is_built(parsed.files[0]) and len(parsed.files) > 1:
        parser.error(f"{parsed.files[0]} is a built program; its arguments go after '--'")


def program_from(
    parsed: argparse.Namespace, targets: tuple[Target, ...], reporter: Reporter, with_lines: bool
) -> tuple[Path, str]:
    """The file to run, and the name that it runs under."""
    first: Path = parsed.files[0]
    if is_built(first):
        return first.absolute(), str(first)
    # This program stays in the cache, so it need hide nothing.
    options = build_options(parsed, targets, CodeFormat(parsed.wave, ir=Ir.ORIGINAL))
    if with_lines:
        host, device = (replace(side, lines=True) for side in (options.host, options.device))
        options = replace(options, host=host, device=device)
    # Programs look for their data beside argv[0], so it is where a build would put them.
    return build_program(parsed.files, options, reporter), str(first.with_suffix(""))
