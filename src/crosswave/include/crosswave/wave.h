// The lanes of a hardware wave, on which warps and cooperative groups are built.
#ifndef CROSSWAVE_WAVE_H
#define CROSSWAVE_WAVE_H

#include "base.h"

// A shuffled value may be unset in lanes that only receive. In a call of a member function, clang
// counts `this` and so looks at the next parameter: those that programs call mark both.
#define CW_SHUFFLED __attribute__((maybe_undef))

CW_PRIMITIVE unsigned __cw_wave_size();
CW_PRIMITIVE unsigned __cw_wave_lane();
CW_PRIMITIVE unsigned long long __cw_wave_ballot(bool predicate);
CW_PRIMITIVE void __cw_wave_sync();
CW_PRIMITIVE int __cw_wave_read(CW_SHUFFLED int word, unsigned source);
// The word of the first running lane, which the compiler then knows to be uniform.
CW_PRIMITIVE unsigned __cw_wave_first(unsigned word);
// Nothing is left of these calls on a GPU. The emulator's checks learn from them what a mask names,
// and whether code for 32 lanes runs on a native warp.
CW_PRIMITIVE void cw_mask_names(unsigned long long lanes);
CW_PRIMITIVE void cw_mask_is_narrow(unsigned bits);
CW_PRIMITIVE void cw_shuffle_steps(unsigned distance, int width);
// The shortest pause, for a loop that polls.
CW_PRIMITIVE void __cw_wave_yield();
CW_PRIMITIVE void __cw_wave_sleep(unsigned nanoseconds);

// Calls at which lanes wait for each other. In lockstep they are all there already. Where they may
// not be, `retarget` finds these calls and makes them wait. See `Peers` for `mask` and `span`.
CW_PRIMITIVE void __cw_peers_gather(unsigned long long mask, unsigned span);
CW_PRIMITIVE void __cw_peers_sync(unsigned long long mask, unsigned span);
CW_PRIMITIVE unsigned long long __cw_peers_ballot(unsigned long long mask, unsigned span,
                                                  bool predicate);
CW_PRIMITIVE int __cw_peers_read(unsigned long long mask, unsigned span, CW_SHUFFLED int word,
                                 unsigned source);
CW_PRIMITIVE void __cw_block_sync(unsigned barrier);

namespace crosswave {

// The CUDA front end has this constant only for a native warp; `wave_width` is always there.
// HIP's own is gone from newer releases. The host pass only parses what uses it.
#if defined(CW_WAVE_LANES)
constexpr unsigned wave_size = CW_WAVE_LANES;
#elif defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX8__) && !defined(__GFX9__) && \
    !defined(CW_WAVE64)
constexpr unsigned wave_size = 32;
#elif !defined(CW_CUDA_HEADERS)
constexpr unsigned wave_size = 64;
#endif

// A set of the wave's lanes.
using Lanes = unsigned long long;

CW_DEVICE unsigned wave_width() { return __cw_wave_size(); }
CW_DEVICE unsigned wave_lane() { return __cw_wave_lane(); }
CW_DEVICE Lanes wave_ballot(bool predicate) { return __cw_wave_ballot(predicate); }
CW_DEVICE Lanes first_lanes(unsigned count) { return count < 64 ? (1ull << count) - 1 : ~0ull; }
CW_DEVICE Lanes lower_lanes() { return (1ull << wave_lane()) - 1; }
CW_DEVICE unsigned count_lanes(Lanes lanes) { return __builtin_popcountll(lanes); }
CW_DEVICE unsigned lowest_lane(Lanes lanes) { return __builtin_ctzll(lanes); }
CW_DEVICE unsigned highest_lane(Lanes lanes) { return 63 - __builtin_clzll(lanes); }

// Loops that shuffle run until the whole wave is done, so that every source lane stays active.
CW_DEVICE bool any_in_wave(bool predicate) { return wave_ballot(predicate) != 0; }

CW_DEVICE void sync_wave() { __cw_wave_sync(); }

template <class T, class Read>
CW_DEVICE T read_by_words(CW_SHUFFLED T value, unsigned source, const Read& from) {
  constexpr unsigned count = (sizeof(T) + 3) / 4;
  int words[count] = {};
  __builtin_memcpy(words, (const void*)&value, sizeof(T));
#pragma unroll
  for (unsigned i = 0; i < count; i++) words[i] = from.word(words[i], source);
  __builtin_memcpy((void*)&value, words, sizeof(T));
  return value;
}

// The lanes that happen to be running.
struct Running {
  CW_DEVICE int word(CW_SHUFFLED int own, unsigned source) const {
    return __cw_wave_read(own, source);
  }
};

template <class T>
CW_DEVICE T read_wave_lane(CW_SHUFFLED T value, unsigned source) {
  return read_by_words(value, source, Running());
}

// The lanes that take part in a call. They lie within the caller's aligned run of `span` lanes,
// from whose start `mask` counts.
struct Peers {
  CW_DEVICE Lanes lanes() const { return (mask & first_lanes(span)) << (wave_lane() & -span); }

