#include "work.h"

#include <algorithm>

namespace crosswave::checks {
namespace {

struct Order {
  struct Stream {
    ObservedStream facts;
    Clock clock;
  };

  Clock host;
  std::map<const void*, Stream> streams;
  std::map<const void*, Clock> recordings;
};

Order& order() { return lasting<Order>(); }

void join_streams(Clock& clock, auto is_wanted) {
  Lock lock(state_mutex());
  for (const auto& [identity, stream] : order().streams) {
    if (is_wanted(stream.facts)) clock.join(stream.clock);
  }
}

// The legacy stream and the blocking streams of its device each wait for the other's work.
bool are_tied(const ObservedStream& a, const ObservedStream& b) {
  return a.identity == b.identity ||
         (a.device == b.device && (a.is_legacy || b.is_legacy) && a.is_blocking && b.is_blocking);
}

Index unflatten(uint64_t index, Index size) {
  return {uint32_t(index % size[0]), uint32_t(index / size[0] % size[1]),
          uint32_t(index / size[0] / size[1])};
}

}  // namespace

std::recursive_mutex& state_mutex() { return lasting<std::recursive_mutex>(); }

void Clock::join(const Clock& other) {
  for (const auto [stream, tick] : other.ticks_) ticks_[stream] = std::max(ticks_[stream], tick);
}

bool Clock::is_after(const Work& work) const {
  const auto found = ticks_.find(work.stream.identity);
  return found != ticks_.end() && found->second >= work.tick;
}

Party Work::party(std::string deed, unsigned place, uint64_t block_index,
                  std::optional<unsigned> thread) const {
  Party who = party(std::move(deed));
  who.place = &facts->places[place];
  who.block = unflatten(block_index, grid);
  if (thread) who.thread = unflatten(*thread, block);
  return who;
}

Party Work::party(std::string deed, Stamp stamp) const {
  return party(std::move(deed), stamp.place(), block_of(stamp), stamp.thread());
}

void begin_in_order(Work& work) {
  Lock lock(state_mutex());
  work.clock = order().host;
  join_streams(work.clock, [&](auto& other) { return are_tied(work.stream, other); });
  work.tick = work.clock.advance(work.stream.identity);
}

void end_in_order(Work& work) {
  Lock lock(state_mutex());
  work.clock.join(order().host);  // A host function may have waited for more.
  order().streams[work.stream.identity] = {work.stream, work.clock};
}

void note_recording(const Work& work, const void* recording) {
  Lock lock(state_mutex());
  order().recordings[recording] = work.clock;
}

void wait_for_recording(Work& work, const void* recording) {
  Lock lock(state_mutex());
  work.clock.join(order().recordings[recording]);
}

void wait_for_all_streams(Work& work) {
  join_streams(work.clock, [](auto&) { return true; });
}

Clock& host_clock() { return order().host; }

void host_waits_for(const void* recording) {
  Lock lock(state_mutex());
  order().host.join(order().recordings[recording]);
}

void host_waits_for(const ObservedStream& stream) {
  join_streams(order().host, [&](auto& other) {
    return stream.is_legacy ? are_tied(stream, other) : stream.identity == other.identity;
  });
}

void host_waits_for_device(int device) {
  join_streams(order().host, [&](auto& other) { return other.device == device; });
}

}  // namespace crosswave::checks
