"""Writes the rule that tells make and Ninja which files an object depends on."""

import re
from collections.abc import Sequence
from pathlib import Path


def make_rule(targets: Sequence[str], files: Sequence[Path], *, phony: bool) -> str:
    """`files` start with the source. Phony rules keep make going when a header has been deleted."""
    names = [_escape(str(path)) for path in files]
    rule = f"{' '.join(map(_escape, targets))}: " + " \\\n  ".join(names) + "\n"
    return rule + "".join(f"\n{name}:\n" for name in names[1:] if phony)


def _escape(name: str) -> str:
    return re.sub(r"(?<!\\)([ #])", r"\\\1", name).replace("$", "$$")
