// How many clusters fit. A cluster is one block here, as before capability 9.0.

namespace nv {

static cudaError_t resident_blocks(int* blocks, const void* kernel, const cudaLaunchConfig_t* c) {
  if (!blocks || !c || (c->numAttrs && !c->attrs)) return invalid();
  const int threads = c->blockDim.x * c->blockDim.y * c->blockDim.z;
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads,
                                                       c->dynamicSmemBytes);
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                           const cudaLaunchConfig_t* config) {
  int blocks, device, units;
  if (auto error = resident_blocks(clusters ? &blocks : nullptr, kernel, config)) return error;
  for (unsigned index = 0; index < config->numAttrs; index++) {
    const auto& size = config->attrs[index].val.clusterDim;
    if (config->attrs[index].id == cudaLaunchAttributeClusterDimension &&
        (size.x | size.y | size.z) > 1) {
      return result(cudaErrorInvalidClusterSize);
    }
  }
  if (auto error = cudaGetDevice(&device)) return error;
  if (auto error = cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, device))
    return error;
  *clusters = blocks * units;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* kernel,
                                                 const cudaLaunchConfig_t* config) {
  if (auto error = resident_blocks(size, kernel, config)) return error;
  *size = *size > 0;
  return cudaSuccess;
}

}  // namespace nv
