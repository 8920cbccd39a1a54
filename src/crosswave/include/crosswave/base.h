/* HIP's host API and the qualifiers, for clang, g++ and C compilers alike. */
#ifndef CROSSWAVE_BASE_H
#define CROSSWAVE_BASE_H

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif

/* HIP would take this word, which programs use for their own globals and classes. */
#pragma push_macro("texture")
#undef texture
#define texture cw_hip_texture
#ifdef __HIP__
#include <hip/hip_runtime.h>
#else
/* CUDA lets a program ignore a status. HIP's attribute would stop a build under -Werror. */
#pragma push_macro("nodiscard")
#define nodiscard
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#pragma pop_macro("nodiscard")
#endif
#pragma pop_macro("texture")

#include "level.h"

#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)
#ifndef __managed__
#define __managed__
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
#define __grid_constant__

#define CW_CALLBACK
#define CW_HOST static __inline__ __attribute__((unused))
#define CW_DEVICE __device__ inline __attribute__((always_inline))
#ifdef __cplusplus
#define CW_HOST_DEVICE __host__ __device__ inline __attribute__((always_inline))
#define CW_DEFAULT(value) = value
#else
#define CW_HOST_DEVICE CW_HOST
#define CW_DEFAULT(value)
#endif

#endif
