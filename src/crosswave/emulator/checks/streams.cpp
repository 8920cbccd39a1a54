// Buffers that two streams use with nothing ordering them.
//
// A buffer remembers the work that the host has not waited for. Copies are compared by their
// ranges, and launches by the stamps that they left.
#include "checkers.h"

namespace crosswave::checks::streams {
namespace {

constexpr size_t kMostUses = 64;

bool is_copy(const Use& use) { return !use.work->facts; }

// A kernel that polls memory may have waited there for anything.
bool may_have_waited(const BlockState& block, const Work& other) {
  return block.has_acquired && (block.launch.code.traits.waits_for_others || other.has_signalled);
}

std::optional<std::pair<Party, size_t>> find_stamp(const Work& work, const Stamp* stamps,
                                                   Range range, bool wrote) {
  for (size_t word = range.first / kWord; word * kWord < range.end; word++) {
    const Stamp stamp = stamps[word];
    if (!work.made(stamp) || stamp.signals()) continue;
    for (size_t at = std::max(word * kWord, range.first);
         at < std::min(word * kWord + kWord, range.end); at++) {
      if (stamp.bytes() >> at % kWord & 1) return {{work.party(verb(wrote), stamp), at}};
    }
  }
  return {};
}

}  // namespace

void find_unordered(View& view, const Work& work) {
  uint64_t floor = work.first_time;
  for (const Use& use : view.buffer->uses) {
    if (work.clock.is_after(*use.work)) continue;
    view.unordered.push_back(use);
    view.has_unordered_copy |= is_copy(use);
    if (!is_copy(use)) floor = std::min(floor, use.work->first_time);
  }
  view.floor = floor << Stamp::kTimeShift;
}

const Work* unordered_maker(const BlockState& block, const View& view, Stamp stamp) {
  for (const Use& use : view.unordered) {
    if (use.work->made(stamp)) return may_have_waited(block, *use.work) ? nullptr : use.work.get();
  }
  return nullptr;
}

std::optional<std::pair<Party, size_t>> conflict(const Buffer& buffer, const Use& use, Range range,
                                                 bool writes) {
  if (use.work->has_signalled) return {};
  for (const bool wrote : {true, false}) {
    const Range theirs = wrote ? use.written : use.read;
    if (!(wrote || writes) || !theirs.meets(range)) continue;
    const Range both = {std::max(range.first, theirs.first), std::min(range.end, theirs.end)};
    if (is_copy(use)) return {{use.work->party(format("%s by a copy", verb(wrote))), both.first}};
    if (auto found = find_stamp(*use.work, wrote ? buffer.writes() : buffer.reads(), both, wrote)) {
      return found;
    }
  }
  return {};
}

[[gnu::noinline]] void check_against_copies(Access access) {
  const auto& [wave, site, view, offset, bytes, element, lane, lane_count] = access;
  if (site.has(Site::kSignals)) {
    if (site.has(Site::kAcquires) || wave.block->launch.code.traits.waits_for_others) return;
  }
  const bool writes = site.has(Site::kWrites);
  for (const Use& use : view.unordered) {
    const bool meets =
        use.written.meets(access.range()) || (writes && use.read.meets(access.range()));
    if (!meets || !is_copy(use) || may_have_waited(*wave.block, *use.work) ||
        !is_news("stream-race", wave.place(site), as_place(use.work->stack))) {
      continue;
    }
    const auto [other, at] = *conflict(*view.buffer, use, access.range(), writes);
    Lock lock(state_mutex());
    report({"stream-race", wave.party(verb(writes), site, access.lane_at(at)), view.start + at,
            *view.buffer, other});
  }
}

void check_copy(Running& copy, const std::shared_ptr<Buffer>& buffer, Range range, bool writes) {
  const Work& work = *copy.work;
  for (const Use& use : buffer->uses) {
    if (work.clock.is_after(*use.work)) continue;
    const auto found = conflict(*buffer, use, range, writes);
    if (!found || !is_news("stream-race", as_place(work.stack), as_place(use.work->stack)))
      continue;
    report({"stream-race", work.party(format("%s by a copy", verb(writes))),
            buffer->start + found->second, *buffer, found->first});
  }
  // Rows that join up are one range. A copy's source and target take turns here.
  for (size_t back = 1; back <= std::min<size_t>(2, copy.rows.size()); back++) {
    auto& [owner, use] = copy.rows.end()[-back];
    Range& earlier = writes ? use.written : use.read;
    if (owner == buffer && !earlier.is_empty() && earlier.end == range.first)
      return earlier.add(range);
  }
  copy.rows.push_back({buffer, {copy.work, writes ? Range() : range, writes ? range : Range()}});
}

void end_work(Running& running) {
  Work& work = *running.work;
  if (running.code.traits.waits_for_others) {
    work.has_signalled = true;
    wait_for_all_streams(work);
  }
  end_in_order(work);
  for (auto& [buffer, use] : running.rows) buffer->uses.push_back(std::move(use));
  for (const auto& [buffer, use] : running.uses) {
    auto& uses = buffer->uses;
    std::erase_if(uses, [](const Use& old) { return host_clock().is_after(*old.work); });
    if (uses.size() > kMostUses) uses.erase(uses.begin(), uses.end() - kMostUses);
  }
}

}  // namespace crosswave::checks::streams
