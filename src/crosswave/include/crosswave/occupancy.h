// Choosing a block size, in the units of cwDeviceProp: compute units and 32-lane warps.
#ifndef CROSSWAVE_OCCUPANCY_H
#define CROSSWAVE_OCCUPANCY_H

#include "runtime_api.h"

namespace crosswave {
struct SameForEveryBlock {
  size_t operator()(int) const { return bytes; }
  size_t bytes;
};
}  // namespace crosswave

// The largest of the block sizes that keep most threads busy. Only whole waves are tried.
template <class SharedBytes, class Kernel>
CW_HOST hipError_t cwOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int* grid_size, int* block_size, Kernel kernel, SharedBytes shared_bytes_for, int limit = 0,
    unsigned flags = 0) {
  int device = 0, most_threads = 0;
  hipDeviceProp_t gpu;
  hipFuncAttributes needs;
  hipError_t status = grid_size && block_size ? hipGetDevice(&device) : cw_invalid();
  if (status == hipSuccess) status = hipGetDeviceProperties(&gpu, device);
  if (status == hipSuccess) status = hipFuncGetAttributes(&needs, (const void*)kernel);
  if (status != hipSuccess) return status;
  if (limit <= 0 || limit > needs.maxThreadsPerBlock) limit = needs.maxThreadsPerBlock;
  *grid_size = *block_size = 0;
  for (int size = limit; size > 0; size = (size - 1) / gpu.warpSize * gpu.warpSize) {
    const size_t shared_bytes = shared_bytes_for(size);
    if (shared_bytes > gpu.sharedMemPerBlock - needs.sharedSizeBytes) continue;
    int blocks = 0;
    status = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void*)kernel,
                                                                   size, shared_bytes, flags);
    if (status != hipSuccess) return status;
    if (blocks * size <= most_threads) continue;
    most_threads = blocks * size;
    *block_size = size;
    *grid_size = blocks * gpu.multiProcessorCount;
  }
  return hipSuccess;
}

template <class SharedBytes, class Kernel>
CW_HOST hipError_t cwOccupancyMaxPotentialBlockSizeVariableSMem(int* grid_size, int* block_size,
                                                                Kernel kernel,
                                                                SharedBytes shared_bytes_for,
                                                                int limit = 0) {
  return cwOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel,
                                                               shared_bytes_for, limit);
}

template <class Kernel>
CW_HOST hipError_t cwOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size,
                                                             Kernel kernel, size_t shared_bytes = 0,
                                                             int limit = 0, unsigned flags = 0) {
  const crosswave::SameForEveryBlock same = {shared_bytes};
  return cwOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel, same,
                                                               limit, flags);
}

template <class Kernel>
CW_HOST hipError_t cwOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, Kernel kernel,
                                                    size_t shared_bytes = 0, int limit = 0) {
  return cwOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, kernel, shared_bytes,
                                                   limit);
}

#endif
