// Cooperative groups of every kind, against lists of their members made on the host.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_awbarrier_primitives.h>

#include <algorithm>
#include <cuda/barrier>
#include <functional>

#include "log.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 256;
const dim3 kBlock(16, 8, 2);

// Composing such maps is associative but not commutative, so a scan must keep the order.
struct Affine {
  unsigned scale, shift;
};

__host__ __device__ Affine then(Affine a, Affine b) {
  return {a.scale * b.scale, a.shift * b.scale + b.shift};
}

__host__ __device__ Affine affine(int t) { return {2u * t + 3, unsigned(input(t))}; }

template <class Group>
__device__ void log_group(Log& log, const Group& group) {
  const int t = thread_in_block(), value = input(t);
  log(group.size());
  log(group.thread_rank());
  log(group.shfl(t, group.size() * 2 / 3));
  log(group.any(t % 97 == 70) != 0);
  log(group.all(t % 97 != 70) != 0);
  log(cg::reduce(group, value, cg::plus<int>()));
  log(cg::reduce(group, value * 0.5, cg::less<double>()) * 2);
  log(cg::reduce(group, value, cg::greater<int>()));
  log(cg::reduce(group, value, cg::bit_xor<int>()));
  log(cg::inclusive_scan(group, value));
  log(cg::exclusive_scan(group, value));
  log(cg::inclusive_scan(group, affine(t), [](Affine a, Affine b) { return then(a, b); }).shift);
}

int rank_in(const Threads& members, int thread) {
  return std::find(members.begin(), members.end(), thread) - members.begin();
}

void expect_group(Replay& replay, const Threads& members) {
  const int size = members.size(), rank = rank_in(members, replay.thread);
  const bool any = std::any_of(members.begin(), members.end(), [](int t) { return t % 97 == 70; });
  Affine map = {1, 0};
  for (int i = 0; i <= rank; i++) map = then(map, affine(members[i]));
  EXPECT(size);
  EXPECT(rank);
  EXPECT(members[size * 2 / 3]);
  EXPECT(any);
  EXPECT(!any);
  EXPECT(fold(members, size, std::plus<int>()));
  EXPECT(fold(members, size, [](int a, int b) { return std::min(a, b); }));
  EXPECT(fold(members, size, [](int a, int b) { return std::max(a, b); }));
  EXPECT(fold(members, size, std::bit_xor<int>()));
  EXPECT(fold(members, rank + 1, std::plus<int>()));
  EXPECT(fold(members, rank, std::plus<int>()));
  EXPECT(map.shift);
}

template <class Group>
__device__ void log_lanes(Log& log, const Group& group) {
  const int t = thread_in_block();
  int same;
  log_group(log, group);
  log(group.shfl_up(t, 3));
  log(group.shfl_down(t, 2));
  log(group.ballot(input(t) > 0));
  log(group.match_any(input(t) & 3));
  log(group.match_all(t < 70, same));
  log(same != 0);
  log(cg::invoke_one_broadcast(group, [](int a) { return a + 1; }, 4));
}

void expect_lanes(Replay& replay, const Threads& members) {
  const int self = replay.thread, size = members.size(), rank = rank_in(members, self);
  const auto bits = [&](auto predicate) {
    unsigned long long mask = 0;
    for (int i = 0; i < size; i++) mask |= 1ull * predicate(members[i]) << i;
    return mask;
  };
  const bool same = !bits([&](int t) { return (t < 70) != (self < 70); });
  expect_group(replay, members);
  EXPECT(rank >= 3 ? members[rank - 3] : self);
  EXPECT(rank + 2 < size ? members[rank + 2] : self);
  EXPECT(bits([](int t) { return input(t) > 0; }));
  EXPECT(bits([&](int t) { return (input(t) & 3) == (input(self) & 3); }));
  EXPECT(bits([&](int) { return same; }));
  EXPECT(same);
  EXPECT(5);
}

// Works on any group, through shared memory and the base class.
__device__ __noinline__ int sum_of_inputs(cg::thread_group group) {
  __shared__ int values[kThreads];
  const int t = thread_in_block();
  values[t] = input(t);
  group.sync();
  int sum = 0;
  for (unsigned i = 0; i < group.size(); i++) sum += values[t - group.thread_rank() + i];
  cg::sync(group);
  return sum;
}

__global__ void small_tiles(long long* out) {
  Log log(out);
  const int t = thread_in_block();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto eight = cg::tiled_partition<8>(warp);
  log(warp.meta_group_rank() * 100 + warp.meta_group_size());
  log(eight.meta_group_rank() * 100 + eight.meta_group_size());
  log(eight.shfl_xor(t, 5));
  log_lanes(log, warp);
  log_lanes(log, cg::this_thread());
  if (t / 8 % 3) log_lanes(log, eight);
  log(sum_of_inputs(cg::this_thread_block()));
  log(sum_of_inputs(eight));
  log(sum_of_inputs(cg::tiled_partition(cg::tiled_partition(cg::this_thread_block(), 16), 4)));
}

