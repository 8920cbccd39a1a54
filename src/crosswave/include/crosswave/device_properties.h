/* A device as a CUDA program expects it described. */
#ifndef CROSSWAVE_DEVICE_PROPERTIES_H
#define CROSSWAVE_DEVICE_PROPERTIES_H

#include <stdlib.h>
#include <string.h>

#include "arrays.h"

enum { CW_LARGEST_POLICY_WINDOW = 128 << 20 };

/* The fields that HIP has under the same names. */
#define CW_SHARED_PROPERTIES(X)                      \
  X(char, name, [256])                               \
  X(hipUUID, uuid, )                                 \
  X(char, luid, [8])                                 \
  X(unsigned int, luidDeviceNodeMask, )              \
  X(size_t, totalGlobalMem, )                        \
  X(size_t, sharedMemPerBlock, )                     \
  X(int, regsPerBlock, )                             \
  X(size_t, memPitch, )                              \
  X(int, maxThreadsPerBlock, )                       \
  X(int, maxThreadsDim, [3])                         \
  X(int, maxGridSize, [3])                           \
  X(int, clockRate, )                                \
  X(size_t, totalConstMem, )                         \
  X(int, major, )                                    \
  X(int, minor, )                                    \
  X(size_t, textureAlignment, )                      \
  X(size_t, texturePitchAlignment, )                 \
  X(int, deviceOverlap, )                            \
  X(int, multiProcessorCount, )                      \
  X(int, kernelExecTimeoutEnabled, )                 \
  X(int, integrated, )                               \
  X(int, canMapHostMemory, )                         \
  X(int, computeMode, )                              \
  X(int, maxTexture1D, )                             \
  X(int, maxTexture1DMipmap, )                       \
  X(int, maxTexture1DLinear, )                       \
  X(int, maxTexture2D, [2])                          \
  X(int, maxTexture2DMipmap, [2])                    \
  X(int, maxTexture2DLinear, [3])                    \
  X(int, maxTexture2DGather, [2])                    \
  X(int, maxTexture3D, [3])                          \
  X(int, maxTexture3DAlt, [3])                       \
  X(int, maxTextureCubemap, )                        \
  X(int, maxTexture1DLayered, [2])                   \
  X(int, maxTexture2DLayered, [3])                   \
  X(int, maxTextureCubemapLayered, [2])              \
  X(int, maxSurface1D, )                             \
  X(int, maxSurface2D, [2])                          \
  X(int, maxSurface3D, [3])                          \
  X(int, maxSurface1DLayered, [2])                   \
  X(int, maxSurface2DLayered, [3])                   \
  X(int, maxSurfaceCubemap, )                        \
  X(int, maxSurfaceCubemapLayered, [2])              \
  X(size_t, surfaceAlignment, )                      \
  X(int, concurrentKernels, )                        \
  X(int, ECCEnabled, )                               \
  X(int, pciBusID, )                                 \
  X(int, pciDeviceID, )                              \
  X(int, pciDomainID, )                              \
  X(int, tccDriver, )                                \
  X(int, asyncEngineCount, )                         \
  X(int, unifiedAddressing, )                        \
  X(int, memoryClockRate, )                          \
  X(int, memoryBusWidth, )                           \
  X(int, l2CacheSize, )                              \
  X(int, persistingL2CacheMaxSize, )                 \
  X(int, maxThreadsPerMultiProcessor, )              \
  X(int, streamPrioritiesSupported, )                \
  X(int, globalL1CacheSupported, )                   \
  X(int, localL1CacheSupported, )                    \
  X(size_t, sharedMemPerMultiprocessor, )            \
  X(int, regsPerMultiprocessor, )                    \
  X(int, managedMemory, )                            \
  X(int, isMultiGpuBoard, )                          \
  X(int, multiGpuBoardGroupID, )                     \
  X(int, hostNativeAtomicSupported, )                \
  X(int, singleToDoublePrecisionPerfRatio, )         \
  X(int, pageableMemoryAccess, )                     \
  X(int, concurrentManagedAccess, )                  \
  X(int, computePreemptionSupported, )               \
  X(int, canUseHostPointerForRegisteredMem, )        \
  X(int, cooperativeLaunch, )                        \
  X(int, cooperativeMultiDeviceLaunch, )             \
  X(size_t, sharedMemPerBlockOptin, )                \
  X(int, pageableMemoryAccessUsesHostPageTables, )   \
  X(int, directManagedMemAccessFromHost, )           \
  X(int, maxBlocksPerMultiProcessor, )               \
  X(int, accessPolicyMaxWindowSize, )                \
  X(size_t, reservedSharedMemPerBlock, )             \
  X(int, hostRegisterSupported, )                    \
  X(int, hostRegisterReadOnlySupported, )            \
  X(int, timelineSemaphoreInteropSupported, )        \
  X(int, memoryPoolsSupported, )                     \
  X(int, gpuDirectRDMASupported, )                   \
  X(unsigned int, gpuDirectRDMAFlushWritesOptions, ) \
  X(int, gpuDirectRDMAWritesOrdering, )              \
  X(unsigned int, memoryPoolSupportedHandleTypes, )  \
  X(int, ipcEventSupported, )                        \
  X(int, clusterLaunch, )                            \
  X(int, unifiedFunctionPointers, )

