// How many blocks of a kernel fit, and the block size at which most threads do.
#pragma once

#include "overloading.h"

template <class T>
CW_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                  block_size, shared_bytes, flags);
}

template <class T>
CW_OVERLOAD cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int block_size,
                                                          size_t shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      blocks, kernel, block_size, shared_bytes, cudaOccupancyDefault);
}

template <class T>
CW_OVERLOAD cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, T* kernel, int blocks,
                                                      int block_size) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(bytes, crosswave::untyped(kernel), blocks,
                                                     block_size);
}

template <class T>
CW_OVERLOAD cudaOccupancyMaxPotentialClusterSize(int* blocks, T* kernel,
                                                 const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxPotentialClusterSize(blocks, crosswave::untyped(kernel), config);
}

template <class T>
CW_OVERLOAD cudaOccupancyMaxActiveClusters(int* clusters, T* kernel,
                                           const cudaLaunchConfig_t* config) {
  return ::cudaOccupancyMaxActiveClusters(clusters, crosswave::untyped(kernel), config);
}

// The largest of the block sizes that keep most threads busy.
template <class SharedBytes, class T>
CW_OVERLOAD cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid_size, int* block_size,
                                                                    T kernel,
                                                                    SharedBytes shared_bytes_for,
                                                                    int limit = 0,
                                                                    unsigned flags = 0) {
  if (!grid_size || !block_size) return cudaErrorInvalidValue;
  int device = 0, warp = 0, units = 0, room = 0, most_threads = 0;
  cudaFuncAttributes needs;
  cudaError_t status = ::cudaFuncGetAttributes(&needs, (const void*)kernel);
  if (!status) status = ::cudaGetDevice(&device);
  if (!status) status = ::cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device);
  if (!status) status = ::cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, device);
  if (!status)
    status = ::cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (status) return status;

  if (limit <= 0 || limit > needs.maxThreadsPerBlock) limit = needs.maxThreadsPerBlock;
  *grid_size = *block_size = 0;
  for (int threads = limit; threads > 0; threads = (threads - 1) / warp * warp) {
    const size_t shared_bytes = shared_bytes_for(threads);
    const bool is_allowed = shared_bytes <= size_t(needs.maxDynamicSharedSizeBytes);
    if (!is_allowed && shared_bytes > size_t(room) - needs.sharedSizeBytes) continue;
    int blocks = 0;
    status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, threads,
                                                                      shared_bytes, flags);
    if (status) return status;
    if (blocks * threads <= most_threads) continue;
    most_threads = blocks * threads;
    *block_size = threads;
    *grid_size = blocks * units;
  }
  return cudaSuccess;
}

template <class SharedBytes, class T>
CW_OVERLOAD cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* grid_size, int* block_size,
                                                           T kernel, SharedBytes shared_bytes_for,
                                                           int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel,
                                                                   shared_bytes_for, limit);
}

namespace crosswave {
struct SameForEveryBlock {
  size_t operator()(int) const { return bytes; }
  size_t bytes;
};
}  // namespace crosswave

template <class T>
CW_OVERLOAD cudaOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size, T kernel,
                                                        size_t shared_bytes = 0, int limit = 0,
                                                        unsigned flags = 0) {
  const crosswave::SameForEveryBlock same = {shared_bytes};
  return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel,
                                                                   same, limit, flags);
}

template <class T>
CW_OVERLOAD cudaOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, T kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
  return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, kernel, shared_bytes,
                                                       limit);
}
