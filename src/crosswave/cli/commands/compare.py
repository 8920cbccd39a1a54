"""Run a program as several GPUs, and name the first launch whose results differ.

That finds code which takes a warp's size for granted. With --emulate, it also sets a GPU's IR,
its machine code and AMD's own runtime against each other. The program runs once for each GPU
and level, on the CPU, and must do the same each time. Its arguments follow '--'.

The status is 1 if anything differs, or if the program or a kernel fails in any of the runs.
"""

import argparse
import math
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from crosswave.cli import arguments, checking
from crosswave.cli.programs import add_files, check_files, program_from
from crosswave.cli.terminal import Terminal
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.levels import LEVELS
from crosswave.gpus.models import find_gpu

if TYPE_CHECKING:
    from crosswave.run.checking.snapshots import Run


def _tolerance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (value := float(text)) < math.inf:
            return value
    raise argparse.ArgumentTypeError(f"'{text}' is not a number of 0 or more")


def _parser() -> argparse.ArgumentParser:
    usage = "%(prog)s --gpu NAME[,...] [--emulate LEVEL[,...]] [options] FILE... [-- ARGS]"
    parser = arguments.command_parser("compare", __doc__, usage)
    add_files(parser)
    parser.add_argument(
        "--gpu", metavar="NAME[,...]", action="append", required=True,
        help="emulate these GPUs; each is held against the first",
    )  # fmt: skip
    parser.add_argument(
        "--emulate", metavar="LEVEL[,...]", action="append", default=[],
        help="run each GPU at these levels: ir, isa or driver (default: the IR, where there is "
        "any); under driver, only the output and the exit status are compared",
    )  # fmt: skip
    parser.add_argument("--count", metavar="N", type=int, help="emulate N of each (default: 1)")
    parser.add_argument(
        "--rtol", metavar="X", type=_tolerance, default=1e-4,
        help="floats may differ by this share of the larger (default: 1e-4)",
    )  # fmt: skip
    parser.add_argument(
        "--atol", metavar="X", type=_tolerance, default=1e-6,
        help="and by this much more (default: 1e-6)",
    )  # fmt: skip
    checking.add_report_options(parser.add_argument_group("reports"))
    arguments.add_compiler_flags(parser)
    return parser


def _sides(parser: argparse.ArgumentParser, parsed: argparse.Namespace) -> list[tuple[str, str]]:
    """The GPU and the level of each run."""
    names, levels = (
        [word.strip() for words in given for word in words.split(",")]
        for given in (parsed.gpu, parsed.emulate)
    )
    if unknown := [level for level in levels if level not in LEVELS]:
        parser.error(f"--emulate has no level '{unknown[0]}'; choose from {', '.join(LEVELS)}")
    sides = [(name, level) for name in names for level in levels or [""]]
    if len({(find_gpu(name).name, level) for name, level in sides}) < max(2, len(sides)):
        parser.error(
            "name two or more different GPUs, as in --gpu mi210,rx7900xtx, or different levels, "
            "as in --emulate ir,isa"
        )
    return sides


def main(words: Sequence[str]) -> int:
    parser, terminal = _parser(), Terminal()
    split = words.index("--") if "--" in words else len(words)
    parsed = arguments.parse_compiler_words(parser, words[:split])
    sides = _sides(parser, parsed)
    checking.check_report_options(parser, parsed)
    check_files(parser, parsed)
    # NumPy is slow to import.
    from crosswave.run.checking.comparison import Comparison, Tolerance, compare_runs
    from crosswave.run.checking.outputs import compare_outputs, pairs_by_output
    from crosswave.run.checking.session import records_folder
    from crosswave.run.checking.snapshots import UNWATCHED_LEVEL, record_run
    from crosswave.run.destination import choose_destination

    destinations = [
        replace(choose_destination(name, terminal, count=parsed.count), level=level)
        for name, level in sides
    ]
    targets = tuple(dict.fromkeys(target for each in destinations for target in each.targets))
    program, name = program_from(parsed, targets, terminal, with_lines=True)

    command, output = [name, *words[split + 1 :]], checking.program_output(parsed)
    keeps_output = any(level == UNWATCHED_LEVEL for _, level in sides)
    tolerance = Tolerance(parsed.rtol, parsed.atol)
    with ExitStack() as folders:
        runs = []
        for destination in destinations:
            folder = folders.enter_context(records_folder())
            stdout = folder / "output" if keeps_output else output
            runs.append(record_run(program, command, destination, folder, stdout, terminal))
            _show_output(runs[-1], is_to_stderr=output is not None)
        watched, by_output = [run for run in runs if run.is_watched], list(pairs_by_output(runs))
        result = compare_runs(watched, tolerance) if len(watched) > 1 else Comparison(0, None)
        differences = [result.difference, *(compare_outputs(*two, tolerance) for two in by_output)]
    findings = list(filter(None, differences))
    findings += [
        replace(gap, message=f"as {run.name}, {gap.message}") for run in runs for gap in run.gaps
    ]
    facts: dict[str, object] = {"runs": list(map(_run_facts, runs)), "compared": result.launches}
    checking.show_findings(findings, facts, parsed)
    for run in filter(lambda run: run.status, runs):
        terminal.note(f"as {run.name}, the program exited with {run.status}")
    for (first, second), difference in zip(by_output, differences[1:], strict=True):
        terminal.note(
            f"{second.name} {'differs from' if difference else 'agrees with'} {first.name}; under "
            "AMD's own runtime, only the output and the exit status can be compared"
        )
    if not findings and len(watched) > 1:
        terminal.note(_agreement(watched, result.launches))
    return int(bool(findings) or any(run.status for run in runs))


def _show_output(run: "Run", is_to_stderr: bool) -> None:
    if run.output:
        stream = (sys.stderr if is_to_stderr else sys.stdout).buffer
        with run.output.open("rb") as kept:
            shutil.copyfileobj(kept, stream)
        stream.flush()


def _run_facts(run: "Run") -> dict[str, object]:
    return {
        "gpu": run.gpu,
        "emulate": run.level or None,
        "status": run.status,
        "launches": run.count if run.is_watched else None,
        "compared_by": "launches" if run.is_watched else "output",
    }


def _agreement(runs: "Sequence[Run]", compared: int) -> str:
    if not compared:
        raise CrosswaveError(
            "nothing was compared: no kernel of the program's own ran in every run",
            hint="a built program needs code for each GPU; give its sources instead",
        )
    rest = max(run.count for run in runs) - compared
    text = f"no difference in {compared} launch{'es' * (compared != 1)}"
    return f"{text}; {rest} more could not be compared" if rest else text
