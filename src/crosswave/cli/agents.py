"""Stands in for rocm_agent_enumerator, which CMake asks for the GPUs to build for."""

import sys

from crosswave.cli.terminal import guarded
from crosswave.run.destination import default_targets


def main() -> int:
    print(*default_targets(), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(guarded(main))
