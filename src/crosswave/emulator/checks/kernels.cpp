// What observed kernels call. compiler/observe inserts the calls, and this tells the checkers.
#include "checkers.h"
#include "plain_order.h"

using namespace crosswave;
using namespace crosswave::checks;

namespace {

constexpr int kShortestFastRun = 8;  // Lanes in shorter runs are quicker checked one by one.

WaveState& wave_of(const WaveContext* context) {
  return *static_cast<WaveState*>(context->observed_wave);
}

// The lanes whose address goes on from that of the lane before, and those whose address equals it.
std::pair<Lanes, Lanes> find_links(const Site& site, const int64_t* addresses, unsigned width) {
  if (site.chunk_shift) return {site.follows, site.repeats};
  using Eight = int64_t __attribute__((ext_vector_type(8), aligned(8)));
  using Bits = bool __attribute__((ext_vector_type(8)));
  Lanes follows = 0, repeats = 0;
  Eight before = 0;
  for (unsigned lane = 0; lane < width; lane += 8) {
    const Eight now = *reinterpret_cast<const Eight*>(addresses + lane);
    const Eight step = now - __builtin_shufflevector(before, now, 7, 8, 9, 10, 11, 12, 13, 14);
    follows |= Lanes(std::bit_cast<uint8_t>(__builtin_convertvector(step == site.bytes, Bits)))
               << lane;
    repeats |= Lanes(std::bit_cast<uint8_t>(__builtin_convertvector(step == 0, Bits))) << lane;
    before = now;
  }
  return {follows, repeats};
}

// For a load, gives the lanes that get garbage. For a store, `garbage` has those that bring it.
template <bool kWrites>
[[gnu::always_inline]] Lanes observe(const Access& access, Lanes garbage) {
  const bool needs_value = access.site.has(Site::kNeedsValue);
  const bool is_timed = access.wave.block->launch.is_timed;
  bounds::check_alignment(access);
  if (access.view.has_unordered_copy) streams::check_against_copies(access);
  if (!kWrites) {
    if (is_timed && !access.site.has(Site::kMayGoUnused)) races::check_read(access);
    access.view.read.add(access.range());
    return needs_value ? unwritten::read(access) : 0;
  }
  if (is_timed) races::check_write(access);
  access.view.written.add(access.range());
  if (needs_value) unwritten::check_atomic(access);
  unwritten::write(access, garbage);
  return 0;
}

// For one lane, wherever its address is.
[[gnu::noinline]] Lanes observe_lane(WaveContext* context, const Site& site, unsigned lane,
                                     char* address, size_t bytes, Lanes garbage) {
  WaveState& wave = wave_of(context);
  View* view = wave.block->find(address);
  if (view && view->buffer->holds(address, bytes)) {
    wave.block->latest_view[site.index] = view;
    const Access access = {wave, site, *view, size_t(address - view->start), bytes, bytes, lane, 1};
    return site.has(Site::kWrites) ? observe<true>(access, garbage) : observe<false>(access, 0);
  }
  bounds::check_stray(*context, site, lane, address, bytes);
  return 0;
}

// Whether accesses to the buffer that the site last reached can be passed in bulk.
bool is_plain(const BlockState& block, const Site& site, const View& view) {
  return view.size && view.buffer->is_live && !view.has_unordered_copy && block.launch.is_timed &&
         !site.has(Site::kMayGoUnused) && size_t(view.start) % kWord == 0;
}

// Cuts the wave into rows of lanes, and into lanes that share an element.
template <bool kWrites>
[[gnu::noinline]] Lanes observe_runs(WaveContext* context, const Site& site, Lanes running,
                                     const int64_t* addresses, Lanes garbage) {
  WaveState& wave = wave_of(context);
  BlockState& block = *wave.block;
  auto [follows, repeats] = find_links(site, addresses, block.launch.code.traits.width);
  follows = follows >> 1 & running >> 1;
  repeats = repeats >> 1 & running >> 1;
  const size_t base = site.has(Site::kShared) ? size_t(block.shared_base) : 0;
  if (site.has(Site::kSignals)) races::signal(wave, site);
  const int runs = std::popcount(running & ~((follows | repeats) << 1 & running << 1));
  if (runs * kShortestFastRun > std::popcount(running) && site.bytes == kWord && !garbage) {
    View& view = *block.latest_view[site.index];
    if (is_plain(block, site, view)) {
      running = bulk::pass_words<kWrites>(wave, site, view, running, addresses, base);
      follows &= running >> 1;
      repeats &= running >> 1;
    }
  }
  Lanes found = 0;
  size_t last_address = 0, last_bytes = 0;
  for (Lanes left = running; left;) {
    const unsigned lane = first_lane(left);
    const bool is_row = follows >> lane & 1;
    const unsigned count = 1 + std::countr_one((is_row ? follows : repeats) >> lane);
    const size_t bytes = is_row ? size_t(count) * site.bytes : site.bytes;
    const size_t address = base + site.value(addresses, lane);
    View& view = *block.latest_view[site.index];
    if (kWrites || found || address != last_address || bytes != last_bytes || !view.buffer ||
        !may_skip_repeats(block, site, view)) {
      const size_t offset = address - size_t(view.start);
      if (offset >= view.size || bytes > view.size - offset || !view.buffer->is_live) [[unlikely]] {
        found |= observe_lane(context, site, lane, reinterpret_cast<char*>(address), site.bytes,
                              garbage);
        left &= left - 1;
        continue;
      }
      found |=
          observe<kWrites>({wave, site, view, offset, bytes, site.bytes, lane, count}, garbage);
      last_address = address, last_bytes = bytes;
    }
    left &= ~1ul << (lane + count - 1);
  }
  return found;
}

template <bool kWrites>
[[gnu::always_inline]] Lanes observe_wave(WaveContext* context, const Site& site, Lanes running,
                                          const int64_t* addresses, Lanes garbage) {
  WaveState& wave = wave_of(context);
  wave.has_used_stamp = true;
  if (site.row_bytes && site.row_bytes % kWord == 0 && !site.has(Site::kSignals) && !garbage) {
    const BlockState& block = *wave.block;
    if (View& view = *block.latest_view[site.index]; is_plain(block, site, view)) {
      const size_t base = site.has(Site::kShared) ? size_t(block.shared_base) : 0;
      running = bulk::pass_rows<kWrites>(wave, site, view, running, addresses, base);
    }
  }
  return running ? observe_runs<kWrites>(context, site, running, addresses, garbage) : 0;
}

}  // namespace

