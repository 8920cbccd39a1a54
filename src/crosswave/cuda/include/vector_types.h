/* CUDA's vector types, and dim3. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "crt/host_defines.h"

#include "crosswave/vector_types.h"

#if CW_CUDA_VERSION >= 13000
#define CW_ALIGNED_VECTOR(name, align, T)               \
  typedef struct __align__(align) name {                \
    T x, y, z, w;                                       \
  } name;                                               \
  CW_HOST_DEVICE name make_##name(T x, T y, T z, T w) { \
    name vector = {x, y, z, w};                         \
    return vector;                                      \
  }
#define CW_ALIGNED_VECTORS(stem, T) \
  CW_ALIGNED_VECTOR(stem##4_16a, 16, T) CW_ALIGNED_VECTOR(stem##4_32a, 32, T)
CW_ALIGNED_VECTORS(long, long)
CW_ALIGNED_VECTORS(ulong, unsigned long)
CW_ALIGNED_VECTORS(longlong, long long)
CW_ALIGNED_VECTORS(ulonglong, unsigned long long)
CW_ALIGNED_VECTORS(double, double)
#undef CW_ALIGNED_VECTORS
#undef CW_ALIGNED_VECTOR
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define CW_CONSTEXPR constexpr
#else
#define CW_CONSTEXPR
#endif

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ CW_CONSTEXPR dim3(unsigned int vx = 1, unsigned int vy = 1,
                                        unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  __host__ __device__ CW_CONSTEXPR dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
#if __cplusplus >= 201103L
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
#else
  __host__ __device__ operator uint3() const { return make_uint3(x, y, z); }
#endif
#endif
} dim3;

#undef CW_CONSTEXPR

#endif
