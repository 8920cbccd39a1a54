#include "launch.h"

#include <climits>
#include <cstring>

#include "device.h"
#include "module.h"
#include "run_launch.h"
#include "settings.h"
#include "support.h"

namespace crosswave {
namespace {

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  hipStream_t stream;
};

// A stack, as the arguments of one launch may call code that makes another.
auto& configurations() { return per_thread<std::vector<Configuration>>(); }

size_t volume(dim3 size) { return std::min<size_t>(size_t(size.x) * size.y, UINT_MAX) * size.z; }

hipError_t refuse_launch(hipError_t error, const Launch& launch, const std::string& reason) {
  const dim3 g = launch.grid, b = launch.block;
  return refuse_kernel(
      error,
      format("cannot launch %s with (%u, %u, %u) blocks of (%u, %u, %u): %s",
             demangle(launch.kernel->name).c_str(), g.x, g.y, g.z, b.x, b.y, b.z, reason.c_str()));
}

hipError_t check_limits(const Launch& launch) {
  const dim3 grid = launch.grid, block = launch.block;
  const Kernel& kernel = *launch.kernel;
  constexpr hipError_t kBadShape = kIsHip6 ? hipErrorInvalidValue : hipErrorInvalidConfiguration;
  if (!volume(grid) || !volume(block)) return fail(kBadShape);
  if (volume(block) > kMostBlockThreads) {
    return refuse_launch(kBadShape, launch,
                         format("a block has at most %d threads", kMostBlockThreads));
  }
  const size_t longest =
      std::max({size_t(grid.x) * block.x, size_t(grid.y) * block.y, size_t(grid.z) * block.z});
  if (grid.x > INT_MAX || std::max(grid.y, grid.z) > 65536) {
    return refuse_launch(hipErrorInvalidConfiguration, launch,
                         "a grid has under 2^31 blocks along x, and at most 65536 along y and z");
  }
  if (longest > UINT_MAX) {
    return refuse_launch(hipErrorInvalidConfiguration, launch,
                         "a grid has under 2^32 threads along each axis");
  }
  if (volume(block) > size_t(kernel.most_threads)) {
    return refuse_launch(hipErrorLaunchFailure, launch,
                         format("its launch bounds allow %d threads", kernel.most_threads));
  }
  if (launch.shared_bytes > gpu().shared_bytes) {
    return refuse_launch(hipErrorInvalidValue, launch,
                         format("it needs %zu bytes of shared memory, and %s gives %zu",
                                launch.shared_bytes, gpu().name.c_str(), gpu().shared_bytes));
  }
  if (launch.shared_bytes > gpu().shared_bytes - kernel.shared_bytes) {
    const std::string reason =
        format("it needs %zu + %zu bytes of shared memory, and %s gives %zu", kernel.shared_bytes,
               launch.shared_bytes, gpu().name.c_str(), gpu().shared_bytes);
    if (is_hosted()) return refuse_launch(hipErrorInvalidValue, launch, reason);
    // It checks the dynamic part alone, and aborts when the GPU refuses the sum.
    crash_as_amds(format("cannot launch %s: %s", demangle(kernel.name).c_str(), reason.c_str()),
                  "ask for no more than the maxDynamicSharedSizeBytes of hipFuncGetAttributes");
  }
  if (const size_t most = kernel.choices().most_dynamic_bytes; launch.shared_bytes > most) {
    return refuse_launch(hipErrorInvalidValue, launch,
                         format("it needs %zu bytes of dynamic shared memory, and "
                                "cudaFuncSetAttribute has allowed it %zu",
                                launch.shared_bytes, most));
  }
  return hipSuccess;
}

}  // namespace

hipError_t make_launch(Launch* launch, const void* host_function, dim3 grid, dim3 block,
                       void** arguments, size_t shared_bytes) {
  *launch = {nullptr, host_function, grid, block, shared_bytes, {}};
  if (hipError_t error = find_kernel(&launch->kernel, host_function)) return error;
  return add_arguments(launch, arguments);
}

hipError_t add_arguments(Launch* launch, void** arguments) {
  if (hipError_t error = check_limits(*launch)) return error;
  for (const auto [offset, size] : launch->kernel->arguments) {
    if (!arguments || !*arguments) return fail(hipErrorInvalidValue);
    launch->arguments.resize(offset + size);
    std::memcpy(launch->arguments.data() + offset, *arguments++, size);
  }
  return hipSuccess;
}

hipError_t make_cooperative(Launch* launch) {
  if (gpu().major < 9) {
    return refuse_launch(hipErrorNotSupported, *launch, gpu().name + " has no cooperative launch");
  }
  const int room = launch->kernel->occupancy(volume(launch->block), launch->shared_bytes) *
                   gpu().multiprocessors();
  if (volume(launch->grid) > size_t(room)) {
    return refuse_launch(hipErrorCooperativeLaunchTooLarge, *launch,
                         format("%s holds %d such blocks at once", gpu().name.c_str(), room));
  }
  launch->is_cooperative = true;
  return hipSuccess;
}

hipError_t enqueue_launch(Stream& stream, const Launch& launch) {
  const auto module = launch.kernel->module.lock();
  if (!module) return fail(hipErrorInvalidDeviceFunction);
  const KernelCode& code = launch.kernel->code_for(launch.block, launch.arguments.data());
  const int device = stream.device;
  char* data = module->data(device);
  stream.enqueue([launch, &code, device, data] { run_launch(launch, code, device, data); },
                 code.traits.waits_for_others ? Timing::kMayWait : Timing::kEndsAlone);
  return hipSuccess;
}

}  // namespace crosswave

using namespace crosswave;

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
  configurations().push_back({grid, block, shared, stream});
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, hipStream_t* stream) {
  if (configurations().empty()) return fail(hipErrorMissingConfiguration);
  const Configuration last = configurations().back();
  configurations().pop_back();
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                           size_t shared_bytes, hipStream_t stream) {
  Launch launch;
  if (hipError_t error = make_launch(&launch, function, grid, block, arguments, shared_bytes))
    return error;
  return submit(stream, launch);
}

hipError_t hipExtLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                              size_t shared_bytes, hipStream_t stream, hipEvent_t start,
                              hipEvent_t stop, int flags) {
  // The one flag allows an order, and demands none.
  if (flags & ~hipExtAnyOrderLaunch) return fail(hipErrorInvalidValue);
  const auto record = [&](hipEvent_t e) { return e ? hipEventRecord(e, stream) : hipSuccess; };
  if (hipError_t error = record(start)) return error;
  if (hipError_t error = hipLaunchKernel(function, grid, block, arguments, shared_bytes, stream))
    return error;
  return record(stop);
}

hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared_bytes, hipStream_t stream) {
  Launch launch;
  if (hipError_t error = make_launch(&launch, function, grid, block, arguments, shared_bytes)) {
    return error;
  }
  if (hipError_t error = make_cooperative(&launch)) return error;
  return submit_uncaptured(stream, launch, "a cooperative launch");
}
