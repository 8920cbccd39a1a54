"""Build NVIDIA's CUDA samples with their own Makefiles, run them, and print a table.

A sample passes if 'make run' succeeds within five minutes, and the sample neither
waives itself nor reports a failure. It is built once, for all the GPUs named.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from crosswave.build.options import LINES_VARIABLE
from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.models import find_gpu
from crosswave.gpus.tables import read_table
from crosswave.toolchain.cache import cache_root, replacing
from crosswave.toolchain.install import install

ROOT = Path(__file__).parent.parent
RUN_SECONDS = 300
BUILD_SECONDS = 900
# What a Makefile puts before the sample. The ranks are on this machine, and share memory.
LAUNCHERS = {"simpleMPI": "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 4"}

# Some samples exit with 0 after saying one of these.
WAIVED = re.compile(r"waiv|skipping|\b(no|not|requires?)\b.*exiting|^\[@\]", re.IGNORECASE)
FAILED = re.compile(r"\bFAIL|[Tt]est failed|ERROR!|MISMATCH|mismatch at")
# What best explains a miss, first to last.
REASONS = (
    r"^crosswave: \d+ findings?: .*",
    r"^crosswave: .*\n  (?!hint).*",
    r".*\berror: .*",
    r"^make: \*\*\* No rule .*",
    r"^crosswave: .*",
    r"(?i).*(error|fail).*",
)


@dataclass(frozen=True)
class Outcome:
    """`miss` is the reason, or empty for a pass."""

    miss: str
    seconds: float


def sample_parser(description: str | None, work: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: a whole group")
    parser.add_argument(
        "--gpu", metavar="NAME[,NAME...]", default="mi210,rx7900xtx", help="default: %(default)s"
    )
    parser.add_argument(
        "--work", metavar="DIR", type=Path, default=ROOT / work,
        help=f"where the builds, logs and results are kept (default: {work})",
    )  # fmt: skip
    return parser


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = sample_parser(__doc__, "build/cuda-samples")
    parser.add_argument(
        "--group", metavar="NAME[,NAME...]", default="core", help="default: %(default)s"
    )
    parser.add_argument(
        "--resume", action="store_true", help="keep the passes of earlier runs; try only the rest"
    )
    parser.add_argument(
        "--check", action="store_true", help="run under --check, so that any finding is a miss"
    )
    parser.add_argument(
        "--emulate", metavar="LEVEL[,LEVEL...]", default="", help="as for 'crosswave run'"
    )
    parser.add_argument(
        "--seconds", type=int, default=RUN_SECONDS, help="for each run (default: %(default)s)"
    )
    return parser.parse_args(words)


def choose_samples(names: Sequence[str], groups: Sequence[str] = ("core",)) -> list[dict[str, str]]:
    """The samples named, of any group, or else all those of the groups."""
    rows = {Path(r["sample"]).name: r for r in read_table(Path(__file__).with_suffix(".tsv"))}
    if unknown := [name for name in names if name not in rows]:
        raise CrosswaveError(f"no sample is named {unknown[0]}", hint="cuda_samples.tsv lists them")
    known = sorted({row["group"] for row in rows.values()})
    if unknown := [group for group in groups if group not in known]:
        raise CrosswaveError(f"no group is named {unknown[0]}", hint=f"use {', '.join(known)}")
    return [rows[name] for name in names] or [r for r in rows.values() if r["group"] in groups]


def execute(
    words: Sequence[str], folder: Path, log_name: str, limit: int
) -> tuple[int | None, str]:
    """The status of `crosswave exec`, or None if its time ran out, and all that it printed."""
    command = [sys.executable, "-m", "crosswave", "exec", *words]
    with (folder / log_name).open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            process_group=0, env=os.environ | {"LC_ALL": "C"},
        )  # fmt: skip
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
    return status, (folder / log_name).read_text(errors="replace")


def reason_in(log: str) -> str:
    matches = (re.search(pattern, log, re.MULTILINE) for pattern in REASONS)
    return next((match[0].splitlines()[-1].strip() for match in matches if match), "see the log")


def judge_run(status: int | None, log: str) -> str:
    if status is None:
        return "not done in time"
    if waiver := next(filter(WAIVED.search, log.splitlines()), None):
        return f"waived: {waiver.strip()}"
    if status:
        return f"run: {reason_in(log)}"
    failure = next(filter(FAILED.search, log.splitlines()), None)
    return f"check: {failure.strip()}" if failure else ""


def build(source: Path, folder: Path, gpus: Sequence[str], *variables: str) -> str:
    """The reason why the sample does not build, if it does not."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    words = ["--gpu", gpus[0], "--target", ",".join(gpus), "make", *variables]
    status, log = execute(words, folder, "build.log", BUILD_SECONDS)
    if status is None:
        return f"not built in {BUILD_SECONDS} s"
    return f"build: {reason_in(log)}" if status else ""