Threads tile_of(int self, int size) {
  return threads_where(kThreads, [&](int t) { return t / size == self / size; });
}

int tile_sum(int self, int size) { return fold(tile_of(self, size), size, std::plus<int>()); }

void check_small_tiles(long long* out) {
  small_tiles<<<1, kBlock>>>(out);
  finish_kernels();
  for (int t = 0; t < kThreads; t++) {
    Replay replay(out, t);
    EXPECT(t / 32 * 100 + kThreads / 32);
    EXPECT(t % 32 / 8 * 100 + 4);
    EXPECT(t ^ 5);
    expect_lanes(replay, tile_of(t, 32));
    expect_lanes(replay, {t});
    if (t / 8 % 3) expect_lanes(replay, tile_of(t, 8));
    for (int size : {kThreads, 8, 4}) EXPECT(tile_sum(t, size));
  }
}

// Fills shared memory with each small number in turn, which a barrier must not depend on.
__global__ void soil(unsigned value) {
  __shared__ volatile unsigned words[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) words[i] = value;
  __syncthreads();
  if (words[5] != value) __trap();
}

__global__ void large_tiles(long long* out) {
  Log log(out);
  __shared__ cg::block_tile_memory<kThreads> memory;
  const auto block = cg::this_thread_block(memory);
  const auto half = cg::tiled_partition<128>(block);
  const auto quarter = cg::tiled_partition<64>(half);
  log(half.meta_group_rank() * 10 + quarter.meta_group_rank());
  // The tiles pass different numbers of barriers, so the block's barrier cannot stand in.
  if (half.meta_group_rank() == 1) log_group(log, half);
  if (quarter.meta_group_rank() == 0) log_group(log, quarter);
  log(cg::reduce(half, input(block.thread_rank()), cg::plus<int>()));
  log(cg::reduce(cg::tiled_partition<kThreads>(block), input(block.thread_rank()),
                 cg::plus<int>()));
}

void check_large_tiles(long long* out, unsigned left_over) {
  soil<<<1, 64>>>(left_over);
  large_tiles<<<1, kBlock>>>(out);
  finish_kernels();
  for (int t = 0; t < kThreads; t++) {
    Replay replay(out, t);
    EXPECT(t / 128 * 10 + t / 64 % 2);
    if (t >= 128) expect_group(replay, tile_of(t, 128));
    if (t / 64 % 2 == 0) expect_group(replay, tile_of(t, 64));
    for (int size : {128, kThreads}) EXPECT(tile_sum(t, size));
  }
}

__global__ void irregular_groups(long long* out) {
  Log log(out);
  const int t = thread_in_block();
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  const auto side = cg::binary_partition(tile, input(t) > 0);
  if (input(t) > 0) log_lanes(log, side);
  if (t % 5 == 1) return;
  const cg::coalesced_group active = cg::coalesced_threads();
  log_lanes(log, active);
  log_lanes(log, cg::labeled_partition(active, input(t) % 3));
  log_lanes(log, cg::tiled_partition(active, 4));
}

void check_irregular_groups(long long* out, int warp) {
  irregular_groups<<<1, kBlock>>>(out);
  finish_kernels();
  for (int self = 0; self < kThreads; self++) {
    Replay replay(out, self);
    const auto where = [](auto predicate) { return threads_where(kThreads, predicate); };
    const auto runs = [&](int t) { return t / warp == self / warp && t % 5 != 1; };
    if (input(self) > 0) {
      expect_lanes(replay, where([&](int t) { return t / 16 == self / 16 && input(t) > 0; }));
    }
    if (!runs(self)) continue;
    const Threads active = where(runs);
    expect_lanes(replay, active);
    expect_lanes(replay, where([&](int t) { return runs(t) && input(t) % 3 == input(self) % 3; }));
    expect_lanes(replay, where([&](int t) {
                   return runs(t) && rank_in(active, t) / 4 == rank_in(active, self) / 4;
                 }));
  }
}

__global__ void reverse(char* bytes, int count, double* numbers) {
  __shared__ char staged[1000];
  __shared__ double pairs[8][10];
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<32>(block);
  const int row = tile.meta_group_rank();
  cg::memcpy_async(block, staged, bytes, count);
  cg::memcpy_async(tile, pairs[row], 10, numbers + row * 10, 99);
  cg::wait(block);
  for (int i = block.thread_rank(); i < count; i += block.size()) bytes[i] = staged[count - 1 - i];
  cg::memcpy_async(tile, numbers + row * 10, pairs[7 - row], cuda::aligned_size_t<8>(80));
  cg::wait_prior<0>(tile);
}

