// CUDA's warp functions. A warp has 32 lanes on every GPU, so a 64-lane wave holds two.
//
// HIP's functions of the same names keep the hardware's width, which AMD's libraries rely on.
#ifndef CROSSWAVE_WARP_H
#define CROSSWAVE_WARP_H

#include "base.h"

static constexpr int cwWarpSize = CW_WARP_LANES;

namespace crosswave {

CW_DEVICE unsigned wave_lane() { return __lane_id(); }
CW_DEVICE unsigned lane() { return wave_lane() % cwWarpSize; }

CW_DEVICE unsigned ballot(bool predicate) {
  return unsigned(__builtin_amdgcn_ballot_w64(predicate) >> (wave_lane() - lane()));
}

// Loops that shuffle run until the whole wave is done, so that every source lane stays active.
CW_DEVICE bool any_in_wave(bool predicate) { return __builtin_amdgcn_ballot_w64(predicate) != 0; }

template <class T>
CW_DEVICE T read_lane(T value, unsigned source) {
  constexpr unsigned count = (sizeof(T) + 3) / 4;
  int words[count] = {};
  __builtin_memcpy(words, (const void*)&value, sizeof(T));
  const int address = int(wave_lane() - lane() + source) * 4;
#pragma unroll
  for (unsigned i = 0; i < count; i++) words[i] = __builtin_amdgcn_ds_bpermute(address, words[i]);
  __builtin_memcpy((void*)&value, words, sizeof(T));
  return value;
}

template <class T, class Combine>
CW_DEVICE T reduce_lanes(unsigned mask, T value, Combine combine) {
  mask &= ballot(true);
  if (!any_in_wave(mask != ~0u)) {
#pragma unroll
    for (unsigned step = 1; step < cwWarpSize; step *= 2) {
      value = combine(value, read_lane(value, lane() ^ step));
    }
    return value;
  }
  T total = read_lane(value, mask ? __builtin_ctz(mask) : lane());
  for (mask &= mask - 1; any_in_wave(mask != 0); mask &= mask - 1) {
    T next = read_lane(value, mask ? __builtin_ctz(mask) : lane());
    if (mask) total = combine(total, next);
  }
  return total;
}

}  // namespace crosswave

// A shuffled value may be unset in lanes that only receive.
#define CW_SHUFFLED __attribute__((maybe_undef))

template <class T>
CW_DEVICE T cw_shfl(CW_SHUFFLED T value, int source, int width = cwWarpSize) {
  return crosswave::read_lane(value, (crosswave::lane() & -width) | (source & (width - 1)));
}

template <class T>
CW_DEVICE T cw_shfl_up(CW_SHUFFLED T value, unsigned delta, int width = cwWarpSize) {
  const unsigned self = crosswave::lane();
  delta %= cwWarpSize;
  return crosswave::read_lane(value, (self & (width - 1)) >= delta ? self - delta : self);
}

template <class T>
CW_DEVICE T cw_shfl_down(CW_SHUFFLED T value, unsigned delta, int width = cwWarpSize) {
  const unsigned self = crosswave::lane();
  delta %= cwWarpSize;
  const bool inside = (self & (width - 1)) + delta < unsigned(width);
  return crosswave::read_lane(value, inside ? self + delta : self);
}

template <class T>
CW_DEVICE T cw_shfl_xor(CW_SHUFFLED T value, int flip, int width = cwWarpSize) {
  const unsigned self = crosswave::lane(), source = (self ^ flip) % cwWarpSize;
  return crosswave::read_lane(value, source <= (self | (width - 1)) ? source : self);
}

template <class T>
CW_DEVICE T cw_shfl_sync(unsigned, CW_SHUFFLED T value, int source, int width = cwWarpSize) {
  return cw_shfl(value, source, width);
}

template <class T>
CW_DEVICE T cw_shfl_up_sync(unsigned, CW_SHUFFLED T value, unsigned delta, int width = cwWarpSize) {
  return cw_shfl_up(value, delta, width);
}

template <class T>
CW_DEVICE T cw_shfl_down_sync(unsigned, CW_SHUFFLED T value, unsigned delta,
                              int width = cwWarpSize) {
  return cw_shfl_down(value, delta, width);
}

template <class T>
CW_DEVICE T cw_shfl_xor_sync(unsigned, CW_SHUFFLED T value, int flip, int width = cwWarpSize) {
  return cw_shfl_xor(value, flip, width);
}

#undef CW_SHUFFLED

CW_DEVICE unsigned cw_activemask() { return crosswave::ballot(true); }
CW_DEVICE unsigned cw_ballot(int predicate) { return crosswave::ballot(predicate); }
CW_DEVICE int cw_any(int predicate) { return cw_ballot(predicate) != 0; }
CW_DEVICE int cw_all(int predicate) { return cw_ballot(!predicate) == 0; }
CW_DEVICE unsigned cw_ballot_sync(unsigned mask, int predicate) {
  return cw_ballot(predicate) & mask;
}
CW_DEVICE int cw_any_sync(unsigned mask, int predicate) {
  return cw_ballot_sync(mask, predicate) != 0;
}
CW_DEVICE int cw_all_sync(unsigned mask, int predicate) { return !cw_any_sync(mask, !predicate); }

CW_DEVICE int cw_uni_sync(unsigned mask, int predicate) {
  return cw_all_sync(mask, predicate) | cw_all_sync(mask, !predicate);
}

// The lanes of a wave never drift apart, so only the order of memory accesses needs keeping.
CW_DEVICE void cw_syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class T>
CW_DEVICE unsigned cw_match_any_sync(unsigned mask, T value) {
  static_assert(sizeof(T) <= 8, "__match_any_sync compares values of at most 64 bits");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  unsigned matches = 0;
  for (unsigned left = cw_activemask(); crosswave::any_in_wave(left != 0);) {
    const unsigned leader = left ? __builtin_ctz(left) : crosswave::lane();
    const bool same = crosswave::read_lane(bits, leader) == bits && left != 0;
    const unsigned group = cw_ballot(same);
    if (same) matches = group;
    left &= ~group;
  }
  return matches & mask;
}

template <class T>
CW_DEVICE unsigned cw_match_all_sync(unsigned mask, T value, int* all_same) {
  const unsigned present = mask & cw_activemask();
  *all_same = cw_match_any_sync(mask, value) == present;
  return *all_same ? mask : 0;
}

#define CW_WARP_REDUCTION(name, T, result)                                           \
  CW_DEVICE T cw_reduce_##name##_sync(unsigned mask, T value) {                      \
    return crosswave::reduce_lanes(mask, value, [](T a, T b) { return T(result); }); \
  }

CW_WARP_REDUCTION(add, unsigned, a + b)
CW_WARP_REDUCTION(add, int, unsigned(a) + unsigned(b))
CW_WARP_REDUCTION(min, unsigned, a < b ? a : b)
CW_WARP_REDUCTION(min, int, a < b ? a : b)
CW_WARP_REDUCTION(max, unsigned, a < b ? b : a)
CW_WARP_REDUCTION(max, int, a < b ? b : a)
CW_WARP_REDUCTION(and, unsigned, a& b)
CW_WARP_REDUCTION(or, unsigned, a | b)
CW_WARP_REDUCTION(xor, unsigned, a ^ b)

#undef CW_WARP_REDUCTION

#endif
