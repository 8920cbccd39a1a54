// Launches: what <<< >>> becomes, and the calls that a program makes itself.

namespace nv {

// HIP only keeps the stream here, so it comes back as it was given.
CW_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                            cudaStream_t stream) {
  return result(__hipPushCallConfiguration(grid, block, shared_bytes, (hipStream_t)stream));
}

CW_API cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                              void* stream) {
  return result(__hipPopCallConfiguration(grid, block, shared_bytes, (hipStream_t*)stream));
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  if (auto error = refresh_textures(hip_stream(stream))) return error;
  return result(cwLaunchKernel(kernel, grid, block, arguments, shared_bytes, hip_stream(stream)));
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  if (auto error = refresh_textures(hip_stream(stream))) return error;
  return result(
      cwLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, hip_stream(stream)));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  if (auto error = refresh_textures(hip_stream(stream))) return error;
  return result(hipGraphLaunch((hipGraphExec_t)graph, hip_stream(stream)));
}

// nvcc's stubs launch through a handle, which here is the stub itself.
CW_API cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  if (!kernel || !stub) return invalid();
  *kernel = (cudaKernel_t)stub;
  return cudaSuccess;
}

CW_API cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                      size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

CW_API cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block,
                                           void** arguments, size_t shared_bytes,
                                           cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, or_per_thread(stream));
}

// These only tune the launch, or let it signal sooner than it must.
static bool is_preference(cudaLaunchAttributeID id) {
  return id == cudaLaunchAttributeMemSyncDomain || id == cudaLaunchAttributeMemSyncDomainMap ||
         id == cudaLaunchAttributePreferredClusterDimension ||
         id == cudaLaunchAttributeNvlinkUtilCentricScheduling ||
         id == cudaLaunchAttributePreferredSharedMemoryCarveout ||
         id == cudaLaunchAttributeLaunchCompletionEvent;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  if (!config || (config->numAttrs && !config->attrs)) return invalid();
  const Array<cwLaunchAttribute> attributes(config->numAttrs);
  if (!attributes.data) return result(cudaErrorMemoryAllocation);
  cudaEvent_t completion = nullptr;
  for (size_t at = 0; at < attributes.length; at++) {
    const cudaLaunchAttribute& from = config->attrs[at];
    cwLaunchAttribute& to = attributes.data[at];
    if (from.id == cudaLaunchAttributeLaunchCompletionEvent) {
      completion = from.val.launchCompletionEvent.event;
    }
    if (is_preference(from.id)) continue;
    if (auto error = convert(from.id, to.id)) return error;
    if (auto error = convert_attribute(from.id, from.val, to.val)) return error;
  }
  const cwLaunchConfig_t hips = {config->gridDim,          config->blockDim,
                                 config->dynamicSmemBytes, hip_stream(config->stream),
                                 attributes.data,          config->numAttrs};
  if (auto error = refresh_textures(hips.stream)) return error;
  if (auto error = result(cwLaunchKernelExC(&hips, kernel, arguments))) return error;
  return completion ? cudaEventRecord(completion, config->stream) : cudaSuccess;
}

CW_API cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t* config, const void* kernel,
                                            void** arguments) {
  if (!config) return invalid();
  cudaLaunchConfig_t own = *config;
  own.stream = or_per_thread(own.stream);
  return cudaLaunchKernelExC(&own, kernel, arguments);
}

}  // namespace nv
