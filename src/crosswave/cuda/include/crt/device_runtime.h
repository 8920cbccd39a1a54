// Dynamic parallelism. The calls that the host has too are marked `device` in the name tables, and
// retarget/library/launches.hip defines them all.
#pragma once

#include "../cuda_runtime_api.h"

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

extern "C" {
__device__ void* cudaGetParameterBuffer(size_t, size_t);
__device__ void* cudaGetParameterBufferV2(void*, dim3, dim3, unsigned);
__device__ cudaError_t cudaLaunchDevice(void*, void*, dim3, dim3, unsigned, cudaStream_t);
__device__ cudaError_t cudaLaunchDeviceV2(void*, cudaStream_t);
}

// A handle is the address of its value. See libraries/mends/conditions.h.
static inline __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle,
                                                      unsigned value) {
  *(volatile unsigned*)handle = value;
}

#ifdef __CUDACC_RDC__
template <class T>
static inline __device__ cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}

template <class T>
static inline __device__ cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes,
                                                           T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}
#endif

// Clang lets a lambda name a kernel, and objects only once it sees that device code calls the
// lambda. It does not look through a variable. porting/dialect/launches.py adds the lambdas.
template <class Lambda>
struct __cw_unseen {
  static __host__ __device__ __forceinline__ auto call(Lambda& lambda) { return lambda(); }
};

template <class Lambda>
constexpr auto __cw_unseen_call = &__cw_unseen<Lambda>::call;

template <class Lambda>
__host__ __device__ __forceinline__ auto __cw_with_kernels(Lambda lambda) {
  return __cw_unseen_call<Lambda>(lambda);
}
