"""Kernels' C++ names. Run as a program, this serves a `Demangler`."""

import contextlib
import itertools
import json
import re
import resource
import signal
import subprocess
import sys
from collections.abc import Iterable

from crosswave.diagnostics import CrosswaveError

_MEMORY_BYTES, _SECONDS_EACH = 1 << 28, 0.5
_MAX_DEATHS = 4
_MAX_GROWTH = 1000


def demangle(name: str) -> str:
    """For a name that can be trusted. One that is not mangled comes back as it is."""
    import pycxxfilt  # type: ignore[import-not-found, unused-ignore]

    try:
        return (pycxxfilt.itanium_demangle(name) if name.startswith("_Z") else None) or name
    except ValueError:
        return name


class Demangler:
    """Works in a process with limits, as 300 bytes of mangled name can stand for terabytes."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._deaths = 0

    def __del__(self) -> None:
        self._stop()

    def demangle(self, names: Iterable[str]) -> dict[str, str]:
        """A name that stops the process stays mangled, as all do once that has happened often."""
        readable = {name: name for name in names}
        pending = [name for name in readable if name.startswith("_Z")]
        while pending and self._deaths < _MAX_DEATHS:
            answers = self._ask(pending)
            readable.update(zip(pending, answers, strict=False))
            pending = pending[len(answers) + 1 :]
        return readable

    def _ask(self, names: list[str]) -> list[str]:
        pipe = subprocess.PIPE
        command = [sys.executable, "-P", "-m", __name__]
        self._process = process = self._process or subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        assert process.stdin and process.stdout
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(json.dumps(names) + "\n")
            process.stdin.flush()
        lines = itertools.islice(process.stdout, len(names))
        answers = [json.loads(line) for line in lines if line.endswith("\n")]
        if len(answers) < len(names):
            self._deaths += 1
            log = self._stop()
            if process.returncode > 0:  # Not stopped by a limit: the demangler is missing.
                raise CrosswaveError("cannot demangle names", log=log)
        return answers

    def _stop(self) -> str:
        process, self._process = self._process, None
        return process.communicate()[1] if process else ""


def base_name(demangled: str) -> str:
    """`ns::f` of `void ns::f<int>(int*)`."""
    plain = demangled.replace("(anonymous namespace)::", "").removeprefix("void ")
    return re.split(r"[<(\[]", plain, maxsplit=1)[0]


def parameter_types(demangled: str) -> list[str]:
    """Empty also if the name says nothing of them, as with `extern "C"`."""
    signature = re.sub(r" \(\.[^()]*\)$", "", demangled)  # A suffix, such as `.intern.1a2b`.
    if not signature.endswith(")"):
        return []
    types, depth, end = [], 0, len(signature) - 1
    for mark in reversed([*re.finditer(r"[][<>(){},]", signature)]):
        depth += (mark[0] in ">)]}") - (mark[0] in "<([{")
        if not depth or (depth, mark[0]) == (1, ","):
            types.append(signature[mark.end() : end].strip())
            end = mark.start()
        if not depth:
            return [name for name in reversed(types) if name]
    return []


def _serve() -> None:
    with contextlib.suppress(ValueError):  # The user's own limit may be lower.
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin:
        for name in json.loads(line):
            signal.setitimer(signal.ITIMER_PROF, _SECONDS_EACH)  # Its signal ends the process.
            try:
                readable = demangle(name)
            except MemoryError:
                readable = name
            signal.setitimer(signal.ITIMER_PROF, 0)
            readable = readable if len(readable) < _MAX_GROWTH * len(name) else name
            print(json.dumps(readable), flush=True)  # noqa: T201


if __name__ == "__main__":
    _serve()
