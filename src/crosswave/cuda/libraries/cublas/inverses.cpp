// matinvBatched, which hipBLAS lacks. It factors copies, since it must leave its inputs alone.
namespace nv {

template <class T, class Factor, class Invert>
Status invert_batch(cublasHandle_t handle, int n, const T* const* a, int lda, T* const* inverses,
                    int ld_inverse, int* infos, int count, Factor factor, Invert invert) {
  constexpr int kLargest = 32;  // cuBLAS's limit.
  hipStream_t stream;
  if (Status error = result(hipblasGetStream(handle, &stream))) return error;
  if (n < 0 || n > kLargest || lda < (n ?: 1) || ld_inverse < (n ?: 1) || count < 0) {
    return invalid();
  }
  if (!n || !count) return Status();
  if (Status error = require_not_capturing(stream, "cuBLAS's matinvBatched")) return error;

  const Array<T*> list(count);
  const size_t size = size_t(n) * n, list_bytes = count * sizeof(T*);
  T* copies;
  if (!list.data || hipMalloc((void**)&copies, count * (size * sizeof(T) + n * sizeof(int)) +
                                                   list_bytes + sizeof(T*))) {
    return CUBLAS_STATUS_ALLOC_FAILED;
  }
  T** const listed = (T**)((size_t(copies + count * size) + 7) & -8);
  int* const pivots = (int*)(listed + count);
  bool has_failed = hipMemcpyAsync(list.data, a, list_bytes, hipMemcpyDefault, stream) ||
                    hipStreamSynchronize(stream);
  for (int i = 0; i < count && !has_failed; i++) {
    has_failed = hipMemcpy2DAsync(copies + i * size, n * sizeof(T), list.data[i], lda * sizeof(T),
                                  n * sizeof(T), n, hipMemcpyDefault, stream);
    list.data[i] = copies + i * size;
  }
  has_failed |= hipMemcpyAsync(listed, list.data, list_bytes, hipMemcpyDefault, stream) != 0;
  Status status = has_failed ? CUBLAS_STATUS_EXECUTION_FAILED
                             : factor(handle, n, listed, n, pivots, infos, count);
  if (!status) status = invert(handle, n, listed, n, pivots, inverses, ld_inverse, infos, count);
  if (hipStreamSynchronize(stream)) status = CUBLAS_STATUS_EXECUTION_FAILED;
  (void)hipFree(copies);
  return status;
}

#define INVERSES(P, T)                                                                         \
  Status cublas##P##matinvBatched(cublasHandle_t handle, int n, const T* const* a, int lda,    \
                                  T* const* inverses, int ld_inverse, int* infos, int count) { \
    return invert_batch(handle, n, a, lda, inverses, ld_inverse, infos, count,                 \
                        cublas##P##getrfBatched, cublas##P##getriBatched);                     \
  }
INVERSES(S, float)
INVERSES(D, double)
INVERSES(C, cuComplex)
INVERSES(Z, cuDoubleComplex)

}  // namespace nv
