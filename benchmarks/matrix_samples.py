"""Check NVIDIA's five tensor-core samples against their own products on the host.

Each is built unchanged, and then with CPU_DEBUG and fewer tiles, so that the emulator can finish.
Three need more than 64 KiB of shared memory for their fast kernels, and fall back to a plain one.
Those are built once more, with their own switch for 64 KiB.
"""

import re
import shutil
import signal
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import cuda_samples
from crosswave.cli.terminal import Terminal, guarded, print_table
from crosswave.gpus.models import find_gpu
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install

ROOT = Path(__file__).parent.parent
FEWER_TILES = (r"(#define [MNK]_TILES) \d+", r"\1 16")
# The plain kernel of the bfloat16 sample exchanges the tile's row and column in b, so it multiplies
# another matrix than its check does. This is how the tf32 and double samples have it.
MENDED_INDICES = (
    r"int bCol = i;(\s+)int bRow = warpN \* N;",
    r"int bCol = warpN * N;\1int bRow = i;",
)
SMALL_MEMORY = "-DSHARED_MEMORY_LIMIT_64K=1"


@dataclass(frozen=True)
class Variant:
    """One build of a sample. It is run once with each of `kernels`."""

    name: str
    flag: str = ""
    edits: tuple[tuple[str, str], ...] = ()
    kernels: tuple[str, ...] = ("",)
    is_wrong: bool = False


AS_IT_IS = Variant("default")
VARIANTS = {
    "bf16TensorCoreGemm": (
        Variant("default", is_wrong=True),
        Variant("mended", edits=(MENDED_INDICES,)),
        Variant("64K", SMALL_MEMORY, kernels=("kernel=0", "kernel=1")),
    ),
    "tf32TensorCoreGemm": (
        AS_IT_IS,
        Variant("64K", SMALL_MEMORY, kernels=("kernel=0", "kernel=1")),
    ),
    "dmmaTensorCoreGemm": (
        AS_IT_IS,
        Variant("64K", SMALL_MEMORY, kernels=("kernel=0", "kernel=1", "kernel=2")),
    ),
}


def build(source: Path, folder: Path, variant: Variant, gpus: Sequence[str]) -> str:
    """The reason why the variant does not build, if it does not."""
    edited = folder.with_name(f"{folder.name}.source")
    shutil.copytree(source, edited, dirs_exist_ok=True)
    file = edited / f"{source.name}.cu"
    for pattern, replacement in (FEWER_TILES, *variant.edits):
        file.write_text(re.sub(pattern, replacement, file.read_text()))
    return cuda_samples.build(edited, folder, gpus, f"EXTRA_NVCCFLAGS=-DCPU_DEBUG=1 {variant.flag}")


def run(folder: Path, program: str, kernel: str, gpu: str) -> str:
    words = ["--gpu", gpu, f"./{program}", *kernel.split()]
    status, log = cuda_samples.execute(
        words, folder, f"run-{gpu}{kernel}.log", cuda_samples.RUN_SECONDS
    )
    if miss := cuda_samples.judge_run(status, log):
        return miss
    if "Verifying correctness" not in log:
        return "nothing was checked"
    return "mismatch" if "mismatch" in log else "pass"


def check(source: Path, folder: Path, gpus: Sequence[str]) -> Iterator[list[str]]:
    """For each trial: its name, what it should give, and what it gives on each GPU."""
    yield [
        "unchanged",
        "builds",
        *[cuda_samples.build(source, folder, gpus) or "builds"] * len(gpus),
    ]
    for variant in VARIANTS.get(source.name, [AS_IT_IS]):
        place = folder.with_name(f"{folder.name}.{variant.name}")
        miss = build(source, place, variant, gpus)
        for kernel in variant.kernels:
            found = [miss or run(place, source.name, kernel, gpu) for gpu in gpus]
            yield [f"{variant.name} {kernel}", "mismatch" if variant.is_wrong else "pass", *found]


def main(words: Sequence[str]) -> int:
    arguments = cuda_samples.sample_parser(__doc__, "build/matrix-samples").parse_args(words)
    terminal = Terminal()
    gpus = list(dict.fromkeys(find_gpu(name).name for name in arguments.gpu.split(",")))
    tree = install(ROOT / "tests/samples.toml", cache_root() / "samples", "the samples", terminal)
    shutil.copytree(tree / "Common", arguments.work / "Common", dirs_exist_ok=True)

    rows = []
    for sample in cuda_samples.choose_samples(arguments.names, ["matrix"]):
        path = Path("Samples", sample["sample"])
        for trial in check(tree / path, arguments.work / path, gpus):
            rows.append([path.name, *trial])
            terminal.note(" ".join(rows[-1]))
    print_table([["SAMPLE", "TRIAL", "EXPECTED", *gpus], *rows])
    return 0 if all(len(set(row[2:])) == 1 for row in rows) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the sample is stopped too.
    sys.exit(guarded(lambda: main(sys.argv[1:])))
