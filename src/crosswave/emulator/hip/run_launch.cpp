#include "run_launch.h"

#include <algorithm>

#include "faults.h"
#include "heap.h"
#include "hostcall.h"
#include "kernel.h"
#include "observer.h"

namespace crosswave {
namespace {

class LaunchedGrid final : public Grid {
 public:
  LaunchedGrid(const Launch& launch, const KernelCode& code, int device)
      : Grid({launch.kernel->gpu, device, launch.kernel->name, code, sizes_of(launch.grid),
              sizes_of(launch.block), code.traits.shared_bytes + launch.shared_bytes,
              launch.kernel->vgprs, launch.is_cooperative}) {
    for (int axis = 0; axis < 3; axis++) {
      implicit_.block_count[axis] = blocks[axis];
      implicit_.group_size[axis] = packet_.group_size[axis] = threads[axis];
      packet_.grid_size[axis] = blocks[axis] * threads[axis];
    }
    occupied_bytes = launch.kernel->shared_bytes + launch.shared_bytes;
    implicit_.grid_dimensions = packet_.dimensions = 3;
    implicit_.grid_sync = is_cooperative ? &sync_ : nullptr;
    implicit_.dynamic_shared_bytes = launch.shared_bytes;
    packet_.private_bytes = launch.kernel->private_bytes;
    packet_.shared_bytes = shared_bytes;
    sync_ = {nullptr, 0, 1, 0, context.grid_threads, {}, uint32_t(block_count)};
    context.arguments = launch.arguments.data();
    context.implicit_arguments = &implicit_;
    context.dispatch_packet = &packet_;
    if (launch.kernel->is_machine_code) join_arguments(launch);
  }

  void stopped(Stop) override { set_kernel_error(hipErrorLaunchFailure); }
  void faulted(const std::string& message, const void*) override { die(message); }
  void interrupts() override { serve_hostcalls(device); }
  std::optional<Allocation> nearest_allocation(const void* address) const override {
    return heap().nearest(address);
  }

 private:
  void join_arguments(const Launch& launch) {
    constexpr size_t kWidestLoad = 64;  // A load of the last argument may go on past it.
    implicit_.hostcall = hostcall_buffer(device);
    implicit_.heap = device_heap(device);
    implicit_.private_aperture = kPrivateAperture;
    implicit_.shared_aperture = kSharedAperture;
    segment_.assign(launch.arguments.begin(), launch.arguments.end());
    segment_.resize(launch.kernel->segment_bytes + kWidestLoad);
    for (const auto [offset, size, source] : launch.kernel->hidden_arguments) {
      std::copy_n(reinterpret_cast<const char*>(&implicit_) + source, size, &segment_[offset]);
    }
    context.arguments = segment_.data();
  }

  ImplicitArguments implicit_ = {};
  DispatchPacket packet_ = {};
  GridSync sync_ = {};
  std::vector<char> segment_;  // Machine code has all its arguments in one piece.
};

}  // namespace

void run_launch(const Launch& launch, const KernelCode& code, int device, char* module_data) {
  if (kernel_error()) return;
  BorrowedSignals signals;
  LaunchedGrid grid(launch, code, device);
  grid.context.module_data = module_data;
  if (observer) {
    const size_t argument_bytes = std::max(launch.arguments.size(), launch.kernel->segment_bytes);
    observer->launches(
        {launch.kernel->name, code, grid.blocks, argument_bytes, launch.shared_bytes},
        grid.context);
  }
  grid.run();
}

}  // namespace crosswave
