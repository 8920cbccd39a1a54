"""Gets one of AMD's libraries for a running program. run/library_front.c starts it.

The answer goes to standard input, which is a socket: the files to load, each ended by a zero.
"""

import os
import sys

from crosswave.cli.terminal import Terminal, guarded
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.rocm import parse_rocm
from crosswave.toolchain.amd_libraries import Supply, amd_libraries


def main(soname: str, request: str) -> int:
    version, *names = request.split()
    supply = Supply([PROCESSORS[name] for name in names], parse_rocm(version))
    library = next(each for each in amd_libraries().values() if soname in each.sonames)
    if not (files := supply.fetch(library, Terminal())):
        raise CrosswaveError(
            f"this machine has {soname}, which it lacked when Crosswave set the library path",
            hint="put its folder on LD_LIBRARY_PATH before 'crosswave run' or 'crosswave exec'",
        )
    os.write(sys.stdin.fileno(), b"".join(os.fsencode(file) + b"\0" for file in files))
    return 0


if __name__ == "__main__":
    sys.exit(guarded(lambda: main(*sys.argv[1:])))
