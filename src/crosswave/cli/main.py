"""The `crosswave` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from crosswave import __version__
from crosswave.cli.terminal import guarded

_COMMANDS = sorted(path.stem for path in Path(__file__).parent.glob("commands/[a-z]*.py"))
_EXAMPLES = """\
examples:
  crosswave run --gpu rx580 -I Common matrixMul.cu -- -wA=320
  crosswave build app.cu --target gfx90a,gfx1100 -o app
  crosswave exec --gpu mi210 make test

'crosswave COMMAND --help' describes a command."""


def _command(name: str) -> ModuleType:
    """Imported on demand, so that no command waits for another's libraries."""
    return import_module(f"crosswave.cli.commands.{name}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crosswave",
        description="Build CUDA programs for AMD GPUs; run them there, or on the CPU as that GPU.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"crosswave {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMANDS:
        # Only for the list in --help: each command parses its own words.
        commands.add_parser(name, help=(_command(name).__doc__ or "").splitlines()[0])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in _COMMANDS:
        _parser().parse_args(words or ["--help"])
    return guarded(lambda: int(_command(words[0]).main(words[1:])))
