// Races between waves, between blocks, and between the launches of different streams.
//
// Each word has a stamp for its last write and for one read. An earlier access is ordered before
// a later one if they are by the same wave, if a barrier of both lies between them, or if the first
// was released (a fence, then an atomic or volatile write) and the second's block has acquired (it
// has used an atomic or volatile read). Which word carried the signal is not followed: that can
// miss a race, and cannot invent one.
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
  // A read has its value before its block signals, fence or no fence. Compaction in place, as in
  // thrust::unique, relies on that.
  const Work& work = wave.block->work;
  const bool is_other_blocks = work.made(theirs) && work.block_of(theirs) != wave.block->index;
  if (!theirs_wrote && is_other_blocks && wave.block->has_acquired) return false;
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

[[gnu::noinline]] void check_each_word(Access access) {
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
      if (!PlainOrder(access).outlasts(write.bits)) buffer.writes()[word] = mine;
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
  launch.is_timed = timeline.now < kEndOfTime;
  if (work.facts->publishes) launch.releases = std::make_unique<Zeros>(blocks * sizeof(Releases));
}

void end_launch() { timeline.launches--; }

void open(Buffer& buffer) {
  if (std::exchange(buffer.era, timeline.era) != timeline.era) buffer.forget_accesses();
}

void begin_block(BlockState& block) {
  block.first_time = block.work.first_time + (block.index << block.work.clock_bits);
  block.wave_span = block.launch.code.traits.width << Stamp::kThreadShift;
  block.barrier_clock = block.grid_barriers = 0;
  block.has_acquired = block.has_news = false;
  move_shared_floor(block);
  for (WaveState& wave : block.waves) {
    advance(wave, 0);
    wave.fenced = wave.published = wave.fenced_for_grid = 0;
  }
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
  move_shared_floor(block);
}

// The last wave to arrive leaves the highest limit. No block can be two barriers ahead of another.
void arrive_at_grid_barrier(BlockState& block) {
  const unsigned latest = std::ranges::max_element(block.waves, {}, &WaveState::clock)->clock;
  releases_of(block, block.index).by_grid_barrier[(block.grid_barriers + 1) % 2] = latest + 1;
}

}  // namespace crosswave::checks::races
