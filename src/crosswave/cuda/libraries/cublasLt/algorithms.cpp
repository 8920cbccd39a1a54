// The calls with which a program makes or tunes an algorithm itself. There is one such algorithm,
// which leaves the choice to hipBLASLt.
namespace nv {

static Status give(long value, size_t bytes, void* place, size_t size, size_t* written) {
  if (size ? !place || size < bytes : !written) return invalid();
  if (written) *written = bytes;
  if (size) memcpy(place, &value, bytes);
  return Status();
}

Status cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t, cudaDataType_t,
                                cudaDataType_t, cudaDataType_t, cudaDataType_t, cudaDataType_t,
                                int wanted, int* ids, int* count) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (wanted < 1 || !ids || !count) return invalid();
  return *ids = 0, *count = 1, Status();
}

// Programs name algorithms that they once measured on NVIDIA's GPUs, so any number will do.
Status cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t, cudaDataType_t,
                              cudaDataType_t, cudaDataType_t, cudaDataType_t, cudaDataType_t,
                              int id, cublasLtMatmulAlgo_t* made) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!made || id < 0) return invalid();
  return copy_bits(Algorithm(id), *made), Status();
}

Status cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* memory,
                                            cublasLtMatmulAlgoConfigAttributes_t name,
                                            const void* place, size_t size) {
  const size_t bytes = Algorithm::size_of(name);
  if (!memory || !place || !bytes || size != bytes || name == CUBLASLT_ALGO_CONFIG_ID) {
    return invalid();
  }
  return memcpy(((Algorithm*)memory)->setting(name), place, size), Status();
}

Status cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* memory,
                                            cublasLtMatmulAlgoConfigAttributes_t name, void* place,
                                            size_t size, size_t* written) {
  const size_t bytes = Algorithm::size_of(name);
  long value = 0;
  if (!memory || !bytes) return invalid();
  memcpy(&value, ((Algorithm*)memory)->setting(name), bytes);
  return give(value, bytes, place, size, written);
}

// It has nothing to tune, and so no tiles or stages to list.
Status cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* memory,
                                         cublasLtMatmulAlgoCapAttributes_t name, void* place,
                                         size_t size, size_t* written) {
  const auto answer = [&](long value, size_t bytes = 4) {
    return memory ? give(value, bytes, place, size, written) : invalid();
  };
  switch (name) {
    case CUBLASLT_ALGO_CAP_TILE_IDS:
    case CUBLASLT_ALGO_CAP_STAGES_IDS:
      return answer(0, 0);
    case CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS:
      return answer(0, 8);
    case CUBLASLT_ALGO_CAP_POINTER_MODE_MASK:
      return answer(CUBLASLT_POINTER_MODE_MASK_HOST | CUBLASLT_POINTER_MODE_MASK_DEVICE |
                    CUBLASLT_POINTER_MODE_MASK_ALPHA_DEVICE_VECTOR_BETA_ZERO |
                    CUBLASLT_POINTER_MODE_MASK_ALPHA_DEVICE_VECTOR_BETA_HOST);
    case CUBLASLT_ALGO_CAP_EPILOGUE_MASK:
      return answer(CUBLASLT_EPILOGUE_DEFAULT | CUBLASLT_EPILOGUE_RELU_BIAS |
                    CUBLASLT_EPILOGUE_GELU);
    case CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT:
    case CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES:
      return answer(1);
    default:
      return unsigned(name) > CUBLASLT_ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT ? invalid()
                                                                                 : answer(0);
  }
}

}  // namespace nv
