// hipBLASLt's descriptors. A program sets and gets their fields as bytes.
#pragma once

#include "../batch.h"
#include "../product.h"

#include <hipblaslt/hipblaslt.h>

namespace adapter {

struct Layout {
  // After the operation, with the name that messages give it.
  View view(const char* name, const void* data, Operation operation = HIPBLAS_OP_N) const;

  hipDataType type;
  uint64_t rows, columns;
  int64_t ld, stride = 0;
  int32_t count = 1, order = HIPBLASLT_ORDER_COL;
};

// hipBLASLt's numbers for what older headers lack.
constexpr int kAmaxPointer = 14, kAuxType = 22, kAScaleMode = 31, kBScaleMode = 32;
constexpr int kOneScale = 0, kOuterScales = 3, kAlphaVector = 4;

struct Matmul {
  hipblasComputeType_t compute;
  hipDataType scalars;
  Operation op_a = HIPBLAS_OP_N, op_b = HIPBLAS_OP_N;
  uint32_t epilogue = HIPBLASLT_EPILOGUE_DEFAULT;
  int32_t pointer_mode = HIPBLASLT_POINTER_MODE_HOST;
  void *bias = nullptr, *aux = nullptr;
  int32_t bias_type = -1, aux_type = -1;  // They follow from the result's, unless they are set.
  int64_t aux_ld = 0, aux_stride = 0;
  float *a_scale = nullptr, *b_scale = nullptr, *c_scale = nullptr, *d_scale = nullptr;
  float *aux_scale = nullptr, *largest = nullptr;
  int32_t a_scale_mode = kOneScale, b_scale_mode = kOneScale;
};

struct Transform {
  hipDataType scalars;
  Operation op_a = HIPBLAS_OP_N, op_b = HIPBLAS_OP_N;
  int32_t pointer_mode = HIPBLASLT_POINTER_MODE_HOST;
};

struct Preference {
  uint32_t search_mode = 0;
  uint64_t workspace_bytes = 0;
};

}  // namespace adapter
