// The routines on vectors that hipBLAS has only under the name of each type, and wide copies.
namespace nv {

// Calls `work` with x as what it is, and the one of four routines that is for its type.
template <class Work, class S, class D, class C, class Z>
Status by_type(cudaDataType type, const void* x, S s, D d, C c, Z z, Work work) {
  if (type == CUDA_R_32F) return work(s, (float*)x);
  if (type == CUDA_R_64F) return work(d, (double*)x);
  if (type == CUDA_C_32F) return work(c, (cuComplex*)x);
  if (type == CUDA_C_64F) return work(z, (cuDoubleComplex*)x);
  return unsupported("cuBLAS's AsumEx, CopyEx, IamaxEx, IaminEx and SwapEx", "this type of element",
                     "use 32-bit or 64-bit floats");
}

static bool is_double(cudaDataType type) { return type == CUDA_R_64F || type == CUDA_C_64F; }

#define FOUR(name, end, s, d, c, z)                                                \
  cublas##s##name##_v2##end, cublas##d##name##_v2##end, cublas##c##name##_v2##end, \
      cublas##z##name##_v2##end
#define FIND(Size, end, name)                                                                    \
  Status cublasI##name##Ex##end(cublasHandle_t handle, Size n, const void* x, cudaDataType type, \
                                Size step, Size* index) {                                        \
    return by_type(type, x, FOUR(name, end, Is, Id, Ic, Iz), [&](auto routine, auto* from) {     \
      return routine(handle, n, from, step, index);                                              \
    });                                                                                          \
  }
#define MOVE(Size, end, Name, name, Source)                                                   \
  Status cublas##Name##Ex##end(cublasHandle_t handle, Size n, Source* x, cudaDataType x_type, \
                               Size incx, void* y, cudaDataType y_type, Size incy) {          \
    if (x_type != y_type) return kUnsupported;                                                \
    return by_type(x_type, x, FOUR(name, end, S, D, C, Z), [&](auto routine, auto* from) {    \
      return routine(handle, n, from, incx, untyped(y), incy);                                \
    });                                                                                       \
  }
#define SUM(Size, end, ...)                                                                 \
  Status cublasAsumEx##end(cublasHandle_t handle, Size n, const void* x, cudaDataType type, \
                           Size step, void* sum, cudaDataType sum_type, cudaDataType) {     \
    if (sum_type != (is_double(type) ? CUDA_R_64F : CUDA_R_32F)) return kUnsupported;       \
    return by_type(type, x, FOUR(asum, end, S, D, Sc, Dz), [&](auto routine, auto* from) {  \
      return routine(handle, n, from, step, untyped(sum));                                  \
    });                                                                                     \
  }
IN_BOTH_WIDTHS(FIND, amax)
IN_BOTH_WIDTHS(FIND, amin)
IN_BOTH_WIDTHS(MOVE, Copy, copy, const void)
IN_BOTH_WIDTHS(MOVE, Swap, swap, void)
IN_BOTH_WIDTHS(SUM)

static Status copy_matrix(int64_t rows, int64_t columns, int64_t size, const void* from,
                          int64_t from_ld, void* to, int64_t to_ld, cudaStream_t stream,
                          bool waits) {
  if (rows < 0 || columns < 0 || size < 1 || from_ld < (rows ?: 1) || to_ld < (rows ?: 1)) {
    return invalid();
  }
  if (!rows || !columns) return Status();
  const hipStream_t hip = hip_stream(stream);
  const hipError_t error =
      rows == from_ld && rows == to_ld
          ? hipMemcpyAsync(to, from, size * rows * columns, hipMemcpyDefault, hip)
          : hipMemcpy2DAsync(to, size * to_ld, from, size * from_ld, size * rows, columns,
                             hipMemcpyDefault, hip);
  return error || (waits && hipStreamSynchronize(hip)) ? CUBLAS_STATUS_MAPPING_ERROR : Status();
}

#define ENDS const void *from, int64_t from_ld, void *to, int64_t to_ld
#define COPIES(Way)                                                                        \
  Status cublas##Way##Matrix_64(int64_t rows, int64_t columns, int64_t size, ENDS) {       \
    return copy_matrix(rows, columns, size, from, from_ld, to, to_ld, nullptr, true);      \
  }                                                                                        \
  Status cublas##Way##MatrixAsync_64(int64_t rows, int64_t columns, int64_t size, ENDS,    \
                                     cudaStream_t stream) {                                \
    return copy_matrix(rows, columns, size, from, from_ld, to, to_ld, stream, false);      \
  }                                                                                        \
  Status cublas##Way##Vector_64(int64_t n, int64_t size, ENDS) {                           \
    return copy_matrix(1, n, size, from, from_ld, to, to_ld, nullptr, true);               \
  }                                                                                        \
  Status cublas##Way##VectorAsync_64(int64_t n, int64_t size, ENDS, cudaStream_t stream) { \
    return copy_matrix(1, n, size, from, from_ld, to, to_ld, stream, false);               \
  }
COPIES(Set)
COPIES(Get)

}  // namespace nv
