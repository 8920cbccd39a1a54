"""Times `crosswave inspect` on programs and libraries, and compares it with LLVM's tools."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.llvm_reading import Record, bundle_count, disagreements, kernel_count

_INSPECT = (sys.executable, "-m", "crosswave", "inspect")


def _inspect(*words: str | Path) -> Record:
    command = [*_INSPECT, "--json", *words]
    record: Record = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return record


def _time_listing(path: Path) -> None:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*_INSPECT, path], stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds, cpu_seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    if status:
        sys.exit(f"cannot list {path}")
    print(
        f"{path}: {path.stat().st_size / 1e6:,.1f} MB, listed in {seconds:.2f} s "
        f"({cpu_seconds:.2f} s of CPU) and {usage.ru_maxrss * 1024 / 1e6:.0f} MB"
    )


def _compare_totals(path: Path, objects: list[Record]) -> Iterator[str]:
    listing = _inspect(path, "--summary")
    ours: Counter[str] = Counter()
    theirs: Counter[str] = Counter()
    for group in listing["targets"]:
        ours[group["target"]] += group["kernels"]
    for code in objects:
        theirs[code["target"]] += kernel_count(Path(code["path"]))
    ours["bundles"], theirs["bundles"] = len(listing["bundles"]), bundle_count(path)
    print(
        f"  counted {len(objects):,} code objects, {theirs.total() - theirs['bundles']:,} kernels"
    )
    if ours != theirs:
        yield f"the totals are {dict(ours)}, and LLVM says {dict(theirs)}"


def _compare_sample(objects: list[Record], size: int, *, instructions: bool) -> Iterator[str]:
    """The targets take turns."""
    turns: Counter[str] = Counter()

    def turn(code: Record) -> int:
        turns[code["target"]] += 1
        return turns[code["target"]]

    shuffled = random.Random(instructions).sample(objects, len(objects))
    sample = sorted(shuffled, key=turn)[:size]
    kernels = total = 0
    for path in (Path(code["path"]) for code in sample):
        flags = ["--kernels", "--instructions" if instructions else "--no-instructions"]
        (record,) = _inspect(path, *flags)["code_objects"]
        kernels += len(record["kernels"])
        total += record["instructions"]["total"] if instructions else 0
        yield from disagreements(record, path)
    counts = f"{len(sample)} code objects, {kernels:,} kernels"
    print(f"  compared {counts}" + f", {total:,} instructions" * instructions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
    parser.add_argument(
        "--read", metavar="N", type=int, default=40,
        help="compare every kernel's figures in N code objects of each file (default: 40)",
    )  # fmt: skip
    parser.add_argument(
        "--disassemble", metavar="N", type=int, default=8,
        help="compare the instructions too in N code objects (default: 8)",
    )  # fmt: skip
    options = parser.parse_args()
    for path in options.files:  # While we are small: a child's peak memory starts from ours.
        _time_listing(path)
    found: list[str] = []
    for path in options.files:
        print(path)
        with tempfile.TemporaryDirectory() as scratch:
            objects = _inspect(path, "--extract", scratch)["code_objects"]
            found += _compare_totals(path, objects)
            found += _compare_sample(objects, options.read, instructions=False)
            with_code = [code for code in objects if kernel_count(Path(code["path"]))]
            found += _compare_sample(with_code, options.disassemble, instructions=True)
    print(*found, f"{len(found)} disagreements", sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
