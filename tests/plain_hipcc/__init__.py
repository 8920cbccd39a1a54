"""A `hipcc` that knows nothing of Crosswave, for building what `crosswave port` writes."""

import os
from pathlib import Path

from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

FOLDER = Path(__file__).parent


def environment(target: str) -> dict[str, str]:
    """This process's, with that `hipcc` first on PATH."""
    tools = install(FOLDER / "bundler.toml", cache_root() / "samples", "a bundler", Reporter())
    return os.environ | {
        "PATH": f"{FOLDER}{os.pathsep}{os.environ['PATH']}",
        "PLAIN_HIPCC_ROOT": str(ready_toolchain(Reporter()).root),
        "PLAIN_HIPCC_TOOLS": str(tools / "bin"),
        "PLAIN_HIPCC_TARGET": target,
    }
