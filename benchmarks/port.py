"""Time `crosswave port` on NVIDIA's samples beside hipify-perl 7.0.2, and on larger input.

The port has the whole tree, with every finding on. hipify-perl has only its sources: all in one
process, and then one in each. CPU time counts all of a command's processes. Memory is their
greatest sum, in which a page that they share counts once.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.porting.project.survey import is_source_name
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install
from tests import vendor

ROOT = Path(__file__).parent.parent
COPIES, ROUNDS = 10, 3
LONG_SOURCE = "Samples/2_Concepts_and_Techniques/reduction/reduction_kernel.cu"
STATEMENT = b"cudaMemcpy(to, from, sizeof(float4), cudaMemcpyHostToDevice); fill<<<1, 32>>>(to); "


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def cells(self) -> list[str]:
        return [f"{self.cpu:.1f}", f"{self.wall:.1f}", f"{self.megabytes:.0f}"]


def kilobytes_in_use(process: str) -> int:
    with suppress(OSError, IndexError):  # It may have ended.
        own = Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        return int(own) + sum(map(kilobytes_in_use, children))
    return 0


def measure(command: Sequence[str | Path]) -> Cost:
    before, peak = os.times(), 0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, kilobytes_in_use(str(process.pid)))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{command[:4]} failed")
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return Cost(cpu, after.elapsed - before.elapsed, peak / 1000)


def port(source: Path, scratch: Path) -> Cost:
    shutil.rmtree(scratch / "port", ignore_errors=True)
    command = [sys.executable, "-m", "crosswave", "port", "--all", "--warp", "native"]
    return measure([*command, source, "-o", scratch / "port"])


def hipify(tree: Path, scratch: Path) -> Iterator[tuple[str, Cost]]:
    sources = [bytes(path) for path in tree.rglob("*") if is_source_name(path.name)]
    (scratch / "sources").write_bytes(b"\0".join(sources))
    command = ["perl", vendor.hipify_perl(), "-quiet-warnings"]
    for name, count in (("in one process", len(sources)), ("a file at a time", 1)):
        yield name, measure(["xargs", "-0a", scratch / "sources", f"-n{count}", *command])


def larger_inputs(tree: Path, scratch: Path) -> Iterator[tuple[str, Path]]:
    for number in range(COPIES):
        copy = shutil.copytree(tree, scratch / f"copies/{number}")
        for path in copy.rglob("*"):
            if is_source_name(path.name):  # So that no copy gains from another.
                path.write_bytes(path.read_bytes() + b"\n// %d\n" % number)
    yield f"{COPIES} copies of the samples", scratch / "copies"
    long = scratch / "long.cu"
    source = (tree / LONG_SOURCE).read_bytes()
    long.write_bytes(source * (10_000_000 // len(source) + 1))
    yield "a file of 10 MB", long
    long.write_bytes(b"void f() { %b}\n" % (STATEMENT * (1_000_000 // len(STATEMENT) + 1)))
    yield "a line of 1 MB", long


def main(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["peer", "larger"], help="leave the other part out")
    only = parser.parse_args(words).only
    tree = install(ROOT / "tests/samples.toml", cache_root() / "samples", "the samples", Terminal())
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        ours = min(port(tree, scratch) for _ in range(ROUNDS))
        rows = [["", "CPU, s", "WALL, s", "MEMORY, MB"], ["the samples", *ours.cells()]]
        if only != "peer":
            rows += [[n, *port(path, scratch).cells()] for n, path in larger_inputs(tree, scratch)]
        if only != "larger":
            for name, theirs in hipify(tree, scratch):
                rows.append([f"hipify-perl, {name}", *theirs.cells()])
                print(f"{rows[-1][0]}: {theirs.cpu / ours.cpu:.1f} times the CPU time", flush=True)
    print_table(rows)
    return 0


if __name__ == "__main__":
    sys.exit(guarded(lambda: main(sys.argv[1:])))
