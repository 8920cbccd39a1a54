"""The `crosswave` command."""

import argparse
import sys
from collections.abc import Sequence

from crosswave import __version__
from crosswave.cli import build, doctor, exec, gpus, run, toolkit
from crosswave.cli.terminal import guarded

_COMMANDS = {
    "run": run,
    "build": build,
    "exec": exec,
    "toolkit": toolkit,
    "gpus": gpus,
    "doctor": doctor,
}
_EXAMPLES = """\
examples:
  crosswave run --gpu rx580 -I Common matrixMul.cu -- -wA=320
  crosswave build app.cu --target gfx90a,gfx1100 -o app
  crosswave exec --gpu mi210 make test

'crosswave COMMAND --help' describes a command."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crosswave",
        description="Build CUDA programs for AMD GPUs; run them there, or on the CPU as that GPU.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"crosswave {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        # Only for the list in --help: each command parses its own words.
        commands.add_parser(name, help=(module.__doc__ or "").splitlines()[0])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in _COMMANDS:
        _parser().parse_args(words or ["--help"])
    return guarded(lambda: _COMMANDS[words[0]].main(words[1:]))
