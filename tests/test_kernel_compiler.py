"""Generated kernels must give what the same code gives on the host, one thread at a time."""

import os
from itertools import cycle, product

import pytest
from kernel_generator import generate_program
from marks import long

from crosswave.emulator.host import usable_isas

KERNELS = 6
SEEDS = range(int(os.environ.get("KERNEL_SEEDS", "3")))
GPUS = ("mi210", "rx7900xtx")
# The usual run has each instruction set once, at the two wave sizes in turn.
USUAL = [(isa, gpu, 0) for isa, gpu in zip(usable_isas(), cycle(GPUS))]
RUNS = [run if run in USUAL else long(*run) for run in product(usable_isas(), GPUS, SEEDS)]


@pytest.mark.parametrize(("isa", "gpu", "seed"), RUNS)
def test_generated_kernels_agree_with_scalar_code(run_source, isa, gpu, seed):
    program = generate_program(f"{isa} {gpu} {seed}", KERNELS)

    printed = run_source(program, gpu=gpu, env={"CROSSWAVE_ISA": isa}).stdout

    assert printed.splitlines() == [f"{number} agrees" for number in range(KERNELS)]


@pytest.mark.parametrize(("isa", "gpu", "seed"), RUNS)
def test_outlined_kernels_agree_with_scalar_code(run_source, isa, gpu, seed):
    """Otherwise only very long kernels are outlined."""
    program = generate_program(f"{isa} {gpu} {seed}", KERNELS)

    done = run_source(program, gpu=gpu, env={"CROSSWAVE_ISA": isa, "CROSSWAVE_OUTLINE": 0})

    assert done.stdout.splitlines() == [f"{number} agrees" for number in range(KERNELS)]


LARGE_FRAME = """\
#include <cstdio>
__global__ void fold(int* out, const int* in, const int* start, int rounds) {
  int factors[12], sums[160] = {};
  for (int i = 0; i < 12; i++) factors[i] = start ? start[i] : i;
  for (int round = 0; round < rounds; round++) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 160; i++)
      sums[i] = sums[i] * factors[i % 12] + in[round * 64 + threadIdx.x] + i;
  }
#pragma unroll
  for (int i = 0; i < 160; i++) out[i * 64 + threadIdx.x] = sums[i];
}
int main() {
  int *out, *in, right = 0;
  cudaMallocManaged(&out, 160 * 64 * 4);
  cudaMallocManaged(&in, 128 * 4);
  for (int i = 0; i < 128; i++) in[i] = i + 1;
  fold<<<1, 64>>>(out, in, in, 2);
  cudaDeviceSynchronize();
  for (int n = 0; n < 160 * 64; n++) {
    const int i = n / 64, t = n % 64;
    right += out[n] == (in[t] + i) * in[i % 12] + in[64 + t] + i;
  }
  printf("%d", right);
}
"""


def test_values_computed_before_a_large_frame_is_needed_survive_its_probing(run_source):
    assert run_source(LARGE_FRAME, gpu="mi210").stdout == str(160 * 64)
