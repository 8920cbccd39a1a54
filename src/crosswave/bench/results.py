"""What a run of the benchmarks found, and the rates that follow from it."""

import statistics
from dataclasses import dataclass, field
from typing import Literal

# What a benchmark is judged by: operations a second, bytes a second, or its time alone.
Measure = Literal["operations", "bytes", "time"]
MEMORY = "memory"


@dataclass(frozen=True)
class Result:
    """`samples` are seconds for one launch, each a mean over `launches`.

    `bytes` is the least traffic that the job needs. `limit` names the peak that bounds it, if any.
    A result with an `error` has no samples.
    """

    name: str
    size: str = ""
    measure: Measure = "time"
    limit: str = ""
    operations: int = 0
    bytes: int = 0
    timer: str = ""
    launches: int = 0
    samples: tuple[float, ...] = ()
    transfer_seconds: float | None = None
    error: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)

    @property
    def quartiles(self) -> tuple[float, float]:
        if len(self.samples) < 2:
            return self.seconds, self.seconds
        lower, _, upper = statistics.quantiles(self.samples, method="inclusive")
        return lower, upper

    @property
    def spread(self) -> float:
        """Half the interquartile range, as a share of the median."""
        lower, upper = self.quartiles
        return (upper - lower) / 2 / self.seconds

    @property
    def work(self) -> int:
        return {"operations": self.operations, "bytes": self.bytes, "time": 1}[self.measure]

    @property
    def rate(self) -> float:
        return self.work / self.seconds

    @property
    def unit(self) -> str:
        return {"operations": "GFLOP/s", "bytes": "GB/s", "time": "us"}[self.measure]

    def figure(self, seconds: float | None = None) -> float:
        """What to quote in `unit`, for the median or for another time."""
        seconds = seconds or self.seconds
        return seconds * 1e6 if self.measure == "time" else self.work / seconds / 1e9


@dataclass(frozen=True)
class Run:
    """One device through one API. `peaks` are in FLOP/s by precision, and bytes/s for `memory`."""

    device: str
    api: str
    target: str = ""
    driver: str = ""
    cpu_time: bool = False
    peaks: dict[str, float] = field(default_factory=dict)
    host: str = ""
    date: str = ""
    crosswave: str = ""
    results: tuple[Result, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.device} ({self.api}{', CPU time' if self.cpu_time else ''})"

    @property
    def timed(self) -> dict[str, Result]:
        return {result.name: result for result in self.results if result.samples}

    def share_of_peak(self, result: Result) -> float | None:
        peak = self.peaks.get(result.limit)
        return result.rate / peak if peak else None


def speedup(result: Result, baseline: Result) -> tuple[float, bool]:
    """How many times as fast it is, and whether that is more than the spread of the two."""
    ratio = result.rate / baseline.rate
    return ratio, max(ratio, 1 / ratio) - 1 > 2 * (result.spread + baseline.spread)


def rounded(value: float) -> str:
    """At least three digits, and never an exponent for an everyday number."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
