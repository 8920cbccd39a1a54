"""Build a CUDA or HIP program for AMD GPUs.

The program holds a code object for each target, and links AMD's runtime. It runs
on such a GPU, and anywhere else through 'crosswave run'.
"""

from collections.abc import Sequence
from pathlib import Path

from crosswave.build.options import parse_targets
from crosswave.build.outputs import check_output, deliver
from crosswave.build.program import build_program
from crosswave.cli import arguments
from crosswave.cli.terminal import Terminal


def main(words: Sequence[str]) -> int:
    usage = "%(prog)s [flags] FILE... --target ID[,ID...] [-o OUT]"
    parser = arguments.command_parser("build", __doc__, usage)
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path,
        help="sources (.cu, .hip, .cpp, .c), objects and libraries",
    )  # fmt: skip
    parser.add_argument(
        "--target", metavar="ID[,ID...]", action="append", required=True,
        help="target IDs such as gfx1100 or gfx90a:xnack-, or GPU names",
    )  # fmt: skip
    parser.add_argument(
        "-o", "--output", metavar="OUT", type=Path, default=Path("a.out"),
        help="the program to write (default: a.out)",
    )  # fmt: skip
    arguments.add_compiler_flags(parser)
    parsed = arguments.parse_compiler_words(parser, words)

    options = arguments.build_options(parsed, parse_targets(parsed.target))
    check_output(parsed.output, parsed.files, strict=True)
    deliver(build_program(parsed.files, options, Terminal()), parsed.output)
    return 0
