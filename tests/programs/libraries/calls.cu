// The maths libraries under their CUDA names, in the forms that AMD's headers do not take as they
// are.
#include <cublas.h>
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand_kernel.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <type_traits>

#include "../check.h"

#if CUBLAS_VER_MAJOR < 11 || CUSPARSE_VERSION < 11000 || !defined(CUBLAS_API_H_)
#error The libraries do not say that they are those of CUDA 11.
#endif
static_assert(std::is_same<curandState, curandStateXORWOW_t>::value, "");

__global__ void fill(half* values, float first) { values[threadIdx.x] = first + threadIdx.x; }

// Both multiply [1 3; 2 4] by [2 4; 3 5].
void products_of_halves(cublasHandle_t blas) {
  half *a = managed<half>(4), *b = managed<half>(4);
  float* c = managed<float>(8);
  const float one = 1, zero = 0;
  fill<<<1, 4>>>(a, 1);
  fill<<<1, 4>>>(b, 2);
  CHECK(!cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH));
  CHECK(!cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, CUDA_R_16F, 2, b,
                      CUDA_R_16F, 2, &zero, c, CUDA_R_32F, 2, CUDA_R_32F, CUBLAS_GEMM_ALGO3));
  CHECK(!cublasGemmStridedBatchedEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, a, CUDA_R_16F, 2,
                                    0, b, CUDA_R_16F, 2, 0, &zero, c + 4, CUDA_R_32F, 2, 0, 1,
                                    CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT));
  finish_kernels();
  const float expected[] = {11, 16, 19, 28};
  for (int i = 0; i < 8; i++) CHECK(c[i] == expected[i % 4]);
}

void product_in_the_hosts_memory() {
  cublasXtHandle_t xt;
  int device = 0;
  const double a[] = {1, 2, 99, 3, 4, 99}, b[] = {2, 3}, one = 1;
  double c[] = {10, 20};
  CHECK(!cublasXtCreate(&xt) && !cublasXtDeviceSelect(xt, 1, &device));
  CHECK(!cublasXtDgemm(xt, CUBLAS_OP_T, CUBLAS_OP_N, 2, 1, 2, &one, a, 3, b, 2, &one, c, 2));
  CHECK(c[0] == 18 && c[1] == 38 && !cublasXtDestroy(xt));
}

// cublas_v2.h gives these names to the calls that take a handle.
#undef cublasSdot
#undef cublasSgemm
#undef cublasSgemv
void calls_without_a_handle() {
  const float values[] = {1, 2, 3, 4};
  float *a, *c = managed<float>(4);
  CHECK(!cublasInit() && !cublasAlloc(4, sizeof *a, (void**)&a));
  CHECK(!cublasSetVector(4, sizeof *a, values, 1, a, 1));
  cublasSgemm('T', 'n', 2, 2, 2, 2, a, 2, a, 2, 0, c, 2);
  CHECK(cublasSdot(4, c, 1, a, 1) == 10 + 2 * 22 + 3 * 22 + 4 * 50 && !cublasGetError());
  cublasSgemv('x', 2, 2, 1.0f, a, 2, a, 1, 0.0f, c, 1);
  const cublasStatus error = cublasGetError();
  CHECK(error && !cublasGetError() && !cublasFree(a) && !cublasShutdown());
}

void descriptors() {
  cublasLtMatmulDesc_t matmul;
  const cublasDataType_t scalars = CUDA_R_32F;
  CHECK(!cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F_FAST_TF32, scalars));
  CHECK(!cublasLtMatmulDescSetAttribute(matmul, CUBLASLT_MATMUL_DESC_SCALE_TYPE, &scalars, 4));
  CHECK(!cublasLtMatmulDescDestroy(matmul));
}

