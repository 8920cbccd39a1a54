"""Port NVIDIA's samples 11.8, edit five files by hand, and port 12.4.1 over them.

The result must be a fresh port of 12.4.1, with each edited file as `git merge-file` merges it.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import crosswave
from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install

ROOT = Path(__file__).parent.parent

# Upstream changes all but the first, and the very line of the edit in the last.
EDITS = {
    "Samples/0_Introduction/vectorAdd/vectorAdd.cu": (b"= 50000;", b"= 65536;"),
    "Common/helper_cuda.h": (b'{0x30, "Kepler"}', b'{0x30, "Kepler (unused)"}'),
    "Samples/0_Introduction/matrixMul/Makefile": (b":= hipcc", b":= hipcc -Wall"),
    "Samples/2_Concepts_and_Techniques/reduction/reduction_kernel.cu": (
        b"#include <stdio.h>",
        b"#include <cstdio>",
    ),
    "Samples/0_Introduction/clock/Makefile": (b"SMS ?= 35 37 50", b"SMS ?= 50"),
}


def files_of(root: Path) -> dict[str, bytes]:
    paths = (path for path in root.rglob("*") if path.is_file() and ".crosswave" not in path.parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def merged_by_git(scratch: Path, **versions: bytes) -> bytes:
    for name, content in versions.items():
        (scratch / name).write_bytes(content)
    command = ["git", "merge-file", "--stdout", *versions]
    return subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=False).stdout


def main() -> int:
    earlier, later = (
        install(ROOT / table, cache_root() / "samples", "the samples", Terminal())
        for table in ("tests/samples.toml", "benchmarks/later_samples.toml")
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        crosswave.port(later, scratch / "fresh")
        expected = files_of(scratch / "fresh")
        crosswave.port(earlier, scratch / "port")
        for name, (old, new) in EDITS.items():
            base = (scratch / "port" / name).read_bytes()
            if old not in base:
                raise SystemExit(f"{name} has no line to edit")
            edited = base.replace(old, new, 1)
            (scratch / "port" / name).write_bytes(edited)
            expected[name] = merged_by_git(
                scratch, edited=edited, base=base, upstream=expected[name]
            )
        report = crosswave.port(later, scratch / "port")
        found = files_of(scratch / "port")

    actions = {file.path: file.action for file in report.files}
    print_table([["EDITED FILE", "OUTCOME"], *([name, actions[name]] for name in EDITS)])
    print(", ".join(f"{n} {action}" for action, n in Counter(actions.values()).most_common()))
    wrong = sorted(n for n in found.keys() | expected.keys() if found.get(n) != expected.get(n))
    print(f"{len(wrong)} of {len(expected)} files differ from what is expected", *wrong, sep="\n")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(guarded(main))
