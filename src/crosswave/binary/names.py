"""Kernels' C++ names. Run as a program, this demangles a JSON list from standard input."""

import json
import re
import resource
import subprocess
import sys
from collections.abc import Iterable

from crosswave.diagnostics import CrosswaveError

_MEMORY_BYTES, _CPU_SECONDS = 1 << 29, 2
_MAX_GROWTH = 1000


def demangle(name: str) -> str:
    """For a name that can be trusted. One that is not mangled comes back as it is."""
    import pycxxfilt  # type: ignore[import-not-found, unused-ignore]

    try:
        return (pycxxfilt.itanium_demangle(name) if name.startswith("_Z") else None) or name
    except ValueError:
        return name


def demangle_all(names: Iterable[str]) -> dict[str, str]:
    """In a process with limits, as 300 bytes of mangled name can stand for terabytes."""
    readable = {name: name for name in names}
    if mangled := [name for name in readable if name.startswith("_Z")]:
        command = [sys.executable, "-P", "-m", __name__]
        done = subprocess.run(command, input=json.dumps(mangled).encode(), capture_output=True)
        if done.returncode > 0:  # Not stopped by a limit: the demangler is missing or broken.
            raise CrosswaveError("cannot demangle names", log=done.stderr.decode(errors="replace"))
        whole_lines = done.stdout.split(b"\n")[:-1]
        readable.update(zip(mangled, map(json.loads, whole_lines), strict=False))
    return readable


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
    names = json.load(sys.stdin)
    seconds = _CPU_SECONDS + len(names) // 10_000
    for limit, value in [(resource.RLIMIT_AS, _MEMORY_BYTES), (resource.RLIMIT_CPU, seconds)]:
        ceiling = resource.getrlimit(limit)[1]
        if ceiling == resource.RLIM_INFINITY or value < ceiling:
            resource.setrlimit(limit, (value, value))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name in names:
        try:
            readable = demangle(name)
        except MemoryError:
            readable = name
        print(json.dumps(readable if len(readable) < _MAX_GROWTH * len(name) else name), flush=True)  # noqa: T201


if __name__ == "__main__":
    _serve()
