// Copies, prefetches and discards in batches, and the pools of a location.
#include "../batches.h"

namespace nv {

cudaError_t cudaMemcpyBatchAsync(void** to, void** from, size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* starts, size_t kinds,
                                 size_t* failed, cudaStream_t stream) {
  return copy_batch(to, from, sizes, count, attributes, starts, kinds, failed, hip_stream(stream));
}

cudaError_t cudaMemcpyBatchAsync_13(void* const* to, const void* const* from, const size_t* sizes,
                                    size_t count, cudaMemcpyAttributes* attributes, size_t* starts,
                                    size_t kinds, cudaStream_t stream) {
  return copy_batch(to, from, sizes, count, attributes, starts, kinds, nullptr, hip_stream(stream));
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies, size_t* failed,
                                   unsigned long long flags, cudaStream_t stream) {
  return copy_boxes(count, copies, failed, flags, hip_stream(stream));
}

cudaError_t cudaMemcpy3DBatchAsync_13(size_t count, cudaMemcpy3DBatchOp* copies,
                                      unsigned long long flags, cudaStream_t stream) {
  return copy_boxes(count, copies, nullptr, flags, hip_stream(stream));
}

cudaError_t cudaMemPrefetchBatchAsync(void** ranges, size_t* sizes, size_t count,
                                      cudaMemLocation* places, size_t* starts, size_t kinds,
                                      unsigned long long flags, cudaStream_t stream) {
  if (!ranges || !sizes || flags) return invalid();
  return for_batch(count, places, starts, kinds, nullptr, [&](size_t at, cudaMemLocation place) {
    return cudaMemPrefetchAsync_v2(ranges[at], sizes[at], place, 0, stream);
  });
}

cudaError_t cudaMemDiscardBatchAsync(void** ranges, size_t* sizes, size_t count,
                                     unsigned long long flags, cudaStream_t) {
  return discard_batch(ranges, sizes, count, flags);
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void** ranges, size_t* sizes, size_t count,
                                                cudaMemLocation* places, size_t* starts,
                                                size_t kinds, unsigned long long flags,
                                                cudaStream_t stream) {
  if (auto error = discard_batch(ranges, sizes, count, flags)) return error;
  return cudaMemPrefetchBatchAsync(ranges, sizes, count, places, starts, kinds, flags, stream);
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* place,
                                     cudaMemAllocationType type) {
  if (auto error = check_pool_place(place, type)) return error;
  return cudaDeviceGetDefaultMemPool(pool, place->id);
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* place,
                              cudaMemAllocationType type) {
  if (auto error = check_pool_place(place, type)) return error;
  return cudaDeviceGetMemPool(pool, place->id);
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* place, cudaMemAllocationType type,
                              cudaMemPool_t pool) {
  if (auto error = check_pool_place(place, type)) return error;
  return cudaDeviceSetMemPool(place->id, pool);
}

}  // namespace nv
