// Tests and sets the stamps of accesses whose order is plain to see. races.cpp has the other
// orders.
#pragma once

#include "running.h"

namespace crosswave::checks {

// It changes only when it must, as every thread reads it.
inline void note_use(const WaveState& wave, const View& view, uint64_t& latest) {
  const uint64_t launch = wave.block->work.first_time << Stamp::kTimeShift;
  if (latest < std::max(view.floor, launch)) latest = wave.stamp;
}

inline uint64_t stamp_of(const Access& access, unsigned lane) {
  const uint64_t place = access.site.place < Stamp::kPlaces ? access.site.place : 0;
  return access.wave.stamp | uint64_t(lane) << Stamp::kThreadShift | place << Stamp::kPlaceShift |
         (access.site.has(Site::kSignals) ? Stamp::kSignals : 0);
}

using Eight = uint64_t __attribute__((ext_vector_type(8)));

// The orders that nearly every access has, as tests of one stamp or of eight.
struct PlainOrder {
  explicit PlainOrder(const Access& access)
      : floor(access.view.floor),
        block(access.wave.block->first_time << Stamp::kTimeShift),
        barrier(uint64_t(access.wave.block->barrier_clock) << Stamp::kTimeShift),
        wave(access.wave.stamp),
        lanes(access.wave.block->wave_span),
        signals(access.site.has(Site::kSignals) ? Stamp::kSignals : 0) {}

  auto is_past(auto earlier) const { return (earlier < floor) | (earlier - block < barrier); }
  auto is_own(auto earlier) const { return earlier - wave < lanes; }
  auto allows(auto earlier) const {
    return is_past(earlier) | is_own(earlier) | ((earlier & signals) != 0);
  }
  // A wave's own atomic must not hide its plain write from the atomics of others.
  bool outlasts(uint64_t earlier) const { return ~earlier & signals && is_own(earlier); }

  uint64_t floor, block, barrier, wave, lanes, signals;
};

// Visits the start of each eight of `count` stamps. The last eight may overlap those before.
void for_each_eight(size_t count, auto visit) {
#pragma clang loop unroll(disable)
  for (size_t n = 0; n + 8 < count; n += 8) visit(n);
  visit(count - 8);
}

inline Eight eight_at(const uint64_t* stamps) {
  Eight eight;
  std::memcpy(&eight, stamps, sizeof eight);
  return eight;
}

[[gnu::always_inline]] inline bool allows_all(const PlainOrder& order, const uint64_t* stamps,
                                              size_t count) {
  if (count == 1) return order.allows(*stamps);
  if (count < 8)
    return std::all_of(stamps, stamps + count, [&](uint64_t stamp) { return order.allows(stamp); });
  Eight highest = 0;
  for_each_eight(
      count, [&](size_t n) { highest = __builtin_elementwise_max(highest, eight_at(stamps + n)); });
  if (!__builtin_reduce_or(highest >= order.floor)) return true;
  auto allowed = order.allows(highest);
  for_each_eight(count, [&](size_t n) { allowed &= order.allows(eight_at(stamps + n)); });
  return __builtin_reduce_and(allowed);
}

// Gives each word the stamp of its lane.
[[gnu::always_inline]] inline void set_all(const Access& access, uint64_t* stamps, size_t count) {
  const uint64_t first = stamp_of(access, access.lane) | Stamp::kAllBytes, pace = access.site.pace;
  const auto stamp = [=](auto lanes) { return first + (lanes >> 32 << Stamp::kThreadShift); };
  if (count < 8) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t n = 0; n < count; n++) stamps[n] = stamp(n * pace);
    return;
  }
  const Eight paces = Eight{0, 1, 2, 3, 4, 5, 6, 7} * pace;
  for_each_eight(count, [&](size_t n) {
    const Eight eight = stamp(paces + n * pace);
    std::memcpy(stamps + n, &eight, sizeof eight);
  });
}

// This and the next are for whole words. They give false, and do nothing, unless all is plain.
[[gnu::always_inline]] inline bool pass_read(const Access& access, const PlainOrder& order) {
  const Buffer& buffer = *access.view.buffer;
  const size_t count = access.bytes / kWord;
  if (buffer.latest_write >= order.floor &&
      !allows_all(order, &buffer.writes()[access.first_word()].bits, count)) {
    return false;
  }
  // Of two reads that nothing orders, the first stays: a write by the second's wave then meets it.
  uint64_t* reads = &buffer.reads()[access.first_word()].bits;
  // The ends of a row may be a neighbour's too.
  const uint64_t first = reads[0], last = reads[count - 1];
  if (order.is_past(first) || order.is_past(last)) {
    set_all(access, reads, count);
    if (!order.is_past(first)) reads[0] = first;
    if (!order.is_past(last)) reads[count - 1] = last;
  }
  return true;
}

[[gnu::always_inline]] inline bool pass_write(const Access& access, const PlainOrder& order) {
  const Buffer& buffer = *access.view.buffer;
  const size_t count = access.bytes / kWord;
  uint64_t* writes = &buffer.writes()[access.first_word()].bits;
  if (!allows_all(order, writes, count) ||
      (buffer.latest_read >= order.floor &&
       !allows_all(order, &buffer.reads()[access.first_word()].bits, count))) {
    return false;
  }
  if (!order.outlasts(*writes)) set_all(access, writes, count);
  return true;
}

}  // namespace crosswave::checks
