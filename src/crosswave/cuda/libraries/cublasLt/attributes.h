// cuBLASLt's descriptors are plain memory, which programs may own. Each holds the values of its
// table's attributes, one after another. hipBLASLt's are made from them for each call.
#pragma once

#include "../maths/blas.h"

namespace nv {

enum Use {
  kAtCreation,  // hipBLASLt takes it as it makes a descriptor.
  kPassed,      // hipBLASLt is given it, unless it has its first value.
  kKept,        // It changes no result, or products.h makes up for it.
};

struct Attribute {
  int name;
  size_t size;
  Use use;
  long first;
  Status (*recode)(long& value);  // To AMD's number, if it is an enum.
};

template <class Cuda, class Hip>
Status recode(long& value) {
  Hip hip;
  if (Status error = convert(Cuda(value), hip)) return error;
  value = hip;
  return Status();
}

static Status recode_epilogue(long& value) {
  // cuBLASLt leaves a bit for each element, where hipBLASLt would write the whole element.
  if (value == CUBLASLT_EPILOGUE_RELU_AUX || value == CUBLASLT_EPILOGUE_RELU_AUX_BIAS ||
      value == CUBLASLT_EPILOGUE_DRELU || value == CUBLASLT_EPILOGUE_DRELU_BGRAD) {
    return unsupported("cublasLtMatmul", "ReLU's bit mask",
                       "take the mask from the result's signs");
  }
  return recode<cublasLtEpilogue_t, hipblasLtEpilogue_t>(value);
}

constexpr auto kType = recode<cudaDataType, hipDataType>;
constexpr auto kOperation = recode<cublasOperation_t, hipblasOperation_t>;
constexpr auto kPointerMode = recode<cublasLtPointerMode_t, hipblasLtPointerMode_t>;
constexpr long kNoType = 0xffffffff;

static Status recode_product_mode(long& value) {
  if (value == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO) {
    value = CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
  }
  return kPointerMode(value);
}

// The sizes and the first values are those of cuBLASLt's manual.
#define ROW(name, size, use, first, recode) \
  {CUBLASLT_MATRIX_LAYOUT_##name, size, use, first, recode}
constexpr Attribute kLayout[] = {
    ROW(TYPE, 4, kAtCreation, kNoType, kType),
    ROW(ROWS, 8, kAtCreation, 0, nullptr),
    ROW(COLS, 8, kAtCreation, 0, nullptr),
    ROW(LD, 8, kAtCreation, 0, nullptr),
    ROW(ORDER, 4, kPassed, CUBLASLT_ORDER_COL, (recode<cublasLtOrder_t, hipblasLtOrder_t>)),
    ROW(BATCH_COUNT, 4, kPassed, 1, nullptr),
    ROW(STRIDED_BATCH_OFFSET, 8, kPassed, 0, nullptr),
    ROW(PLANE_OFFSET, 8, kPassed, 0, nullptr),
    ROW(BATCH_MODE, 4, kPassed, CUBLASLT_BATCH_MODE_STRIDED, nullptr),
};
#undef ROW

#define ROW(name, size, use, first, recode) {CUBLASLT_MATMUL_DESC_##name, size, use, first, recode}
#define NUMBER(name, size) ROW(name, size, kPassed, 0, nullptr)
constexpr Attribute kMatmul[] = {
    ROW(COMPUTE_TYPE, 4, kAtCreation, kNoType, (recode<cublasComputeType_t, hipblasComputeType_t>)),
    ROW(SCALE_TYPE, 4, kAtCreation, kNoType, kType),
    ROW(POINTER_MODE, 4, kPassed, CUBLASLT_POINTER_MODE_HOST, recode_product_mode),
    ROW(TRANSA, 4, kPassed, CUBLAS_OP_N, kOperation),
    ROW(TRANSB, 4, kPassed, CUBLAS_OP_N, kOperation),
    ROW(TRANSC, 4, kPassed, CUBLAS_OP_N, kOperation),
    ROW(FILL_MODE, 4, kPassed, CUBLAS_FILL_MODE_FULL, nullptr),
    ROW(EPILOGUE, 4, kPassed, CUBLASLT_EPILOGUE_DEFAULT, recode_epilogue),
    ROW(BIAS_DATA_TYPE, 4, kPassed, kNoType, kType),
    ROW(EPILOGUE_AUX_DATA_TYPE, 4, kPassed, kNoType, kType),
    ROW(SM_COUNT_TARGET, 4, kKept, 0, nullptr),
    ROW(FAST_ACCUM, 1, kKept, 0, nullptr),
    NUMBER(BIAS_POINTER, 8),
    ROW(BIAS_BATCH_STRIDE, 8, kKept, 0, nullptr),
    NUMBER(EPILOGUE_AUX_POINTER, 8),
    NUMBER(EPILOGUE_AUX_LD, 8),
    NUMBER(EPILOGUE_AUX_BATCH_STRIDE, 8),
    ROW(ALPHA_VECTOR_BATCH_STRIDE, 8, kKept, 0, nullptr),
    NUMBER(A_SCALE_POINTER, 8),
    NUMBER(B_SCALE_POINTER, 8),
    NUMBER(C_SCALE_POINTER, 8),
    NUMBER(D_SCALE_POINTER, 8),
    NUMBER(D_OUT_SCALE_POINTER, 8),
    NUMBER(AMAX_D_POINTER, 8),
    NUMBER(EPILOGUE_AUX_SCALE_POINTER, 8),
    NUMBER(EPILOGUE_AUX_AMAX_POINTER, 8),
    NUMBER(ATOMIC_SYNC_NUM_CHUNKS_D_ROWS, 4),
    NUMBER(ATOMIC_SYNC_NUM_CHUNKS_D_COLS, 4),
    NUMBER(ATOMIC_SYNC_IN_COUNTERS_POINTER, 8),
    NUMBER(ATOMIC_SYNC_OUT_COUNTERS_POINTER, 8),
    // Where hipBLASLt has the modes at all, it has them under the same numbers.
    NUMBER(A_SCALE_MODE, 4),
    NUMBER(B_SCALE_MODE, 4),
    NUMBER(C_SCALE_MODE, 4),
    NUMBER(D_SCALE_MODE, 4),
    NUMBER(D_OUT_SCALE_MODE, 4),
    NUMBER(EPILOGUE_AUX_SCALE_MODE, 4),
};
#undef NUMBER
#undef ROW

constexpr Attribute kTransform[] = {
    {CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, 4, kAtCreation, kNoType, kType},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, 4, kPassed, CUBLASLT_POINTER_MODE_HOST,
     kPointerMode},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, 4, kPassed, CUBLAS_OP_N, kOperation},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, 4, kPassed, CUBLAS_OP_N, kOperation},
};

constexpr Attribute kPreference[] = {
    {CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 8, kPassed, 0, nullptr},
    {CUBLASLT_MATMUL_PREF_SEARCH_MODE, 4, kKept, CUBLASLT_SEARCH_BEST_FIT, nullptr},
    {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, 4, kKept, CUBLASLT_REDUCTION_SCHEME_MASK, nullptr},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 4, kKept, 256, nullptr},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 4, kKept, 256, nullptr},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 4, kKept, 256, nullptr},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 4, kKept, 256, nullptr},
    {CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, 4, kKept, 0, nullptr},
    {CUBLASLT_MATMUL_PREF_IMPL_MASK, 8, kKept, -1, nullptr},
};

}  // namespace nv
