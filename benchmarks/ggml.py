"""Build llama.cpp with ggml's CUDA back end, and check that against its CPU back end.

--most takes a random sample of each operation's cases in test-backend-ops, the same in each run.
Results are kept, and a later run tries only the cases that have failed or not been run.
"""

import argparse
import csv
import json
import os
import random
import re
import selectors
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.cuda_samples import ROOT, execute, reason_in
from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.diagnostics import CrosswaveError
from crosswave.toolchain.cache import replacing

PASSED, SLOW = "passed", "too slow"
DECLINED = "not supported"  # The program lists a few cases as supported, and then leaves them out.
SETTLED = (PASSED, SLOW, DECLINED)
BUILD_SECONDS = 6 * 3600
MOST_ARGUMENT_BYTES = 100_000  # Linux allows 128 KiB.
PROMPT = "Tell a story about a fox."
# A row starts with the back end, which is the CPU's if that cannot check the case.
ROW = re.compile(r'(.*?)(?:"(?:CUDA0|CPU)[^"]*",(.*))?')

Results = dict[str, str]  # By case: one of `SETTLED`, or what went wrong.


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("source", type=Path, help="a tree of llama.cpp, or the sdist of llama-cpp-python")
    add("operations", metavar="OPERATION", nargs="*", help="such as MUL_MAT (default: all)")
    add("--gpu", metavar="NAME[,NAME...]", default="mi210,rx7900xtx", help="default: %(default)s")
    add("--work", metavar="DIR", type=Path, default=ROOT / "build/ggml")
    add("--built", action="store_true", help="use what is in DIR/out as it is")
    add("--jit", action="store_true", help="compile only the kernels that are launched")
    add("--most", type=int, default=sys.maxsize, help="cases for each operation (default: all)")
    add("--seconds", type=int, default=120, help="for each case (default: %(default)s)")
    add("--model", metavar="GGUF", type=Path, help="also compare llama-cli's tokens with the CPU's")
    return parser.parse_intermixed_args(words)


def build(arguments: argparse.Namespace, gpus: Sequence[str]) -> None:
    source, work = arguments.source.absolute(), arguments.work
    if source.is_file():
        if not (work / "source").exists():
            shutil.unpack_archive(source, work / "source", filter="data")
        source = next((work / "source").glob("*/vendor/llama.cpp"))
    os.environ.update({"NVCC_APPEND_FLAGS": "--jit"} if arguments.jit else {})
    targets = ["test-backend-ops", *["llama-cli"] * bool(arguments.model)]
    for step in (
        ["-S", str(source), "-B", "out", "-DGGML_CUDA=ON", "-DLLAMA_USE_PREBUILT_UI=OFF"],
        ["--build", "out", "-j", str(len(os.sched_getaffinity(0))), "--target", *targets],
    ):
        words = ["--gpu", gpus[0], "--target", ",".join(gpus), "cmake", *step]
        status, log = execute(words, work, "build.log", BUILD_SECONDS)
        if status != 0:
            raise CrosswaveError(f"the build failed: {reason_in(log)}", hint="see build.log")


def command(work: Path, gpu: str, program: str, *words: str) -> list[str]:
    start = [sys.executable, "-m", "crosswave", "exec", "--gpu", gpu, "stdbuf", "-oL"]
    return [*start, str(work / "out/bin" / program), *words]


def supported_cases(work: Path, gpu: str) -> list[str]:
    """In the program's order, each spelt as the option -o takes it."""
    listing = work / f"support-{gpu}.csv"
    if not listing.exists():
        words = command(work, gpu, "test-backend-ops", "support", "-b", "CUDA0", "--output", "csv")
        with replacing(listing) as draft:
            draft.write_bytes(subprocess.run(words, capture_output=True, check=True).stdout)
    rows = (
        row for row in csv.DictReader(listing.read_text().splitlines()) if row["supported"] == "1"
    )
    return list(dict.fromkeys(f"{row['op_name']}({row['op_params']})" for row in rows))


def sample(cases: list[str], operations: Sequence[str], most: int) -> set[str]:
    by_operation = defaultdict(list)
    for case in cases:
        by_operation[case.partition("(")[0]].append(case)
    for name, found in by_operation.items():
        random.Random(name).shuffle(found)
    return {case for name in operations or by_operation for case in by_operation[name][:most]}


def lines_of(process: subprocess.Popen[bytes], seconds: int) -> Iterator[str]:
    """Raises TimeoutError if it is silent for that long."""
    assert process.stdout
    pending = b""
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while selector.select(seconds):
            if not (data := os.read(process.stdout.fileno(), 1 << 16)):
                return
            *lines, pending = (pending + data).split(b"\n")
            yield from (line.decode(errors="replace") for line in lines)
    raise TimeoutError