typedef struct cwDeviceProp {
#define CW_DECLARE(type, name, extent) type name extent;
  CW_SHARED_PROPERTIES(CW_DECLARE)
#undef CW_DECLARE
  /* Renaming the variable warpSize in a source file also renames this field. */
  __extension__ union {
    int warpSize;
    int cwWarpSize;
  };
  int sparseCudaArraySupported;
  int deferredMappingCudaArraySupported;
} cwDeviceProp;

/* On RDNA, HIP's "multiprocessor" is a pair of compute units, unless that is switched off. */
CW_HOST int cw_units_per_multiprocessor(int gfx_major) {
  const char* pairing = getenv("GPU_ENABLE_WGP_MODE");
  return gfx_major >= 10 && !(pairing && atoi(pairing) == 0) ? 2 : 1;
}

/* Textures are read in software, so these are the same on every GPU. */
CW_HOST void cw_set_texture_limits(cwDeviceProp* p) {
  const int plane[] = {CW_LONGEST_ROW, CW_LONGEST_COLUMN, INT_MAX};
  const int volume[] = {CW_LONGEST_3D_SIDE, CW_LONGEST_3D_SIDE, CW_LONGEST_3D_SIDE};
  const int rows[] = {CW_LONGEST_ROW, CW_MOST_LAYERS};
  const int planes[] = {CW_LONGEST_ROW, CW_LONGEST_COLUMN, CW_MOST_LAYERS};
  const int cubes[] = {CW_LONGEST_COLUMN, CW_MOST_LAYERS};
#define CW_SET(field, values) memcpy(p->field, values, sizeof p->field);
  /* clang-format off */
  CW_SET(maxTexture2D, plane) CW_SET(maxSurface2D, plane) CW_SET(maxTexture2DLinear, plane)
  CW_SET(maxTexture2DMipmap, plane) CW_SET(maxTexture2DGather, plane)
  CW_SET(maxTexture3D, volume) CW_SET(maxSurface3D, volume) CW_SET(maxTexture3DAlt, volume)
  CW_SET(maxTexture1DLayered, rows) CW_SET(maxSurface1DLayered, rows)
  CW_SET(maxTexture2DLayered, planes) CW_SET(maxSurface2DLayered, planes)
  CW_SET(maxTextureCubemapLayered, cubes) CW_SET(maxSurfaceCubemapLayered, cubes)
#undef CW_SET
  p->maxTexture1D = p->maxTexture1DMipmap = p->maxSurface1D = CW_LONGEST_ROW;
  /* clang-format on */
  p->maxTextureCubemap = p->maxSurfaceCubemap = CW_LONGEST_COLUMN;
  p->maxTexture1DLinear = CW_MOST_LINEAR_TEXELS;
  p->textureAlignment = p->surfaceAlignment = 256;
  p->texturePitchAlignment = 32;
}

CW_HOST hipError_t cwGetDeviceProperties(cwDeviceProp* properties, int device) {
  hipDeviceProp_t hip;
  int units;
  hipError_t status = hipGetDeviceProperties(properties ? &hip : NULL, device);
  if (status != hipSuccess) return status;

  memset(properties, 0, sizeof *properties);
#define CW_COPY(type, name, extent) memcpy(&properties->name, &hip.name, sizeof hip.name);
  CW_SHARED_PROPERTIES(CW_COPY)
#undef CW_COPY
  /* The driver has no marketing name for some cards. */
  if (!hip.name[0]) memcpy(properties->name, hip.gcnArchName, sizeof hip.name);
  units = cw_units_per_multiprocessor(hip.major);
  properties->major = CW_CAPABILITY_MAJOR;
  properties->minor = CW_CAPABILITY_MINOR;
  properties->cwWarpSize = CW_WARP_LANES ? CW_WARP_LANES : hip.warpSize;
  properties->multiProcessorCount *= units;
  properties->maxThreadsPerMultiProcessor /= units;
  properties->maxBlocksPerMultiProcessor = properties->maxThreadsPerMultiProcessor / hip.warpSize;
  /* Some HIP releases give the whole device's total in the field of this name. */
  properties->sharedMemPerMultiprocessor = hip.maxSharedMemoryPerMultiProcessor;
  /* HIP reports whether the host can read all device memory; the address space is always one. */
  properties->unifiedAddressing = 1;
  /* Capability 8.0 promises these. hints.h takes the requests, which change nothing. */
  properties->persistingL2CacheMaxSize = hip.l2CacheSize / 4 * 3;
  properties->accessPolicyMaxWindowSize = CW_LARGEST_POLICY_WINDOW;
  cw_set_texture_limits(properties);
  return hipSuccess;
}

#undef CW_SHARED_PROPERTIES

/* Every device claims the same capability, so the one that meets most wishes has most memory. */
CW_HOST hipError_t cwChooseDevice(int* device, const cwDeviceProp* wanted) {
  hipDeviceProp_t hip;
  memset(&hip, 0, sizeof hip);
  if (wanted) hip.totalGlobalMem = wanted->totalGlobalMem;
  return hipChooseDevice(device, wanted ? &hip : NULL);
}

#endif
