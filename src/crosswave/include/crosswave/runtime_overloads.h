// The C++ forms of the runtime API, which take typed pointers and kernels without a cast.
#ifndef CROSSWAVE_RUNTIME_OVERLOADS_H
#define CROSSWAVE_RUNTIME_OVERLOADS_H

#include "graph_overloads.h"
#include "occupancy.h"
#include "runtime_api.h"

template <class T>
CW_HOST hipError_t cwHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return cwHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
CW_HOST hipError_t cwMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return cwHostAlloc(pointer, bytes, flags);
}

template <class T>
CW_HOST hipError_t cwHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
  return cwHostGetDevicePointer((void**)on_device, on_host, flags);
}

CW_HOST hipError_t cwEventCreate(hipEvent_t* event, unsigned flags) {
  return hipEventCreateWithFlags(event, flags);
}

template <class Kernel>
CW_HOST hipError_t cwFuncSetAttribute(Kernel* kernel, hipFuncAttribute attribute, int value) {
  return cwFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class Kernel>
CW_HOST hipError_t cwFuncSetCacheConfig(Kernel* kernel, hipFuncCache_t config) {
  return cwFuncSetCacheConfig((const void*)kernel, config);
}

template <class Kernel>
CW_HOST hipError_t cwFuncSetSharedMemConfig(Kernel* kernel, hipSharedMemConfig config) {
  return cwFuncSetSharedMemConfig((const void*)kernel, config);
}

template <class Kernel>
CW_HOST hipError_t cwFuncGetAttributes(hipFuncAttributes* attributes, Kernel* kernel) {
  return cwFuncGetAttributes(attributes, (const void*)kernel);
}

template <class Kernel>
CW_HOST hipError_t cwLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                  size_t shared_bytes = 0, hipStream_t stream = 0) {
  return cwLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class Kernel>
CW_HOST hipError_t cwOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel* kernel,
                                                                        int block_size,
                                                                        size_t shared_bytes,
                                                                        unsigned flags) {
  return cwOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                              block_size, shared_bytes, flags);
}

template <class Kernel>
CW_HOST hipError_t cwOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* kernel,
                                                               int block_size,
                                                               size_t shared_bytes) {
  return cwOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size,
                                                     shared_bytes);
}

template <class Kernel>
CW_HOST hipError_t cwOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, Kernel* kernel,
                                                           int blocks, int block_size) {
  return cwOccupancyAvailableDynamicSMemPerBlock(bytes, (const void*)kernel, blocks, block_size);
}

template <class Kernel>
CW_HOST hipError_t cwLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block,
                                             void** arguments, size_t shared_bytes = 0,
                                             hipStream_t stream = 0) {
  return cwLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes,
                                   stream);
}

namespace crosswave {
// The call converts the arguments to the types of the kernel's parameters.
template <class... Parameters>
struct Launcher {
  static hipError_t launch(const cwLaunchConfig_t* config, const void* kernel,
                           Parameters... values) {
    void* addresses[] = {(void*)__builtin_addressof(values)..., nullptr};
    return cwLaunchKernelExC(config, kernel, addresses);
  }
};
}  // namespace crosswave

template <class... Parameters, class... Arguments>
CW_HOST hipError_t cwLaunchKernelEx(const cwLaunchConfig_t* config, void (*kernel)(Parameters...),
                                    Arguments&&... arguments) {
  return crosswave::Launcher<Parameters...>::launch(config, (const void*)kernel,
                                                    static_cast<Arguments&&>(arguments)...);
}

#endif
