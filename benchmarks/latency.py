"""Measures what the emulator costs before a kernel runs, and what it gains from a second core."""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.emulated import crosswave, time_emulated
from benchmarks.large_kernels import branching_mixture, unrolled_product
from benchmarks.workloads import WORKLOADS
from crosswave.emulator.host import usable_isas
from crosswave.emulator.levels import LEVELS

_LINES = 2000
_COMPUTE_BOUND = ("matmul", "mandelbrot", "nbody", "transcendental", "sgemm")
_GPUS = ("rx7900xtx", "mi210")
_ROUNDS = 3


def _first_launches(scratch: Path) -> None:
    source = scratch / "large.cu"
    for program in (unrolled_product, branching_mixture):
        for isa in [isa for isa in usable_isas() if isa != "sse2"]:
            for gpu in _GPUS:
                source.write_text(program(_LINES, time.time_ns() % 10**6))  # New to the cache.
                seconds = float(crosswave("run", "--gpu", gpu, source, isa=isa))
                print(f"first launch of {program.__name__} as {gpu} on {isa}: {seconds:.2f} s")


def _second_run(words: list[str]) -> None:
    for level in LEVELS:
        command = "run", "--gpu", _GPUS[0], "--emulate", level, *words
        crosswave(*command)
        start = time.perf_counter()
        crosswave(*command)
        print(f"second run of {Path(words[-1]).name}, {level}: {time.perf_counter() - start:.2f} s")


def _scaling(scratch: Path) -> None:
    for workload in (w for w in WORKLOADS if w.name in _COMPUTE_BOUND):
        expected = workload.expected()
        times = [
            time_emulated(workload, expected, _GPUS[0], scratch, cores=cores)
            for cores in (1, 2) * _ROUNDS
        ]
        print(f"{workload.name} on two cores: {min(times[::2]) / min(times[1::2]):.2f}x one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    example = Path(__file__).parent.parent / "examples/saxpy.cu"
    parser.add_argument("source", nargs="?", default=example, help="the program to run twice")
    parser.add_argument("-I", dest="headers", default=".", help="a folder of its headers")
    arguments = parser.parse_args()
    _second_run(["-I", arguments.headers, str(arguments.source)])
    with tempfile.TemporaryDirectory() as scratch:
        _first_launches(Path(scratch))
        _scaling(Path(scratch))


if __name__ == "__main__":
    main()