  // After this they are in lockstep. They must all come by the same call.
  CW_DEVICE void gather() const { __cw_peers_gather(mask, span); }
  CW_DEVICE void sync() const { __cw_peers_sync(mask, span); }

  // Other lanes of the wave may have voted too.
  CW_DEVICE Lanes ballot(bool predicate) const { return __cw_peers_ballot(mask, span, predicate); }

  CW_DEVICE int word(CW_SHUFFLED int own, unsigned source) const {
    return __cw_peers_read(mask, span, own, source);
  }

  // `source` counts from the start of the wave.
  template <class T>
  CW_DEVICE T read(CW_SHUFFLED T value, unsigned source) const {
    return read_by_words(value, source, *this);
  }

  Lanes mask;
  unsigned span;
};

CW_DEVICE Peers whole_run(unsigned span) { return {first_lanes(span), span}; }

// The lane that comes after `rank` others in a set.
CW_DEVICE unsigned lane_of_rank(Lanes lanes, unsigned rank) {
  unsigned lane = 0;
#pragma unroll
  for (unsigned step = wave_width() / 2; step > 0; step /= 2) {
    if (count_lanes(lanes & first_lanes(lane + step)) <= rank) lane += step;
  }
  return lane;
}

// The peers whose value has the same bits as the caller's.
template <class T>
CW_DEVICE Lanes matching_lanes(Peers peers, T value) {
  static_assert(sizeof(T) <= 8, "a match compares values of at most 64 bits");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  Lanes matches = 0;
  for (Lanes left = peers.ballot(true); left != 0;) {
    const bool same = peers.read(bits, lowest_lane(left)) == bits;
    const Lanes group = peers.ballot(same);
    if (same) matches = group;
    left &= ~group;
  }
  return matches & peers.lanes();
}

// An inclusive scan in lane order. Each step doubles the distance to the member that is read.
template <class T, class Combine>
CW_DEVICE T scan_lanes(Peers peers, Lanes members, T value, Combine&& combine) {
  constexpr unsigned none = 64;
  const Lanes before = members & lower_lanes();
  for (unsigned source = before ? highest_lane(before) : none; peers.ballot(source != none);) {
    const T earlier = peers.read(value, source % none);
    const unsigned next = peers.read(source, source % none);
    if (source != none) {
      value = combine(earlier, value);
      source = next;
    }
  }
  return value;
}

template <class T, class Combine>
CW_DEVICE T reduce_lanes(Peers peers, T value, Combine&& combine) {
  const Lanes members = (peers.lanes() & peers.ballot(true)) | 1ull << wave_lane();
  return peers.read(scan_lanes(peers, members, value, combine), highest_lane(members));
}

// The same for whole, aligned runs of Width lanes.
template <unsigned Width, class T, class Combine>
CW_DEVICE T scan_run(T value, Combine&& combine) {
#pragma unroll
  for (unsigned step = 1; step < Width; step *= 2) {
    const T earlier = whole_run(Width).read(value, wave_lane() - step);
    if (wave_lane() % Width >= step) value = combine(earlier, value);
  }
  return value;
}

template <unsigned Width, class T, class Combine>
CW_DEVICE T reduce_run(T value, Combine&& combine) {
#pragma unroll
  for (unsigned step = Width / 2; step > 0; step /= 2) {
    value = combine(value, whole_run(Width).read(value, wave_lane() ^ step));
  }
  return value;
}

}  // namespace crosswave

#ifndef CW_CUDA_HEADERS
#include "amdgcn/wave.h"
#endif

#endif
