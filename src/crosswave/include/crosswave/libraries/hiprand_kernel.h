/* hipRAND's generators for kernels. Those that give several numbers return CUDA's vectors. */
#ifndef CROSSWAVE_LIBRARIES_HIPRAND_KERNEL_H
#define CROSSWAVE_LIBRARIES_HIPRAND_KERNEL_H

#include "hiprand.h"

#include "begin_types.h"

#include <hiprand/hiprand_kernel.h>

#include "end_types.h"

#define CW_RANDOM(Vector, name, ...)                   \
  template <class... Arguments>                        \
  CW_DEVICE Vector cw_##name(Arguments... arguments) { \
    const auto v = hip##name(arguments...);            \
    return {__VA_ARGS__};                              \
  }

CW_RANDOM(cw_uint4, rand4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_uint4, rand_discrete4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_uint4, rand_poisson4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_float2, rand_normal2, v.x, v.y)
CW_RANDOM(cw_float2, rand_log_normal2, v.x, v.y)
CW_RANDOM(cw_float4, rand_uniform4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_float4, rand_normal4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_float4, rand_log_normal4, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_double2, rand_uniform2_double, v.x, v.y)
CW_RANDOM(cw_double2, rand_normal2_double, v.x, v.y)
CW_RANDOM(cw_double2, rand_log_normal2_double, v.x, v.y)
CW_RANDOM(cw_double4, rand_uniform4_double, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_double4, rand_normal4_double, v.x, v.y, v.z, v.w)
CW_RANDOM(cw_double4, rand_log_normal4_double, v.x, v.y, v.z, v.w)

#undef CW_RANDOM

#endif
