"""Builds the static library through which a running program has Crosswave compile and link."""

import os
import sys
from pathlib import Path

from crosswave.emulator.runtime_library import COMPANION, companion_files
from crosswave.toolchain.cache import digest, digest_files
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_FAILURE = "cannot make libnvrtc"
_FLAGS = ("-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-O1", "-fPIC")


def companion_key() -> str:
    return digest(sys.executable, digest_files([Path(__file__), *companion_files()]))


def write_companion(archive: Path, toolchain: Toolchain) -> None:
    python = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    sources = sorted(COMPANION.glob("*.c"))
    command = [*toolchain.compiler("clang"), *_FLAGS, f'-DCW_PYTHON="{python}"', "-c"]
    run_tool([*command, *sources], _FAILURE, cwd=archive.parent)
    objects = [archive.with_name(f"{source.stem}.o") for source in sources]
    run_tool([toolchain.tool("llvm-ar"), "rcs", archive, *objects], _FAILURE)
