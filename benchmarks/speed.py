"""Runs the same kernels on the emulator, on PoCL and as OpenMP loops, with results checked."""

import argparse
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.emulated import time_emulated
from benchmarks.peers import OpenMP, Pocl
from benchmarks.references import Array
from benchmarks.workloads import WORKLOADS, Workload
from crosswave.emulator.host import host_isa

Times = Mapping[str, Mapping[str, float]]  # By kernel, then by who ran it.
Timer = Callable[[Workload, Array], float]
LIMIT = "the machine's limit"
ROUNDS = 5  # Taken in turns, so that a busy spell on the machine falls on all.


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="a conda environment that has pocl-cpu 7.1")
    parser.add_argument("kernels", nargs="*", help="run only these")
    parser.add_argument("--gpu", default="rx7900xtx,mi210", help="the GPUs to emulate")
    parser.add_argument("--avx2", action="store_true", help="hold all three to AVX2")
    parser.add_argument("--chart", metavar="FILE", type=Path, help="also draw the speeds")
    return parser.parse_args()


def mean_speed(times: Times, who: str, peer: str) -> float:
    return geometric_mean(row[peer] / row[who] for row in times.values())


def one_round(
    workload: Workload, expected: Array, timers: Mapping[str, Timer], openmp: OpenMP
) -> dict[str, float]:
    """Other guests share the memory bus, so its bandwidth is measured in each round."""
    times = {who: time(workload, expected) for who, time in timers.items()}
    if workload.streams:
        moved = sum(array.nbytes for array in (expected, *workload.inputs()))
        times[LIMIT] = moved / openmp.bytes_a_second()
    return times


def draw(times: Times, gpus: Sequence[str], title: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.5 + 0.28 * len(times)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Speed, as a multiple of PoCL's", title=title)
    for who, marker in zip(["OpenMP", *gpus], "xos^vD", strict=False):
        speeds = [row["PoCL"] / row[who] for row in times.values()]
        label = who if who == "OpenMP" else f"Crosswave as {who}"
        names = [*times, "geometric mean"]
        axes.plot([*speeds, mean_speed(times, who, "PoCL")], names, marker, label=label, alpha=0.8)
    axes.axvline(1, color="black", linewidth=1)
    ticks = [1, 2, 5, 10, 20, 50, 100, 200]
    axes.set_xticks(ticks, map(str, ticks))
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    arguments = parse_arguments()
    gpus, isa = arguments.gpu.split(","), "avx2" if arguments.avx2 else host_isa().name
    times: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        pocl = Pocl(arguments.prefix, only_avx2=arguments.avx2)
        openmp = OpenMP(scratch, only_avx2=arguments.avx2)
        timers: dict[str, Timer] = {
            "PoCL": pocl.time,
            "OpenMP": openmp.time,
            **{gpu: partial(time_emulated, gpu=gpu, scratch=scratch, isa=isa) for gpu in gpus},
        }
        flops = max(openmp.flops() for _ in range(ROUNDS))
        title = f"{len(os.sched_getaffinity(0))} cores with {isa}"
        print(f"{title}: {flops / 1e9:.0f} GFLOP/s")
        print(pocl.title, openmp.title, sep="\n")
        print("Milliseconds; then speed over PoCL, and the share of the machine's limit.")
        print(f"{'':16}{'PoCL':>8}{'OpenMP':>8}", *(f"{gpu:>10}{'':13}" for gpu in gpus))
        for workload in WORKLOADS:
            if arguments.kernels and workload.name not in arguments.kernels:
                continue
            expected = workload.expected()
            rounds = [one_round(workload, expected, timers, openmp) for _ in range(ROUNDS)]
            row = times[workload.name] = {who: min(r[who] for r in rounds) for who in timers}
            shares = {gpu: workload.flops / flops / row[gpu] for gpu in gpus}
            if workload.streams:
                shares = {gpu: median(r[LIMIT] / r[gpu] for r in rounds) for gpu in gpus}
            cells = (
                f"{1000 * row[gpu]:10.2f} {row['PoCL'] / row[gpu]:6.2f}x"
                + (f"{shares[gpu]:5.0%}" if shares[gpu] else " " * 5)
                for gpu in gpus
            )
            peers = f"{1000 * row['PoCL']:8.2f}{1000 * row['OpenMP']:8.2f}"
            print(f"{workload.name:16}{peers}", *cells, flush=True)
    for peer in ("PoCL", "OpenMP"):
        means = (f"{mean_speed(times, gpu, peer):17.2f}x{'':5}" for gpu in gpus)
        print(f"{'geometric mean over ' + peer:32}", *means)
    if arguments.chart:
        draw(times, gpus, title, arguments.chart)


if __name__ == "__main__":
    main()
