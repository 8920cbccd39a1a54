"""Measures one device in a process of its own, so that a driver's crash loses no other results."""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from crosswave.bench.results import Result, Run
from crosswave.bench.subjects import Subject
from crosswave.diagnostics import CrosswaveError

if TYPE_CHECKING:
    from crosswave.bench.backend import Backend

_SETTING_UP = "setup"


@dataclass(frozen=True)
class Plan:
    names: tuple[str, ...]
    repeats: int
    room_bytes: int | None
    host_timing: bool


def run_benchmarks(subject: Subject, plan: Plan) -> Run:
    # -P keeps a file in the user's folder from standing in for a module.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    # NumPy's idle threads spin, and a CPU device would share its cores with them.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    if subject.sighting:
        environment |= subject.sighting.environment
        environment.pop("OCL_ICD_FILENAMES", None)
    pipe, results = subprocess.PIPE, {}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment) as child:
        assert child.stdin and child.stdout
        with child.stdin:
            pickle.dump((subject, plan), child.stdin)
        # A name announces a benchmark, and its result follows.
        current = _SETTING_UP
        with suppress(EOFError):
            while True:
                answer = pickle.load(child.stdout)
                if isinstance(answer, Result):
                    results[answer.name] = answer
                else:
                    current = answer
    if status := child.returncode:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        results[current] = Result(current, error=f"the process that used the driver died ({cause})")
    if not results:
        results[current] = Result(current, error=f"{subject.run.api} cannot run these benchmarks")
    return replace(subject.run, results=tuple(results.values()))


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # Drivers print.
    for answer in _answers(*pickle.load(sys.stdin.buffer)):
        answers.write(pickle.dumps(answer))
    os._exit(0)  # Some drivers crash or hang as they unload.


def _answers(subject: Subject, plan: Plan) -> Iterator[str | Result]:
    try:
        backend = _open(subject)
    except Exception as error:  # Bindings raise their own kinds.
        yield Result(_SETTING_UP, error=_words(error))
        return
    from crosswave.bench.backend import HOST_TIMER
    from crosswave.bench.jobs import Setting
    from crosswave.bench.timing import measure
    from crosswave.bench.workloads import WORKLOADS

    if plan.host_timing:
        backend.timer = HOST_TIMER
    room = min(backend.room_bytes, plan.room_bytes or backend.room_bytes)
    setting = Setting(backend, room, subject.run)
    for name in plan.names:
        yield name
        try:
            if job := WORKLOADS[name](name, setting):
                yield measure(job, backend, plan.repeats)
        except Exception as error:
            yield Result(name, error=_words(error))
        job = None  # Frees its buffers before the next are made.


def _open(subject: Subject) -> "Backend":
    sighting = subject.sighting
    if sighting:
        # Before NumPy, whose C++ library may be too old for the driver.
        source = sighting.source
        ctypes.CDLL(Path(source).read_text().strip() if source.endswith(".icd") else source)
    if sighting and sighting.api == "opencl":
        from crosswave.bench.opencl import OpenClBackend

        return OpenClBackend(sighting)
    from crosswave.bench.cuda import CudaBackend
    from crosswave.bench.hip import HipBackend
    from crosswave.run.kernels.device import open_device, real_device

    if sighting is None:
        return HipBackend(open_device(subject.emulated))
    if sighting.api == "cuda":
        return CudaBackend(sighting.source, sighting.index)
    return HipBackend(real_device(sighting.source, sighting.index))


def _words(error: Exception) -> str:
    log = error.diagnostic.log if isinstance(error, CrosswaveError) else ""
    return " ".join(f"{error} {log}".split()) or type(error).__name__
