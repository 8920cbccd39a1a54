// What clang calls for kernel<<<...>>>(...). It finds both functions by name.
#pragma once

#include "../cuda_runtime_api.h"

// The device then reports the compute capability that this file was compiled for.
#if !defined(__CUDA_ARCH__) && defined(__CUDA_ARCH_LIST__)
extern "C" void __cudaRegisterCapability(int capability);
__attribute__((constructor(101))) static void __cw_register_capability() {
  __cudaRegisterCapability(__CUDA_ARCH_LIST__);
}

// build/host_objects.py gives this one's early turn to the registration of the file's kernels.
static void __cw_early_turn() __asm__("__cw_early_turn");
__attribute__((constructor(101))) static void __cw_early_turn() { __asm__ volatile(""); }
#endif

#if !defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(__CUDA_ARCH__)

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                cudaStream_t stream = 0);

#else

#pragma push_macro("cudaLaunchKernel")
#undef cudaLaunchKernel
extern "C" cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);
#pragma pop_macro("cudaLaunchKernel")

// That function takes zero for the legacy stream, so the thread's own is named here.
unsigned __cw_push_configuration(dim3, dim3, size_t,
                                 cudaStream_t) __asm__("__cudaPushCallConfiguration");

static inline unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                                   cudaStream_t stream = 0) {
  return __cw_push_configuration(grid, block, shared_bytes, stream ? stream : cudaStreamPerThread);
}

#endif
