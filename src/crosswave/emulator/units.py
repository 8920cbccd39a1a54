"""Compiles several of our C++ sources as one unit, which reads their headers only once."""

from collections.abc import Iterable
from pathlib import Path

from crosswave.toolchain.process import Command, run_tool


def compile_unit(
    command: Command, folder: Path, sources: Iterable[Path], failure: str, ending: str = ""
) -> str:
    """Gives the compiler's warnings. The sources lie under `folder`, and `ending` follows them."""
    text = "".join(f'#include "{path.relative_to(folder)}"\n' for path in sources) + ending
    # Standard input's includes are looked for first in the current folder: not the user's.
    return run_tool([*command, "-x", "c++", "-"], failure, stdin=text.encode(), cwd=folder).log
