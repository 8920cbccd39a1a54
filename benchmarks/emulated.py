"""Times a workload on the emulator, through the public commands."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.references import Array
from benchmarks.workloads import Workload

REPEATS = 15


def crosswave(*words: str | Path, isa: str = "", cores: int = 0) -> str:
    """`cores` limits the command to that many."""
    allowed = sorted(os.sched_getaffinity(0))[: cores or None]
    return subprocess.run(
        [sys.executable, "-m", "crosswave", *words],
        env=os.environ | ({"CROSSWAVE_ISA": isa} if isa else {}),
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def time_emulated(
    workload: Workload,
    expected: Array,
    gpu: str,
    scratch: Path,
    isa: str = "",
    cores: int = 0,
    level: str = "ir",
) -> float:
    """The seconds that the fastest launch took. Stops the benchmark if the result is wrong."""
    files = []
    for index, values in enumerate([np.zeros_like(expected), *workload.inputs()]):
        files.append(scratch / f"array{index}")
        values.tofile(files[-1])
    numbers = map(str, (REPEATS, *workload.grid, *workload.block, workload.n))
    runner = str(Path(__file__).with_name("runner.cu"))
    command = ["run", "--gpu", gpu, "--emulate", level, runner, "--", workload.name]
    printed = crosswave(*command, *numbers, *files, isa=isa, cores=cores)
    workload.check(gpu, np.fromfile(files[0], expected.dtype), expected)
    return min(map(float, printed.split()))
