// The products that hipBLAS lacks, as those that it has.
namespace nv {

// The lists of matrices are on the device, and all the other arrays are on the host.
template <class Size>
Status multiply_groups(cublasHandle_t handle, const cublasOperation_t* op_a,
                       const cublasOperation_t* op_b, const Size* m, const Size* n, const Size* k,
                       const void* alpha, const void* const* a, cudaDataType a_type,
                       const Size* lda, const void* const* b, cudaDataType b_type, const Size* ldb,
                       const void* beta, void* const* c, cudaDataType c_type, const Size* ldc,
                       Size groups, const Size* counts, cublasComputeType_t compute) {
  cublasPointerMode_t mode;
  hipblasComputeType_t plain;
  if (Status error = cublasGetPointerMode_v2(handle, &mode)) return error;
  if (Status error = convert(compute, plain)) return error;
  if (mode != CUBLAS_POINTER_MODE_HOST) return kUnsupported;
  if (plain != HIPBLAS_COMPUTE_32F && plain != HIPBLAS_COMPUTE_64F) return kUnsupported;
  if (groups <= 0) return groups ? invalid() : Status();
  if (!op_a || !op_b || !m || !n || !k || !alpha || !beta || !lda || !ldb || !ldc || !counts) {
    return invalid();
  }
  if (c_type == CUDA_C_32F || c_type == CUDA_C_64F) return kUnsupported;
  // No group may run if a later one is wrong.
  for (Size i = 0; i < groups; i++) {
    const Size a_rows = op_a[i] == CUBLAS_OP_N ? m[i] : k[i];
    const Size b_rows = op_b[i] == CUBLAS_OP_N ? k[i] : n[i];
    if ((m[i] | n[i] | k[i] | counts[i]) < 0 || unsigned(op_a[i]) > CUBLAS_OP_C ||
        unsigned(op_b[i]) > CUBLAS_OP_C || lda[i] < (a_rows ?: 1) || ldb[i] < (b_rows ?: 1) ||
        ldc[i] < (m[i] ?: 1)) {
      return invalid();
    }
  }
  const size_t step = plain == HIPBLAS_COMPUTE_64F ? sizeof(double) : sizeof(float);
  for (Size i = 0, first = 0; i < groups; first += counts[i++]) {
    if (Status error = FORM(cublasGemmBatchedEx)(
            handle, op_a[i], op_b[i], m[i], n[i], k[i], (const char*)alpha + i * step, a + first,
            a_type, lda[i], b + first, b_type, ldb[i], (const char*)beta + i * step, c + first,
            c_type, ldc[i], counts[i], compute, CUBLAS_GEMM_DEFAULT)) {
      return error;
    }
  }
  return Status();
}

#define GROUPS(Size)                                                                   \
  cublasHandle_t handle, const cublasOperation_t *op_a, const cublasOperation_t *op_b, \
      const Size *m, const Size *n, const Size *k
#define GROUPED_EX(Size, end, ...)                                                                 \
  Status cublasGemmGroupedBatchedEx##end(                                                          \
      GROUPS(Size), const void* alpha, const void* const* a, cudaDataType a_type, const Size* lda, \
      const void* const* b, cudaDataType b_type, const Size* ldb, const void* beta,                \
      void* const* c, cudaDataType c_type, const Size* ldc, Size groups, const Size* counts,       \
      cublasComputeType_t compute) {                                                               \
    return multiply_groups(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb,     \
                           beta, c, c_type, ldc, groups, counts, compute);                         \
  }
