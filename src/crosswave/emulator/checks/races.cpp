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

// In shared memory, all that is older than the latest barrier is ordered, or another block's.
void move_shared_floor(BlockState& block) {
  for (View* view : block.shared_views)
    view->floor = (block.first_time + block.barrier_clock) << Stamp::kTimeShift;
}

// It changes only when it must, as every thread reads it.
void note_use(const WaveState& wave, const View& view, uint64_t& latest) {
  const uint64_t launch = wave.block->work.first_time << Stamp::kTimeShift;
  if (latest < std::max(view.floor, launch)) latest = wave.stamp;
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

uint64_t stamp_of(const Access& access, unsigned lane) {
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

Eight eight_at(const uint64_t* stamps) {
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

void for_each_lane(Lanes lanes, auto visit) {
  for (; lanes; lanes &= lanes - 1) visit(first_lane(lanes));
}

// The word that each lane reaches, and the lowest and the highest of those that run. A misaligned
// offset becomes a word far beyond any end.
[[gnu::always_inline]] inline std::pair<size_t, size_t> find_words(uint64_t* words,
                                                                   const Site& site, Lanes lanes,
                                                                   const int64_t* addresses,
                                                                   size_t origin) {
  using Bits = bool __attribute__((ext_vector_type(8)));
  const auto eight_of = [](const int64_t* values) {
    return eight_at(reinterpret_cast<const uint64_t*>(values));
  };
  Eight lowest = SIZE_MAX, highest = 0;
  for (unsigned lane = 0; lane < 64 && lanes >> lane; lane += 8) {
    Eight offsets = site.chunk_shift
                        ? addresses[lane >> site.chunk_shift] + eight_of(site.steps() + lane)
                        : eight_of(addresses + lane);
    offsets += origin + site.offset;
    const Eight eight = offsets >> 2 | offsets << 62;
    std::memcpy(words + lane, &eight, sizeof eight);
    const Eight runs = -__builtin_convertvector(std::bit_cast<Bits>(uint8_t(lanes >> lane)), Eight);
    lowest = __builtin_elementwise_min(lowest, eight | ~runs);
    highest = __builtin_elementwise_max(highest, eight & runs);
  }
  return {__builtin_reduce_min(lowest), __builtin_reduce_max(highest)};
}

// Later waves and blocks usually go on along the row, and would wait for its shadow.
template <bool kWrites>
[[gnu::always_inline]] inline void fetch_ahead(const Access& access) {
  constexpr size_t kLine = 64, kRowsAhead = 2;
  const Buffer& buffer = *access.view.buffer;
  const size_t start = access.offset + kRowsAhead * access.bytes;
  const Stamp* stamps = kWrites ? buffer.writes() : buffer.reads();
#pragma clang loop unroll(disable)
  for (size_t at = start; at + kLine <= start + access.bytes; at += kLine) {
    __builtin_prefetch(buffer.start + at);
    __builtin_prefetch(stamps + at / kWord);
    __builtin_prefetch(stamps + (at + kLine / 2) / kWord);
  }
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

template <bool kWrites>
[[gnu::always_inline]] Lanes pass_plain_rows(WaveState& wave, const Site& site, View& view,
                                             Lanes lanes, const int64_t* addresses, size_t base) {
  const PlainOrder order({wave, site, view, 0, kWord, kWord, 0, 1});
  Buffer& buffer = *view.buffer;
  note_use(wave, view, kWrites ? buffer.latest_write : buffer.latest_read);
  const unsigned length = site.row_lanes;
  const size_t misalignment = std::max<size_t>(site.alignment, kWord) - 1, bytes = site.row_bytes;
  const Lanes whole = lane_range(0, length);
  size_t passed = SIZE_MAX;
  for (unsigned lane = 0; lane < 64 && lanes >> lane; lane += length) {
    const size_t address = base + site.value(addresses, lane),
                 offset = address - size_t(view.start);
    if (~lanes >> lane & whole || address & misalignment || offset >= view.size ||
        bytes > view.size - offset) {
      continue;
    }
    if (!kWrites && offset == passed) {
      lanes &= ~(whole << lane);
      continue;
    }
    const Access access = {wave, site, view, offset, bytes, site.bytes, lane, length};
    if (site.has(Site::kNeedsValue) && !unwritten::is_written(access)) continue;
    if (!base) fetch_ahead<kWrites>(access);
    if (!(kWrites ? pass_write(access, order) : pass_read(access, order))) continue;
    if (kWrites) unwritten::write(access, 0);
    if (!base) (kWrites ? view.written : view.read).add(access.range());
    lanes &= ~(whole << lane);
    passed = offset;
  }
  return lanes;
}

template <bool kWrites>
Lanes pass_plain_words(WaveState& wave, const Site& site, View& view, Lanes lanes,
                       const int64_t* addresses, size_t base) {
  constexpr size_t kLongestBulk = 256;
  uint64_t words[64];
  const auto [lowest, highest] =
      find_words(words, site, lanes, addresses, base - size_t(view.start));
  if (highest >= view.size / kWord) return lanes;
  const size_t count = highest + 1 - lowest;
  const Access span = {wave, site, view, lowest * kWord, count * kWord, kWord, 0, 1};
  const PlainOrder order(span);
  Buffer& buffer = *view.buffer;
  uint64_t *const writes = &buffer.writes()->bits, *const reads = &buffer.reads()->bits;
  Content* const contents = buffer.is_all_written ? nullptr : buffer.contents();

  // What holds for all words between the lanes' own need not be asked of each.
  const bool is_short = count <= kLongestBulk;
  const auto is_doubtful = [&](const uint64_t* stamps, uint64_t latest) {
    return latest >= order.floor && !(is_short && allows_all(order, stamps + lowest, count));
  };
  Lanes others = 0;
  const auto exclude = [&](auto is_odd) {
    for_each_lane(lanes, [&](unsigned lane) { others |= Lanes(is_odd(words[lane])) << lane; });
  };
  if (contents && site.has(Site::kNeedsValue) && !(is_short && unwritten::is_written(span))) {
    exclude([&](size_t word) { return contents[word] != Content::kWritten; });
  }
  if (is_doubtful(writes, buffer.latest_write)) {
    exclude([&](size_t word) { return !order.allows(writes[word]); });
  }
  if (kWrites && is_doubtful(reads, buffer.latest_read)) {
    exclude([&](size_t word) { return !order.allows(reads[word]); });
  }
  if (others == lanes) return lanes;

  note_use(wave, view, kWrites ? buffer.latest_write : buffer.latest_read);
  const uint64_t stamp = stamp_of(span, 0) | Stamp::kAllBytes;
  for_each_lane(lanes & ~others, [&](unsigned lane) {
    const uint64_t word = words[lane], mine = stamp | uint64_t(lane) << Stamp::kThreadShift;
    if (!kWrites && order.is_past(reads[word])) reads[word] = mine;
    if (kWrites && !order.outlasts(writes[word])) writes[word] = mine;
    if (kWrites && contents) contents[word] = Content::kWritten;
  });
  (kWrites ? view.written : view.read).add(span.range());
  return others;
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
