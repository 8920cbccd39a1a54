// General products: plain, batched, and of mixed types.
#include "../batch.h"
#include "../product.h"

namespace adapter {

struct ProductTypes {
  hipDataType inputs, output;
  hipblasComputeType_t compute;
  hipDataType scalars;
};

// Those that hipBLAS takes on AMD's GPUs: hipblasInternalGemmExTypes, in its source.
constexpr ProductTypes kProductTypes[] = {
    {HIP_R_16F, HIP_R_16F, HIPBLAS_COMPUTE_16F, HIP_R_16F},
    {HIP_R_16F, HIP_R_16F, HIPBLAS_COMPUTE_32F, HIP_R_32F},
    {HIP_R_16F, HIP_R_32F, HIPBLAS_COMPUTE_32F, HIP_R_32F},
    {HIP_R_16BF, HIP_R_16BF, HIPBLAS_COMPUTE_32F, HIP_R_32F},
    {HIP_R_16BF, HIP_R_32F, HIPBLAS_COMPUTE_32F, HIP_R_32F},
    {HIP_R_32F, HIP_R_32F, HIPBLAS_COMPUTE_32F, HIP_R_32F},
    {HIP_R_64F, HIP_R_64F, HIPBLAS_COMPUTE_64F, HIP_R_64F},
    {HIP_R_8I, HIP_R_32I, HIPBLAS_COMPUTE_32I, HIP_R_32I},
    {HIP_C_32F, HIP_C_32F, HIPBLAS_COMPUTE_32F, HIP_C_32F},
    {HIP_C_64F, HIP_C_64F, HIPBLAS_COMPUTE_64F, HIP_C_64F},
};

hipDataType scalar_type(hipDataType a, hipDataType b, hipDataType c, hipblasComputeType_t compute) {
  for (const ProductTypes& types : kProductTypes) {
    if (types.inputs == a && a == b && types.output == c && types.compute == compute) {
      return types.scalars;
    }
  }
  refuse(kStatuses.not_supported, "hipBLAS does not multiply this combination of types");
}

void require_default(hipblasGemmAlgo_t algorithm) {
  checked_enum("algorithm", algorithm, HIPBLAS_GEMM_DEFAULT, HIPBLAS_GEMM_DEFAULT);
}

void queue_products(Handle handle, const void* alpha, Batch a, Batch b, const void* beta, Batch c,
                    int count, hipDataType scalars) {
  Call call(handle);
  require_size("the batch", count);
  const AnyScalar p(call, "alpha", alpha, scalars), q(call, "beta", beta, scalars);
  call.run([=] {
    for (int i = 0; i < count; i++) {
      const View result = c[i];
      *p == 0.0 ? combine(0, result, *q, result, result) : multiply(*p, a[i], b[i], *q, result);
    }
  });
}

void gemm_strided_ex(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                     const void* alpha, const void* a, hipDataType a_type, int lda,
                     hipblasStride a_stride, const void* b, hipDataType b_type, int ldb,
                     hipblasStride b_stride, const void* beta, void* c, hipDataType c_type, int ldc,
                     hipblasStride c_stride, int count, hipblasComputeType_t compute,
                     hipblasGemmAlgo_t algorithm) {
  require_default(algorithm);
  queue_products(handle, alpha, {operand("A", op_a, a, a_type, m, k, lda), a_stride},
                 {operand("B", op_b, b, b_type, k, n, ldb), b_stride}, beta,
                 {View("C", c, c_type, m, n, ldc), c_stride}, count,
                 scalar_type(a_type, b_type, c_type, compute));
}

void gemm_batched_ex(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                     const void* alpha, const void* a[], hipDataType a_type, int lda,
                     const void* b[], hipDataType b_type, int ldb, const void* beta, void* c[],
                     hipDataType c_type, int ldc, int count, hipblasComputeType_t compute,
                     hipblasGemmAlgo_t algorithm) {
  require_default(algorithm);
  queue_products(handle, alpha, Batch::listed(operand("A", op_a, a, a_type, m, k, lda)),
                 Batch::listed(operand("B", op_b, b, b_type, k, n, ldb)), beta,
                 Batch::listed(View("C", c, c_type, m, n, ldc)), count,
                 scalar_type(a_type, b_type, c_type, compute));
}

void gemm_ex(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
             const void* a, hipDataType a_type, int lda, const void* b, hipDataType b_type, int ldb,
             const void* beta, void* c, hipDataType c_type, int ldc, hipblasComputeType_t compute,
             hipblasGemmAlgo_t algorithm) {
  gemm_strided_ex(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c,
                  c_type, ldc, 0, 1, compute, algorithm);
}

template <>
constexpr hipDataType kTypeOf<hipblasHalf> = HIP_R_16F;

template <class T>
void gemm_strided(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                  const T* alpha, const T* a, int lda, long long a_stride, const T* b, int ldb,
                  long long b_stride, const T* beta, T* c, int ldc, long long c_stride, int count) {
  constexpr hipDataType type = kTypeOf<T>;
  queue_products(handle, alpha, {operand("A", op_a, a, type, m, k, lda), a_stride},
                 {operand("B", op_b, b, type, k, n, ldb), b_stride}, beta,
                 {View("C", c, type, m, n, ldc), c_stride}, count, type);
}

template <class T>
void gemm_batched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                  const T* alpha, const T* const a[], int lda, const T* const b[], int ldb,
                  const T* beta, T* const c[], int ldc, int count) {
  constexpr hipDataType type = kTypeOf<T>;
  queue_products(handle, alpha, Batch::listed(operand("A", op_a, a, type, m, k, lda)),
                 Batch::listed(operand("B", op_b, b, type, k, n, ldb)), beta,
                 listed("C", c, m, n, ldc), count, type);
}

