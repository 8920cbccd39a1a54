// What a device says of itself. The values are those of AMD's runtime for the same GPU.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>

#include "device.h"
#include "settings.h"

namespace crosswave {
namespace {

void set_image_limits(hipDeviceProp_t& p) {
  constexpr int kSide = 16384, kDepth = 8192;
  const auto set = [](auto& field, std::initializer_list<int> values) {
    std::copy(values.begin(), values.end(), field);
  };
  p.maxTexture1D = p.maxTexture1DMipmap = p.maxSurface1D = kSide;
  p.maxTextureCubemap = p.maxSurfaceCubemap = kSide;
  p.maxTexture1DLinear = INT_MAX;
  for (int* plane : {p.maxTexture2D, p.maxTexture2DMipmap, p.maxTexture2DGather, p.maxSurface2D}) {
    set(plane, {kSide, kSide});
  }
  for (int* layers : {p.maxTexture1DLayered, p.maxTextureCubemapLayered, p.maxSurface1DLayered,
                      p.maxSurfaceCubemapLayered}) {
    set(layers, {kSide, kDepth});
  }
  for (int* volume : {p.maxTexture3D, p.maxTexture3DAlt, p.maxSurface3D, p.maxTexture2DLayered,
                      p.maxSurface2DLayered}) {
    set(volume, {kSide, kSide, kDepth});
  }
  set(p.maxTexture2DLinear, {kSide, kSide, 16 * kSide});
  p.textureAlignment = p.texturePitchAlignment = p.surfaceAlignment = 256;
}

hipDeviceProp_t properties_of(int device) {
  const Settings& g = gpu();
  hipDeviceProp_t p = {};
  g.title.copy(p.name, sizeof p.name - 1);
  g.target.copy(p.gcnArchName, sizeof p.gcnArchName - 1);
  std::snprintf(p.uuid.bytes, sizeof p.uuid.bytes, "emulated-%06d", device % 1000000);
  p.memoryPoolSupportedHandleTypes = hipMemHandleTypePosixFileDescriptor;
  p.pciBusID = device + 1;
  p.major = g.major;
  p.minor = g.minor;
  p.integrated = g.integrated;
  p.ECCEnabled = g.ecc;

  p.multiProcessorCount = g.multiprocessors();
  p.warpSize = g.wave_size;
  p.clockRate = 1000 * g.clock_mhz;
  p.clockInstructionRate = 1'000'000;
  p.maxThreadsPerBlock = kMostBlockThreads;
  std::fill_n(p.maxThreadsDim, 3, kMostBlockThreads);
  p.maxGridSize[0] = INT_MAX;
  p.maxGridSize[1] = p.maxGridSize[2] = 65536;
  p.maxThreadsPerMultiProcessor = kSimdsPerMultiprocessor * g.waves_per_simd * g.wave_size;
  p.maxBlocksPerMultiProcessor = p.maxThreadsPerMultiProcessor / kMostBlockThreads;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.sharedMemPerBlock = p.sharedMemPerBlockOptin = g.shared_bytes;
  p.sharedMemPerMultiprocessor = p.maxSharedMemoryPerMultiProcessor = g.shared_bytes;

  p.totalGlobalMem = g.memory_bytes;
  p.totalConstMem = p.memPitch = INT_MAX;
  p.memoryClockRate = 1000 * g.memory_clock_mhz;
  p.memoryBusWidth = g.memory_bus_bits;
  p.l2CacheSize = g.l2_bytes;
  p.asyncEngineCount = 2;
  set_image_limits(p);

  for (int* has : {&p.deviceOverlap, &p.canMapHostMemory, &p.concurrentKernels, &p.isLargeBar,
                   &p.unifiedAddressing, &p.streamPrioritiesSupported, &p.globalL1CacheSupported,
                   &p.localL1CacheSupported, &p.managedMemory, &p.concurrentManagedAccess,
                   &p.hostNativeAtomicSupported, &p.hostRegisterSupported, &p.ipcEventSupported,
                   &p.memoryPoolsSupported, &p.singleToDoublePrecisionPerfRatio}) {
    *has = 1;
  }
  // Only GPUs from gfx9 on have the hardware that a barrier across a grid needs.
  p.cooperativeLaunch = p.cooperativeMultiDeviceLaunch = g.major >= 9;
  std::memset(&p.arch, 0xff, sizeof p.arch);
  p.arch.hasDynamicParallelism = p.arch.hasSurfaceFuncs = 0;
  return p;
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  return answer(properties, properties_of(device));
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  const hipDeviceProp_t p = properties_of(device);
  switch (attribute) {
#define ATTRIBUTE(name, field)   \
  case hipDeviceAttribute##name: \
    return answer(value, std::min<size_t>(field, INT_MAX));
#include "attributes.def"
#undef ATTRIBUTE
    default:
      return fail(hipErrorInvalidValue);
  }
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  if (hipError_t error = answer(major, gpu().major)) return error;
  return answer(minor, gpu().minor);
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  if (!name || length <= 0) return fail(hipErrorInvalidValue);
  std::snprintf(name, length, "%s", gpu().title.c_str());
  return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return is_device(device) ? answer(uuid, properties_of(device).uuid) : fail(hipErrorInvalidDevice);
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return is_device(device) ? answer(bytes, gpu().memory_bytes) : fail(hipErrorInvalidDevice);
}

hipError_t hipDeviceGetPCIBusId(char* text, int length, int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  if (!text || length <= 0) return fail(hipErrorInvalidValue);
  std::snprintf(text, length, "0000:%02x:00.0", properties_of(device).pciBusID);
  return hipSuccess;
}

hipError_t hipDeviceGetByPCIBusId(int* device, const char* text) {
  unsigned bus;
  if (!text || std::sscanf(text, "%*x:%x", &bus) != 1) return fail(hipErrorInvalidValue);
  return is_device(bus - 1) ? answer(device, bus - 1) : fail(hipErrorInvalidDevice);
}
