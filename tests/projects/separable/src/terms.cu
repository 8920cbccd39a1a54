#include "series.h"

__device__ int term_scale;

static __device__ int helper(int index) { return index * index; }

__device__ int term(int index) { return term_scale * helper(index); }
