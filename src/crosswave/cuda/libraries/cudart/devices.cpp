// The calls about devices that CUDA 12 added or changed.

namespace nv {

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cwDeviceProp properties;
  cwDeviceAttr hips;
  int answer = 0;
  switch (attribute) {
    case cudaDevAttrMemSyncDomainCount:
      answer = 1;
      break;
    case cudaDevAttrNumaId:
    case cudaDevAttrHostNumaId:
      answer = -1;
      break;
    case cudaDevAttrIpcEventSupport:
    case cudaDevAttrHostMemoryPoolsSupported:
    case cudaDevAttrOnlyPartialHostNativeAtomicSupported:
    case cudaDevAttrNumaConfig:
    case cudaDevAttrMpsEnabled:
    case cudaDevAttrD3D12CigSupported:
    case cudaDevAttrVulkanCigSupported:
    case cudaDevAttrHostNumaMemoryPoolsSupported:
    case cudaDevAttrHostNumaMultinodeIpcSupported:
      break;
    default:
      if (auto error = convert(attribute, hips)) return error;
      return result(cwDeviceGetAttribute(value, hips, device));
  }
  if (auto error = result(cwGetDeviceProperties(value ? &properties : nullptr, device)))
    return error;
  *value = attribute == cudaDevAttrIpcEventSupport ? properties.ipcEventSupported : answer;
  return cudaSuccess;
}

// The symbol from before CUDA 12, which ctypes finds under this name. Its struct was shorter.
CW_API cudaError_t cudaGetDeviceProperties(void* properties, int device) {
  cudaDeviceProp whole;
  if (auto error = cudaGetDeviceProperties_v2(properties ? &whole : nullptr, device)) return error;
  memcpy(properties, &whole, offsetof(cudaDeviceProp, hostRegisterSupported));
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties_13(cudaDeviceProp_13* properties, int device) {
  cwDeviceProp hips;
  if (auto error = result(cwGetDeviceProperties(properties ? &hips : nullptr, device)))
    return error;
  *properties = {};
  if (auto error = convert(hips, *properties)) return error;
  properties->deviceNumaId = properties->hostNumaId = -1;
  return cudaSuccess;
}

// Only the memory can tell two devices apart. The rest of the wish may never have been written.
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  cwDeviceProp hips = {};
  if (wanted) hips.totalGlobalMem = wanted->totalGlobalMem;
  return result(cwChooseDevice(device, wanted ? &hips : nullptr));
}

// It leaves the thread's device as it was.
cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  int before;
  if (flags & ~cudaInitDeviceFlagsAreValid) return invalid();
  if (auto error = cudaGetDevice(&before)) return error;
  if (auto error = result(hipSetDevice(device))) return error;
  const cudaError_t status = flags ? cudaSetDeviceFlags(device_flags) : cudaSuccess;
  if (auto error = result(hipSetDevice(before))) return error;
  return status;
}

}  // namespace nv
