// Races between waves, between blocks, and between the launches of different streams.
//
// Each word has a stamp for its last write and for one read. An earlier access is ordered before
// a later one if they are by the same wave, if a barrier of both lies between them, or if the first
// was released (a fence, then an atomic or volatile write) and the second's block has acquired (it
// has used an atomic or volatile read). Which word carried the signal is not followed: that can
// miss a race, and cannot invent one.
#include "checkers.h"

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
  wave.stamp = (block.first_time + wave.clock) << Stamp::kTimeShift | uint64_t(wave.first_thread)
                                                                          << Stamp::kThreadShift;
  return clock >= last ? last + 1 : clock;
}

Releases& releases_of(const BlockState& block, uint64_t index) {
  return block.launch.releases->as<Releases>()[index];
}

bool is_ordered_in_launch(const WaveState& wave, Stamp earlier) {
  const BlockState& block = *wave.block;
  const uint64_t their_block = block.work.block_of(earlier);
  const unsigned their_wave = earlier.thread() / block.launch.code.traits.width;
  const unsigned clock = (earlier.time() - block.work.first_time) & last_clock(block.work);
  if (block.has_acquired && earlier.signals()) return true;
  if (their_block == block.index) {
    return their_wave == wave.index || clock < block.barrier_clock ||
           (block.has_acquired && clock < block.waves[their_wave].published);
  }
  if (!block.launch.releases) return false;
  const Releases& theirs = releases_of(block, their_block);
  return (block.has_acquired && clock < theirs.by_wave[their_wave]) ||
         (block.grid_barriers && clock < theirs.by_grid_barrier[block.grid_barriers % 2]);
}

// The launch that made the earlier access, unless that is ordered before the wave's present.
const Work* unordered_maker(const WaveState& wave, const View& view, Stamp earlier) {
  const BlockState& block = *wave.block;
  if (earlier.bits < view.floor) return nullptr;
  if (!block.work.made(earlier)) return streams::unordered_maker(block, view, earlier);
  return is_ordered_in_launch(wave, earlier) ? nullptr : &block.work;
}

bool clash(Stamp a, Stamp b) { return a.bytes() & b.bytes() && !(a.signals() && b.signals()); }

void report_race(const WaveState& wave, const Doubt& race, bool writes) {
  const Work& work = wave.block->work;
  const Work* maker =
      work.made(race.theirs) ? &work : unordered_maker(wave, *race.view, race.theirs);
  const char* code = maker == &work ? "race" : "stream-race";
  if (!maker || !is_news(code, &work.facts->places[race.mine.place()],
                         &maker->facts->places[race.theirs.place()])) {
    return;
  }
  const size_t offset = race.word * kWord + first_lane(race.mine.bytes() & race.theirs.bytes());
  Lock lock(state_mutex());
  report({code, work.party(verb(writes), race.mine), race.view->start + offset, *race.view->buffer,
          maker->party(verb(race.theirs_wrote), race.theirs)});
}

// Gives whether the earlier access is unordered.
bool compare(const Access& access, size_t word, Stamp mine, Stamp theirs, bool theirs_wrote) {
  WaveState& wave = access.wave;
  if (!unordered_maker(wave, access.view, theirs)) return false;
  if (!clash(mine, theirs)) return true;
  Doubt race = {&access.view, word, mine, theirs, theirs_wrote, {}};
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
  return true;
}

uint64_t stamp_of(const Access& access, unsigned lane) {
  const uint64_t place = access.site.place < Stamp::kPlaces ? access.site.place : 0;
  return access.wave.stamp | uint64_t(lane) << Stamp::kThreadShift | place << Stamp::kPlaceShift |
         (access.site.has(Site::kSignals) ? Stamp::kSignals : 0);
}

// The orders that nearly every access has, as tests that vectorise.
struct PlainOrder {
  PlainOrder(const Access& access, uint64_t mine)
      : floor(access.view.floor),
        block(access.wave.block->first_time << Stamp::kTimeShift),
        barrier(uint64_t(access.wave.block->barrier_clock) << Stamp::kTimeShift),
        wave(access.wave.stamp),
        lanes(1ul << access.wave.block->launch.wave_shift),
        signals(mine & Stamp::kSignals) {}

  bool holds(uint64_t earlier) const {
    return (earlier < floor) | (earlier - block < barrier) | (earlier - wave < lanes);
  }
  bool allows(uint64_t earlier) const { return holds(earlier) | ((earlier & signals) != 0); }
  // A wave's own atomic must not hide its plain write from the atomics of others.
  bool outlasts(uint64_t earlier) const {
    return (earlier - wave < lanes) & ((~earlier & signals) != 0);
  }

  uint64_t floor, block, barrier, wave, lanes, signals;
};

[[gnu::noinline]] void check_each_word(const Access& access) {
  const Buffer& buffer = *access.view.buffer;
  const size_t end = access.offset + access.bytes;
  for (size_t word = access.first_word(); word < access.end_word(); word++) {
    const size_t first = std::max(word * kWord, access.offset),
                 last = std::min(word * kWord + kWord, end);
    const Stamp mine = {stamp_of(access, access.lane_at(first)) |
                        lane_range(first % kWord, last - first)};
    const Stamp write = buffer.writes()[word], read = buffer.reads()[word];
    compare(access, word, mine, write, true);
    if (access.site.has(Site::kWrites)) {
      compare(access, word, mine, read, false);
      if (!PlainOrder(access, mine.bits).outlasts(write.bits)) buffer.writes()[word] = mine;
    } else if (read.signals() || !unordered_maker(access.wave, access.view, read)) {
      buffer.reads()[word] = mine;
    }
  }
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
  launch.wave_shift = Stamp::kThreadShift + std::countr_zero(uint64_t(launch.code.traits.width));
  launch.is_timed = timeline.now < kEndOfTime;
  if (work.facts->publishes) launch.releases = std::make_unique<Zeros>(blocks * sizeof(Releases));
}

