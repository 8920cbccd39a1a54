#include "series.h"

static __device__ int total;

// terms.cu has another function of this name.
static __device__ int helper(int index) { return index + 1; }

static __global__ void add_terms() { atomicAdd(&total, term(helper(threadIdx.x))); }

std::string title() { return TITLE; }

long sum_of_terms(int count, int scale) {
  int sum = 0;
  cudaMemcpyToSymbol(term_scale, &scale, sizeof scale);
  cudaMemcpyToSymbol(total, &sum, sizeof sum);
  add_terms<<<1, count>>>();
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  return sum;
}
