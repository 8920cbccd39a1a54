#include "kernel.h"

#include <dlfcn.h>

#include <algorithm>

#include "cache.h"
#include "compiler.h"
#include "event_clock.h"
#include "module.h"
#include "overlap.h"
#include "settings.h"
#include "support.h"

namespace crosswave {

const KernelCode& Kernel::code_for(dim3 block, const char* argument_bytes) {
  const KernelCode& usual = version(block, false);
  return arguments_may_overlap(usual.traits, argument_bytes) ? version(block, true) : usual;
}

const KernelCode& Kernel::version(dim3 block, bool arguments_overlap) {
  // Code for one shape is faster, but a program that tries every shape must not compile them all.
  constexpr size_t kMostExactShapes = 4;
  std::lock_guard lock(mutex_);
  auto& codes = codes_[arguments_overlap];
  std::array shape = {block.x, block.y, block.z};
  if (!codes.contains(shape) && codes.size() >= kMostExactShapes) {
    const unsigned is_line = block.y == 1 && block.z == 1;
    shape = {0, is_line, is_line};
  }
  if (auto found = codes.find(shape); found != codes.end()) return found->second;

  const Activity preparing(Activity::kPreparing);
  const auto [x, y, z] = shape;
  const std::string own_folder = format("%s/%zu-%ux%ux%u%s", folder.c_str(), index, x, y, z,
                                        arguments_overlap ? "-overlap" : "");
  if (!is_unchanged(own_folder)) {
    const std::string what = format("%zu %d %u %u %u", index, arguments_overlap, x, y, z);
    const std::string error = ask_compiler({"kernel", own_folder, *code_object, what});
    if (!error.empty()) die(format("in kernel %s: %s", demangle(name).c_str(), error.c_str()));
  }
  void* library = dlopen((own_folder + "/kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    die(format("cannot load kernel %s: %s", demangle(name).c_str(), dlerror()), kLoadHint);
  }
  return codes[shape] = {
             *static_cast<void (**)(WaveContext*)>(dlsym(library, "crosswave_kernel_entry")),
             *static_cast<const KernelTraits*>(dlsym(library, "crosswave_kernel_traits"))};
}

int Kernel::occupancy(int block_threads, size_t dynamic_shared_bytes, int counted_units) const {
  const Settings& g = gpu;
  const size_t shared = shared_bytes + dynamic_shared_bytes;
  if (block_threads > most_threads || std::max(shared, dynamic_shared_bytes) > g.shared_bytes) {
    return 0;
  }
  const int by_registers = g.vgpr_file / align_up(std::max(vgprs, 1), g.vgpr_granule);
  const int waves = kSimdsPerMultiprocessor * std::min(g.waves_per_simd, by_registers);
  const size_t by_shared = g.shared_bytes / std::max<size_t>(shared, 1);
  return std::min(waves / divide_up(block_threads, g.wave_size), by_shared * counted_units);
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