void end_launch() { timeline.launches--; }

void open(Buffer& buffer) {
  if (std::exchange(buffer.era, timeline.era) != timeline.era) buffer.forget_accesses();
}

void begin_block(BlockState& block) {
  block.first_time = block.work.first_time + (block.index << block.work.clock_bits);
  block.barrier_clock = block.grid_barriers = 0;
  block.has_acquired = block.has_news = false;
  for (View* view : block.shared_views) view->floor = block.first_time << Stamp::kTimeShift;
  for (WaveState& wave : block.waves) {
    advance(wave, 0);
    wave.fenced = wave.published = wave.fenced_for_grid = 0;
  }
}

void check(const Access& access) {
  if (!access.wave.block->launch.is_timed) return;
  if ((access.offset | access.bytes) % kWord) return check_each_word(access);
  const Buffer& buffer = *access.view.buffer;
  uint64_t* __restrict writes = &buffer.writes()[access.first_word()].bits;
  uint64_t* __restrict reads = &buffer.reads()[access.first_word()].bits;
  const size_t count = access.bytes / kWord;
  const bool is_write = access.site.has(Site::kWrites);
  const uint64_t mine = stamp_of(access, access.lane) | Stamp::kAllBytes;
  const PlainOrder order(access, mine);
  if (count == 1) {
    if (!order.allows(*writes) || (is_write && !order.allows(*reads)))
      return check_each_word(access);
    if (is_write && !order.outlasts(*writes)) *writes = mine;
    if (!is_write && order.holds(*reads)) *reads = mine;
    return;
  }

  // A fixed-point number of lanes for each word.
  const uint64_t pace = ((kWord << 32) + access.element - 1) / access.element;
  const auto stamp = [=](uint64_t lanes) { return mine + (lanes >> 32 << Stamp::kThreadShift); };
  uint64_t doubts = 0;
  if (is_write) {
#pragma clang loop vectorize_predicate(enable) interleave(disable) unroll(disable)
    for (size_t n = 0; n < count; n++)
      doubts |= 2 - order.allows(writes[n]) - order.allows(reads[n]);
    if (doubts) return check_each_word(access);
#pragma clang loop vectorize_predicate(enable) interleave(disable) unroll(disable)
    for (size_t n = 0, lanes = 0; n < count; n++, lanes += pace) {
      if (!order.outlasts(writes[n])) writes[n] = stamp(lanes);
    }
    return;
  }
  // Of two reads that nothing orders, the first stays: a write by the second's wave then meets it.
#pragma clang loop vectorize_predicate(enable) interleave(disable) unroll(disable)
  for (size_t n = 0, lanes = 0; n < count; n++, lanes += pace) {
    doubts |= !order.allows(writes[n]);
    if (order.holds(reads[n])) reads[n] = stamp(lanes);
  }
  if (doubts) check_each_word(access);
}

void signal(WaveState& wave, const Site& site) {
  BlockState& block = *wave.block;
  block.has_acquired |= site.has(Site::kAcquires);
  if (!site.has(Site::kWrites)) return;
  wave.published = wave.fenced;
  if (!std::exchange(block.has_news, false)) return;
  for (const WaveState& each : block.waves) {
    releases_of(block, block.index).by_wave[each.index] = each.fenced_for_grid;
  }
  block.launch.work->has_signalled = true;
}

// Threads often all store the same flag. That is harmless, and so are later reads of it.
void settle_doubts(WaveState& wave) {
  const Doubt* told = nullptr;
  for (const Doubt& doubt : wave.doubts) {
    const char* now = doubt.view->start + doubt.word * kWord;
    bool has_changed = false;
    for (size_t n = 0; n < kWord; n++) {
      has_changed |= doubt.mine.bytes() >> n & 1 && now[n] != doubt.before[n];
    }
    if (!has_changed) {
      doubt.view->buffer->writes()[doubt.word].bits &= ~Stamp::kAllBytes;
    } else if (!told || told->theirs.place() != doubt.theirs.place()) {
      report_race(wave, *(told = &doubt), true);
    }
  }
  wave.doubts.clear();
}

// A fence also passes on what the wave has seen of the rest of its block.
void fence(WaveState& wave, const Site& site) {
  BlockState& block = *wave.block;
  wave.fenced = advance(wave, wave.clock + 1);
  if (!site.has(Site::kWholeGrid)) return;
  for (WaveState& each : block.waves) {
    each.fenced_for_grid = std::max({each.fenced_for_grid, each.published, block.barrier_clock});
  }
  wave.fenced_for_grid = wave.fenced;
  block.has_news = true;
}

void end_barrier(BlockState& block) {
  const unsigned latest = std::ranges::max_element(block.waves, {}, &WaveState::clock)->clock;
  for (WaveState& wave : block.waves) block.barrier_clock = advance(wave, latest + 1);
}

// The last wave to arrive leaves the highest limit. No block can be two barriers ahead of another.
void arrive_at_grid_barrier(BlockState& block) {
  const unsigned latest = std::ranges::max_element(block.waves, {}, &WaveState::clock)->clock;
  releases_of(block, block.index).by_grid_barrier[(block.grid_barriers + 1) % 2] = latest + 1;
}

}  // namespace crosswave::checks::races
