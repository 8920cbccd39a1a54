"""Runs one probe in a process of its own, so that a bad driver costs one line and not the list."""

import os
import pickle
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import IO

from crosswave.devices.model import Probe, Sighting, Status
from crosswave.devices.probes.drivers import Driver
from crosswave.devices.probes.library import Outcome, ProbeError

_LOG_BYTES = 300


def run_probe(driver: Driver, environment: Mapping[str, str], timeout: float) -> Probe:
    if not driver.source:
        return Probe(driver.api, "", "missing", "no driver is installed")
    # -P keeps a file in the user's folder from standing in for a module.
    command = [sys.executable, "-P", "-m", __name__, driver.api, driver.source, str(timeout)]
    variables = {**environment, **driver.environment, "OPENBLAS_NUM_THREADS": "1"}
    variables.pop("OCL_ICD_FILENAMES", None)  # Each of these has a probe of its own.
    start = time.monotonic()
    # Files, as a process that is stuck in the kernel would never close a pipe.
    with tempfile.TemporaryFile() as answers, tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=answers, stderr=log, env=variables
        )
        try:
            outcome = Outcome("crashed", _death(child.wait(timeout), log))
        except subprocess.TimeoutExpired:
            outcome = Outcome("hung", f"no answer in {timeout:g} s")
            child.kill()
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)
        found, version = {}, ""
        for answer in _read_answers(answers):
            if isinstance(answer, Sighting):
                handled = replace(answer, source=driver.source, environment=driver.environment)
                found[answer.platform, answer.index] = handled
            elif isinstance(answer, Outcome):
                outcome = answer
            else:
                version = answer
    status: Status = "no device" if outcome.status == "ok" and not found else outcome.status
    seconds = time.monotonic() - start
    return Probe(
        driver.api, driver.source, status, outcome.detail, seconds, version, (*found.values(),)
    )


def _read_answers(file: IO[bytes]) -> Iterator[Sighting | Outcome | str]:
    file.seek(0)
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)


def _death(status: int, log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
    last_words = log.read().decode(errors="replace").strip().splitlines()[-1:]
    cause = signal.strsignal(-status) if status < 0 else f"it exited with status {status}"
    return ": ".join([str(cause), *last_words])


def _serve(api: str, source: str, timeout: str) -> None:
    """A probe yields its driver's version, and its devices: again, if it learns more of one."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(int(float(timeout)) + 5)  # In case the parent is killed first.
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # Drivers print.
    outcome = Outcome("ok")
    try:
        for answer in import_module(f"{__package__}.{api}").probe(source):
            answers.write(pickle.dumps(answer))
    except ProbeError as error:
        outcome = error.outcome
    except Exception as error:  # Bindings raise their own kinds, often with no message.
        outcome = Outcome("failed", " ".join(str(error).split()) or type(error).__name__)
    answers.write(pickle.dumps(outcome))
    os._exit(0)  # Some drivers crash or hang as they unload.


if __name__ == "__main__":
    _serve(*sys.argv[1:])
