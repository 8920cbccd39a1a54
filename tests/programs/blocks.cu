// Indices, shared memory, barriers, atomics, variables, and blocks that wait for each other.
#include <vector>

#include "check.h"

struct Position {
  uint3 thread, block;
  dim3 threads, blocks;
};

__global__ void report_position(Position* out) {
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] = {threadIdx, blockIdx, blockDim,
                                                                gridDim};
}

// More shapes than get code of their own.
void test_every_shape() {
  const dim3 grid(3, 2, 2);
  Position* out = managed<Position>(12 * 1024);
  for (dim3 block : {dim3(16, 4, 3), dim3(5, 7, 3), dim3(1, 1, 70), dim3(1024), dim3(33), dim3(1),
                     dim3(8, 9), dim3(2, 3, 50)}) {
    report_position<<<grid, block>>>(out);
    finish_kernels();
    const unsigned threads = block.x * block.y * block.z;
    for (unsigned index = 0; index < 12 * threads; index++) {
      const Position& p = out[index];
      const unsigned t = index % threads, b = index / threads;
      CHECK(p.thread.x == t % block.x && p.thread.y == t / block.x % block.y);
      CHECK(p.thread.z == t / block.x / block.y);
      CHECK(p.block.x == b % 3 && p.block.y == b / 3 % 2 && p.block.z == b / 6);
      CHECK(p.threads.x == block.x && p.threads.y == block.y && p.threads.z == block.z);
      CHECK(p.blocks.x == 3 && p.blocks.y == 2 && p.blocks.z == 2);
    }
  }
}

__device__ __noinline__ void add_from(int* values, int distance) {
  const int earlier = int(threadIdx.x) >= distance ? values[threadIdx.x - distance] : 0;
  __syncthreads();
  values[threadIdx.x] += earlier;
  __syncthreads();
}

__global__ void scan(int* data, int threads) {
  __shared__ char before[3];
  extern __shared__ int values[];
  if (int(threadIdx.x) >= threads) return;  // Whole waves leave; barriers do not wait for them.
  if (threadIdx.x < 3) before[threadIdx.x] = 1;
  values[threadIdx.x] = data[blockIdx.x * threads + threadIdx.x];
  __syncthreads();
  for (int distance = 1; distance < threads; distance *= 2) add_from(values, distance);
  data[blockIdx.x * threads + threadIdx.x] = values[threadIdx.x] * before[threadIdx.x % 3];
}

void test_barriers() {
  constexpr int kThreads = 200, kBlocks = 50;
  int* data = managed<int>(kThreads * kBlocks);
  for (int i = 0; i < kThreads * kBlocks; i++) data[i] = i % 17;
  scan<<<kBlocks, 512, kThreads * sizeof(int)>>>(data, kThreads);
  finish_kernels();
  for (int i = 0, sum = 0; i < kThreads * kBlocks; i++) {
    sum = (i % kThreads ? sum : 0) + i % 17;
    CHECK(data[i] == sum);
  }
}

struct Totals {
  unsigned tickets, wrapped, bins[16];
  int least, most;
  unsigned long long wide;
  float real;
  double swapped;
};

__global__ void accumulate(Totals* totals, int* taken) {
  __shared__ unsigned bins[16];
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[t * t % 16], 1);
  taken[atomicAdd(&totals->tickets, 1)]++;
  atomicInc(&totals->wrapped, 6);
  atomicMin(&totals->least, 50 - t);
  atomicMax(&totals->most, t ^ 5);
  atomicAdd(&totals->wide, 1ull << 33);
  atomicAdd(&totals->real, 0.5f);
  auto* word = reinterpret_cast<unsigned long long*>(&totals->swapped);
  for (unsigned long long seen = *word, assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(word, assumed, __double_as_longlong(__longlong_as_double(assumed) + 2));
  }
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&totals->bins[threadIdx.x], bins[threadIdx.x]);
}

