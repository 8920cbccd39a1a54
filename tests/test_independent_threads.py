"""Threads that wait for others of their warp, and the kernels that pay nothing for that."""

import json
import os
import re
from pathlib import Path

import pytest
from in_process import run_here
from marks import long
from thread_kernels import Kernel, program, run_model

from crosswave.gpus.tables import read_table

BATCH = 20
GPUS = ("mi210", "rx7900xtx")
# Unless more are asked for, each wave size gets kernels of its own.
COUNT = int(os.environ.get("THREAD_KERNELS", 0))
# These have staggered calls, folded masks, a lane with no address, and waves at two barriers.
TRICKY = {"mi210": [157, 167], "rx7900xtx": [117, 386, 472]}
RUNS = [(gpu, first) for first in range(0, COUNT, BATCH) for gpu in GPUS]


@pytest.mark.parametrize(("gpu", "first"), RUNS or [(GPUS[0], 0), (GPUS[1], BATCH)])
def test_random_kernels_agree_with_a_model_of_single_threads(run_source, gpu, first):
    seeds = [*range(first, first + BATCH), *([] if RUNS else TRICKY[gpu])]
    kernels = list(map(Kernel, seeds))

    lines = run_source(program(kernels), gpu=gpu).stdout.splitlines()

    for kernel, line in zip(kernels, lines, strict=True):
        assert list(map(int, line.split())) == run_model(kernel), kernel.source()


HEADERS = """#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
#define SUM(v) for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d)
#define SHUFFLE(mask) v += __shfl_sync(mask, v, 3)
__device__ int gate;
#define LOCKED while (atomicCAS(&gate, 0, 1)) {} *p += v; __threadfence(); atomicExch(&gate, 0)
"""
KINDS = read_table(Path(__file__).with_name("thread_hazards.tsv"))
KERNEL = """extern "C" __global__ void k{}(int* p, int n) {{ \
volatile int* q = p; int t = threadIdx.x, v = p[t + 9]; \
auto tile = cg::tiled_partition<8>(cg::this_thread_block()); {} p[t + 9] = v; }}
"""


def test_only_kernels_that_could_tell_are_transformed_and_inspect_says_why(tmp_path):
    kernels = [KERNEL.format(number, row["body"]) for number, row in enumerate(KINDS)]
    (tmp_path / "k.cu").write_text(HEADERS + "".join(kernels))
    targets = "--offload-arch=gfx1100", "--offload-arch=gfx90a"
    run_here("-c", "k.cu", *targets, command="crosswave-nvcc", cwd=tmp_path)

    report = json.loads(run_here("inspect", "k.o", "--json", cwd=tmp_path).stdout)
    text = run_here("inspect", "k.o", "--kernel", "k21", cwd=tmp_path).stdout

    found = {
        (kernel["name"], kernel["wave_size"]): (why["reason"], why["line"])
        for code in report["code_objects"]
        for kernel in code["kernels"]
        if (why := kernel["independent_threads"])
    }
    assert found == {
        (f"k{number}", lanes): (row[str(lanes)], HEADERS.count("\n") + number + 1)
        for number, row in enumerate(KINDS)
        for lanes in (32, 64)
        if row[str(lanes)]
    }
    assert "independent threads, for a wait for another lane of the wave at " in text
    assert b"debug_crosswave" not in (tmp_path / "k.o").read_bytes()


LOCK = """__device__ int gate;
__device__ void lock() { while (atomicCAS(&gate, 0, 1)) {} __threadfence(); }
__device__ void unlock() { __threadfence(); atomicExch(&gate, 0); }
"""
USER = """#include <cstdio>
__device__ void lock(), unlock();
__managed__ int total;
__global__ void add() { lock(); *(volatile int*)&total += threadIdx.x; unlock(); }
int main() { add<<<1, 64>>>(); cudaDeviceSynchronize(); printf("%d", total); }
"""