def run(
    folder: Path, gpu: str, count: str, checked: bool = False, limit: int = RUN_SECONDS
) -> Outcome:
    """`gpu` may have a level after it, as in mi210/isa."""
    started, (name, _, level) = time.monotonic(), gpu.partition("/")
    checks = ["--check", "--ignore", "no-launch"] * checked  # Some samples only query or copy.
    words = ["--gpu", name, "--count", count, *checks, *["--emulate", level] * bool(level)]
    words += ["make", "--silent", "run"]
    words += [f"EXEC={LAUNCHERS[folder.name]}"] if folder.name in LAUNCHERS else []
    miss = judge_run(*execute(words, folder, f"run-{gpu.replace('/', '-')}.log", limit))
    return Outcome(miss, time.monotonic() - started)


def cell(outcome: Outcome) -> str:
    return "MISS" if outcome.miss else f"pass {outcome.seconds:3.0f} s"


def main(words: Sequence[str]) -> int:
    arguments = parse_arguments(words)
    samples = choose_samples(arguments.names, arguments.group.split(","))
    names = list(dict.fromkeys(find_gpu(name).name for name in arguments.gpu.split(",")))
    levels = arguments.emulate.split(",")
    gpus = [f"{name}/{level}".rstrip("/") for name in names for level in levels]
    terminal, work = Terminal(), arguments.work
    tree = install(ROOT / "tests/samples.toml", cache_root() / "samples", "the samples", terminal)
    boost = ROOT / "benchmarks/cuda_samples_boost.toml"
    os.environ["CPLUS_INCLUDE_PATH"] = str(install(boost, tree.parent, "Boost", terminal))
    os.environ.update({LINES_VARIABLE: "1"} if arguments.check else {})
    shutil.copytree(tree / "Common", work / "Common", dirs_exist_ok=True)

    table, passes = [["SAMPLE", *gpus, "REASON"]], dict.fromkeys(gpus, 0)
    for row in samples:
        folder = work / "Samples" / row["sample"]
        record = work / f"{folder.name}.json"
        earlier = json.loads(record.read_text()) if arguments.resume and record.exists() else {}
        outcomes = {gpu: Outcome(**fields) for gpu, fields in earlier.items()}
        if waiting := [gpu for gpu in gpus if gpu not in outcomes or outcomes[gpu].miss]:
            miss = build(tree / "Samples" / row["sample"], folder, names)
            for gpu in waiting:
                outcomes[gpu] = (
                    Outcome(miss, 0)
                    if miss
                    else run(folder, gpu, row["gpus"], arguments.check, arguments.seconds)
                )
                terminal.note(
                    f"{folder.name} as {gpu}: {outcomes[gpu].miss or cell(outcomes[gpu])}"
                )
            with replacing(record) as draft:
                draft.write_text(json.dumps({gpu: asdict(o) for gpu, o in outcomes.items()}))
        reasons = dict.fromkeys(outcomes[gpu].miss[:160] for gpu in gpus if outcomes[gpu].miss)
        table.append([folder.name, *(cell(outcomes[gpu]) for gpu in gpus), " | ".join(reasons)])
        passes = {gpu: total + (not outcomes[gpu].miss) for gpu, total in passes.items()}
    print_table([*table, ["passed", *(f"{n} of {len(samples)}" for n in passes.values()), ""]])
    return 0 if all(total == len(samples) for total in passes.values()) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the sample is stopped too.
    sys.exit(guarded(lambda: main(sys.argv[1:])))