void test_atomics() {
  constexpr int kCount = 200 * 96;
  Totals* totals = managed<Totals>(1);
  int* taken = managed<int>(kCount);
  accumulate<<<200, 96>>>(totals, taken);
  finish_kernels();
  unsigned bins[16] = {};
  for (int t = 0; t < kCount; t++) {
    bins[t * t % 16]++;
    CHECK(taken[t] == 1);
  }
  for (int bin = 0; bin < 16; bin++) CHECK(totals->bins[bin] == bins[bin]);
  CHECK(totals->wrapped == kCount % 7 && totals->wide == 1ull * kCount << 33);
  CHECK(totals->least == 51 - kCount && totals->most == kCount - 1);
  CHECK(totals->real == kCount / 2 && totals->swapped == 2 * kCount);
}

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int counter = 10;
__device__ const int* second_weight = &weights[1];
__device__ const char* greeting = "wave";
__managed__ int seen_by_both = 5;

__global__ void weigh() {
  counter += weights[3] + *second_weight + greeting[1];
  seen_by_both *= 3;
}

void test_variables() {
  const int replacement = 40;
  int result = 0;
  seen_by_both++;
  weigh<<<1, 1>>>();
  OK(cudaMemcpyToSymbol(weights, &replacement, sizeof(int), 3 * sizeof(int)));
  weigh<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&result, counter, sizeof result));
  CHECK(result == 10 + 4 + 40 + 2 * (2 + 'a'));
  CHECK(seen_by_both == 54);
}

// Each block waits for the one after it, so they must all be alive at once.
__global__ void count_down(volatile int* turn, int* order) {
  if (threadIdx.x == 0) {
    while (*turn != int(gridDim.x - 1 - blockIdx.x)) {
    }
    order[*turn] = blockIdx.x;
    __threadfence();
    *turn = *turn + 1;
  }
}

__global__ void add_under_lock(int* lock, volatile int* total) {
  for (bool done = false; !done;) {
    if (atomicCAS(lock, 0, 1) == 0) {
      *total = *total + 1;
      __threadfence();
      atomicExch(lock, 0);
      done = true;
    }
    __syncwarp();
  }
}

__global__ void wait_for_last_wave(int* out) {
  __shared__ volatile int flag;
  flag = 0;
  __syncthreads();
  if (threadIdx.x >= 192) flag = 7;
  while (flag == 0) {
  }
  out[threadIdx.x] = flag;
}

__global__ void wait_for_host(volatile int* flag) {
  while (flag[0] == 0) {
  }
  flag[1] = flag[0] + 1;
}

void test_waiting() {
  int *words = managed<int>(4), *out = managed<int>(256);
  count_down<<<24, 64>>>(words, out);
  add_under_lock<<<10, 100>>>(words + 1, words + 2);
  finish_kernels();
  for (int turn = 0; turn < 24; turn++) CHECK(out[turn] == 23 - turn);
  CHECK(words[2] == 1000);

  wait_for_last_wave<<<1, 256>>>(out);
  finish_kernels();
  for (int t = 0; t < 256; t++) CHECK(out[t] == 7);

  volatile int* flag = managed<int>(2);
  wait_for_host<<<1, 1>>>(flag);
  CHECK(cudaStreamQuery(0) == cudaErrorNotReady);
  flag[0] = 8;
  finish_kernels();
  CHECK(flag[1] == 9);
}

// Unsigned indices may wrap in the middle of a wave, and lanes that are off may point anywhere.
__global__ void read_near_edges(const char* bytes, const int* const* rows, unsigned start,
                                int* out) {
  const unsigned index = start + threadIdx.x;
  if (index < 40) out[threadIdx.x] = bytes[index];
  if (threadIdx.x / 16 == 1) out[threadIdx.x] += *rows[threadIdx.x / 16];
}

void test_edges() {
  char* bytes = managed<char>(40);
  int* out = managed<int>(65);
  const int** rows = managed<const int*>(4);
  for (int i = 0; i < 40; i++) bytes[i] = i + 1;
  out[64] = 1000;
  rows[1] = &out[64];
  read_near_edges<<<1, 64>>>(bytes, rows, -3u, out);
  finish_kernels();
  for (int t = 0; t < 64; t++) {
    CHECK(out[t] == (t >= 3 && t < 43 ? t - 2 : 0) + (t / 16 == 1 ? 1000 : 0));
  }
}

int main() {
  test_every_shape();
  test_barriers();
  test_atomics();
  test_variables();
  test_waiting();
  test_edges();
  return verdict();
}
