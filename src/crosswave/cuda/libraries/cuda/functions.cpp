// A kernel's attributes, and how many of its blocks fit.
namespace nv {

static CUresult hip_attribute(int* value, hipDeviceAttribute_t attribute) {
  int device;
  if (auto error = result(hipGetDevice(&device))) return error;
  return result(hipDeviceGetAttribute(value, attribute, device));
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  const bool is_of_clusters =
      attribute >= CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET && attribute < CU_FUNC_ATTRIBUTE_MAX;
  hipFunction_attribute asked = HIP_FUNC_ATTRIBUTE_NUM_REGS;
  if (auto error = is_of_clusters ? CUDA_SUCCESS : convert(attribute, asked)) return error;
  if (auto error = result(hipFuncGetAttribute(value, asked, hip_handle(function)))) return error;
  if (is_of_clusters) *value = 0;
  if (attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION || attribute == CU_FUNC_ATTRIBUTE_BINARY_VERSION) {
    *value = 10 * CW_CAPABILITY_MAJOR + CW_CAPABILITY_MINOR;
  }
  return CUDA_SUCCESS;
}

// AMD's runtime takes no settings for a module's kernel, to which all shared memory is open.
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  int fixed;
  if (auto error = cuFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function)) {
    return error;
  }
  const bool is_size = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  const bool is_share = attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
  if (!is_size && (!is_share || value < -1 || value > 100)) return invalid();
  if (!is_emulated()) {
    return is_size ? result(cw_mends::allow_dynamic_bytes(function, fixed, &value)) : CUDA_SUCCESS;
  }
  return result(hipFuncSetAttribute(function,
                                    is_size ? hipFuncAttributeMaxDynamicSharedMemorySize
                                            : hipFuncAttributePreferredSharedMemoryCarveout,
                                    value));
}

static CUresult check_setting(CUfunction function, unsigned value, unsigned largest) {
  int unused;
  if (value > largest) return invalid();
  return cuFuncGetAttribute(&unused, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return check_setting(function, config, CU_FUNC_CACHE_PREFER_EQUAL);
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return check_setting(function, config, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

// Per compute unit, to agree with the device's count of multiprocessors.
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                              int block_size, size_t shared_bytes,
                                                              unsigned flags) {
  int gfx_major;
  if (auto error = hip_attribute(&gfx_major, hipDeviceAttributeComputeCapabilityMajor)) {
    return error;
  }
  const CUresult outcome = result(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      blocks, hip_handle(function), block_size, shared_bytes, flags));
  if (!outcome && *blocks > 1) *blocks /= cw_units_per_multiprocessor(gfx_major);
  return outcome;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                     int block_size, size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size,
                                                              shared_bytes, 0);
}

// A cluster is one block here, as before capability 9.0.
CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* c) {
  CUdevice device;
  int multiprocessors;
  if (!clusters || !c || (c->numAttrs && !c->attrs)) return invalid();
  for (unsigned index = 0; index < c->numAttrs; index++) {
    const auto& size = c->attrs[index].value.clusterDim;
    if (c->attrs[index].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
        (size.x | size.y | size.z) > 1) {
      return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    }
  }
  CUresult outcome = cuOccupancyMaxActiveBlocksPerMultiprocessor(
      clusters, function, c->blockDimX * c->blockDimY * c->blockDimZ, c->sharedMemBytes);
  if (!outcome) outcome = cuCtxGetDevice(&device);
  if (outcome) return outcome;
  outcome =
      cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  if (!outcome) *clusters *= multiprocessors;
  return outcome;
}

CUresult cuOccupancyMaxPotentialClusterSize(int* size, CUfunction function,
                                            const CUlaunchConfig* c) {
  int blocks;
  if (!size || !c) return invalid();
  const CUresult outcome = cuOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, function, c->blockDimX * c->blockDimY * c->blockDimZ, c->sharedMemBytes);
  if (!outcome) *size = blocks > 0;
  return outcome;
}

// The most that each block may have while `blocks` of them still fit on a compute unit.
CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction function, int blocks,
                                                 int block_size) {
  int most, fitting;
  if (!bytes || blocks <= 0) return invalid();
  CUresult outcome =
      cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
  *bytes = 0;
  for (size_t too_many = outcome ? 0 : size_t(most) + 1; !outcome && too_many - *bytes > 1;) {
    const size_t middle = (*bytes + too_many) / 2;
    outcome = cuOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, function, block_size, middle);
    if (!outcome) (fitting >= blocks ? *bytes : too_many) = middle;
  }
  return outcome;
}

// HIP's own has no callback for the size of the shared memory.
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size,
                                                   CUfunction function,
                                                   CUoccupancyB2DSize shared_size,
                                                   size_t shared_bytes, int limit, unsigned flags) {
  int size, wave, multiprocessors, best_blocks = 0;
  if (!grid_size || !block_size || limit < 0) return invalid();
  CUresult outcome = cuFuncGetAttribute(&size, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  if (!outcome) outcome = hip_attribute(&wave, hipDeviceAttributeWarpSize);
  if (!outcome) outcome = hip_attribute(&multiprocessors, hipDeviceAttributeMultiprocessorCount);
  if (outcome) return outcome;
  if (limit && limit < size) size = limit;
  for (*block_size = 0; size > 0; size = (size - 1) / wave * wave) {
    int blocks = 0;
    outcome = result(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &blocks, hip_handle(function), size, shared_size ? shared_size(size) : shared_bytes,
        flags));
    if (outcome) return outcome;
    if (blocks * size <= best_blocks * *block_size) continue;
    best_blocks = blocks;
    *block_size = size;
  }
  *grid_size = best_blocks * multiprocessors;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_size, size_t shared_bytes,
                                          int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, function, shared_size,
                                                   shared_bytes, limit, 0);
}

}  // namespace nv
