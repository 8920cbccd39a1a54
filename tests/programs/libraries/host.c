/* The libraries' headers under the machine's own C and C++ compilers. */
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <stdio.h>

#ifdef __cplusplus
#include <cublasLt.h>
#include <cufftXt.h>
#include <curand_kernel.h>
#endif

int main(void) {
  const cuDoubleComplex values[] = {{3, 4}, {12, 0}};
  cuDoubleComplex* x;
  cublasHandle_t blas;
  double length;
  if (cudaMalloc((void**)&x, sizeof values) || cublasCreate(&blas) ||
      cublasSetVector(2, sizeof *x, values, 1, x, 1) || cublasDznrm2(blas, 2, x, 1, &length)) {
    return 1;
  }
  printf("%g\n", length);
  return 0;
}
