#include "grid.h"

#include <algorithm>

#include "access.h"
#include "event_clock.h"
#include "progress.h"
#include "scheduler.h"
#include "threads.h"

namespace crosswave {

constexpr uint64_t kMostCacheOfACore = 8 << 20;

Grid::Grid(const Dispatch& dispatch)
    : Dispatch(dispatch), block_count(uint64_t(blocks[0]) * blocks[1] * blocks[2]) {
  std::ranges::copy(threads, context.block_size);
  context.block_threads = threads[0] * threads[1] * threads[2];
  context.grid_threads = block_count * context.block_threads;
  context.cache_bytes = kMostCacheOfACore * core_count();
  // Another thread may touch what the device's view closes, so faults must be caught from now on.
  Scheduler::of_this_thread();
}

std::pair<uint64_t, uint64_t> Grid::claim(uint64_t most) {
  // Shares shrink towards the end, so that the threads finish together. They are also the steps
  // in which progress shows.
  const uint64_t left = block_count - std::min<uint64_t>(next_block, block_count);
  const uint64_t shares = (is_shown ? 256 : 8) * core_count();
  const uint64_t count = std::clamp<uint64_t>(left / shares, 1, most);
  if (!left || has_failed) return {};
  const uint64_t first = std::min(next_block.fetch_add(count), block_count);
  return {first, std::min(first + count, block_count)};
}

void Grid::run() {
  const auto turn = code.traits.waits_for_others ? std::unique_lock<std::mutex>() : take_turn();
  const DeviceView view(device);
  const Activity running(Activity::kRunningKernel);
  const WatchedGrid watched(*this);
  const std::function<void()> work = [&] { Scheduler::of_this_thread().run(*this); };
  block_count > 1 ? share_work(work) : work();
}

}  // namespace crosswave