void check_copies(int start, int count) {
  char* bytes = managed<char>(1024) + start;
  double* numbers = managed<double>(80);
  for (int i = 0; i < count; i++) bytes[i] = i % 101;
  for (int i = 0; i < 80; i++) numbers[i] = i;
  reverse<<<1, kBlock>>>(bytes, count, numbers);
  finish_kernels();
  for (int i = 0; i < count; i++) CHECK(bytes[i] == (count - 1 - i) % 101);
  for (int i = 0; i < 80; i++) CHECK(numbers[i] == (7 - i / 10) * 10 + i % 10);
}

// Each round moves every value to a thread of another block.
__global__ void rotate(int* values, int rounds) {
  const cg::grid_group grid = cg::this_grid();
  const int rank = grid.thread_rank();
  values[rank] = grid.is_valid() ? rank : -1;
  for (int round = 0; round < rounds; round++) {
    grid.sync();
    const int value = values[(rank + 101) % grid.size()];
    cg::sync(cg::thread_group(grid));
    values[rank] = value;
  }
}

void check_grid() {
  int count = 6 * 96, rounds = 5, *values = managed<int>(count);
  void* arguments[] = {&values, &rounds};
  OK(cudaLaunchCooperativeKernel((void*)rotate, dim3(3, 2), dim3(32, 3), arguments, 0, 0));
  finish_kernels();
  for (int i = 0; i < count; i++) CHECK(values[i] == (i + 101 * rounds) % count);
}

// The last warp leaves after one phase. In each later one, the others pass their values on.
__global__ void pass_on(int* values, unsigned* pending) {
  __shared__ __mbarrier_t barrier, counted;
  __shared__ int passed[2][96];
  const int t = threadIdx.x;
  if (t == 0) {
    __mbarrier_init(&barrier, 96);
    __mbarrier_init(&counted, 3);
    pending[0] = __mbarrier_token_pending_count(__mbarrier_arrive_and_drop(&counted));
    for (int i = 1; i < 6; i++) {
      pending[i] = __mbarrier_token_pending_count(__mbarrier_arrive(&counted));
    }
  }
  __syncthreads();
  int value = t;
  for (int round = 0; round < 4; round++) {
    passed[round % 2][t] = value;
    if (t >= 64) return void(__mbarrier_arrive_and_drop(&barrier));
    __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait_parity(&barrier, round % 2)) {
    }
    value = passed[round % 2][round ? (t + 33) % 64 : t + 32];
  }
  values[t] = value;
}

void check_split_barriers() {
  int* values = managed<int>(64);
  unsigned* pending = managed<unsigned>(6);
  pass_on<<<1, 96>>>(values, pending);
  finish_kernels();
  for (int t = 0; t < 64; t++) CHECK(values[t] == (t + 99) % 64 + 32);
  const unsigned due[] = {3, 2, 1, 2, 1, 2};
  CHECK(std::equal(pending, pending + 6, due));
}

__device__ unsigned from_first_lane(unsigned value) { return __shfl_sync(~0u, value, 0, 32); }

// Only the sending lane sets each value, so nothing may be concluded about the others.
__global__ void share_tickets(unsigned* next, unsigned* tickets) {
  unsigned a, b, c;
  if (threadIdx.x == 0) a = atomicAdd(next, 1);
  tickets[threadIdx.x] = cg::coalesced_threads().shfl(a, 0);
  if (threadIdx.x % 2 == 0) b = atomicAdd(next + 1, 1);
  const unsigned neighbours = cg::tiled_partition<32>(cg::this_thread_block()).shfl_xor(b, 1);
  if (threadIdx.x % 2) tickets[threadIdx.x] += neighbours < 16;
#ifndef __HIP__
  if (threadIdx.x == 0) c = atomicAdd(next + 2, 1);
  tickets[threadIdx.x] += from_first_lane(c);
#endif
}

void check_unset_values() {
  unsigned *next = managed<unsigned>(3), *tickets = managed<unsigned>(32);
  share_tickets<<<1, 32>>>(next, tickets);
  finish_kernels();
  CHECK(next[0] == 1 && next[1] == 16 && next[2] <= 1);
  for (unsigned t = 0; t < 32; t++) CHECK(tickets[t] == t % 2);
}

int main() {
  long long* out = managed<long long>(kThreads * kLogLength);
  check_small_tiles(out);
  for (unsigned left_over = 0; left_over < 5; left_over++) check_large_tiles(out, left_over);
  check_irregular_groups(out, warp_width());
  check_copies(0, 1000);
  check_copies(3, 777);
  if (has_cooperative_launch()) check_grid();
  check_split_barriers();
  check_unset_values();
  return verdict();
}
