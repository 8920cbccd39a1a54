// A product as the program describes it, and then in the terms that hipBLASLt takes. The sources
// of its release in ROCm 6.3 show what those are.
#pragma once

#include "descriptor.h"

namespace nv {

// Of the types that hipBLASLt multiplies.
static size_t element_bytes(long type) {
  if (type == CUDA_R_64F) return 8;
  if (type == CUDA_R_32F || type == CUDA_R_32I) return 4;
  return type == CUDA_R_16F || type == CUDA_R_16BF ? 2 : 1;
}

static bool is_fp8(long type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

// The compiler's own conversion would need a library that not every link has.
static float widen_half(uint16_t half) {
  const uint32_t size = half & 0x7fff;
  const float value = size < 0x400    ? size * 0x1p-24f
                      : size < 0x7c00 ? bits<float>((size << 13) + (112 << 23))
                                      : bits<float>(size << 13 | 0x7f800000);
  return half >> 15 ? -value : value;
}

// Alpha or beta, on the host.
struct Factor {
  Status read(const void* place, long type, bool is_on_device, hipStream_t stream) {
    const size_t size = type == CUDA_C_64F ? 16 : type == CUDA_C_32F ? 8 : element_bytes(type);
    if (!place) return invalid();
    if (!is_on_device) {
      memcpy(bytes, place, size);
    } else if (hipMemcpyAsync(bytes, place, size, hipMemcpyDefault, stream) ||
               hipStreamSynchronize(stream)) {
      return CUBLAS_STATUS_EXECUTION_FAILED;
    }
    if (type == CUDA_R_16F) {
      const float wide = widen_half(bytes[0] | bytes[1] << 8);
      memcpy(bytes, &wide, sizeof wide);
    }
    return Status();
  }

  bool is_zero(long type) const {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !(type == CUDA_R_64F ? word << 1 : type == CUDA_R_32I ? word : word << 33);
  }

  alignas(16) unsigned char bytes[16] = {};
};

// Copies of the program's descriptors.
struct Product {
  Status take(cublasLtMatmulDesc_t settings, cublasLtMatrixLayout_t of_a,
              cublasLtMatrixLayout_t of_b, cublasLtMatrixLayout_t of_c,
              cublasLtMatrixLayout_t of_d) {
    if (!settings || !of_a || !of_b || !of_d) return invalid();
    how = *settings, a = *of_a, b = *of_b, c = *(of_c ?: of_d), d = *of_d;
    scale_type = get(CUBLASLT_MATMUL_DESC_SCALE_TYPE);
    pointer_mode = get(CUBLASLT_MATMUL_DESC_POINTER_MODE);
    compute_halves_in_floats();
    put(CUBLASLT_MATMUL_DESC_POINTER_MODE, has_alpha_vector()
                                               ? CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST
                                               : CUBLASLT_POINTER_MODE_HOST);
    if (has_alpha_vector() && scale_type == CUDA_R_16F) return kUnsupported;
    // hipBLASLt wants C to have D's type, where cuBLASLt has 16 bits for C and for the bias.
    if ((drops_c = is_fp8(type_of(d)) && type_of(c) != type_of(d))) {
      if (get(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE) == kNoType) {
        put(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, type_of(c));
      }
      c = d;
    }
    // It has no strides for these two, so each matrix of the batch gets a call.
    if (get(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE) ||
        get(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE)) {
      calls = Layout::value(&d, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
      for (cublasLtMatrixLayoutOpaque_t* layout : (cublasLtMatrixLayout_t[]){&a, &b, &c, &d}) {
        if (Layout::value(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) != calls) return invalid();
        Layout::put(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
      }
      if (calls > 1 && get(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER)) return kUnsupported;
    }
    return Status();
  }

  long get(cublasLtMatmulDescAttributes_t name) const { return Matmul::value(&how, name); }
  void put(cublasLtMatmulDescAttributes_t name, long value) { Matmul::put(&how, name, value); }

  static long type_of(const cublasLtMatrixLayoutOpaque_t& layout) {
    return Layout::value(&layout, CUBLASLT_MATRIX_LAYOUT_TYPE);
  }
  static long stride_bytes(const cublasLtMatrixLayoutOpaque_t& layout) {
    return Layout::value(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) *
           element_bytes(type_of(layout));
  }

  bool has_alpha_vector() const { return pointer_mode > CUBLASLT_POINTER_MODE_DEVICE; }

  void compute_halves_in_floats() {
    const long compute = get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
    if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) {
      put(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLAS_COMPUTE_32F);
    }
    if (scale_type == CUDA_R_16F) put(CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_32F);
  }

  // Moves the bias and the auxiliary matrix on to those of the next call.
  void advance() {
    const long result = type_of(d);
    const bool widens_fp8 = is_fp8(type_of(a)) && result == CUDA_R_32F;
    advance(CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE,
            CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, widens_fp8 ? long(CUDA_R_16BF) : result);
    advance(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER,
            CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE,
            CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, result);
  }

  void advance(cublasLtMatmulDescAttributes_t pointer, cublasLtMatmulDescAttributes_t stride,
               cublasLtMatmulDescAttributes_t type, long usual_type) {
    const size_t size = element_bytes(get(type) == kNoType ? usual_type : get(type));
    if (get(pointer)) put(pointer, get(pointer) + get(stride) * size);
  }

  cublasLtMatmulDescOpaque_t how;
  cublasLtMatrixLayoutOpaque_t a, b, c, d;
  long scale_type, pointer_mode, calls = 1;
  bool drops_c;
};

}  // namespace nv