def run_cases(work: Path, gpu: str, cases: list[str], seconds: int) -> Iterator[tuple[str, str]]:
    """`cases` are in the program's order. This stops after one that crashes or takes too long."""
    words = ["-b", "CUDA0", "--output", "csv", "-o", ",".join(cases)]
    waiting, said = dict.fromkeys(cases), ""
    with subprocess.Popen(
        command(work, gpu, "test-backend-ops", *words),
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0,
    ) as process:  # fmt: skip
        try:
            for line in lines_of(process, seconds):
                before, rest = ROW.fullmatch(line).groups()  # type: ignore[union-attr]
                said += before + "\n"
                if rest:
                    name, parameters, _, _, error, *_ = next(csv.reader([rest]))
                    waiting.pop(case := f"{name}({parameters})", None)
                    detail = "" if error in ("", DECLINED) else f": {said.strip()[-300:]}"
                    yield case, (error or PASSED) + detail
                    said = ""
            reason = f"crashed: {reason_in(said)}"
        except TimeoutError:
            reason = SLOW
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    if waiting:
        yield next(iter(waiting)), reason


def check_operations(arguments: argparse.Namespace, gpu: str) -> tuple[Results, list[str]]:
    """The results so far, and all supported cases."""
    work, terminal = arguments.work, Terminal()
    record = work / f"results-{gpu}.json"
    results: Results = json.loads(record.read_text()) if record.exists() else {}
    every = supported_cases(work, gpu)
    chosen = sample(every, arguments.operations, arguments.most)
    waiting = [case for case in every if case in chosen and results.get(case) not in SETTLED]
    while waiting:
        batch = waiting[: MOST_ARGUMENT_BYTES // max(map(len, waiting))]
        done, started = set(), time.monotonic()
        try:
            for case, result in run_cases(work, gpu, batch, arguments.seconds):
                # A case that is listed twice must pass both times.
                results[case] = results[case] if case in done and result == PASSED else result
                done.add(case)
                took, started = time.monotonic() - started, time.monotonic()
                if result not in (PASSED, DECLINED) or took > arguments.seconds / 20:
                    terminal.note(f"{case} as {gpu}, {took:.0f} s: {result}")
        finally:
            with replacing(record) as draft:
                draft.write_text(json.dumps(results, indent=0))
        waiting = [case for case in waiting if case not in done]
    return results, every


def generated_text(work: Path, gpu: str, model: Path, *placement: str) -> str:
    words = ["-m", str(model), "-p", PROMPT, "-n", "16", "-c", "256", "--temp", "0", "--no-warmup"]
    words += ["--single-turn", "--simple-io", "--no-show-timings", *placement]
    done = subprocess.run(
        command(work, gpu, "llama-cli", *words),
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True,
    )  # fmt: skip
    return done.stdout.rpartition(PROMPT)[2].strip().removesuffix("Exiting...").strip()


def main(words: Sequence[str]) -> int:
    arguments = parse_arguments(words)
    gpus, work = arguments.gpu.split(","), arguments.work.absolute()
    arguments.work = work
    work.mkdir(parents=True, exist_ok=True)
    if not arguments.built:
        build(arguments, gpus)
    table, wrong = [["GPU", "SUPPORTED", "PASSED", "TOO SLOW", "FAILED", "NOT RUN"]], []
    for gpu in gpus:
        results, every = check_operations(arguments, gpu)
        counts = Counter(results.get(case, "") for case in every)
        failed = {case: r for case in every if (r := results.get(case, SLOW)) not in SETTLED}
        numbers = (
            len(every) - counts[DECLINED],
            counts[PASSED],
            counts[SLOW],
            len(failed),
            counts[""],
        )
        table.append([gpu, *map(str, numbers)])
        wrong += [f"{case} as {gpu}: {result}" for case, result in failed.items()]
    print_table(table)
    if arguments.model:
        expected = generated_text(work, gpus[0], arguments.model, "--device", "none")
        print(f"CPU: {expected!r}")
        for gpu in gpus:
            print(f"{gpu}: {(text := generated_text(work, gpu, arguments.model, '-ngl', '99'))!r}")
            wrong += [f"llama-cli's tokens differ as {gpu}"] * (text != expected or not text)
    print(*wrong, sep="\n")
    return int(bool(wrong))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the program is stopped too.
    sys.exit(guarded(lambda: main(sys.argv[1:])))
