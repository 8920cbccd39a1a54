// The GEMM's kernels for each of HIP's input types, in all four layouts.
#include <crosswave/gemm.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

template <class T>
hipError_t square(const T* a, float* c, int n) {
  return crosswave::gemm(crosswave::Transpose::no, crosswave::Transpose::no, n, n, n, 1, a, n, a, n,
                         0, c, n);
}

template hipError_t square(const __half*, float*, int);
template hipError_t square(const __hip_bfloat16*, float*, int);
template hipError_t square(const float*, float*, int);
