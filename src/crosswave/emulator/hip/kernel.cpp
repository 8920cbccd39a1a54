#include "kernel.h"

#include <algorithm>

#include "device.h"
#include "module.h"
#include "overlap.h"
#include "settings.h"
#include "support.h"

namespace crosswave {

const KernelCode& Kernel::code_for(dim3 block, const char* argument_bytes) {
  const KernelCode& usual = versions->code_for(sizes_of(block));
  if (!arguments_may_overlap(usual.traits, argument_bytes)) return usual;
  return versions->code_for(sizes_of(block), true);
}

int Kernel::occupancy(int block_threads, size_t dynamic_shared_bytes) const {
  if (block_threads > most_threads || dynamic_shared_bytes > gpu.shared_bytes) return 0;
  return gpu.occupancy(block_threads, vgprs, shared_bytes + dynamic_shared_bytes, 1);
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* function) {
  std::shared_ptr<Kernel> kernel;
  if (hipError_t error = find_kernel(&kernel, function)) return error;
  hipFuncAttributes result = {};
  result.binaryVersion = result.ptxVersion = 10 * gpu().major + gpu().minor;
  result.localSizeBytes = kernel->private_bytes;
  result.sharedSizeBytes = kernel->shared_bytes;
  result.maxDynamicSharedSizeBytes = std::min<size_t>(gpu().shared_bytes - kernel->shared_bytes,
                                                      kernel->choices().most_dynamic_bytes);
  result.preferredShmemCarveout = kernel->choices().carveout;
  result.maxThreadsPerBlock = kernel->most_threads;
  result.numRegs = kernel->vgprs;
  return answer(attributes, result);
}

hipError_t hipFuncSetAttribute(const void* function, hipFuncAttribute attribute, int value) {
  std::shared_ptr<Kernel> kernel;
  if (hipError_t error = find_kernel(&kernel, function)) return error;
  if (attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100) {
    kernel->choices().carveout = value;
    return hipSuccess;
  }
  if (attribute != hipFuncAttributeMaxDynamicSharedMemorySize || value < 0) {
    return fail(hipErrorInvalidValue);
  }
  if (const size_t room = gpu().shared_bytes - kernel->shared_bytes; size_t(value) > room) {
    return refuse(
        hipErrorInvalidValue,
        format("a kernel asks for %d bytes of dynamic shared memory, and %s has %zu for it", value,
               gpu().name.c_str(), room));
  }
  kernel->choices().most_dynamic_bytes = value;
  return hipSuccess;
}

// An AMD GPU's cache and shared memory have fixed sizes and banks, so these are only checked.
hipError_t hipFuncSetCacheConfig(const void* function, hipFuncCache_t config) {
  std::shared_ptr<Kernel> kernel;
  if (unsigned(config) > hipFuncCachePreferEqual) return fail(hipErrorInvalidValue);
  return find_kernel(&kernel, function);
}

hipError_t hipFuncSetSharedMemConfig(const void* function, hipSharedMemConfig config) {
  if (hipError_t error = hipDeviceSetSharedMemConfig(config)) return error;
  return hipFuncSetCacheConfig(function, hipFuncCachePreferNone);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                 int threads, size_t shared_bytes,
                                                                 unsigned flags) {
  std::shared_ptr<Kernel> kernel;
  if (hipError_t error = find_kernel(&kernel, function)) return error;
  if (threads <= 0 || flags > hipOccupancyDisableCachingOverride) return fail(hipErrorInvalidValue);
  return answer(blocks, kernel->occupancy(threads, shared_bytes));
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                        int threads, size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                               shared_bytes, 0);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function,
                                             size_t shared_bytes, int limit) {
  std::shared_ptr<Kernel> kernel;
  if (hipError_t error = find_kernel(&kernel, function)) return error;
  const int step = gpu().wave_size;
  limit = limit > 0 ? std::min(limit, kernel->most_threads) : kernel->most_threads;
  int best_threads = 0, best_blocks = 0;
  for (int threads = limit; threads > 0; threads = (threads - 1) / step * step) {
    const int blocks = kernel->occupancy(threads, shared_bytes);
    if (blocks * threads <= best_blocks * best_threads) continue;
    best_threads = threads;
    best_blocks = blocks;
  }
  if (hipError_t error = answer(grid, best_blocks * gpu().multiprocessors())) return error;
  return answer(block, best_threads);
}