// This GPU has no such numbers.
void products_of_8_bit_floats(cublasHandle_t blas) {
  cublasLtMatmulDescOpaque_t how;
  cublasLtMatrixLayoutOpaque_t small, wide;
  float *x = managed<float>(256), one = 1;
  CHECK(!cublasLtMatmulDescInit(&how, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  CHECK(!cublasLtMatrixLayoutInit(&small, CUDA_R_8F_E4M3, 16, 16, 16));
  CHECK(!cublasLtMatrixLayoutInit(&wide, CUDA_R_32F, 16, 16, 16));
  CHECK(cublasLtMatmul((cublasLtHandle_t)blas, &how, &one, x, &small, x, &small, &one, x, &wide, x,
                       &wide, nullptr, nullptr, 0, nullptr) == CUBLAS_STATUS_NOT_SUPPORTED);
}

void settings() {
  cublasHandle_t blas;
  cublasMath_t mode;
  for (int round = 0; round < 2; round++) {
    CHECK(!cublasCreate(&blas) && !cublasGetMathMode(blas, &mode) && mode == CUBLAS_DEFAULT_MATH);
    CHECK(!cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH));
    CHECK(!cublasGetMathMode(blas, &mode) && mode == CUBLAS_PEDANTIC_MATH);
    CHECK(cublasSetWorkspace(blas, managed<char>(512) + 1, 256) == CUBLAS_STATUS_INVALID_VALUE);
    CHECK(!cublasDestroy(blas));
  }
}

void too_few_sweeps() {
  constexpr int n = 6;
  cusolverDnHandle_t solver;
  syevjInfo_t eigen;
  gesvdjInfo_t singular;
  double *a = managed<double>(n * n), *values = managed<double>(n), *work = managed<double>(999);
  int* info = managed<int>(1);
  const auto mode = CUSOLVER_EIG_MODE_NOVECTOR;
  for (int i = 0; i < n * n; i++) a[i] = 1.0 / (1 + i / n + i % n);
  CHECK(!cusolverDnCreate(&solver));
  CHECK(!cusolverDnCreateGesvdjInfo(&singular) && !cusolverDnXgesvdjSetMaxSweeps(singular, 1));
  CHECK(!cusolverDnCreateSyevjInfo(&eigen) && !cusolverDnXsyevjSetMaxSweeps(eigen, 1));

  CHECK(!cusolverDnDgesvdj(solver, mode, 1, n, 4, a, n, values, 0, n, 0, n, work, 999, info,
                           singular));
  finish_kernels();
  CHECK(*info == 4 + 1);
  CHECK(!cusolverDnDsyevj(solver, mode, CUBLAS_FILL_MODE_LOWER, n, a, n, values, work, 999, info,
                          eigen));
  finish_kernels();
  CHECK(*info == n + 1);
}

void complex_numbers(cublasHandle_t blas) {
  float2* x = managed<cufftComplex>(4);
  x[1] = make_cuComplex(1, 0);
  cufftHandle plan;
  cuComplex sum;
  CHECK(!cufftPlan1d(&plan, 4, CUFFT_C2C, 1) && !cufftExecC2C(plan, x, x, CUFFT_INVERSE));
  CHECK(!cublasCdotc(blas, 4, x, 1, x, 1, &sum));
  CHECK(x[1].y == 1 && x[2].x == -1 && cuCrealf(sum) == 4);
}

__device__ curandState kept[64];

template <class State>
__device__ bool skips_and_repeats(State* state) {
  curand_init(5, threadIdx.x, 0, state);
  State other = *state;
  for (int i = 0; i < 9; i++) curand(state);
  skipahead(9, &other);
  return curand(state) == curand(&other) && curand_normal2(state).y == curand_normal2(&other).y;
}

__global__ void draw(int* agreements, float* sum, unsigned* known) {
  __shared__ curandStateMRG32k3a shared[64];
  curandStatePhilox4_32_10_t philox;
  const int i = threadIdx.x;
  atomicAdd(agreements, skips_and_repeats(kept + i) + skips_and_repeats(shared + i));
  for (int n = 0; n < 100; n++)
    atomicAdd(sum, curand_uniform(kept + i) + curand_normal(shared + i));
  curand_init(0, 0, 0, &philox);
  const uint4 words = curand4(&philox);
  *known = words.w;
}

void random_numbers() {
  int* agreements = managed<int>(1);
  float* sum = managed<float>(1);
  unsigned* known = managed<unsigned>(1);
  draw<<<1, 64>>>(agreements, sum, known);
  finish_kernels();
  CHECK(*agreements == 128 && fabsf(*sum / 6400 - 0.5f) < 0.06f);
  CHECK(*known == 0x9b00dbd8);  // From Random123's known answers.
}

int main() {
  cublasHandle_t blas;
  CHECK(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
  products_of_halves(blas);
  product_in_the_hosts_memory();
  calls_without_a_handle();
  descriptors();
  products_of_8_bit_floats(blas);
  settings();
  too_few_sweeps();
  complex_numbers(blas);
  random_numbers();
  return verdict();
}
