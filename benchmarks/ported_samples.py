"""Port NVIDIA's CUDA samples with one command, then build and run what it wrote.

Each sample's ported Makefile builds it twice: with a plain hipcc, which is clang and AMD's
headers alone, and with crosswave-hipcc. The second build runs on the emulator, and is judged as
in cuda_samples.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import crosswave
from benchmarks import cuda_samples
from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.gpus.models import find_gpu
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install
from tests import plain_hipcc

ROOT = Path(__file__).parent.parent


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help="samples (default: all)")
    parser.add_argument("--gpu", metavar="NAME", default="mi210", help="default: %(default)s")
    parser.add_argument("--only", choices=["plain", "emulator"], help="leave the other build out")
    parser.add_argument(
        "--work", metavar="DIR", type=Path, default=ROOT / "build/ported-samples",
        help="where the port, the builds and the logs are kept (default: build/ported-samples)",
    )  # fmt: skip
    return parser.parse_args(words)


def build_plainly(source: Path, gpu: str) -> str:
    """The reason why the sample does not build, if it does not."""
    folder = source.with_name(f"{source.name}.plain")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    environment = plain_hipcc.environment(find_gpu(gpu).target.processor.name)
    done = subprocess.run(
        ["make"], cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        text=True, errors="replace", check=False,
    )  # fmt: skip
    (folder / "build.log").write_text(done.stdout)
    if done.returncode:
        return f"build: {cuda_samples.reason_in(done.stdout)}"
    return "" if os.access(folder / source.name, os.X_OK) else "its Makefile built no program"


def build_and_run(source: Path, gpu: str, count: str) -> str:
    folder = source.with_name(f"{source.name}.emulated")
    return cuda_samples.build(source, folder, [gpu]) or cuda_samples.run(folder, gpu, count).miss


def main(words: Sequence[str]) -> int:
    arguments, terminal = parse_arguments(words), Terminal()
    tree = install(ROOT / "tests/samples.toml", cache_root() / "samples", "the samples", terminal)
    boost = ROOT / "benchmarks/cuda_samples_boost.toml"
    os.environ["CPLUS_INCLUDE_PATH"] = str(install(boost, tree.parent, "Boost", terminal))
    crosswave.port(tree, arguments.work)

    ways = [way for way in ("plain", "emulator") if arguments.only in (None, way)]
    rows = []
    for sample in cuda_samples.choose_samples(arguments.names):
        source, gpu = arguments.work / "Samples" / sample["sample"], arguments.gpu
        misses = [
            build_plainly(source, gpu)
            if way == "plain"
            else build_and_run(source, gpu, sample["gpus"])
            for way in ways
        ]
        reasons = " | ".join(dict.fromkeys(miss[:160] for miss in misses if miss))
        rows.append([source.name, *("MISS" if miss else "pass" for miss in misses), reasons])
        terminal.note(" ".join(rows[-1]))
    passes = [sum(row[n] == "pass" for row in rows) for n, _ in enumerate(ways, 1)]
    totals = ["passed", *(f"{number} of {len(rows)}" for number in passes), ""]
    print_table([["SAMPLE", *ways, "REASON"], *rows, totals])
    return 0 if all(number == len(rows) for number in passes) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the sample is stopped too.
    sys.exit(guarded(lambda: main(sys.argv[1:])))