extern "C" {
#pragma GCC visibility push(default)

void crosswave_observe_start(WaveContext* context, const char* description) {
  Running& launch = *static_cast<Running*>(context->observed_launch);
  BlockState& block = launch.block_state(*context, description);
  const auto [x, y, z] = context->block_index;
  const uint64_t index = (uint64_t(z) * block.work.grid[1] + y) * block.work.grid[0] + x;
  if (block.index != index) block.begin(index);
  context->observed_wave = &block.waves[context->first_thread / uint32_t(launch.code.traits.width)];
}

Lanes crosswave_observe_read(WaveContext* context, const Site* site, Lanes running,
                             const int64_t* addresses) {
  return observe_wave<false>(context, *site, running, addresses, 0);
}

// Gives lanes if crosswave_observe_stored must follow the store.
Lanes crosswave_observe_write(WaveContext* context, const Site* site, Lanes running,
                              const int64_t* addresses, Lanes garbage) {
  WaveState& wave = wave_of(context);
  wave.storing = running, wave.store_addresses = addresses;
  observe_wave<true>(context, *site, running, addresses, garbage);
  wave.store_addresses = nullptr;
  return wave.doubts.empty() ? 0 : running;
}

void crosswave_observe_stored(WaveContext* context, const Site* site, Lanes,
                              const int64_t* values) {
  races::settle_doubts(wave_of(context), *site, values);
}

// One side of a memmove or memset whose length is not a small constant.
void crosswave_observe_bytes(WaveContext* context, const Site* site, unsigned thread, char* address,
                             size_t bytes) {
  wave_of(context).has_used_stamp = true;
  if (bytes) observe_lane(context, *site, thread - context->first_thread, address, bytes, 0);
}

void crosswave_observe_local(WaveContext* context, const Site* site, Lanes lanes,
                             const int64_t* offsets) {
  const unsigned lane = first_lane(lanes);
  bounds::report_local(wave_of(context), *site, lane, site->value(offsets, lane));
}

void crosswave_observe_use(WaveContext* context, const Site* site, Lanes lanes) {
  unwritten::report_use(wave_of(context), *site, lanes);
}

void crosswave_observe_fence(WaveContext* context, const Site* site, Lanes running) {
  races::fence(wave_of(context), *site, running);
}

void crosswave_observe_acquire(WaveContext* context, const Site* site) {
  races::signal(wave_of(context), *site);
}

void crosswave_observe_early_use(WaveContext* context, const Site* site, Lanes lanes,
                                 const int64_t* texts) {
  waits::report_early_use(wave_of(context), *site, first_lane(lanes),
                          reinterpret_cast<const char*>(*texts));
}

void crosswave_observe_sync(WaveContext* context, const Site* site, Lanes running,
                            const int64_t* masks) {
  races::sync_lanes(wave_of(context), *site, running, masks);
}

void crosswave_observe_arrival(WaveContext* context, const Site* site, Lanes running) {
  WaveState& wave = wave_of(context);
  convergence::arrive(wave, *site, running);
  if (site->has(Site::kWholeGrid)) races::arrive_at_grid_barrier(*wave.block);
}

// The first wave to leave a barrier ends it for all.
void crosswave_observe_departure(WaveContext* context, const Site* site) {
  WaveState& wave = wave_of(context);
  BlockState& block = *wave.block;
  if (wave.barriers++ != block.barriers) return;
  block.barriers++;
  block.grid_barriers += site->has(Site::kWholeGrid);
  convergence::end_barrier(block);
  races::end_barrier(block);
}

Lanes crosswave_observe_mask(WaveContext* context, const Site* site, Lanes, const int64_t* masks,
                             Lanes running) {
  const Lanes absent = convergence::check_masks(wave_of(context), *site, running, masks);
  if (absent) unwritten::note_absent(wave_of(context), *site, running, absent);
  return absent;
}

void crosswave_observe_rejoin(WaveContext* context, const Site* site, Lanes running) {
  convergence::rejoin(wave_of(context), *site, running);
}

void crosswave_observe_assumption(WaveContext* context, const Site* site, Lanes lanes) {
  warp_size::report_assumption(wave_of(context), *site, lanes);
}

void crosswave_observe_step(WaveContext* context, const Site* site, Lanes lanes,
                            const int64_t* steps) {
  const unsigned lane = first_lane(lanes);
  warp_size::note_step(wave_of(context), *site, lane, site->value(steps, lane));
}

void* crosswave_observe_malloc(WaveContext* context, const Site* site, unsigned thread,
                               size_t size) {
  const Party party =
      wave_of(context).party("allocated here", *site, thread - context->first_thread);
  return lifetimes::allocate_in_kernel(*context, party, size);
}

void crosswave_observe_free(WaveContext* context, const Site* site, unsigned thread,
                            char* pointer) {
  const Party party = wave_of(context).party("freed here", *site, thread - context->first_thread);
  lifetimes::free_in_kernel(*context, party, pointer);
}

#pragma GCC visibility pop
}
