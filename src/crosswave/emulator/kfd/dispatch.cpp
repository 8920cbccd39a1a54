#include "dispatch.h"

#include <algorithm>

#include "events.h"
#include "loaded_code.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

class QueuedGrid final : public Grid {
 public:
  QueuedGrid(const Dispatch& dispatch, Queue& queue) : Grid(dispatch), queue_(queue) {}

  void stopped(Stop reason) override {
    queue_.raise(reason == Stop::kTrap ? Exception::kAbort : Exception::kIllegalInstruction);
  }

  void faulted(const std::string& message, const void* address) override {
    if (fail()) queue_.fault(message, address);
  }

  void interrupts() override { interrupt(); }

 private:
  Queue& queue_;
};

}  // namespace

void dispatch(Queue& queue, const DispatchPacket& packet) {
  const Settings& settings = gpu(queue.device);
  const int dimensions = packet.dimensions % 4;
  if (!dimensions) return queue.refuse(Exception::kBadDimensions, "a dispatch of no dimensions");
  Sizes threads, extent;
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t least = axis >= dimensions;
    threads[axis] = std::max<uint32_t>(packet.group_size[axis], least);
    extent[axis] = std::max(packet.grid_size[axis], least);
  }
  if (const auto [x, y, z] = threads; uint64_t(x) * y * z - 1 >= kMostBlockThreads) {
    return queue.refuse(Exception::kBadBlock, format("a block of (%u, %u, %u) threads", x, y, z));
  }
  if (packet.shared_bytes > settings.shared_bytes) {
    return queue.refuse(Exception::kTooMuchSharedMemory,
                        format("a dispatch with %u bytes of shared memory, and %s gives %zu",
                               packet.shared_bytes, settings.name.c_str(), settings.shared_bytes));
  }
  const auto kernel = kernel_at(queue.device, packet.descriptor);
  if (!kernel) {
    const void* address = packet.descriptor;
    return queue.refuse(Exception::kBadCode,
                        format("a dispatch of %p, which is no kernel", address));
  }

  // AQL counts threads, so the last block along each axis may be short. Those are grids apart.
  const bool is_even =
      !(extent[0] % threads[0] || extent[1] % threads[1] || extent[2] % threads[2]);
  const KernelCode& code = kernel->versions.code_for(is_even ? threads : KernelVersions::kAnyShape);
  for (unsigned short_axes = 0; short_axes < (is_even ? 1 : 8); short_axes++) {
    Sizes first = {}, blocks, shape = threads;
    for (int axis = 0; axis < 3; axis++) {
      blocks[axis] = extent[axis] / threads[axis];
      if (!(short_axes >> axis & 1)) continue;
      shape[axis] = extent[axis] % threads[axis];
      first[axis] = std::exchange(blocks[axis], shape[axis] != 0);
    }
    QueuedGrid grid({settings, queue.device, kernel->name, code, blocks, shape, packet.shared_bytes,
                     kernel->vgprs, queue.is_cooperative},
                    queue);
    std::ranges::copy(first, grid.context.block_index);
    grid.context.arguments = packet.arguments;
    grid.context.dispatch_packet = &packet;
    grid.context.module_data = kernel->base;
    if (grid.block_count) queue.run(grid);
  }
}

}  // namespace crosswave::kfd
