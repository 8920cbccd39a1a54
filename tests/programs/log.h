// Each thread of a kernel logs its results in order; the host then says what each should be.
#pragma once

#include <vector>

#include "check.h"

constexpr int kLogLength = 128;

// What thread `t` contributes: irregular, with both signs and with repeats.
__host__ __device__ inline int input(int t) { return (t * 37 + t * t % 11) % 23 - 9; }

__device__ inline int thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

struct Log {
  __device__ explicit Log(long long* all) : next(all + thread_in_block() * kLogLength) {}
  __device__ void operator()(long long value) { *next++ = value; }

  long long* next;
};

struct Replay {
  Replay(const long long* all, int thread) : next(all + thread * kLogLength), thread(thread) {}

  void expect(long long wanted, const char* file, int line) {
    if (*next != wanted && failures++ < 20) {
      printf("FAIL %s:%d: thread %d has %lld, not %lld\n", file, line, thread, *next, wanted);
    }
    next++;
  }

  const long long* next;
  int thread;
};

#define EXPECT(...) replay.expect((__VA_ARGS__), __FILE__, __LINE__)

using Threads = std::vector<int>;

template <class Predicate>
Threads threads_where(int count, Predicate predicate) {
  Threads found;
  for (int t = 0; t < count; t++) {
    if (predicate(t)) found.push_back(t);
  }
  return found;
}

template <class Combine>
int fold(const Threads& threads, size_t count, Combine combine) {
  int result = count ? input(threads[0]) : 0;
  for (size_t i = 1; i < count; i++) result = combine(result, input(threads[i]));
  return result;
}

inline int warp_width() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  return properties.warpSize;
}
