/* CUDA's qualifiers. To a host compiler most of them mean nothing. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifndef CW_CUDA_HEADERS
#define CW_CUDA_HEADERS
#endif

#include "release.h"

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((noreturn))
#define __thread__ __thread
#undef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define CUDARTAPI
#define CUDARTAPI_CDECL

/* Hints to NVIDIA's compiler, and marks on what it has built in. */
#define __inline_hint__
#define __maxnreg__(count)
#define __local_maxnreg__(count)
#define __device_builtin__
#define __device_builtin_texture_type__
#define __device_builtin_surface_type__
#define __cudart_builtin__
#ifndef __nv_pure__
#define __nv_pure__
#endif

/* Capability 9.0 was the first to have features that later ones lack. */
#define __CUDA_ARCH_HAS_FEATURE__(feature) 0
#define __CUDA_HAS_ARCH_SPECIFIC(capability) 0
#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(capability) 0

/* The build puts the way forward to this error. See cuda/tables/later_capabilities.tsv. */
#ifdef __CUDA_ARCH__
#define __cluster_dims__(...) _Pragma("GCC error \"unsupported: '__cluster_dims__'\"")
#elif !defined(__cluster_dims__)
#define __cluster_dims__(...)
#endif

#ifdef __CUDA__
#define __annotate__(attribute) __attribute__((attribute))
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#ifdef __CUDA_ARCH__
#define __global__ __attribute__((global))
/* Clang puts every constant in that space. See retarget/passes/constants.py. */
#define __constant__ __attribute__((constant, annotate("crosswave.constant")))
#ifndef __grid_constant__
#define __grid_constant__ __attribute__((grid_constant))
#endif
#else
/* The host's stub has no lines of its own, so that a launch is found at the line of its caller. */
#define __global__ __attribute__((global, nodebug))
#define __constant__ __attribute__((constant))
#endif
#define __shared__ __attribute__((shared))
/* clang has the attribute only for HIP. The build finds these variables by their annotation. */
#define __managed__ __attribute__((device, section(".crosswave.managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __annotate__(attribute)
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#ifndef __managed__
#define __managed__
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
#endif

#ifndef __grid_constant__
#define __grid_constant__
#endif

#define __location__(space) __annotate__(space)

#endif
