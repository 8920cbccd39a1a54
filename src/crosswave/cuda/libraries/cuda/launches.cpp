// Launching a module's kernels.
namespace nv {

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared_bytes, CUstream stream,
                        void** arguments, void** extra) {
  PackedArguments packed;
  if (auto error = packed.read(extra)) return error;
  return result(hipModuleLaunchKernel(hip_handle(function), grid_x, grid_y, grid_z, x, y, z,
                                      shared_bytes, hip_stream(stream), arguments,
                                      packed.for_hip()));
}

// A kernel that may overlap the one before it, or signal early, is also right if it does not.
CUresult cuLaunchKernelEx(const CUlaunchConfig* c, CUfunction function, void** arguments,
                          void** extra) {
  if (!c || (c->numAttrs && !c->attrs)) return invalid();
  bool is_cooperative = false;
  CUevent signals[2] = {};
  for (unsigned index = 0; index < c->numAttrs; index++) {
    const CUlaunchAttributeID id = c->attrs[index].id;
    const CUlaunchAttributeValue& value = c->attrs[index].value;
    if (unsigned(id) > CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING) return invalid();
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) is_cooperative = value.cooperative;
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) signals[0] = value.programmaticEvent.event;
    if (id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) {
      signals[1] = value.launchCompletionEvent.event;
    }
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
        (value.clusterDim.x | value.clusterDim.y | value.clusterDim.z) > 1) {
      return unsupported("cuLaunchKernelEx", "a cluster of blocks",
                         "share data through global memory, in a cooperative launch");
    }
    if (id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE &&
        value.deviceUpdatableKernelNode.deviceUpdatable) {
      return unsupported("cuLaunchKernelEx", "a node that a kernel updates",
                         "update it from the host, with cuGraphExecKernelNodeSetParams");
    }
  }
  if (is_cooperative && extra) {
    return unsupported("cuLaunchKernelEx", "a cooperative launch with packed arguments",
                       "pass their addresses in kernelParams");
  }
  CUresult outcome =
      is_cooperative ? cuLaunchCooperativeKernel(function, c->gridDimX, c->gridDimY, c->gridDimZ,
                                                 c->blockDimX, c->blockDimY, c->blockDimZ,
                                                 c->sharedMemBytes, c->hStream, arguments)
                     : cuLaunchKernel(function, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX,
                                      c->blockDimY, c->blockDimZ, c->sharedMemBytes, c->hStream,
                                      arguments, extra);
  for (CUevent signal : signals) {
    if (signal && !outcome) outcome = cuEventRecord(signal, c->hStream);
  }
  return outcome;
}

CW_API CUresult cuLaunchKernelEx_ptsz(const CUlaunchConfig* config, CUfunction function,
                                      void** arguments, void** extra) {
  if (!config) return invalid();
  CUlaunchConfig own = *config;
  if (!own.hStream) own.hStream = CU_STREAM_PER_THREAD;
  return cuLaunchKernelEx(&own, function, arguments, extra);
}

}  // namespace nv
