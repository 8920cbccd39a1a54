"""Kernels of the shapes for which the kernel compiler has a path of its own, against the host."""

import pytest

from crosswave.emulator.host import usable_isas

SOURCE = """
#include <cstdio>
#include <cstring>
constexpr int kCells = 1 << 15;
#define CASE(name) struct name { template <class T> __host__ __device__ static void \\
  run(T* __restrict__ out, const T* __restrict__ in, unsigned x, unsigned y, unsigned t, int n)

CASE(WalksItsOwnRow) {
  T sum = 0;
  for (int i = t * n; i < int(t * n + in[t] % n); i++) out[i + 1] = sum += in[i];
}};
CASE(StoresWithGaps) { if (in[t] % 3) out[t * 3 + 1] = in[t]; }};
CASE(StoresPairsWithGaps) { if (in[t] % 3) out[t * 5] = in[t], out[t * 5 + 2] = ~in[t]; }};
CASE(StoresBackwards) { out[kCells - 1 - 2 * int(t)] = in[t]; }};
CASE(ReadsClamped) { out[t] = in[min(max(int(t) - n, 0), 2000)]; }};
// The first lane is idle, and its index is the last that 32 bits hold.
CASE(ReadsAcrossTheWrap) { if (t) out[t] = in[(t - 1) ^ (n / 8)]; }};
CASE(CountsEachThread) { out[t] += 1 + x + 31 * y; }};

template <class Case, class T>
__global__ void kernel(T* out, const T* in, int n) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = (blockIdx.z * gridDim.y + blockIdx.y) * blockDim.y + threadIdx.y;
  Case::run(out, in, x, y, y * gridDim.x * blockDim.x + x, n);
}

template <class Case, class T>
void check(dim3 block) {
  const dim3 grid(5, 3, 2);
  T *in, *out, expected[kCells] = {};
  cudaMallocManaged(&in, sizeof expected);
  cudaMallocManaged(&out, sizeof expected);
  for (unsigned i = 0; i < kCells; i++) in[i] = T(i * 2654435761u >> 7), out[i] = 0;
  const unsigned width = grid.x * block.x, threads = width * grid.y * grid.z * block.y;
  for (unsigned t = 0; t < threads; t++) Case::run(expected, in, t % width, t / width, t, 7);
  kernel<Case><<<grid, block>>>(out, in, 7);
  const bool agrees = !cudaDeviceSynchronize() && !memcmp(expected, out, sizeof expected);
  puts(agrees ? "agrees" : __PRETTY_FUNCTION__);
}

int main() {
  check<WalksItsOwnRow, unsigned>(100);
  check<StoresWithGaps, unsigned short>(128), check<StoresPairsWithGaps, unsigned>({32, 4});
  check<StoresBackwards, unsigned long>(64), check<ReadsClamped, unsigned>({16, 8});
  check<ReadsAcrossTheWrap, unsigned>(128), check<CountsEachThread, unsigned>({40, 3});
}
"""


@pytest.mark.parametrize("isa", usable_isas())
def test_each_path_gives_what_the_host_does(run_source, isa):
    assert run_source(SOURCE, env={"CROSSWAVE_ISA": isa}).stdout.split("\n") == ["agrees"] * 7 + [
        ""
    ]


def test_a_loop_that_trusts_to_lockstep_keeps_its_whole_wave(run_source):
    source = """
    __global__ void rotate(int* out, int turns) {
      __shared__ int cells[64];
      const int t = threadIdx.x;
      cells[t] = t;
      __syncthreads();
      for (int turn = 0; turn < turns; turn++) cells[t] = cells[(t + turn) % 64];
      __syncthreads();
      out[t] = cells[t];
    }
    int main() {
      int* out;
      cudaMallocManaged(&out, 256);
      rotate<<<1, 64>>>(out, 10);
      cudaDeviceSynchronize();
      for (int t = 0; t < 64; t++) printf("%d ", out[t]);
    }"""
    lockstep = [(t + sum(range(10))) % 64 for t in range(64)]

    wide, narrow = (run_source(source, gpu=gpu).stdout.split() for gpu in ("mi210", "rx7900xtx"))

    assert list(map(int, wide)) == lockstep
    assert narrow != wide
