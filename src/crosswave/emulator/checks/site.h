// What an observed kernel says of itself. compiler/observe/sites.py is the other side.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace crosswave::checks {

using Lanes = uint64_t;

inline unsigned first_lane(Lanes lanes) { return std::countr_zero(lanes); }
inline Lanes lane_range(unsigned first, unsigned count) { return ~0ul >> (64 - count) << first; }

void for_each_lane(Lanes lanes, auto visit) {
  for (; lanes; lanes &= lanes - 1) visit(first_lane(lanes));
}

// One operation of a kernel. A wave passes one value for each chunk of its lanes.
struct Site {
  enum Flag : uint16_t {
    kWrites = 1,
    kShared = 2,    // The address counts from the start of shared memory.
    kSignals = 4,   // Atomic or volatile.
    kAcquires = 8,  // It signals, and what it reads is used.
    kNeedsValue = 16,
    kCopies = 32,              // It stores what was loaded from global memory, unchanged.
    kWholeGrid = 64,           // Of a fence or a barrier.
    kNamed = 128,              // A barrier at which waves may meet from different places.
    kMayGoUnused = 256,        // A load that cannot be held to race.
    kMayBeOverwritten = 512,   // A load after which its wave may store there, with no barrier.
    kCountsOnLockstep = 1024,  // Volatile, in a kernel that waits for nothing.
  };

  bool has(Flag flag) const { return flags & flag; }
  bool may_meet_signals() const { return (flags & (kSignals | kCountsOnLockstep)) == kSignals; }
  int64_t value(const int64_t* values, unsigned lane) const {
    return values[lane >> chunk_shift] + (chunk_shift ? steps()[lane] : 0) + offset;
  }

  uint32_t index, place;
  uint32_t bytes;
  uint16_t flags;
  uint8_t alignment, chunk_shift;
  uint32_t group;   // Of the barriers and masks that one piece of straight code holds.
  uint32_t extent;  // The size of a local array, the span of a sync, or what is assumed.
  int64_t offset;
  uint64_t pace;           // Lanes for each word, with 32 bits after the point.
  uint64_t sources;        // A bit for each site, modulo 64, whose result may reach this one.
  Lanes follows, repeats;  // With chunks: the lanes that go on from, or equal, the one before.
  uint32_t row_lanes, row_bytes;  // So many lanes always reach one row, or one element. Or zeros.

  const int64_t* steps() const { return reinterpret_cast<const int64_t*>(this + 1); }
};
static_assert(sizeof(Site) == 72);

struct KernelFacts {
  struct SharedVariable {
    size_t offset, size;
    std::string name;
  };

  explicit KernelFacts(const char* text);

  size_t sites = 0, groups = 0;
  bool has_clock = false;   // Whether it has barriers or fences.
  bool publishes = false;   // Whether one block can order its accesses before another's.
  unsigned warp_lanes = 0;  // For CUDA code. Otherwise 0, and the lanes of a wave are in lockstep.
  // In machine code, `publishes` says only that it has what may be left of a fence.
  bool is_machine_code = false;
  bool acquires = false;     // For machine code: whether any of its sites does.
  bool hides_order = false;  // Whether races within a launch are among those left out.
  std::string left_out;      // For machine code: the kinds of finding not looked for, in JSON.
  std::vector<std::string> places;  // In JSON. The first stands for any that is unknown.
  std::vector<SharedVariable> shared;
};

}  // namespace crosswave::checks
