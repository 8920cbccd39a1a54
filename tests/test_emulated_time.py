"""What the emulator shows of a long kernel, and what its events count."""

import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from in_process import run_here

# Each block ends at its own time, however fast the machine is. The first kernel is brief.
SLOW = r"""
#include <chrono>
#include <cstdio>
#include <thread>
__global__ void crawl(volatile int* released) { while (*released <= blockIdx.x) __nanosleep(1000); }
int main() {
  int* released;
  cudaMallocHost(&released, 4);
  *released = 1;
  crawl<<<1, 1>>>(released);
  cudaDeviceSynchronize();
  printf("begun, ");
  fflush(stdout);
  crawl<<<4, 1>>>(released);
  std::this_thread::sleep_for(std::chrono::milliseconds(2900));
  *released = 4;
  cudaDeviceSynchronize();
  puts("ended");
}
"""
TIMED = r"""
#include <chrono>
#include <cstdio>
__global__ void mark(long* out) { *out = NUMBER; }
int main() {
  long* out;
  float counted;
  cudaEvent_t start, stop;
  cudaMalloc(&out, 8), cudaEventCreate(&start), cudaEventCreate(&stop);
  const auto before = std::chrono::steady_clock::now();
  cudaEventRecord(start);
  mark<<<1, 1>>>(out);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  const std::chrono::duration<float, std::milli> passed = std::chrono::steady_clock::now() - before;
  cudaEventElapsedTime(&counted, start, stop);
  printf("%f %f", counted, passed.count());
}
"""
STATUS = r"\x1b7\x1b\[\?7l\x1b\[K(.*?)\x1b\[\?7h\x1b8"


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slow")
    (folder / "main.cu").write_text(SLOW)
    run_here("--offload-arch=mi210", "main.cu", command="crosswave-nvcc", cwd=folder)
    return "run", "--gpu", "mi210", folder / "a.out"


def test_a_long_kernel_shows_its_progress_on_a_terminal_and_then_erases_it(slow):
    screen, terminal = os.openpty()
    command = [Path(sys.executable).with_name("crosswave"), *slow]
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    subprocess.run(command, env=os.environ | {"TERM": "xterm"}, timeout=600, check=True, **streams)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as file:
        shown = file.read(1 << 16).decode()

    assert re.search(rf"begun, ({STATUS})+\x1b\[Kended\r\n\Z", shown)
    first = re.findall(STATUS, shown)[0]
    assert re.fullmatch(r"crosswave: crawl\(.*\): 1 of 4 blocks in \d s, about \d+ s left", first)


@pytest.mark.long
def test_a_long_kernel_writes_nothing_to_a_pipe(slow, crosswave):
    done = crosswave(*slow, env={"TERM": "xterm"})

    assert (done.stdout, done.stderr) == ("begun, ended\n", "")


def test_events_do_not_count_the_time_to_compile_a_kernel(run_source):
    never_compiled = TIMED.replace("NUMBER", str(uuid.uuid4().int >> 66))

    counted, passed = map(float, run_source(never_compiled).stdout.split())

    assert 0 < counted < passed / 4
