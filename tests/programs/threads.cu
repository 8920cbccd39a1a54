// Threads that wait for others of their own warp or wave, in each of the ways that CUDA offers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>

#include "check.h"

namespace cg = cooperative_groups;

constexpr int threads = 128, rounds = 5;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

// Even threads hand values to their odd neighbours.
__global__ void through_barriers(int* out) {
  __shared__ Barrier filled, emptied;
  __shared__ int cells[threads / 2];
  const int t = threadIdx.x;
  if (t == 0) init(&filled, threads), init(&emptied, threads);
  __syncthreads();
  for (int round = 0; round < rounds; round++) {
    if (t % 2) {
      filled.arrive_and_wait();
      out[t] += cells[t / 2];
      (void)emptied.arrive();
    } else {
      cells[t / 2] = round * t;
      (void)filled.arrive();
      emptied.arrive_and_wait();
    }
    __syncthreads();
  }
}

__global__ void through_pipeline(int* out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int cells[2][threads / 2];
  const int t = threadIdx.x;
  const auto role = t % 2 ? cuda::pipeline_role::consumer : cuda::pipeline_role::producer;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state, role);
  if (t % 2) {
    for (int round = 0; round < rounds; round++) {
      pipeline.consumer_wait();
      out[t] += cells[round % 2][t / 2];
      pipeline.consumer_release();
    }
  } else {
    for (int round = 0; round < rounds; round++) {
      pipeline.producer_acquire();
      cells[round % 2][t / 2] = round * t;
      pipeline.producer_commit();
    }
  }
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

struct Adder {
  __device__ virtual void add(int* total, int value) const { atomicAdd(total, value); }
};

struct LockedAdder : Adder {
  __device__ void add(int* total, int value) const override {
    semaphore.acquire();
    *total += value;
    semaphore.release();
  }
};

__global__ void through_virtual_call(int* out) {
  const Adder plain;
  const LockedAdder locked;
  const Adder* adder = out[2] ? &plain : &locked;
  adder->add(out, threadIdx.x);
}

// Each of four counts has a lock of its own, and nothing reads what the unlocking swap returns.
__global__ void through_many_locks(int* out) {
  int *count = out + threadIdx.x % 4, *lock = count + 4;
  while (atomicExch(lock, 1)) continue;
  __threadfence();
  ++*count;
  __threadfence();
  atomicExch(lock, 0);
}

template <class Group>
__device__ int sum_in_both_branches(const Group& group, int* marks) {
  if (threadIdx.x % 3) return cg::reduce(group, int(threadIdx.x), cg::plus<int>());
  atomicAdd(marks, 1);
  return cg::reduce(group, 1000, cg::plus<int>());
}

__global__ void groups_across_branches(int* out) {
  const cg::thread_block block = cg::this_thread_block();
  int* marks = out + 3 * threads;
  out[threadIdx.x] = sum_in_both_branches(cg::tiled_partition<8>(block), marks);
  const auto odd_or_even = cg::binary_partition(cg::tiled_partition<32>(block), threadIdx.x % 2);
  out[threads + threadIdx.x] = sum_in_both_branches(odd_or_even, marks);
  out[2 * threads + threadIdx.x] = sum_in_both_branches(cg::tiled_partition<64>(block), marks);
}

// The first three warps count among themselves. Then the last one ends, which completes a barrier
// for the whole block that has the same number.
__global__ void counted_barriers(int* out) {
  __shared__ int late;
  const int t = threadIdx.x;
  if (t >= 96) {
    while (!atomicAdd(out + threads, 0)) continue;
    if (t == 100) late = 7000;
    return;
  }
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 3, 96, p; }"
               : "=r"(out[t])
               : "r"(t % 3)
               : "memory");
  __barrier_sync_count(3, 96);
  atomicAdd(out + threads, 1);
  __barrier_sync(3);
  out[t] += late;
}

// The lanes leave the lock one by one, and must be together again for the matrix.
__global__ void matrix_after_lock(int* out) {
  const unsigned quad = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
  semaphore.acquire();
  out[threads]++;
  semaphore.release();
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
               : "=r"(out[threadIdx.x])
               : "r"((quad * 8 + column + 1) << 16 | (quad * 8 + column)));
}

__global__ void grid_across_branches(int* out) {
  const cg::grid_group grid = cg::this_grid();
  const int t = grid.thread_rank(), size = grid.size();
  if (t % 2) {
    out[t] = t;
    grid.sync();
  } else {
    grid.sync();
    out[t] = 2 * out[size - 1 - t];
  }
}

template <class Kernel>
int* run(Kernel kernel, int blocks = 1) {
  int* out = managed<int>(4 * threads);
  kernel<<<blocks, threads>>>(out);
  finish_kernels();
  return out;
}

int sum_over(int first, int end, int step) {
  int sum = 0;
  for (int t = first; t < end; t += step) sum += t % 3 ? t : 1000;
  return sum;
}

int main() {
  for (const int* out : {run(through_barriers), run(through_pipeline)}) {
    for (int t = 1; t < threads; t += 2) CHECK(out[t] == (t - 1) * rounds * (rounds - 1) / 2);
  }
  CHECK(*run(through_virtual_call, 3) == 3 * threads * (threads - 1) / 2);
  const int* locked = run(through_many_locks, 3);
  for (int n = 0; n < 8; n++) CHECK(locked[n] == (n < 4 ? 3 * threads / 4 : 0));

  const int *sums = run(groups_across_branches), *counts = run(counted_barriers);
  const int* moved = run(matrix_after_lock);
  for (int t = 0; t < threads; t++) {
    const int element = t % 4 * 16 + t % 32 / 4;
    CHECK(moved[t] == ((element + 8) << 16 | element));
    CHECK(sums[t] == sum_over(t / 8 * 8, t / 8 * 8 + 8, 1));
    CHECK(sums[threads + t] == sum_over(t / 32 * 32 + t % 2, t / 32 * 32 + 32, 2));
    CHECK(sums[2 * threads + t] == sum_over(t / 64 * 64, t / 64 * 64 + 64, 1));
    CHECK(counts[t] == (t < 96 ? 7064 : 0));
  }

  if (has_cooperative_launch()) {
    int* out = managed<int>(2 * threads);
    void* arguments[] = {&out};
    OK(cudaLaunchCooperativeKernel(grid_across_branches, 2, threads, arguments));
    finish_kernels();
    for (int t = 0; t < 2 * threads; t += 2) CHECK(out[t] == 2 * (2 * threads - 1 - t));
  }
  return verdict();
}
