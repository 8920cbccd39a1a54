// Every shuffle, vote, match and reduction, at whatever width the device says a warp has.
#include <algorithm>
#include <functional>

#include "log.h"

constexpr unsigned kFull = 0xffffffff;
constexpr long long kWide = 0x100000001;

__global__ void shuffles(long long* out, int width, int offset) {
  Log log(out);
  const int t = thread_in_block();
  log(warpSize);
  log(__shfl_sync(kFull, t, offset, width));
  log(__shfl_sync(kFull, t, input(t), width));
  log(__shfl_up_sync(kFull, t * kWide, offset, width));
  log(__shfl_down_sync(kFull, t * 0.5, offset, width) * 2);
  log(__shfl_xor_sync(kFull, t * 0.5f, offset, width) * 2);
  log(__shfl_sync(kFull, t, offset));
  log(__shfl_up_sync(-1, short(t), offset));
  log(__shfl_down_sync(~0ull, t * 1ul, offset));
  log(__shfl_xor_sync(kFull, t * 1u, offset));
}

void check_shuffles(long long* out, int warp, int width, int offset) {
  shuffles<<<1, dim3(8, 4, 4)>>>(out, width, offset);
  finish_kernels();
  for (int t = 0; t < 128; t++) {
    Replay replay(out, t);
    const int start = t / width * width, warp_start = t / warp * warp;
    EXPECT(warp);
    EXPECT(start + offset % width);
    EXPECT(start + (input(t) % width + width) % width);
    EXPECT((t - offset >= start ? t - offset : t) * kWide);
    EXPECT(t + offset < start + width ? t + offset : t);
    EXPECT((t ^ offset) < start + width ? t ^ offset : t);
    EXPECT(warp_start + offset);
    EXPECT(t - offset >= warp_start ? t - offset : t);
    EXPECT(t + offset < warp_start + warp ? t + offset : t);
    EXPECT(t ^ offset);
  }
}

template <class Mask>
__device__ void log_collectives(Log& log, Mask mask) {
  const int t = thread_in_block(), value = input(t);
  log(__ballot_sync(mask, value > 0));
  log(__any_sync(mask, t == 37 || t == 70));
  log(__all_sync(mask, t != 37 && t != 70));
  log(__uni_sync(mask, t == 37));
  log(__match_any_sync(mask, value));
  log(__match_any_sync(mask, (t % 3ll) << 40));
  int same;
  log(__match_all_sync(mask, t < 70 ? 1.0f : 2.0f, &same) != 0);
  log(same);
  log(__reduce_add_sync(mask, value));
  log(__reduce_min_sync(mask, value));
  log(__reduce_max_sync(mask, value));
  log(int(__reduce_min_sync(mask, unsigned(value))));
  log(int(__reduce_max_sync(mask, unsigned(value))));
  log(int(__reduce_and_sync(mask, unsigned(value))));
  log(int(__reduce_or_sync(mask, unsigned(value))));
  log(int(__reduce_xor_sync(mask, unsigned(value))));
  log(__shfl_sync(mask, t, __ffsll((long long)__ballot_sync(mask, true)) - 1));
}

void expect_collectives(Replay& replay, const Threads& members, int warp) {
  const int self = replay.thread;
  const auto bits = [&](auto predicate) {
    unsigned long long mask = 0;
    for (int t : members) mask |= 1ull * predicate(t) << t % warp;
    return mask;
  };
  const auto total = [&](auto combine) { return fold(members, members.size(), combine); };
  const bool same = !bits([&](int t) { return (t < 70) != (self < 70); });
  EXPECT(bits([](int t) { return input(t) > 0; }));
  EXPECT(bits([](int t) { return t == 37 || t == 70; }) != 0);
  EXPECT(bits([](int t) { return t == 37 || t == 70; }) == 0);
  EXPECT(!bits([&](int t) { return (t == 37) != (self == 37); }));
  EXPECT(bits([&](int t) { return input(t) == input(self); }));
  EXPECT(bits([&](int t) { return t % 3 == self % 3; }));
  EXPECT(same);
  EXPECT(same);
  EXPECT(total(std::plus<int>()));
  EXPECT(total([](int a, int b) { return std::min(a, b); }));
  EXPECT(total([](int a, int b) { return std::max(a, b); }));
  EXPECT(total([](unsigned a, unsigned b) { return std::min(a, b); }));
  EXPECT(total([](unsigned a, unsigned b) { return std::max(a, b); }));
  EXPECT(total(std::bit_and<int>()));
  EXPECT(total(std::bit_or<int>()));
  EXPECT(total(std::bit_xor<int>()));
  EXPECT(members[0]);
}

__host__ __device__ int rounds(int t) { return t * 7 % 5 % 4; }

__global__ void collectives(long long* out) {
  Log log(out);
  const int t = thread_in_block();
  log_collectives(log, kFull);

  // Several masks in one call.
  log_collectives(log, __match_any_sync(kFull, t % 3));

  // A branch that splits every warp, and one that splits a wave between its warps.
  const auto odd = __ballot_sync(kFull, input(t) & 1);
  if (input(t) & 1) log_collectives(log, odd);
  if (t / 32 % 2) log(__activemask());

  // A loop that lanes leave at different times.
  for (int round = 0;; round++) {
    const auto staying = __ballot_sync(__activemask(), round < rounds(t));
    if (round >= rounds(t)) break;
    log(__reduce_add_sync(staying, input(t)));
  }
}

void check_collectives(long long* out, int warp, int count) {
  collectives<<<1, count>>>(out);
  finish_kernels();
  for (int self = 0; self < count; self++) {
    Replay replay(out, self);
    const auto in_warp = [&](auto predicate) {
      return threads_where(count, [&](int t) { return t / warp == self / warp && predicate(t); });
    };
    expect_collectives(replay, in_warp([](int) { return true; }), warp);
    expect_collectives(replay, in_warp([&](int t) { return t % 3 == self % 3; }), warp);
    if (input(self) & 1) {
      expect_collectives(replay, in_warp([](int t) { return input(t) & 1; }), warp);
    }
    if (self / 32 % 2) {
      unsigned long long active = 0;
      for (int t : in_warp([](int t) { return t / 32 % 2; })) active |= 1ull << t % warp;
      EXPECT(active);
    }
    for (int round = 0; round < rounds(self); round++) {
      const Threads staying = in_warp([&](int t) { return round < rounds(t); });
      EXPECT(fold(staying, staying.size(), std::plus<int>()));
    }
  }
}

int main() {
  long long* out = managed<long long>(128 * kLogLength);
  const int warp = warp_width();
  int attribute;
  OK(cudaDeviceGetAttribute(&attribute, cudaDevAttrWarpSize, 0));
  CHECK(attribute == warp);
  printf("a warp has %d lanes\n", warp);

  for (int width = 1; width <= warp; width *= 2) {
    for (int offset = 0; offset < warp; offset++) check_shuffles(out, warp, width, offset);
  }
  check_collectives(out, warp, 128);
  check_collectives(out, warp, 109);
  return verdict();
}
