"""The roofline and the comparison chart."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from crosswave.bench.results import MEMORY, Result, Run, rounded

# Okabe and Ito's colours, which stay apart for readers who are colour-blind.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777", "#f0e442")
_MARKERS = "Do^vPXs*h<>"
_STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_PANELS_ACROSS = 3
_LONGEST_LABEL = 70

Labelled = Sequence[tuple[str, Run]]


def render(draw: Callable[[Labelled], Figure], runs: Labelled, path: Path) -> bytes:
    """In the format that the path's suffix names."""
    shortened = [(label[:_LONGEST_LABEL], run) for label, run in runs]
    picture = io.BytesIO()
    # A character that the font lacks is drawn as a box, which needs no warning.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        draw(shortened).savefig(picture, format=path.suffix[1:].lower(), dpi=130)
    return picture.getvalue()


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def comparison(runs: Labelled) -> Figure:
    """A panel for each benchmark, with a bar for each run. Whiskers span the quartiles."""
    names = list(dict.fromkeys(name for _, run in runs for name in run.timed))
    down = math.ceil(len(names) / _PANELS_ACROSS)
    across = math.ceil(len(names) / down)
    height = down * (0.75 + 0.27 * len(runs)) + 0.2 * len(runs) + 0.3
    figure = Figure(figsize=(max(6.5, 3.5 * across), height), layout="constrained")
    for index, name in enumerate(names):
        _bars(figure.add_subplot(down, across, index + 1), name, runs)
    keys = [Patch(facecolor=_colour(n), label=label) for n, (label, _) in enumerate(runs)]
    figure.legend(handles=keys, loc="outside upper left")
    return figure


def _bars(axes: Axes, name: str, runs: Labelled) -> None:
    longest = 0.0
    for row, (_, run) in enumerate(runs):
        if (result := run.timed.get(name)) is None:
            failed = any(other.name == name for other in run.results)
            axes.text(0, row, " failed" if failed else " not run", va="center", color="grey")
            continue
        value, (low, high) = result.figure(), sorted(map(result.figure, result.quartiles))
        axes.barh(row, value, 0.75, color=_colour(row))
        axes.hlines(row, low, high, color="black", linewidth=1)
        share = run.share_of_peak(result)
        text = rounded(value) + (f" ({share:.0%} of peak)" if share else "")
        axes.annotate(text, (high, row), (4, 0), textcoords="offset points", va="center")
        longest = max(longest, high * (1.75 if share else 1.25))
        better = "lower" if result.measure == "time" else "higher"
        axes.set_title(f"{name}: {result.unit}, {better} is better", loc="left", fontsize=9.5)
    axes.set(xlim=(0, longest), ylim=(len(runs) - 0.4, -0.6), yticks=[])


def roofline(runs: Labelled) -> Figure:
    """Arithmetic against traffic, under the most that each device's units and memory allow."""
    figure = Figure(figsize=(9, 6 + 0.2 * len(runs)), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log")
    points = [[r for r in run.timed.values() if r.operations and r.bytes] for _, run in runs]
    names = list(dict.fromkeys(result.name for results in points for result in results))
    intensities = [r.operations / r.bytes for results in points for r in results]
    span = min([0.1, *intensities]) / 2, max([100, *intensities]) * 3
    markers = {name: _MARKERS[n % len(_MARKERS)] for n, name in enumerate(names)}
    lines = []
    for index, ((label, run), results) in enumerate(zip(runs, points, strict=True)):
        colour = _colour(index)
        roof = _draw_roof(axes, run, results, span, colour)
        lines.append(
            Line2D([], [], color=colour, linestyle=_roof_style(run), label=f"{label}: {roof}")
        )
        for result in results:
            place = result.operations / result.bytes, _gflops(result)
            axes.plot(
                *place,
                markers[result.name],
                color=colour,
                markersize=8,
                markeredgecolor="white",
                markeredgewidth=0.6,
            )
    axes.set(xlim=span, xlabel="Operations for each byte that the job must move", ylabel="GFLOP/s")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axis.set_minor_formatter("")
    axes.grid(color="#e6e6e6")
    keys = [
        Line2D([], [], color="#444444", marker=m, linestyle="", label=n) for n, m in markers.items()
    ]
    axes.legend(handles=keys, loc="lower right")
    figure.legend(handles=lines, loc="outside upper left")
    return figure


def _gflops(result: Result) -> float:
    return result.operations / result.seconds / 1e9


def _roof_style(run: Run) -> Literal["-", "--"]:
    return "-" if "fp32" in run.peaks else "--"


def _draw_roof(
    axes: Axes, run: Run, points: list[Result], span: tuple[float, float], colour: str
) -> str:
    """Where a peak is unknown, the best that was measured stands in. Gives the legend's words."""
    streams = [result.rate for result in run.timed.values() if result.limit == MEMORY]
    bandwidth = (run.peaks.get(MEMORY) or max(streams, default=0)) / 1e9
    arithmetic = run.peaks.get("fp32", 0) / 1e9 or max(map(_gflops, points), default=0)
    if not arithmetic:
        return "no arithmetic was measured"
    across = np.geomspace(*span, 400)
    slope = across * (bandwidth or np.inf)
    axes.plot(across, np.minimum(slope, arithmetic), _roof_style(run), color=colour)
    words = [f"{'fp32 peak' if 'fp32' in run.peaks else 'best'} {rounded(arithmetic)} GFLOP/s"]
    limits = {point.limit: run.peaks.get(point.limit, 0) / 1e9 for point in points}
    for peak in {peak for limit, peak in limits.items() if limit != MEMORY and peak > arithmetic}:
        axes.plot(across, np.minimum(slope, peak), ":", color=colour)
        text = ", ".join(limit.replace("_", " ") for limit in limits if limits[limit] == peak)
        axes.annotate(
            text, (span[1], peak), (0, 3), textcoords="offset points", ha="right", color=colour
        )
    if bandwidth:
        words.append(f"{'peak' if MEMORY in run.peaks else 'best'} {rounded(bandwidth)} GB/s")
    return ", ".join(words)
