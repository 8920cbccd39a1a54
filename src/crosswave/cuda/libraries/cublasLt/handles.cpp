// Versions, statuses and handles.
namespace nv {

size_t cublasLtGetVersion() {
  return CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH;
}
size_t cublasLtGetCudartVersion() { return CW_CUDA_VERSION; }
const char* cublasLtGetStatusName(Status status) { return status_name(status); }
const char* cublasLtGetStatusString(Status status) { return status_name(status); }

Status cublasLtGetProperty(libraryPropertyType type, int* value) {
  return report_property(type, value, CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH);
}

// Without an owner, the new handle is its own.
static Status create_handle(const void* owner, hipblasLtHandle_t& hip) {
  if (Status error = result(hipblasLtCreate(&hip))) return error;
  const LightHandle made = {hip, hipblasLtDestroy};
  if (!cw_keep_hint((size_t)(owner ?: hip), cw_light_handle_hint, &made, sizeof made))
    return Status();
  hipblasLtDestroy(hip);
  return CUBLAS_STATUS_ALLOC_FAILED;
}

// One that cublasLtCreate did not make is cuBLAS's.
static Status find_handle(cublasLtHandle_t handle, hipblasLtHandle_t& hip) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  return (hip = light_handle_of(handle).hip) ? Status() : create_handle(handle, hip);
}

Status cublasLtCreate(cublasLtHandle_t* handle) {
  return handle ? create_handle(nullptr, *(hipblasLtHandle_t*)handle) : invalid();
}

Status cublasLtDestroy(cublasLtHandle_t handle) {
  return handle ? destroy_light_handle(handle) : CUBLAS_STATUS_NOT_INITIALIZED;
}

}  // namespace nv
