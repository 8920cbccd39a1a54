// What a cublasLtMatmulAlgo_t holds here.
#pragma once

namespace nv {

struct Algorithm {
  explicit Algorithm(int id = 0) : settings{id, 0, 1}, workspace_bytes(0), is_hips(false) {}

  // None for a name that is no attribute.
  static size_t size_of(unsigned name) {
    if (name > CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID) return 0;
    return name < CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID ? 4 : 2;
  }
  void* setting(unsigned name) {
    return size_of(name) == 4 ? (void*)(settings + name)
                              : shapes + (name - CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID);
  }

  hipblasLtMatmulAlgo_t hip = {};
  // cuBLASLt's attributes, by their numbers. They are only kept, to be read back.
  int32_t settings[7];
  uint16_t shapes[2] = {};
  uint64_t workspace_bytes : 63, is_hips : 1;
};

}  // namespace nv
