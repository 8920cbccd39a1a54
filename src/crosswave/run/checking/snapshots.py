"""Runs a program, and reads what each launch wrote. emulator/checks/snapshots.cpp saves it."""

import os
import re
import signal
import stat
import subprocess
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crosswave.diagnostics import Diagnostic
from crosswave.emulator.environment import SNAPSHOTS_VARIABLE
from crosswave.run.checking.coverage import read_coverage
from crosswave.run.checking.findings import short_name
from crosswave.run.checking.session import Record, files_by_process, read_records, run_observed
from crosswave.run.destination import Destination
from crosswave.run.launch import program_environment
from crosswave.toolchain.reporter import Reporter

WORD = 4
UNWATCHED_LEVEL = "driver"  # AMD's own runtime tells the checkers nothing.

_MOST_BYTES = 4 << 30  # For one process.

# These choose their launches and their scratch memory by the GPU.
_LIBRARY_KERNEL = re.compile(r"(rocprim|hipcub|thrust|rocrand)\w*::")

# Where it was allocated or declared, its size, and its rank among those that are alike in both.
BufferKey = tuple[str, int, int]


@dataclass(frozen=True)
class Snapshot:
    """One buffer after one launch."""

    record: Record
    file: Path

    @property
    def allocation(self) -> Record:
        return dict(self.record["allocation"])

    def contents(self) -> NDArray[np.uint8]:
        return np.memmap(self.file, np.uint8, "r", self.record["offset"], self.allocation["size"])

    def unwritten(self) -> "Snapshot | None":
        """As a launch that did not write it would have left it, if that was saved."""
        start = self.record["offset"] + self.allocation["size"] + 2 * self.record["words"]
        record = self.record | {"offset": start, "words": 0}
        return Snapshot(record, self.file) if self.record["has_earlier"] else None

    def marks(self, words: NDArray[np.intp]) -> NDArray[np.uint16]:
        """For each word: 1 more than the place that wrote it, or 0."""
        if not self.record["words"]:
            return np.zeros(words.size, np.uint16)
        start = self.record["offset"] + self.allocation["size"]
        saved = np.memmap(self.file, np.uint16, "r", start, self.record["words"])
        index = words - self.record["first_word"]
        marks = np.where((index >= 0) & (index < saved.size), saved.take(index, mode="clip"), 0)
        return marks.astype(np.uint16)


@dataclass(frozen=True)
class Launch:
    """`number` counts all launches from 1. A buffer's key is the same in every run."""

    number: int
    party: Record
    places: list[Record]
    buffers: dict[BufferKey, Snapshot]


@dataclass
class Run:
    """A launch's key is its kernel, without template arguments, and how often that ran before.

    `level` is as for --emulate. `output` is the file that has what it printed, if that was kept.
    """

    gpu: str
    level: str
    status: int
    gaps: list[Diagnostic]
    output: Path | None
    launches: dict[tuple[str, int], Launch] = field(default_factory=dict)
    count: int = 0

    @property
    def name(self) -> str:
        return run_name(self.gpu, self.level)

    @property
    def is_watched(self) -> bool:
        return self.level != UNWATCHED_LEVEL


def run_name(gpu: str, level: str) -> str:
    return f"{gpu} ({level})" if level else gpu


def record_run(
    program: Path,
    words: Sequence[str],
    destination: Destination,
    folder: Path,
    stdout: int | Path | None,
    reporter: Reporter,
) -> Run:
    """Standard input is read again for each run if it is a file, and is otherwise empty."""
    assert destination.emulated
    gpu, level = destination.emulated.name, destination.level
    environment = program_environment(destination, reporter, level != UNWATCHED_LEVEL, program)
    environment[SNAPSHOTS_VARIABLE] = str(_MOST_BYTES)
    reporter.note(f"running as {run_name(gpu, level)}")
    stdin = 0 if stat.S_ISREG(os.fstat(0).st_mode) else subprocess.DEVNULL
    if stdin == 0:
        os.lseek(0, 0, os.SEEK_SET)
    output = stdout if isinstance(stdout, Path) else None
    with ExitStack() as stack:
        if isinstance(stdout, Path):
            stdout = stack.enter_context(stdout.open("wb")).fileno()
        # On one core, blocks take their turns at an atomic in the same order every time.
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(cores)])
        stack.callback(os.sched_setaffinity, 0, cores)
        ending = run_observed(program, words, environment, folder, stdin, stdout)
    if ending.status == 128 + signal.SIGINT:
        raise KeyboardInterrupt
    gaps = read_coverage(folder, ending, has_findings=False).gaps
    return _with_launches(Run(gpu, level, ending.status, gaps, output), folder)


def _with_launches(run: Run, folder: Path) -> Run:
    seen = Counter[str]()
    for path in files_by_process(folder, "launches"):
        contents = path.with_name(path.name.replace("launches", "contents"))
        for record in read_records(path):
            run.count += 1
            if record is None or _LIBRARY_KERNEL.match(
                name := short_name(record["party"]["kernel"])
            ):
                continue
            name = name.partition("<")[0]
            seen[name] += 1
            buffers = _by_key([Snapshot(each, contents) for each in record["buffers"]])
            launch = Launch(run.count, record["party"], record["places"], buffers)
            run.launches[name, seen[name]] = launch
    return run


def _by_key(snapshots: list[Snapshot]) -> dict[BufferKey, Snapshot]:
    """Addresses differ from run to run, but rise in the order of allocation."""
    found, seen = dict[BufferKey, Snapshot](), Counter[object]()
    for snapshot in sorted(snapshots, key=lambda each: each.allocation["start"]):
        allocation = snapshot.allocation
        origin = allocation["name"] or str(allocation["maker"]), allocation["size"]
        seen[origin] += 1
        found[*origin, seen[origin]] = snapshot
    return found
