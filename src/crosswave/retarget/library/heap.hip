// The heap of device code.
#define CW_WITHOUT_HIP
#include "export.h"

extern "C" __device__ unsigned long __ockl_dm_alloc(unsigned long size);
extern "C" __device__ void __ockl_dm_dealloc(unsigned long address);

// The host adds to a large size, and would wrap one that is negative by mistake.
CW_EXPORT void* malloc(unsigned long size) {
  return long(size) < 0 ? nullptr : (void*)__ockl_dm_alloc(size);
}
CW_EXPORT void free(void* address) { __ockl_dm_dealloc((unsigned long)address); }
