// libcu++: atomics, barriers, pipelines, and the containers of cuda::std inside a kernel.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#include <algorithm>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/functional>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/atomic>
#include <cuda/std/bit>
#include <cuda/std/chrono>
#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda/std/cstdint>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

#include "log.h"

namespace cg = cooperative_groups;

constexpr int kBlocks = 3, kThreads = 160, kAll = kBlocks * kThreads;

template <class T>
using OnDevice = cuda::atomic<T, cuda::thread_scope_device>;

struct alignas(8) Span {
  int low, high;
};

struct Totals {
  OnDevice<int> sum, lowest, tickets, reduced;
  OnDevice<float> halves;
  OnDevice<Span> range;
  OnDevice<long*> cursor;
  cuda::atomic<double> quarters;
  cuda::std::atomic<unsigned long long> bits;
  cuda::atomic<unsigned short> narrow;
  cuda::std::atomic_flag flag;
  int winners, by_blocks, highest;
  long slots[kAll], ticket_holders[kAll];
};

__global__ void count(Totals* totals) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> in_block;
  const int t = blockIdx.x * kThreads + threadIdx.x, value = input(t);
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  in_block -= value;
  totals->sum.fetch_add(value, cuda::memory_order_relaxed);
  totals->lowest.fetch_min(value);
  totals->halves.fetch_add(value * 0.5f);
  totals->quarters.fetch_sub(value * 0.25);
  totals->bits ^= 1ull << t % 61;
  totals->narrow++;
  *totals->cursor++ += 1;
  cuda::atomic_ref<int, cuda::thread_scope_device>(totals->highest).fetch_max(value);
  if (!totals->flag.test_and_set()) ++cuda::std::atomic_ref<int>(totals->winners);
  for (Span old = totals->range.load(); !totals->range.compare_exchange_weak(
           old, Span{min(old.low, t), max(old.high, t)}, cuda::std::memory_order_acq_rel);) {
  }

  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  totals->ticket_holders[cg::exclusive_scan_update(tile, totals->tickets, 1)]++;
  cg::reduce_update_async(tile, totals->reduced, value, cg::plus<int>());
  __syncthreads();
  if (threadIdx.x == 0) cuda::atomic_ref<int>(totals->by_blocks) += in_block;
}

void check_atomics() {
  Totals* totals = managed<Totals>(1);
  totals->range = Span{50, 50};
  totals->cursor = totals->slots;
  totals->sum += 7;
  count<<<kBlocks, kThreads>>>(totals);
  finish_kernels();
  int sum = 0, lowest = 0, highest = 0;
  unsigned long long bits = 0;
  for (int t = 0; t < kAll; t++) {
    sum += input(t), bits ^= 1ull << t % 61;
    lowest = std::min(lowest, input(t)), highest = std::max(highest, input(t));
    CHECK(totals->slots[t] == 1 && totals->ticket_holders[t] == 1);
  }
  CHECK(totals->sum == sum + 7 && totals->reduced == sum && totals->by_blocks == -sum);
  CHECK(totals->lowest == lowest && totals->highest == highest);
  CHECK(totals->halves == sum * 0.5f && totals->quarters == sum * -0.25);
  CHECK(totals->bits == bits && totals->narrow == kAll && totals->winners == 1);
  CHECK(totals->range.load().low == 0 && totals->range.load().high == kAll - 1);
}

struct CountPhases {
  __device__ void operator()() const { ++*phases; }
  int* phases;
};

// Values move round a ring that loses its last 20 threads in each round.
__global__ void shrinking_ring(int* values, int* phases) {
  __shared__ cuda::barrier<cuda::thread_scope_block, CountPhases> barrier;
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, kThreads, CountPhases{phases});
  __syncthreads();
  for (int size = kThreads; size > 0; size -= 20) {
    const int value = values[(t + 67) % size];
    barrier.wait(barrier.arrive());
    values[t] = value + 1;
    if (t >= size - 20) barrier.arrive_and_drop();
    __syncwarp();
    if (t >= size - 20) return;
    barrier.arrive_and_wait();
  }
}

void check_barrier() {
  int *values = managed<int>(kThreads), *phases = managed<int>(1);
  std::vector<int> wanted(kThreads);
  for (int t = 0; t < kThreads; t++) wanted[t] = values[t] = 100 * t;
  shrinking_ring<<<1, kThreads>>>(values, phases);
  finish_kernels();
  for (int size = kThreads; size > 0; size -= 20) {
    const std::vector<int> old = wanted;
    for (int t = 0; t < size; t++) wanted[t] = old[(t + 67) % size] + 1;
  }
  CHECK(std::equal(wanted.begin(), wanted.end(), values));
  CHECK(*phases == 2 * kThreads / 20);
}

constexpr int kBatches = 9, kBatch = 64;

// Each kernel gives every consumer the sum of one column, through shared memory.
__global__ void split_pipeline(const int* rows, int* sums) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int stages[2][kBatch];
  const int t = threadIdx.x % kBatch;
  const bool produces = threadIdx.x >= kBatch;
  auto pipe =
      cuda::make_pipeline(cg::this_thread_block(), &state,
                          produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (int batch = 0; batch < kBatches; batch++) {
    if (produces) {
      pipe.producer_acquire();
      cuda::memcpy_async(&stages[batch % 2][t], rows + batch * kBatch + t,
                         cuda::aligned_size_t<4>(4), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      sums[t] += stages[batch % 2][t];
      pipe.consumer_release();
    }
  }
}

__global__ void unified_pipeline(const int* rows, int* sums) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 3> state;
  __shared__ int stages[3][kBatch];
  const auto block = cg::this_thread_block();
  auto pipe = cuda::make_pipeline(block, &state);
  for (int batch = 0, fetched = 0; batch < kBatches; batch++) {
    for (; fetched < kBatches && fetched < batch + 3; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 3], rows + fetched * kBatch, 4 * kBatch, pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    if (threadIdx.x >= kBatch)
      sums[threadIdx.x - kBatch] += stages[batch % 3][threadIdx.x - kBatch];
    pipe.consumer_release();
  }
}

