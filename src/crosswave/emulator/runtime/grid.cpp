#include "grid.h"

#include <algorithm>

#include "access.h"
#include "event_clock.h"
#include "faults.h"
#include "hostcall.h"
#include "observer.h"
#include "progress.h"
#include "scheduler.h"
#include "threads.h"

namespace crosswave {

constexpr uint64_t kMostCacheOfACore = 8 << 20;

Grid::Grid(const Launch& launch, const KernelCode& code, int device, char* module_data)
    : launch(launch),
      code(code),
      device(device),
      block_count(uint64_t(launch.grid.x) * launch.grid.y * launch.grid.z) {
  const uint32_t blocks[] = {launch.grid.x, launch.grid.y, launch.grid.z};
  const uint32_t threads[] = {launch.block.x, launch.block.y, launch.block.z};
  for (int axis = 0; axis < 3; axis++) {
    implicit.block_count[axis] = blocks[axis];
    implicit.group_size[axis] = packet.group_size[axis] = context.block_size[axis] = threads[axis];
    packet.grid_size[axis] = blocks[axis] * threads[axis];
  }
  implicit.grid_dimensions = packet.dimensions = 3;
  implicit.grid_sync = launch.is_cooperative ? &sync : nullptr;
  implicit.dynamic_shared_bytes = launch.shared_bytes;
  packet.private_bytes = launch.kernel->private_bytes;
  packet.shared_bytes = code.traits.shared_bytes + launch.shared_bytes;
  context.arguments = launch.arguments.data();
  context.implicit_arguments = &implicit;
  context.dispatch_packet = &packet;
  context.module_data = module_data;
  context.block_threads = threads[0] * threads[1] * threads[2];
  context.grid_threads = block_count * context.block_threads;
  context.cache_bytes = kMostCacheOfACore * core_count();
  sync = {nullptr, 0, 1, 0, context.grid_threads, {}, uint32_t(block_count)};
  if (!launch.kernel->is_machine_code) return;

  constexpr size_t kWidestLoad = 64;  // A load of the last argument may go on past it.
  implicit.hostcall = hostcall_buffer(device);
  implicit.heap = device_heap(device);
  implicit.private_aperture = kPrivateAperture;
  implicit.shared_aperture = kSharedAperture;
  segment.assign(launch.arguments.begin(), launch.arguments.end());
  segment.resize(launch.kernel->segment_bytes + kWidestLoad);
  for (const auto [offset, size, source] : launch.kernel->hidden_arguments) {
    std::copy_n(reinterpret_cast<const char*>(&implicit) + source, size, &segment[offset]);
  }
  context.arguments = segment.data();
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

bool Grid::fail(hipError_t error) {
  if (has_failed.exchange(true)) return false;
  set_kernel_error(error);
  return true;
}

void run_grid(const Launch& launch, const KernelCode& code, int device, char* module_data) {
  if (kernel_error()) return;
  BorrowedSignals signals;
  const auto turn = code.traits.waits_for_others ? std::unique_lock<std::mutex>() : take_turn();
  // Another thread may touch what the view closes, so the handler of faults must be in place.
  Scheduler::of_this_thread();
  const DeviceView view(device);
  Grid grid(launch, code, device, module_data);
  if (observer) {
    const std::array blocks = {launch.grid.x, launch.grid.y, launch.grid.z};
    observer->launches(
        {launch.kernel->name, code, blocks, launch.arguments.size(), launch.shared_bytes},
        grid.context);
  }
  const Activity running(Activity::kRunningKernel);
  const WatchedGrid watched(grid);
  const std::function<void()> work = [&] { Scheduler::of_this_thread().run(grid); };
  grid.block_count > 1 ? share_work(work) : work();
}

}  // namespace crosswave
