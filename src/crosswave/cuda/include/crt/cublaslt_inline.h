/* Makes cuBLASLt's descriptors in the program's own memory. The library checks their sizes. */
#ifndef CROSSWAVE_CRT_CUBLASLT_INLINE_H
#define CROSSWAVE_CRT_CUBLASLT_INLINE_H

static __inline__ cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t __layout,
                                                          cudaDataType __type, uint64_t __rows,
                                                          uint64_t __columns, int64_t __ld) {
  return cublasLtMatrixLayoutInit_internal(__layout, sizeof *__layout, __type, __rows, __columns,
                                           __ld);
}

static __inline__ cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t __matmul,
                                                        cublasComputeType_t __compute,
                                                        cudaDataType_t __scalars) {
  return cublasLtMatmulDescInit_internal(__matmul, sizeof *__matmul, __compute, __scalars);
}

static __inline__ cublasStatus_t cublasLtMatrixTransformDescInit(
    cublasLtMatrixTransformDesc_t __transform, cudaDataType __scalars) {
  return cublasLtMatrixTransformDescInit_internal(__transform, sizeof *__transform, __scalars);
}

static __inline__ cublasStatus_t cublasLtMatmulPreferenceInit(
    cublasLtMatmulPreference_t __preference) {
  return cublasLtMatmulPreferenceInit_internal(__preference, sizeof *__preference);
}

#if CW_CUDA_VERSION >= 13000
/* A macro, as nothing serves the call. */
#define cublasLtEmulationDescInit(description) \
  cublasLtEmulationDescInit_internal(description, sizeof(cublasLtEmulationDescOpaque_t))
#endif

#endif
