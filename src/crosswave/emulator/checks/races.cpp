// Races between threads, between blocks, and between the launches of different streams.
//
// Each word has a stamp for its last write and for one or two reads. An earlier access is ordered
// before a later one if they are by the same thread, if a barrier or a warp's sync of both lies
// between them, or if the first was released (a fence, then an atomic or volatile write) and the
// second's block has acquired (it has used an atomic or volatile read). Which word carried the
// signal is not followed: that can miss a race, and cannot invent one.
//
// That is CUDA's model. In other code the lanes of a wave are in lockstep, as if they had synced.
//
// Machine code does not show its releases, so there a block that has acquired races with nobody.
#include <span>

#include "checkers.h"
#include "plain_order.h"

namespace crosswave::checks::races {
namespace {

constexpr unsigned kClockBits = 14;
constexpr uint64_t kEndOfTime = 1ul << (64 - Stamp::kTimeShift), kLongestLaunch = kEndOfTime / 16;

// When half of time has passed, it starts again in a new era, and older stamps are forgotten.
struct Timeline {
  uint64_t now = 1, era = 0;
  int launches = 0;
} timeline;

unsigned last_clock(const Work& work) { return (1u << work.clock_bits) - 1; }

// Moves the wave on, and gives a limit that covers all its accesses so far. A clock that has run
// out covers the later ones as well.
uint16_t advance(WaveState& wave, unsigned clock) {
  const BlockState& block = *wave.block;
  const unsigned last = last_clock(block.work);
  wave.clock = std::min(clock, last);
  wave.has_used_stamp = false;
  wave.stamp = (block.first_time + wave.clock) << Stamp::kTimeShift | uint64_t(wave.first_thread)
                                                                          << Stamp::kThreadShift;
  return clock >= last ? last + 1 : clock;
}

// In shared memory, all that is older than the latest barrier is ordered, or another block's.
void move_shared_floor(BlockState& block) {
  for (View* view : block.shared_views)
    view->floor = (block.first_time + block.barrier_clock) << Stamp::kTimeShift;
}

Releases& releases_of(const BlockState& block, uint64_t index) {
  return block.launch.releases->as<Releases>()[index];
}

std::span<Released> released_by(const WaveState& wave) {
  const unsigned width = wave.block->launch.code.traits.width;
  return std::span(wave.block->released).subspan(wave.first_thread / kWarp, width / kWarp);
}

unsigned lane_of(const WaveState& wave, Stamp stamp) { return stamp.thread() - wave.first_thread; }

// Of a stamp that this wave made.
Lanes lanes_of(const WaveState& wave, Stamp stamp) {
  const unsigned count = 1 << stamp.spread();
  return lane_range(lane_of(wave, stamp) & -count, count);
}

Stamp in_lane(const WaveState& wave, Stamp stamp, unsigned lane) {
  return {(stamp.bits & ~PlainOrder::kThreadBits) | uint64_t(wave.first_thread + lane)
                                                        << Stamp::kThreadShift};
}

bool are_of_one_warp(const BlockState& block, Stamp mine, Stamp theirs) {
  return block.work.made(theirs) && block.work.block_of(theirs) == block.index &&
         (mine.thread() ^ theirs.thread()) < block.work.facts->warp_lanes;
}

// Code from before Volta passes values between a warp's lanes by volatile alone.
bool is_signal(const Access& access, Stamp mine, Stamp theirs) {
  return theirs.signals() && !(access.site.has(Site::kCountsOnLockstep) &&
                               are_of_one_warp(*access.wave.block, mine, theirs));
}

bool is_ordered_in_launch(const Access& access, Stamp mine, Stamp earlier) {
  const WaveState& wave = access.wave;
  const BlockState& block = *wave.block;
  const uint64_t their_block = block.work.block_of(earlier);
  const unsigned their_warp = earlier.thread() / kWarp;
  const unsigned clock = (earlier.time() - block.work.first_time) & last_clock(block.work);
  if (block.has_acquired && block.work.facts->is_machine_code) return true;
  if (block.has_acquired && is_signal(access, mine, earlier)) return true;
  if (their_block == block.index) {
    const bool is_of_wave = !((mine.bits ^ earlier.bits) & block.wave_bits);
    return clock < block.barrier_clock ||
           (is_of_wave && wave.syncs.orders(lanes_of(wave, earlier), clock, lane_of(wave, mine))) ||
           (block.has_acquired && clock < block.released[their_warp].published);
  }
  if (!block.launch.releases) return false;
  const Releases& theirs = releases_of(block, their_block);
  return (block.has_acquired && clock < theirs.by_warp[their_warp]) ||
         (block.grid_barriers && clock < theirs.by_grid_barrier[block.grid_barriers % 2]);
}

bool is_ordered(const Access& access, Stamp mine, Stamp earlier) {
  const BlockState& block = *access.wave.block;
  if (earlier.bits < access.view.floor) return true;
  return block.work.made(earlier) ? is_ordered_in_launch(access, mine, earlier)
                                  : !streams::unordered_maker(block, access.view, earlier);
}

const char* hint_for(const BlockState& block, const Doubt& race) {
  if (race.twins) return "let one thread store it, give each a place of its own, or use an atomic";
  if (!are_of_one_warp(block, race.mine, race.theirs)) return "";
  return "put __syncwarp() between the two; a warp's threads need not run in step, and neither "
         "volatile nor a shuffle or vote orders them";
}

void report_race(const WaveState& wave, const Doubt& race, bool writes) {
  const BlockState& block = *wave.block;
  const Work& work = block.work;
  const Work* maker =
      work.made(race.theirs) ? &work : streams::unordered_maker(block, *race.view, race.theirs);
  const char* code = maker == &work ? "race" : "stream-race";
  if (!maker || !is_news(code, &work.facts->places[race.mine.place()],
                         &maker->facts->places[race.theirs.place()])) {
    return;
  }
  const size_t offset = race.word * kWord + first_lane(race.mine.bytes() & race.theirs.bytes());
  Lock lock(state_mutex());
  report({code, work.party(verb(writes), race.mine), race.view->start + offset, *race.view->buffer,
          maker->party(verb(race.theirs_wrote), race.theirs), hint_for(block, race)});
}

void compare(const Access& access, size_t word, Stamp mine, Stamp theirs, bool theirs_wrote) {
  WaveState& wave = access.wave;
  if (!(mine.bytes() & theirs.bytes()) || is_ordered(access, mine, theirs)) return;
  if (mine.signals() && is_signal(access, mine, theirs)) return;
  // In machine code, the store that another thread waits for may look like any other.
  if (wave.block->work.facts->acquires && (mine.signals() || theirs.signals())) return;
  // A read has its value before its block signals, fence or no fence. Compaction in place, as in
  // thrust::unique, relies on that.
  const Work& work = wave.block->work;
  const bool is_other_blocks = work.made(theirs) && work.block_of(theirs) != wave.block->index;
  if (!theirs_wrote && is_other_blocks && wave.block->has_acquired) return;
  Doubt race = {&access.view, word, mine, theirs, theirs_wrote};
  const Buffer& buffer = *access.view.buffer;
  const bool writes = access.site.has(Site::kWrites);
  const bool has_value =
      buffer.is_all_written || buffer.contents()[word] == Content::kWritten || theirs_wrote;
  if (writes && has_value) {
    std::memcpy(race.before, buffer.start + word * kWord,
                std::min(kWord, buffer.size - word * kWord));
    wave.doubts.push_back(race);
  } else {
    report_race(wave, race, writes);
  }
}

// Whether one wave made both at one time and place, and so maybe in one store.
bool are_alike(const BlockState& block, Stamp a, Stamp b) {
  return a.time() == b.time() && a.place() == b.place() && !((a.bits ^ b.bits) & block.wave_bits);
}

// Of the lanes that made a write which is alike, one that is storing to the same address now.
Lanes twins_in(const Access& access, Stamp mine, Stamp write) {
  const WaveState& wave = access.wave;
  if (!(write.bytes() & mine.bytes())) return 0;
  const unsigned own = lane_of(wave, mine);
  const Lanes others = lanes_of(wave, write) & ~(Lanes(1) << own);
  if (!wave.store_addresses) return others;
  const auto address = [&](unsigned lane) { return access.site.value(wave.store_addresses, lane); };
  for (Lanes left = others & wave.storing; left; left &= left - 1) {
    if (address(first_lane(left)) == address(own)) return left & -left;
  }
  return 0;
}

// One word of an access. It has the lanes from `low` to `high`, which share it or each have a part.
struct Word {
  Word(const Access& access, size_t index)
      : access(access),
        index(index),
        first(std::max(index * kWord, access.offset)),
        end(std::min(index * kWord + kWord, access.offset + access.bytes)),
        low(access.lane_at(first)),
        high(access.wave.block->is_lockstep ? low
             : access.is_one_element()      ? low + access.lane_count - 1
                                            : access.lane_at(end - 1)) {}

