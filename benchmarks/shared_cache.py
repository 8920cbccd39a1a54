"""Starts eight programs at once on one cache, and kills half of them while they compile.

Each round's source is new to the cache. The survivors, and a later run, must print the right sums.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS, KERNELS, THREADS = 8, 4, 64
SOURCE = """
#include <cstdio>
template <int kNumber>
__global__ void add(unsigned long long* sum) { atomicAdd(sum, SEED + kNumber * threadIdx.x); }
int main() {
  unsigned long long* sum;
  cudaMallocManaged(&sum, sizeof *sum);
  fputs("started\\n", stderr);
  for (auto kernel : {add<0>, add<1>, add<2>, add<3>}) {
    *sum = 0;
    kernel<<<1, 64>>>(sum);
    cudaDeviceSynchronize();
    printf("%llu\\n", *sum);
  }
}
"""


def start(source: Path) -> "subprocess.Popen[str]":
    command = [sys.executable, "-m", "crosswave", "run", "--gpu", "mi210", str(source)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, process_group=0)


def run_round(source: Path, chance: random.Random, *, kills_builds: bool) -> int:
    """Kills programs while clang builds them, or else while their kernels compile for the host."""
    seed = time.time_ns() % 10**9
    source.write_text(SOURCE.replace("SEED", f"{seed}ull"))
    expected = [str(THREADS * seed + n * sum(range(THREADS))) for n in range(KERNELS)]
    programs = [start(source) for _ in range(PROGRAMS)]
    victims, survivors = programs[::2], programs[1::2]
    for victim in victims:
        assert victim.stderr
        if not kills_builds:
            victim.stderr.readline()
        time.sleep(chance.uniform(0, 0.8 if kills_builds else 0.3))
        os.killpg(victim.pid, signal.SIGKILL)
    killed = sum(victim.wait() == -signal.SIGKILL for victim in victims)
    for program in [*survivors, None]:
        printed, said = (program or start(source)).communicate()
        if printed.split() != expected:
            raise SystemExit(f"a program printed {printed!r} and not {expected}\n{said}")
    return killed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="default: %(default)s")
    rounds, chance = parser.parse_args().rounds, random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "sums.cu")
        killed = sum(run_round(source, chance, kills_builds=n % 2 == 0) for n in range(rounds))
    print(f"{killed} of {rounds * PROGRAMS} programs were killed, and all others were right")


if __name__ == "__main__":
    main()
