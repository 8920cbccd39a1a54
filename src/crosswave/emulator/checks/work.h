// The work of streams, and the order that the program has given it.
//
// Each stream and the host has a vector clock. The host's threads count as one, so that what any
// of them has waited for is done for all.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "observer.h"
#include "report.h"
#include "site.h"
#include "support.h"

namespace crosswave::checks {

// Guards all that threads share, but for the shadows of memory.
std::recursive_mutex& state_mutex();
using Lock = std::lock_guard<std::recursive_mutex>;

struct Work;

class Clock {
 public:
  void join(const Clock& other);
  uint64_t advance(const void* stream) { return ++ticks_[stream]; }
  bool is_after(const Work& work) const;

 private:
  std::map<const void*, uint64_t> ticks_;
};

// An access to one word: when, by which thread, where in the source, and to which of its bytes.
//
// Each block of each launch has a stretch of time to itself, in which barriers and fences move its
// waves on. So the time tells the launch and the block too.
//
// Several lanes may have a byte of the word each, or store the same value. The spread is then the
// number of low bits in which their threads may differ from the one that is named.
struct Stamp {
  static constexpr int kSpreadShift = 5, kPlaceShift = 8, kThreadShift = 19, kTimeShift = 29;
  static constexpr uint64_t kAllBytes = 15, kSignals = 16, kPlaces = 2048;

  static uint64_t spread_over(unsigned a, unsigned b) {
    return uint64_t(std::bit_width(a ^ b)) << kSpreadShift;
  }

  uint64_t time() const { return bits >> kTimeShift; }
  unsigned thread() const { return bits >> kThreadShift & 1023; }
  unsigned place() const { return bits >> kPlaceShift & (kPlaces - 1); }
  unsigned spread() const { return bits >> kSpreadShift & 7; }
  unsigned bytes() const { return bits & kAllBytes; }
  bool signals() const { return bits & kSignals; }

  uint64_t bits;
};

// A launch, a copy or anything else that a stream does.
struct Work {
  bool made(Stamp stamp) const { return stamp.time() - first_time < time_span; }
  uint64_t block_of(Stamp stamp) const { return (stamp.time() - first_time) >> clock_bits; }
  Party party(std::string deed) const { return {std::move(deed), stack, kernel}; }
  Party party(std::string deed, unsigned place, uint64_t block,
              std::optional<unsigned> thread) const;
  Party party(std::string deed, Stamp stamp) const;

  ObservedStream stream;
  CallStack stack;
  Clock clock = {};
  uint64_t tick = 0;

  // The rest is for a launch.
  std::string kernel = {};
  const KernelFacts* facts = nullptr;
  Index grid = {}, block = {};
  uint64_t first_time = 0, time_span = 0;
  unsigned clock_bits = 0;
  // It has told others through memory that it is done, or waited until they told it.
  std::atomic<bool> has_signalled = false;
};

void begin_in_order(Work& work);
void end_in_order(Work& work);
void note_recording(const Work& work, const void* recording);
void wait_for_recording(Work& work, const void* recording);
void wait_for_all_streams(Work& work);

Clock& host_clock();
void host_waits_for(const void* recording);
void host_waits_for(const ObservedStream& stream);
void host_waits_for_device(int device);

}  // namespace crosswave::checks