  Stamp of_lane(unsigned lane) const {
    size_t from = first, to = end;
    if (low != high && !access.is_one_element()) {
      const size_t start = access.offset + (lane - access.lane) * access.element;
      from = std::max(first, start), to = std::min(end, start + access.element);
    }
    return {stamp_of(access, lane) | lane_range(from % kWord, to - from)};
  }

  Stamp of_all() const {
    return {stamp_of(access, low) | Stamp::spread_over(low, high) |
            lane_range(first % kWord, end - first)};
  }

  // Of lanes that share it, the first and the last stand for all.
  void for_each(auto visit) const {
    const unsigned step = access.is_one_element() ? std::max(high - low, 1u) : 1;
    for (unsigned lane = low; lane <= high; lane += step) visit(of_lane(lane));
  }

  const Access& access;
  size_t index, first, end;
  unsigned low, high;
};

void check_read(const Word& word) {
  const Access& access = word.access;
  const Buffer& buffer = *access.view.buffer;
  word.for_each(
      [&](Stamp mine) { compare(access, word.index, mine, buffer.writes()[word.index], true); });
  const Stamp lowest = word.of_lane(word.low);
  const Stamp mine = access.is_one_element() ? lowest : word.of_all();
  Stamp& read = buffer.reads()[word.index];
  if (is_signal(access, mine, read) || is_ordered(access, mine, read)) {
    read = mine;
  } else if (access.site.has(Site::kMayBeOverwritten)) {
    keep_two_reads(access, PlainOrder(access), word.index, mine.bits, lowest.bits);
  }
  if (access.site.has(Site::kMayBeOverwritten) && access.is_one_element()) {
    const uint64_t highest = word.of_lane(word.high).bits;
    keep_two_reads(access, PlainOrder(access), word.index, highest, highest);
  }
}

void check_write(const Word& word) {
  const Access& access = word.access;
  WaveState& wave = access.wave;
  const Buffer& buffer = *access.view.buffer;
  const Stamp write = buffer.writes()[word.index];
  const bool has_twins = !wave.block->is_lockstep && !access.site.may_meet_signals();
  const bool is_alike = has_twins && are_alike(*wave.block, write, word.of_all());
  // Twins may lie behind the lanes that have the word's other bytes.
  bool joins = is_alike && write.bytes() != word.of_all().bytes();
  word.for_each([&](Stamp mine) {
    const unsigned lane = lane_of(wave, mine);
    Lanes twins = is_alike ? twins_in(access, mine, write) : 0;
    joins |= twins != 0;
    if (!twins) compare(access, word.index, mine, write, true);
    if (has_twins && access.is_one_element() && lane == word.low) twins |= access.lanes();
    if (twins) wave.doubts.push_back({&access.view, word.index, mine, mine, true, twins});
    compare(access, word.index, mine, buffer.reads()[word.index], false);
    if (buffer.latest_rival_read >= access.view.floor) {
      compare(access, word.index, mine, buffer.rival_reads()[word.index], false);
    }
  });
  if (PlainOrder(access).outlasts(write.bits)) return;
  const unsigned distance = std::bit_width(write.thread() ^ word.of_all().thread());
  const unsigned spread =
      std::max(word.of_all().spread(), joins ? std::max(write.spread(), distance) : 0);
  buffer.writes()[word.index] = {stamp_of(access, word.low) | word.of_all().bytes() |
                                 uint64_t(spread) << Stamp::kSpreadShift};
}

[[gnu::noinline]] void check_each_word(Access access) {
  for (size_t index = access.first_word(); index < access.end_word(); index++) {
    const Word word(access, index);
    access.site.has(Site::kWrites) ? check_write(word) : check_read(word);
  }
}

// Gives a twin that stored something else, as the other party.
std::optional<Stamp> find_odd_twin(const WaveState& wave, const Doubt& doubt, const Site& site,
                                   const int64_t* values) {
  const uint64_t own = site.value(values, lane_of(wave, doubt.mine));
  for (Lanes left = doubt.twins; left; left &= left - 1) {
    if ((site.value(values, first_lane(left)) ^ own) << (64 - 8 * site.bytes)) {
      return in_lane(wave, doubt.mine, first_lane(left));
    }
  }
  return {};
}

bool has_changed(const Doubt& doubt) {
  const char* now = doubt.view->start + doubt.word * kWord;
  for (size_t n = 0; n < kWord; n++) {
    if (doubt.mine.bytes() >> n & 1 && now[n] != doubt.before[n]) return true;
  }
  return false;
}

}  // namespace

void begin_launch(Running& launch) {
  Work& work = *launch.work;
  if (timeline.launches++ == 0 && timeline.now > kEndOfTime / 2) {
    timeline.now = 1;
    timeline.era++;
  }
  const uint64_t blocks = uint64_t(work.grid[0]) * work.grid[1] * work.grid[2];
  work.clock_bits = work.facts->has_clock ? kClockBits : 0;
  while (work.clock_bits && blocks << work.clock_bits > kLongestLaunch) work.clock_bits--;
  work.first_time = timeline.now;
  work.time_span = blocks << work.clock_bits;
  timeline.now += work.time_span;
  launch.is_timed = timeline.now < kEndOfTime;
  if (work.facts->is_machine_code && work.facts->publishes) work.has_signalled = true;
  if (work.facts->publishes) launch.releases = std::make_unique<Zeros>(blocks * sizeof(Releases));
}

void end_launch() { timeline.launches--; }

void open(Buffer& buffer) {
  if (std::exchange(buffer.era, timeline.era) != timeline.era) buffer.forget_accesses();
}

void begin_block(BlockState& block) {
  block.first_time = block.work.first_time + (block.index << block.work.clock_bits);
  block.wave_bits = (1024 - block.launch.code.traits.width) << Stamp::kThreadShift;
  block.barrier_clock = block.grid_barriers = 0;
  block.has_acquired = block.work.facts->hides_order;
  block.has_news = false;
  move_shared_floor(block);
  for (WaveState& wave : block.waves) {
    advance(wave, 0);
    wave.syncs.begin(block.is_lockstep ? last_clock(block.work) + 1 : 0);
  }
  std::ranges::fill(block.released, Released());
}

[[gnu::always_inline]] void check_read(const Access& access) {
  note_use(access.wave, access.view, access.view.buffer->latest_read);
  if ((access.offset | access.bytes) % kWord || !pass_read(access, PlainOrder(access))) {
    check_each_word(access);
  }
}

[[gnu::always_inline]] void check_write(const Access& access) {
  note_use(access.wave, access.view, access.view.buffer->latest_write);
  if ((access.offset | access.bytes) % kWord || !pass_write(access, PlainOrder(access))) {
    check_each_word(access);
  }
}

void signal(WaveState& wave, const Site& site) {
  BlockState& block = *wave.block;
  block.has_acquired |= site.has(Site::kAcquires);
  if (!site.has(Site::kWrites)) return;
  for (Released& each : released_by(wave)) each.published = each.fenced;
  if (!std::exchange(block.has_news, false)) return;
  std::ranges::transform(block.released, releases_of(block, block.index).by_warp,
                         &Released::fenced_for_grid);
  block.launch.work->has_signalled = true;
}

// Threads often all store the same flag. That is harmless, and so are later reads of it.
void settle_doubts(WaveState& wave, const Site& site, const int64_t* values) {
  const Doubt* told = nullptr;
  for (Doubt& doubt : wave.doubts) {
    if (doubt.twins) {
      const auto odd = values ? find_odd_twin(wave, doubt, site, values) : std::nullopt;
      if (!odd) continue;
      doubt.theirs = *odd;
    } else if (!has_changed(doubt)) {
      doubt.view->buffer->writes()[doubt.word].bits &= ~Stamp::kAllBytes;
      continue;
    }
    if (!told || told->theirs.place() != doubt.theirs.place()) {
      report_race(wave, *(told = &doubt), true);
    }
  }
  wave.doubts.clear();
}

// A fence is taken for its whole warp's. It also passes on what that has seen of the rest of its
// block.
void fence(WaveState& wave, const Site& site, Lanes running) {
  BlockState& block = *wave.block;
  const uint16_t now = advance(wave, wave.clock + 1);
  for (Released& each : released_by(wave)) {
    const uint16_t limit = running & kFirstWarp ? now : std::min(now, wave.syncs.across);
    each.fenced = std::max(each.fenced, limit);
    if (site.has(Site::kWholeGrid)) each.fenced_for_grid = std::max(each.fenced_for_grid, limit);
    running >>= kWarp;
  }
  if (!site.has(Site::kWholeGrid)) return;
  for (Released& each : block.released) {
    each.fenced_for_grid = std::max({each.fenced_for_grid, each.published, block.barrier_clock});
  }
  block.has_news = true;
}

void sync_lanes(WaveState& wave, const Site& site, Lanes running, const int64_t* masks) {
  // Half of the clock is kept for barriers. Lanes that meet after that stay in lockstep.
  const unsigned last = last_clock(wave.block->work);
  const uint16_t limit =
      wave.clock >= last / 2 ? last + 1 : advance(wave, wave.clock + wave.has_used_stamp);
  if (!masks) return wave.syncs.add(whole_warps(running), wave.lanes, limit);
  while (running) {
    const unsigned lane = first_lane(running), span = site.extent;
    const Lanes named = (site.value(masks, lane) & lane_range(0, span)) << (lane & -span);
    const Lanes group = named | Lanes(1) << lane;
    wave.syncs.add(group, wave.lanes, limit);
    running &= ~group;
  }
}

void end_barrier(BlockState& block) {
  const unsigned latest = std::ranges::max_element(block.waves, {}, &WaveState::clock)->clock;
  for (WaveState& wave : block.waves) block.barrier_clock = advance(wave, latest + 1);
  move_shared_floor(block);
}

// The last wave to arrive leaves the highest limit. No block can be two barriers ahead of another.
void arrive_at_grid_barrier(BlockState& block) {
  const unsigned latest = std::ranges::max_element(block.waves, {}, &WaveState::clock)->clock;
  releases_of(block, block.index).by_grid_barrier[(block.grid_barriers + 1) % 2] = latest + 1;
}

}  // namespace crosswave::checks::races
