// Waiting for a device, resetting it, and the arguments that CUDA takes and AMD's runtime does not.
#pragma once

#include "child_launches.h"
#include "conditions.h"
#include "crosswave/hint_list.h"
#include "ipc_events.h"
#include "modules.h"
#include "twins.h"

namespace cw_mends {

#define CW_WAITING(name, parameters, ...)              \
  static inline hipError_t mended_##name parameters {  \
    return waiting([&] { return name(__VA_ARGS__); }); \
  }
CW_WAITING(hipDeviceSynchronize, ())
CW_WAITING(hipStreamSynchronize, (hipStream_t stream), stream)
CW_WAITING(hipStreamQuery, (hipStream_t stream), stream)
CW_WAITING(hipStreamDestroy, (hipStream_t stream), stream)
CW_WAITING(hipFree, (void* ptr), ptr)
CW_WAITING(hipHostFree, (void* ptr), ptr)
#undef CW_WAITING

static inline hipError_t mended_hipDeviceReset() {
  constexpr int kLimits = 7;
  int device;
  if (hipError_t error = hipGetDevice(&device)) return error;
  (void)mended_hipDeviceSynchronize();
  forget_families_on(device);
  forget_conditions_on(device);
  forget_ipc_events_on(device);
  forget_twins([&](const Subject& subject) { return subject.device == device; });
  reset_modules(device);
  for (int limit = 0; limit < kLimits; limit++) cw_forget_hint(~size_t(device), limit);
  cw_failure()->error = hipSuccess;
  return hipDeviceReset();
}

static inline hipError_t mended_hipSetValidDevices(int* device_arr, int len) {
  int count;
  if (hipError_t error = hipGetDeviceCount(&count)) return error;
  if (len < 0 || len > count || (len && !device_arr)) return hipErrorInvalidValue;
  for (int index = 0; index < len; index++) {
    if (unsigned(device_arr[index]) >= unsigned(count)) return hipErrorInvalidDevice;
  }
  return len ? hipSetDevice(device_arr[0]) : hipSuccess;
}

static inline hipError_t mended_hipFreeAsync(void* dev_ptr, hipStream_t stream) {
  return dev_ptr ? hipFreeAsync(dev_ptr, stream) : hipSuccess;
}

static inline hipError_t mended_hipMallocManaged(void** dev_ptr, size_t size,
                                                 unsigned flags = hipMemAttachGlobal) {
  if (size || !dev_ptr) return hipMallocManaged(dev_ptr, size, flags);
  *dev_ptr = nullptr;
  return hipSuccess;
}

// With any flag but this one, AMD's pinned memory is coherent only between kernels.
static inline hipError_t mended_hipHostMalloc(void** ptr, size_t size, unsigned flags) {
  return hipHostMalloc(ptr, size, flags ? flags | hipHostMallocMapped : flags);
}

static inline hipError_t mended_hipPointerGetAttributes(hipPointerAttribute_t* attributes,
                                                        const void* ptr) {
  const char unregistered = 0;
  const hipError_t status = hipPointerGetAttributes(attributes, ptr ? ptr : &unregistered);
  if (!status && attributes->type == hipMemoryTypeUnregistered) {
    attributes->hostPointer = const_cast<void*>(ptr);
  }
  return status;
}

}  // namespace cw_mends
