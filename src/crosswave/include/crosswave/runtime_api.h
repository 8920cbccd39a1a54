/* The calls of CUDA's runtime API that need more than a new name. Valid in C and C++. */
#ifndef CROSSWAVE_RUNTIME_API_H
#define CROSSWAVE_RUNTIME_API_H

#include "base.h"
#include "device_attributes.h"
#include "errors.h"
#include "graphs.h"
#include "launch.h"
#include "texture_references.h"
#include "vector_types.h"

typedef enum cwSharedCarveout {
  cwSharedmemCarveoutDefault = -1,
  cwSharedmemCarveoutMaxL1,
  cwSharedmemCarveoutMaxShared = 100
} cwSharedCarveout;

typedef enum cwRoundMode { cwRoundNearest, cwRoundZero, cwRoundPosInf, cwRoundMinInf } cwRoundMode;

enum { cwPeerAccessDefault = 0, cwDeviceMask = 0x1f };

CW_HOST hipError_t cwRuntimeGetVersion(int* version) {
  if (!version) return hipErrorInvalidValue;
  *version = CW_CUDA_VERSION;
  return hipSuccess;
}

CW_HOST hipError_t cwDriverGetVersion(int* version) { return cwRuntimeGetVersion(version); }

/* These succeed under CUDA when no profiler is attached. HIP's always fail. */
CW_HOST hipError_t cwProfilerStart(void) { return hipSuccess; }
CW_HOST hipError_t cwProfilerStop(void) { return hipSuccess; }

CW_HOST hipError_t cwHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return hipHostMalloc(pointer, bytes, flags);
}

CW_HOST hipError_t cwMallocHost(void** pointer, size_t bytes) {
  return hipHostMalloc(pointer, bytes, hipHostMallocDefault);
}

CW_HOST hipError_t cwHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return hipHostGetDevicePointer(on_device, on_host, flags);
}

CW_HOST hipError_t cwEventCreate(hipEvent_t* event) { return hipEventCreate(event); }

CW_HOST hipError_t cwFuncSetAttribute(const void* kernel, hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute(kernel, attribute, value);
}

CW_HOST hipError_t cwFuncSetCacheConfig(const void* kernel, hipFuncCache_t config) {
  return hipFuncSetCacheConfig(kernel, config);
}

CW_HOST hipError_t cwFuncSetSharedMemConfig(const void* kernel, hipSharedMemConfig config) {
  return hipFuncSetSharedMemConfig(kernel, config);
}

CW_HOST hipError_t cwFuncGetAttributes(hipFuncAttributes* attributes, const void* kernel) {
  hipError_t status = hipFuncGetAttributes(attributes, kernel);
  if (status == hipSuccess) {
    attributes->binaryVersion = 10 * CW_CAPABILITY_MAJOR + CW_CAPABILITY_MINOR;
    attributes->ptxVersion = attributes->binaryVersion;
  }
  return status;
}

/* Per compute unit, to agree with multiProcessorCount. */
CW_HOST hipError_t cwOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* kernel, int block_size, size_t shared_bytes, unsigned flags) {
  int device = 0, gfx_major = 0;
  hipError_t status = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      blocks, kernel, block_size, shared_bytes, flags);
  if (status == hipSuccess) status = hipGetDevice(&device);
  if (status == hipSuccess) {
    status = hipDeviceGetAttribute(&gfx_major, hipDeviceAttributeComputeCapabilityMajor, device);
  }
  if (status == hipSuccess && *blocks > 1) *blocks /= cw_units_per_multiprocessor(gfx_major);
  return status;
}

CW_HOST hipError_t cwOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                               int block_size,
                                                               size_t shared_bytes) {
  return cwOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size,
                                                              shared_bytes, 0);
}

/* The most that each block may have while `blocks` of them still fit on a compute unit. */
CW_HOST hipError_t cwOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel,
                                                           int blocks, int block_size) {
  hipFuncAttributes needs;
  int fitting = 0;
  size_t too_many;
  hipError_t status = bytes && blocks > 0 ? hipFuncGetAttributes(&needs, kernel) : cw_invalid();
  if (status != hipSuccess) return status;
  *bytes = 0;
  for (too_many = (size_t)needs.maxDynamicSharedSizeBytes + 1; too_many - *bytes > 1;) {
    const size_t middle = (*bytes + too_many) / 2;
    status = cwOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, kernel, block_size, middle);
    if (status != hipSuccess) return status;
    *(fitting >= blocks ? bytes : &too_many) = middle;
  }
  return hipSuccess;
}

#define CW_SEMAPHORES(Verb)                                                           \
  CW_HOST hipError_t cw##Verb##ExternalSemaphoresAsync(                               \
      const hipExternalSemaphore_t* semaphores,                                       \
      const hipExternalSemaphore##Verb##Params* parameters, unsigned count,           \
      hipStream_t stream CW_DEFAULT(0)) {                                             \
    return hip##Verb##ExternalSemaphoresAsync(semaphores, parameters, count, stream); \
  }
CW_SEMAPHORES(Signal)
CW_SEMAPHORES(Wait)
#undef CW_SEMAPHORES

/* These converted for GPUs without double precision. */
CW_HOST hipError_t cwSetDouble(double* value) { return value ? hipSuccess : cw_invalid(); }

#endif
