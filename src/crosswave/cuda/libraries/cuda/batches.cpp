// Copies, prefetches and discards in batches, and the pools of a location.
#include "../batches.h"

namespace nv {

CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                            CUmemcpyAttributes* attributes, size_t* starts, size_t kinds,
                            size_t* failed, CUstream stream) {
  return copy_batch(to, from, sizes, count, attributes, starts, kinds, failed, hip_stream(stream));
}

CUresult cuMemcpyBatchAsync_v2(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                               CUmemcpyAttributes* attributes, size_t* starts, size_t kinds,
                               CUstream stream) {
  return copy_batch(to, from, sizes, count, attributes, starts, kinds, nullptr, hip_stream(stream));
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies, size_t* failed,
                              unsigned long long flags, CUstream stream) {
  return copy_boxes(count, copies, failed, flags, hip_stream(stream));
}

CUresult cuMemcpy3DBatchAsync_v2(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies,
                                 unsigned long long flags, CUstream stream) {
  return copy_boxes(count, copies, nullptr, flags, hip_stream(stream));
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr* ranges, size_t* sizes, size_t count,
                                 CUmemLocation* places, size_t* starts, size_t kinds,
                                 unsigned long long flags, CUstream stream) {
  if (!ranges || !sizes || flags) return invalid();
  return for_batch(count, places, starts, kinds, nullptr, [&](size_t at, CUmemLocation place) {
    return cuMemPrefetchAsync_v2(ranges[at], sizes[at], place, 0, stream);
  });
}

CUresult cuMemDiscardBatchAsync(CUdeviceptr* ranges, size_t* sizes, size_t count,
                                unsigned long long flags, CUstream) {
  return discard_batch(ranges, sizes, count, flags);
}

CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr* ranges, size_t* sizes, size_t count,
                                           CUmemLocation* places, size_t* starts, size_t kinds,
                                           unsigned long long flags, CUstream stream) {
  if (auto error = discard_batch(ranges, sizes, count, flags)) return error;
  return cuMemPrefetchBatchAsync(ranges, sizes, count, places, starts, kinds, flags, stream);
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* place,
                                CUmemAllocationType type) {
  if (auto error = check_pool_place(place, type)) return error;
  return cuDeviceGetDefaultMemPool(pool, place->id);
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* place, CUmemAllocationType type) {
  if (auto error = check_pool_place(place, type)) return error;
  return cuDeviceGetMemPool(pool, place->id);
}

CUresult cuMemSetMemPool(CUmemLocation* place, CUmemAllocationType type, CUmemoryPool pool) {
  if (auto error = check_pool_place(place, type)) return error;
  return cuDeviceSetMemPool(place->id, pool);
}

}  // namespace nv
