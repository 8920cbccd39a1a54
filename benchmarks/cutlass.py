"""Build CUTLASS's examples unchanged, run each with its own check, and print a table.

WHEEL is that of PyPI's nvidia-cutlass. It lacks the outermost CMake file, so each example is given
to nvcc. They are built for the first GPU, and run on the others from the IR that they carry.
"""

import re
import signal
import sys
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import cuda_samples
from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.models import find_gpu
from crosswave.gpus.tables import read_table

SECONDS = 1200
IN_WHEEL = "cutlass_library/source/"
NVCC_OPTIONS = ("-O3", "-DNDEBUG", "-std=c++17", "-arch=sm_80", "--expt-relaxed-constexpr")
INCLUDED = ("include", "tools/util/include", "examples/common")
# Some examples exit with 0 after saying one of these.
FAILED = re.compile(r"(?i).*(\bfailed|miscompared).*")


def unpack(wheel: Path, work: Path) -> Path:
    if zipfile.is_zipfile(wheel):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(work, [n for n in archive.namelist() if n.startswith(IN_WHEEL)])
    if not (work / IN_WHEEL).exists():
        raise CrosswaveError(
            f"{wheel} is not CUTLASS's wheel", hint="pip download --no-deps nvidia-cutlass"
        )
    return (work / IN_WHEEL).resolve()


def build(example: dict[str, str], tree: Path, work: Path, gpu: str) -> str:
    """The reason why it does not build, if it does not."""
    words = ["nvcc", *NVCC_OPTIONS, *(f"-I{tree / folder}" for folder in INCLUDED)]
    words += [str(tree / "examples" / example["source"]), "-o", example["example"]]
    log_name = f"{example['example']}-build.log"
    status, log = cuda_samples.execute(["--gpu", gpu, *words], work, log_name, SECONDS)
    return "" if status == 0 else f"build: {cuda_samples.reason_in(log)}"


def run(example: dict[str, str], work: Path, gpu: str) -> str:
    """The reason why it does not pass, if it does not."""
    words = ["--gpu", gpu, f"./{example['example']}", *example["arguments"].split()]
    status, log = cuda_samples.execute(words, work, f"{example['example']}-{gpu}.log", SECONDS)
    if miss := cuda_samples.judge_run(status, log):
        return miss
    if failure := FAILED.search(log):
        return f"check: {failure[0].strip()}"
    return "" if example["passed"] in log else "nothing was checked"


def main(words: Sequence[str]) -> int:
    parser = cuda_samples.sample_parser(__doc__, "build/cutlass")
    parser.add_argument("--wheel", metavar="WHEEL", type=Path, required=True)
    parser.add_argument("--resume", action="store_true", help="keep the programs of earlier runs")
    arguments, terminal = parser.parse_args(words), Terminal()
    gpus = list(dict.fromkeys(find_gpu(name).name for name in arguments.gpu.split(",")))
    examples = {row["example"]: row for row in read_table(Path(__file__).with_suffix(".tsv"))}
    if unknown := [name for name in arguments.names if name not in examples]:
        raise CrosswaveError(f"no example is named {unknown[0]}", hint="cutlass.tsv lists them")
    (work := arguments.work).mkdir(parents=True, exist_ok=True)
    tree = unpack(arguments.wheel, work)

    rows = []
    for name in arguments.names or examples:
        started, example = time.monotonic(), examples[name]
        is_built = arguments.resume and (work / name).exists()
        miss = "" if is_built else build(example, tree, work, gpus[0])
        outcomes = [miss or run(example, work, gpu) or "pass" for gpu in gpus]
        rows.append([name, example["covers"], *outcomes])
        terminal.note(f"{name}: {', '.join(outcomes)} ({time.monotonic() - started:.0f} s)")
    print_table([["EXAMPLE", "COVERS", *gpus], *rows])
    return int(any(outcome != "pass" for row in rows for outcome in row[2:]))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the example is stopped too.
    sys.exit(guarded(lambda: main(sys.argv[1:])))
