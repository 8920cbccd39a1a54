"""Compares what two runs printed, and how they ended. That is all that AMD's own runtime shows."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from crosswave.diagnostics import Diagnostic
from crosswave.run.checking.comparison import Tolerance
from crosswave.run.checking.snapshots import Run

_FLOAT = re.compile(rb"(-?(?:\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]\d+))", re.IGNORECASE)
_LONGEST_SHOWN = 200
_HINT = "times and addresses differ from run to run, so print those to standard error"


def pairs_by_output(runs: Sequence[Run]) -> Iterator[tuple[Run, Run]]:
    """Each run under the driver, after the one that it is held against: of its GPU, if possible."""
    for run in (run for run in runs if not run.is_watched):
        own = (other for other in runs if other.is_watched and other.gpu == run.gpu)
        if (first := next(own, runs[0])) is not run:
            yield first, run


def compare_outputs(first: Run, second: Run, tolerance: Tolerance) -> Diagnostic | None:
    if first.status != second.status:
        values = {run.name: str(run.status) for run in (first, second)}
        return _difference("the exit status", values, None, "")
    assert first.output and second.output
    with first.output.open("rb") as ours, second.output.open("rb") as theirs:
        for number, (a, b) in enumerate(zip_longest(ours, theirs, fillvalue=b""), 1):
            if a != b and not _agree(a, b, tolerance):
                values = {first.name: _shown(a), second.name: _shown(b)}
                return _difference(f"line {number} of the output", values, number, _HINT)
    return None


def _agree(a: bytes, b: bytes, tolerance: Tolerance) -> bool:
    ours, theirs = _FLOAT.split(a), _FLOAT.split(b)
    if ours[::2] != theirs[::2]:
        return False
    pairs = zip(map(float, ours[1::2]), map(float, theirs[1::2]), strict=True)
    return all(
        math.isclose(x, y, rel_tol=tolerance.relative, abs_tol=tolerance.absolute) for x, y in pairs
    )


def _shown(line: bytes) -> str:
    text = line.removesuffix(b"\n").decode(errors="replace")
    cut = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
    return repr(cut) if line else "missing"


def _difference(what: str, values: dict[str, str], line: int | None, hint: str) -> Diagnostic:
    message = f"{what} is " + " and ".join(f"{text} on {name}" for name, text in values.items())
    details = {"output_line": line, "values": values}
    return Diagnostic(message, hint=hint, code="difference", details=details)
