"""Times builds of NVIDIA's vectorAdd for `--target all`, beside plain clang on the same cores.

Clang gets the sample as `crosswave port` writes it, the same targets and the same flags. Each
round changes the source, in a new cache that an untimed build has filled with its headers.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from crosswave.build.targeting import parse_targets
from crosswave.cli.terminal import Terminal
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install
from crosswave.toolchain.locate import ready_toolchain

_TESTS = Path(__file__).parent.parent / "tests"
_CROSSWAVE = Path(sys.executable).with_name("crosswave")


class Timing(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s ({self.cpu:.2f} s of CPU)"


def _timed(command: list[str], folder: Path, environment: dict[str, str]) -> Timing:
    def cpu() -> float:
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))

    before = time.perf_counter(), cpu()
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True)
    return Timing(time.perf_counter() - before[0], cpu() - before[1])


def _change(source: Path) -> None:
    with source.open("a") as file:
        file.write(f"__global__ void added{time.time_ns()}(int* out) {{ *out = 1; }}\n")


def _copy_sample(folder: Path) -> None:
    samples = install(_TESTS / "samples.toml", cache_root() / "samples", "the samples", Terminal())
    folder.mkdir()
    shutil.copy(samples / "Samples/0_Introduction/vectorAdd/vectorAdd.cu", folder)
    for header in ("helper_cuda.h", "helper_string.h"):
        shutil.copy(samples / "Common" / header, folder)


def _plain_clang() -> tuple[list[str], dict[str, str]]:
    first, *others = parse_targets(["all"])
    table, toolchain = _TESTS / "plain_hipcc/bundler.toml", ready_toolchain(Terminal())
    tools = install(table, cache_root() / "samples", "a bundler", Terminal())
    command = [str(_TESTS / "plain_hipcc/hipcc"), *(f"--offload-arch={t}" for t in others)]
    return [*command, "-mcode-object-version=6", "-w"], {
        "PLAIN_HIPCC_ROOT": str(toolchain.root),
        "PLAIN_HIPCC_TOOLS": str(tools / "bin"),
        "PLAIN_HIPCC_TARGET": str(first),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many counts")
    rounds = parser.parse_args().rounds
    clang, clang_environment = _plain_clang()
    flags = ["-O3", "-I.", "vectorAdd.cu", "-o", "vectorAdd"]
    build = [str(_CROSSWAVE), "build", "--target", "all", *flags]

    with tempfile.TemporaryDirectory() as scratch:
        cuda, hip, cache = (Path(scratch, name) for name in ("cuda", "hip", "cache"))
        _copy_sample(cuda)
        subprocess.run([_CROSSWAVE, "port", cuda, "-o", hip], check=True, capture_output=True)
        cache.mkdir()
        (cache / "toolchain").symlink_to(cache_root() / "toolchain")
        # With Python's bytecode, as after any install.
        environment = {"CROSSWAVE_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
        environment["PYTHONPYCACHEPREFIX"] = f"{scratch}/bytecode"
        print(f"first build:    {_timed(build, cuda, environment)}")
        plain, changed, unchanged = [], [], []
        for _ in range(rounds):
            plain.append(_timed([*clang, *flags], hip, clang_environment))
            _change(cuda / "vectorAdd.cu")
            changed.append(_timed(build, cuda, environment))
            unchanged.append(_timed(build, cuda, environment))

    print(f"plain clang:    {min(plain)}")
    print(f"source changed: {min(changed)}")
    print(f"no change:      {min(unchanged)}")
    wall, cpu = (theirs / ours for theirs, ours in zip(min(plain), min(changed), strict=True))
    print(f"{wall:.1f} times as fast on {len(os.sched_getaffinity(0))} cores; {cpu:.1f} by CPU")


if __name__ == "__main__":
    main()
