#pragma once

#ifdef __cplusplus
#include <string>

std::string title();
long sum_of_terms(int count, int scale);

extern "C" {
#endif

int device_count(void);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
extern __device__ int term_scale;
__device__ int term(int index);
#endif
