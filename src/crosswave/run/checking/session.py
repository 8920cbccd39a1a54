"""Runs a command to its end with the checkers loaded into every emulated program that it starts."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosswave.emulator.environment import FINDINGS_VARIABLE, inherited_records
from crosswave.run.checking.descendants import Descendants
from crosswave.run.launch import cannot_start

Record = dict[str, Any]

# The terminal sends the first two to the program as well. Either way, its findings are still shown.
_SEEN_BY_BOTH = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP)
_RECORDS = ("findings", "tally", "unchecked", "machine")


@dataclass(frozen=True)
class Ending:
    """`status` is as a shell gives it. `survivors` names the processes that still run."""

    status: int
    survivors: list[str]


@contextmanager
def records_folder() -> Iterator[Path]:
    """If this command is itself being checked, the outer one gets the records too."""
    with tempfile.TemporaryDirectory(prefix="crosswave-", ignore_cleanup_errors=True) as folder:
        try:
            yield Path(folder)
        finally:
            if outer := inherited_records():
                _pass_on(Path(folder), outer)


def _pass_on(folder: Path, outer: Path) -> None:
    for path in (path for name in _RECORDS for path in files_by_process(folder, name)):
        with (outer / path.name).open("ab") as file:
            file.write(path.read_bytes())


def run_observed(
    program: Path,
    arguments: Sequence[str],
    environment: dict[str, str],
    folder: Path,
    stdin: int | None = None,
    stdout: int | None = None,
) -> Ending:
    environment = environment | {FINDINGS_VARIABLE: str(folder)}
    descendants, received = Descendants(), []
    try:
        process = subprocess.Popen(
            arguments, executable=program.absolute(), env=environment, close_fds=False,
            stdin=stdin, stdout=stdout,
        )  # fmt: skip
    except OSError as error:
        raise cannot_start(program, error) from error

    def pass_on(number: int, _: object) -> None:
        received.append(number)
        if number in _PASSED_ON and process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)

    earlier = {number: signal.signal(number, pass_on) for number in _SEEN_BY_BOTH + _PASSED_ON}
    status = process.returncode = descendants.wait_for(process.pid)
    survivors = descendants.wait_for_the_rest(lambda: bool(received))
    for number, handler in earlier.items():
        signal.signal(number, handler)
    return Ending(status if status >= 0 else 128 - status, survivors)


def read_records(path: Path) -> Iterator[Record | None]:
    """One for each line. A program that is killed may leave the last one unfinished."""
    with path.open("rb") as lines:
        for line in lines:
            if line.endswith(b"\n"):
                yield json.loads(os.fsdecode(line))


def files_by_process(folder: Path, name: str) -> list[Path]:
    return sorted(folder.glob(f"{name}-*"), key=lambda path: int(path.name.partition("-")[2]))