template <class T>
void gemm(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const T* alpha,
          const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
  gemm_strided(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

// `x` and `y` are of the vectors' first elements in memory, whichever way they run.
template <class T>
void times_vectors(Handle handle, Operation op, const T* alpha, Batch a, Batch x, int incx,
                   const T* beta, Batch y, int incy, int count) {
  require_size("the batch", count);
  Call call(handle);
  const auto each = [=](auto operation, auto p, auto q) {
    for (int i = 0; i < count; i++) {
      const View matrix = a[i];
      BLAS(gemv)(CblasColMajor, operation, matrix.rows, matrix.columns, p, (T*)matrix.data,
                 matrix.ld, (T*)x[i].data, incx, q, (T*)y[i].data, incy);
    }
  };
  queue(call, each, cblas(op), call.scalar("alpha", alpha), call.scalar("beta", beta));
}

template <class T>
void gemv_strided(Handle handle, Operation op, int m, int n, const T* alpha, const T* a, int lda,
                  hipblasStride a_stride, const T* x, int incx, hipblasStride x_stride,
                  const T* beta, T* y, int incy, hipblasStride y_stride, int count) {
  const int x_size = op == HIPBLAS_OP_N ? n : m, y_size = op == HIPBLAS_OP_N ? m : n;
  times_vectors(handle, op, alpha, {View("A", a, kTypeOf<T>, m, n, lda), a_stride},
                {View("x", x, kTypeOf<T>, 1, x_size, std::abs(incx)), x_stride}, incx, beta,
                {View("y", y, kTypeOf<T>, 1, y_size, std::abs(incy)), y_stride}, incy, count);
}

template <class T>
void gemv_batched(Handle handle, Operation op, int m, int n, const T* alpha, const T* const a[],
                  int lda, const T* const x[], int incx, const T* beta, T* const y[], int incy,
                  int count) {
  const int x_size = op == HIPBLAS_OP_N ? n : m, y_size = op == HIPBLAS_OP_N ? m : n;
  times_vectors(handle, op, alpha, listed("A", a, m, n, lda),
                listed("x", x, 1, x_size, std::abs(incx)), incx, beta,
                listed("y", y, 1, y_size, std::abs(incy)), incy, count);
}

PROVIDE(hipblasGemmEx, gemm_ex);
PROVIDE(hipblasGemmBatchedEx, gemm_batched_ex);
PROVIDE(hipblasGemmStridedBatchedEx, gemm_strided_ex);
PROVIDE_ALL(hipblas, gemm, gemm);
PROVIDE_ALL(hipblas, gemmBatched, gemm_batched);
PROVIDE_ALL(hipblas, gemmStridedBatched, gemm_strided);
PROVIDE(hipblasHgemm, gemm);
PROVIDE(hipblasHgemmBatched, gemm_batched);
PROVIDE(hipblasHgemmStridedBatched, gemm_strided);
PROVIDE_ALL(hipblas, gemvBatched, gemv_batched);
PROVIDE_ALL(hipblas, gemvStridedBatched, gemv_strided);

}  // namespace adapter
