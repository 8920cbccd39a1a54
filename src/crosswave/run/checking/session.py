"""Runs a command to its end with the checkers loaded into every emulated program that it starts."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crosswave.emulator.environment import FINDINGS_VARIABLE
from crosswave.run.launch import cannot_start

Record = dict[str, Any]

# The terminal sends the first two to the program as well. Either way, its findings are still shown.
_SEEN_BY_BOTH = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP)


@contextmanager
def records_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="crosswave-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run_observed(
    program: Path,
    arguments: Sequence[str],
    environment: dict[str, str],
    folder: Path,
    stdin: int | None = None,
    stdout: int | None = None,
) -> int:
    """The exit status, as a shell gives it."""
    environment = environment | {FINDINGS_VARIABLE: str(folder)}
    try:
        process = subprocess.Popen(
            arguments, executable=program.absolute(), env=environment, close_fds=False,
            stdin=stdin, stdout=stdout,
        )  # fmt: skip
    except OSError as error:
        raise cannot_start(program, error) from error

    def pass_on(number: int, _: object) -> None:
        if number in _PASSED_ON:
            process.send_signal(number)

    earlier = {number: signal.signal(number, pass_on) for number in _SEEN_BY_BOTH + _PASSED_ON}
    status = process.wait()
    for number, handler in earlier.items():
        signal.signal(number, handler)
    return status if status >= 0 else 128 - status


def read_records(path: Path) -> Iterator[Record | None]:
    """One for each line. A program that is killed may leave the last one unfinished."""
    with path.open("rb") as lines:
        for line in lines:
            if line.endswith(b"\n"):
                yield json.loads(os.fsdecode(line))


def files_by_process(folder: Path, name: str) -> list[Path]:
    return sorted(folder.glob(f"{name}-*"), key=lambda path: int(path.name.partition("-")[2]))
