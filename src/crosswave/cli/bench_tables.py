"""Shows benchmarks' results in the terminal."""

from collections.abc import Sequence

from crosswave.bench.results import MEMORY, Result, Run, rounded, speedup
from crosswave.cli.terminal import print_table

_HEADINGS = ("BENCHMARK", "SIZE", "TIME", "SPREAD", "RATE", "OF PEAK", "TRANSFERS", "TIMER")


def print_run(run: Run) -> None:
    print(run.title)
    facts = [run.target, run.driver, f"on {run.host}" if run.host else "", run.date]
    print(f"  {', '.join(filter(None, facts))}")
    if run.api == "emulator":
        print("  These are the times of this CPU. They say nothing of that GPU's speed.")
    peaks = [f"{peak / 1e12:.3f} TFLOP/s in fp32" for peak in [run.peaks.get("fp32")] if peak]
    peaks += [f"{rounded(peak / 1e9)} GB/s" for peak in [run.peaks.get(MEMORY)] if peak]
    if peaks:
        print(f"  Peak: {' and '.join(peaks)}")
    if run.timed:
        print()
        print_table([_HEADINGS, *(_row(run, result) for result in run.timed.values())])
    for result in run.results:
        if result.error:
            print(f"{result.name} FAILED: {result.error}")


def _row(run: Run, result: Result) -> list[str]:
    share = run.share_of_peak(result)
    return [
        result.name,
        result.size,
        _duration(result.seconds),
        f"{result.spread:.1%}" if len(result.samples) > 1 else "-",
        _figure(result) if result.measure != "time" else "-",
        f"{share:.1%}" if share else "-",
        _duration(result.transfer_seconds) if result.transfer_seconds else "-",
        result.timer,
    ]


def _duration(seconds: float) -> str:
    return f"{rounded(seconds * 1e6)} us" if seconds < 1e-3 else f"{rounded(seconds * 1e3)} ms"


def _figure(result: Result) -> str:
    return f"{rounded(result.figure())} {result.unit}"


def print_comparison(runs: Sequence[tuple[str, Run]]) -> None:
    """Each against the first."""
    for number, (label, _) in enumerate(runs, 1):
        print(f"{number}: {label}")
    names = dict.fromkeys(result.name for _, run in runs for result in run.results)
    rows = [[name, *(_cell(name, run, runs[0][1]) for _, run in runs)] for name in names]
    print()
    print_table([["BENCHMARK", *map(str, range(1, len(runs) + 1))], *rows])
    print("\nRatios are of speed, to run 1. ~ is within the spread, and * is at another size.")


def _cell(name: str, run: Run, first: Run) -> str:
    result, baseline = run.timed.get(name), first.timed.get(name)
    if result is None:
        return "failed" if any(other.name == name for other in run.results) else "-"
    if run is first or baseline is None or baseline.measure != result.measure:
        return _figure(result)
    ratio, is_clear = speedup(result, baseline)
    other_size = "*" if result.size != baseline.size else ""
    return f"{_figure(result)} ({'' if is_clear else '~'}{rounded(ratio)}x{other_size})"
