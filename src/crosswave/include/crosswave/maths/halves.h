// The GPU's own arithmetic on a half, and on two at once.
#ifndef CROSSWAVE_MATHS_HALVES_H
#define CROSSWAVE_MATHS_HALVES_H

#include "convert.h"

// The host pass is told of every builtin, and only parses what uses them.
#ifdef __HIP_DEVICE_COMPILE__
#define CW_HAS_INSTRUCTION(name) __has_builtin(__builtin_amdgcn_##name)
#else
#define CW_HAS_INSTRUCTION(name) 0
#endif

#ifdef __HIP__
namespace crosswave {

typedef _Float16 Halves __attribute__((ext_vector_type(2)));

// The instructions put minus zero below zero, and let a number win over NaN, as NVIDIA's do.
// `saturate` becomes the clamp bit of the instruction before it.
#define CW_BOUNDS(T)                                                                   \
  CW_DEVICE T extreme(T a, T b, bool larger) {                                         \
    return larger ? __builtin_elementwise_max(a, b) : __builtin_elementwise_min(a, b); \
  }                                                                                    \
  CW_DEVICE T saturate(T value) { return extreme(extreme(value, T(0), true), T(1), false); }

CW_BOUNDS(_Float16)
CW_BOUNDS(Halves)

#undef CW_BOUNDS

CW_DEVICE _Float16 inverse_root(_Float16 value) {
#if CW_HAS_INSTRUCTION(rsqh)
  return __builtin_amdgcn_rsqh(value);
#else
  return __builtin_amdgcn_rsqf(value);
#endif
}

}  // namespace crosswave
#endif

#endif
