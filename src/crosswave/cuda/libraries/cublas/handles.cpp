// Versions, statuses, and the settings of a handle that hipBLAS does not keep.
#include "../maths/blas.h"

namespace nv {

Status cublasGetVersion_v2(cublasHandle_t, int* version) { return report(version, CUBLAS_VERSION); }
size_t cublasGetCudartVersion() { return CW_CUDA_VERSION; }
const char* cublasGetStatusName(Status status) { return status_name(status); }
const char* cublasGetStatusString(Status status) { return status_name(status); }

Status cublasGetProperty(libraryPropertyType type, int* value) {
  return report_property(type, value, CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH);
}

static Status keep(cublasHandle_t handle, int key, int value, bool is_valid) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!is_valid) return invalid();
  return cw_keep_hint((size_t)handle, key, &value, sizeof value) ? CUBLAS_STATUS_ALLOC_FAILED
                                                                 : Status();
}

// Each starts as zero.
static Status recall(cublasHandle_t handle, int key, void* place) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!place) return invalid();
  memset(place, 0, sizeof(int));
  cw_recall_hint((size_t)handle, key, place, sizeof(int));
  return Status();
}

// The modes allow less precision, or ask for what is usual here, so they are only remembered.
Status cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  const unsigned choice = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  return keep(handle, cw_math_mode_hint, mode, choice <= CUBLAS_FP32_EMULATED_BF16X9_MATH);
}

Status cublasSetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy) {
  return keep(handle, cw_emulation_hint, strategy,
              unsigned(strategy) <= CUBLAS_EMULATION_STRATEGY_EAGER);
}

Status cublasSetSmCountTarget(cublasHandle_t handle, int count) {
  return keep(handle, cw_multiprocessors_hint, count, count >= 0);
}

Status cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return recall(handle, cw_math_mode_hint, mode);
}

Status cublasGetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy) {
  return recall(handle, cw_emulation_hint, strategy);
}

Status cublasGetSmCountTarget(cublasHandle_t handle, int* count) {
  return recall(handle, cw_multiprocessors_hint, count);
}

Status cublasDestroy_v2(cublasHandle_t handle) {
  if (Status error = destroy_light_handle(handle)) return error;
  cw_forget_hint((size_t)handle, cw_emulation_hint);
  cw_forget_hint((size_t)handle, cw_multiprocessors_hint);
  return result(cwblasDestroy(handle));
}

}  // namespace nv