@pytest.mark.parametrize(
    "flags", [["-rdc=true"], pytest.param(["-rdc=true", "-G"], marks=pytest.mark.long)]
)
def test_a_lock_may_be_in_another_file(crosswave, tmp_path, flags):
    (tmp_path / "lock.cu").write_text(LOCK)
    (tmp_path / "user.cu").write_text(USER)

    words = "exec", "--gpu", "mi210", "nvcc", *flags, "lock.cu", "user.cu", "-run"

    assert crosswave(*words, cwd=tmp_path).stdout == str(sum(range(64)))


def test_a_lock_in_a_recursive_function_is_refused_at_its_line(tmp_path):
    walk = """__device__ void walk(int* p, int n) {
      if (n) { walk(p, p[n]); lock(); walk(p, n / 2); unlock(); }
    }"""
    (tmp_path / "k.cu").write_text(f"{LOCK}{walk}\n__global__ void k(int* p) {{ walk(p, *p); }}")

    errors = run_here("-c", "k.cu", command="crosswave-nvcc", cwd=tmp_path, status=1).stderr

    assert re.search(
        r"k\.cu:2:.*a wait for another lane of the wave, in a recursive function", errors
    )


@pytest.mark.parametrize(
    "stuck",
    [
        "while (atomicCAS(&word, 0, 1)) continue;",
        long("while (!__any_sync(__activemask(), *(volatile int*)&word)) continue;"),
        long('if (threadIdx.x) asm volatile("bar.sync 1, 96;");'),
    ],
)
def test_a_transformed_kernel_that_is_deadlocked_is_reported(run_source, stuck):
    text = f"""__device__ int turn; __shared__ int word;
    __global__ void k() {{
      word = 0; __syncthreads();
      while (atomicAdd(&turn, 0) != threadIdx.x / 16) continue;
      if (threadIdx.x % 16 == 15) atomicAdd(&turn, 1);
      {stuck}
      if (threadIdx.x > 99) word = 0;
    }}
    int main() {{ k<<<1, 64>>>(); cudaDeviceSynchronize(); }}"""

    errors = run_source(text, status=1).stderr

    assert re.search(r"main\.cu:6: kernel k\(\).* waits in a loop that nothing can end", errors)


PARAMETERS = """#include <cstdio>
struct Parameters { int steps[4], turns, scale; const int* scale_at; int* out; };
struct Iterator {
  const Parameters& parameters;
  int index, offsets[4];
  __device__ int next() { index = (index + 1) % 4; return offsets[index]; }
};
extern "C" __global__ void walk(Parameters p) {
  __shared__ int tile[256];
  const int t = threadIdx.x;
  Iterator it = {p, 0, {t, t + 64, t + 128, t + 192}};
  int sum = 0;
  if (blockIdx.x >= p.turns) return;
  for (int turn = 0; turn < p.turns; turn++) {
#pragma unroll
    for (int i = 0; i < 4; i++) tile[it.next()] = it.parameters.steps[turn % 4];
    it.index = 0;
    __syncthreads();
    sum += tile[255 - t] * (p.scale_at ? *p.scale_at : p.scale);
    __syncthreads();
  }
  if (p.scale > 1) __syncthreads();
  p.out[t] = sum;
}
__managed__ int out[64];
int main() {
  walk<<<1, 64>>>({{1, 2, 3, 4}, 6, 10, nullptr, out});
  cudaDeviceSynchronize();
  printf("%d", out[5]);
}
"""


def test_what_is_read_from_a_struct_of_parameters_is_the_same_in_all_lanes(crosswave, tmp_path):
    (tmp_path / "k.cu").write_text(PARAMETERS)
    run_here("k.cu", "--offload-arch=gfx90a", command="crosswave-nvcc", cwd=tmp_path)

    text = run_here("inspect", "a.out", "--kernel", "walk", cwd=tmp_path).stdout

    assert "independent threads" not in text
    assert crosswave("run", "--gpu", "mi210", "./a.out", cwd=tmp_path).stdout == "130"
