// What cuBLAS and cuBLASLt share.
#pragma once

#include "version.h"

namespace nv {

static const char* status_name(Status status) { return name_of(status) ?: "<unknown>"; }

// cuBLAS's other types allow less precision, or ask for what is usual here. AMD refuses them.
Status convert(const cublasComputeType_t& from, hipblasComputeType_t& to) {
  switch (from) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return to = HIPBLAS_COMPUTE_16F, Status();
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return to = HIPBLAS_COMPUTE_32F, Status();
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return to = HIPBLAS_COMPUTE_64F, Status();
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return to = HIPBLAS_COMPUTE_32I, Status();
  }
  return invalid();
}

// For a call that waits for its stream, which would spoil a capture.
static Status require_not_capturing(hipStream_t stream, const char* call) {
  hipStreamCaptureStatus capture;
  if (hipStreamIsCapturing(stream, &capture)) return CUBLAS_STATUS_EXECUTION_FAILED;
  return capture ? unsupported(call, "capture in a graph", "make the call outside the graph")
                 : Status();
}

// hipBLASLt's handle for one of cuBLASLt's, or for one of cuBLAS's, which cuBLASLt takes too. It
// has its own destructor, as libcublas must not need hipBLASLt.
struct LightHandle {
  void* hip;
  hipblasStatus_t (*destroy)(void*);
};

static LightHandle light_handle_of(const void* owner) {
  LightHandle found = {};
  cw_recall_hint((size_t)owner, cw_light_handle_hint, &found, sizeof found);
  return found;
}

static Status destroy_light_handle(const void* owner) {
  const LightHandle found = light_handle_of(owner);
  cw_forget_hint((size_t)owner, cw_light_handle_hint);
  return found.hip ? result(found.destroy(found.hip)) : Status();
}

}  // namespace nv