__global__ void primitive_pipeline(const int* rows, int* sums) {
  __shared__ __mbarrier_t barrier;
  __shared__ int2 stage[kBatch];
  const int t = threadIdx.x;
  if (t == 0) __mbarrier_init(&barrier, blockDim.x);
  if (t < kBatch) stage[t].y = 1000;
  __syncthreads();
  for (int batch = 0; batch < kBatches; batch++) {
    if (t < kBatch) __pipeline_memcpy_async(&stage[t].x, rows + batch * kBatch + t, 4);
    if (t < kBatch) __pipeline_memcpy_async(&stage[t].y, rows, 4, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    for (auto token = __mbarrier_arrive(&barrier); !__mbarrier_test_wait(&barrier, token);) {
    }
    if (t >= kBatch) sums[t - kBatch] += stage[t - kBatch].x + stage[t - kBatch].y;
    __syncthreads();
  }
}

void check_pipelines() {
  int* rows = managed<int>(kBatches * kBatch);
  for (int i = 0; i < kBatches * kBatch; i++) rows[i] = input(i) * i;
  for (auto kernel : {split_pipeline, unified_pipeline, primitive_pipeline}) {
    int* sums = managed<int>(kBatch);
    kernel<<<1, 2 * kBatch>>>(rows, sums);
    finish_kernels();
    for (int i = 0; i < kBatches * kBatch; i++) sums[i % kBatch] -= rows[i];
    CHECK(std::count(sums, sums + kBatch, 0) == kBatch);
  }
}

struct Meeting {
  cuda::latch<cuda::thread_scope_device> all_counted{kBlocks};
  cuda::binary_semaphore<cuda::thread_scope_device> lock{1};
  cuda::counting_semaphore<cuda::thread_scope_device> permits{2};
  cuda::atomic<int> go{0}, permits_taken{0};
  int counted = 0, seen[kBlocks] = {};
};

__global__ void meet(Meeting* meeting) {
  if (blockIdx.x == kBlocks - 1) meeting->go.store(1), meeting->go.notify_all();
  meeting->go.wait(0);
  meeting->lock.acquire();
  meeting->counted += blockIdx.x + 1;
  meeting->lock.release();
  meeting->all_counted.arrive_and_wait();
  meeting->seen[blockIdx.x] = meeting->counted;
  meeting->permits_taken += meeting->permits.try_acquire_for(cuda::std::chrono::microseconds(50));
}

void check_waiting() {
  Meeting* meeting = new (managed<Meeting>(1)) Meeting;
  meet<<<kBlocks, 1>>>(meeting);
  finish_kernels();
  for (int seen : meeting->seen) CHECK(seen == kBlocks * (kBlocks + 1) / 2);
  CHECK(meeting->permits_taken == 2);
}

__global__ void containers(long long* out, cuda::std::array<int, 3> numbers) {
  namespace s = cuda::std;
  Log log(out);
  s::pair<int, long> pair;
  pair = s::make_pair(numbers[0], numbers.back());
  log(pair.first * 100 + s::get<1>(pair));
  s::tuple<int, float, char> tuple, other{1, 2.0f, 3};
  tuple = s::make_tuple(numbers[1], 0.5f, 'a');
  s::swap(tuple, other);
  int whole, letter;
  float part;
  s::tie(whole, part, letter) = other;
  const auto [one, two, three] = tuple;
  log(whole * 1000 + part * 1000 + letter + one + two + three + (tuple < other));
  s::span<int> tail = s::span<int>(numbers).subspan(1);
  for (int& number : tail) number *= 2;
  log(s::get<2>(numbers) + s::exchange(numbers[1], 0) + tail[0] + tail.size());
  log(s::popcount(0xf0fu) * 100 + s::countl_zero(s::uint16_t(numbers[0])) * s::bit_ceil(5u));
  log(s::bit_cast<unsigned>(part) + s::rotr(s::uint8_t(3), 1));
  log(s::abs(s::complex<float>(numbers[0], 4) * s::complex<float>(0, 2)) + 0.5f);
  log(s::optional<int>(whole).value_or(0) + s::numeric_limits<short>::max() + s::sqrt(16.0));
  log(s::chrono::milliseconds(s::chrono::seconds(whole)).count());
  log(cuda::maximum<>{}(s::plus<int>{}(whole, 1), 2));
  static_assert(s::is_same<s::tuple_element_t<1, decltype(tuple)>, float>::value, "");
}

void check_containers() {
  long long* out = managed<long long>(kLogLength);
  containers<<<1, 1>>>(out, {3, 5, 7});
  finish_kernels();
  Replay replay(out, 0);
  EXPECT(307);
  EXPECT(5000 + 500 + 'a' + 1 + 2 + 3 + 1);
  EXPECT(14 + 10 + 0 + 2);
  EXPECT(800 + 14 * 8);
  EXPECT(0x3f000000 + 0x81);
  EXPECT(10);
  EXPECT(5 + 32767 + 4);
  EXPECT(5000);
  EXPECT(6);
}

int main() {
  check_atomics();
  check_barrier();
  check_pipelines();
  check_waiting();
  check_containers();
  return verdict();
}
