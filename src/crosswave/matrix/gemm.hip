// One kernel of the GEMM, with its parameters spelled out for a caller in Python.
#include <crosswave/gemm/block.h>

using namespace crosswave;

extern "C" __global__ __launch_bounds__(blocked::threads) void gemm(
    unsigned m, unsigned n, unsigned k, float alpha, float beta, const void* a, long lda,
    long stride_a, const void* b, long ldb, long stride_b, float* c) {
  blocked::compute_block<TRANSPOSE_A, TRANSPOSE_B, FORMAT, float>(
      {m,
       n,
       k,
       alpha,
       beta,
       {(const FORMAT*)a, lda, stride_a},
       {(const FORMAT*)b, ldb, stride_b},
       {c, n, long(m) * n}});
}
