// The C++ forms of CUDA 13's calls on batches of memory.
#pragma once

#include "overloading.h"

template <class T, class U>
CW_OVERLOAD cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* starts,
                                 size_t attribute_count, cudaStream_t stream) {
  return ::cudaMemcpyBatchAsync((void* const*)to, (const void* const*)from, sizes, count,
                                attributes, starts, attribute_count, stream);
}

template <class T, class U>
CW_OVERLOAD cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes attributes, cudaStream_t stream) {
  size_t start = 0;
  return ::cudaMemcpyBatchAsync(to, from, sizes, count, &attributes, &start, 1, stream);
}

#define CW_PREFETCHES(name)                                                                  \
  template <class T>                                                                         \
  CW_OVERLOAD name(T** ranges, size_t* sizes, size_t count, cudaMemLocation* places,         \
                   size_t* starts, size_t place_count, unsigned long long flags,             \
                   cudaStream_t stream) {                                                    \
    return ::name((void**)ranges, sizes, count, places, starts, place_count, flags, stream); \
  }                                                                                          \
  template <class T>                                                                         \
  CW_OVERLOAD name(T** ranges, size_t* sizes, size_t count, cudaMemLocation place,           \
                   unsigned long long flags, cudaStream_t stream) {                          \
    size_t start = 0;                                                                        \
    return ::name((void**)ranges, sizes, count, &place, &start, 1, flags, stream);           \
  }
CW_PREFETCHES(cudaMemPrefetchBatchAsync)
CW_PREFETCHES(cudaMemDiscardAndPrefetchBatchAsync)
#undef CW_PREFETCHES