#define GROUPED(Size, end, P, T, bits)                                                           \
  Status cublas##P##gemmGroupedBatched##end(GROUPS(Size), const T* alpha, const T* const* a,     \
                                            const Size* lda, const T* const* b, const Size* ldb, \
                                            const T* beta, T* const* c, const Size* ldc,         \
                                            Size groups, const Size* counts) {                   \
    return multiply_groups(handle, op_a, op_b, m, n, k, alpha, (const void* const*)a,            \
                           CUDA_R_##bits, lda, (const void* const*)b, CUDA_R_##bits, ldb, beta,  \
                           (void* const*)c, CUDA_R_##bits, ldc, groups, counts,                  \
                           CUBLAS_COMPUTE_##bits);                                               \
  }
IN_BOTH_WIDTHS(GROUPED_EX)
IN_BOTH_WIDTHS(GROUPED, S, float, 32F)
IN_BOTH_WIDTHS(GROUPED, D, double, 64F)

// x and y are matrices of one row, with their steps for leading dimensions: y' = x' A'.
// `multiply` takes the operation on A, and the sizes of y and of x.
template <class Size, class Multiply>
Status times_vectors(cublasOperation_t op, Size m, Size n, Size incx, Size incy,
                     Multiply multiply) {
  if (unsigned(op) > CUBLAS_OP_C || m < 0 || n < 0 || !incx || !incy) return invalid();
  if (!m || !n) return Status();
  if (incx < 0 || incy < 0) {
    return unsupported("cuBLAS's gemv of 16-bit numbers", "a negative step",
                       "store the vector forwards");
  }
  return op == CUBLAS_OP_N ? multiply(CUBLAS_OP_T, m, n) : multiply(CUBLAS_OP_N, n, m);
}

#define MIXED_GEMV(Size, end, P, In, in, Out, out)                                                 \
  Status cublas##P##gemvBatched##end(cublasHandle_t handle, cublasOperation_t op, Size m, Size n,  \
                                     const float* alpha, const In* const* a, Size lda,             \
                                     const In* const* x, Size incx, const float* beta,             \
                                     Out* const* y, Size incy, Size count) {                       \
    return times_vectors(op, m, n, incx, incy, [&](cublasOperation_t on_a, Size size, Size k) {    \
      return cublasGemmBatchedEx##end(handle, CUBLAS_OP_N, on_a, 1, size, k, alpha,                \
                                      (const void* const*)x, in, incx, (const void* const*)a, in,  \
                                      lda, beta, (void* const*)y, out, incy, count,                \
                                      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);                    \
    });                                                                                            \
  }                                                                                                \
  Status cublas##P##gemvStridedBatched##end(                                                       \
      cublasHandle_t handle, cublasOperation_t op, Size m, Size n, const float* alpha,             \
      const In* a, Size lda, long long a_stride, const In* x, Size incx, long long x_stride,       \
      const float* beta, Out* y, Size incy, long long y_stride, Size count) {                      \
    return times_vectors(op, m, n, incx, incy, [&](cublasOperation_t on_a, Size size, Size k) {    \
      return cublasGemmStridedBatchedEx##end(                                                      \
          handle, CUBLAS_OP_N, on_a, 1, size, k, alpha, x, in, incx, x_stride, a, in, lda,         \
          a_stride, beta, y, out, incy, y_stride, count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT); \
    });                                                                                            \
  }
IN_BOTH_WIDTHS(MIXED_GEMV, HSH, __half, CUDA_R_16F, __half, CUDA_R_16F)
IN_BOTH_WIDTHS(MIXED_GEMV, HSS, __half, CUDA_R_16F, float, CUDA_R_32F)
IN_BOTH_WIDTHS(MIXED_GEMV, TST, __nv_bfloat16, CUDA_R_16BF, __nv_bfloat16, CUDA_R_16BF)
IN_BOTH_WIDTHS(MIXED_GEMV, TSS, __nv_bfloat16, CUDA_R_16BF, float, CUDA_R_32F)

#define TYPED_GEMM(Size, end, name, T)                                                            \
  Status name##end(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Size m, \
                   Size n, Size k, const T* alpha, const void* a, cudaDataType a_type, Size lda,  \
                   const void* b, cudaDataType b_type, Size ldb, const T* beta, void* c,          \
                   cudaDataType c_type, Size ldc) {                                               \
    if ((c_type == CUDA_C_32F) != (sizeof(T) == sizeof(cuComplex))) return kUnsupported;          \
    return cublasGemmEx##end(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb,  \
                             beta, c, c_type, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);      \
  }
TYPED_GEMM(int64_t, _64, cublasSgemmEx, float)
IN_BOTH_WIDTHS(TYPED_GEMM, cublasCgemmEx, cuComplex)
IN_BOTH_WIDTHS(TYPED_GEMM, cublasCgemm3mEx, cuComplex)

}  // namespace nv
