// CUDA's float and double intrinsics that HIP lacks, fuses, approximates or leaves undefined.
#ifndef CROSSWAVE_MATHS_FLOAT_INTRINSICS_H
#define CROSSWAVE_MATHS_FLOAT_INTRINSICS_H

#include "directed.h"

// These are templates only so that a program which does not call them does not compile them.
#define CW_ARITHMETIC(r, mode, T, prefix)                \
  CW_REPLACEABLE CW_DEVICE T prefix##add_##r(T a, T b) { \
    return crosswave::directed_add(a, b, mode);          \
  }                                                      \
  CW_REPLACEABLE CW_DEVICE T prefix##sub_##r(T a, T b) { \
    return crosswave::directed_add(a, -b, mode);         \
  }                                                      \
  CW_REPLACEABLE CW_DEVICE T prefix##mul_##r(T a, T b) { \
    return crosswave::directed_multiply(a, b, mode);     \
  }                                                      \
  CW_REPLACEABLE CW_DEVICE T prefix##div_##r(T a, T b) { \
    return crosswave::directed_divide(a, b, mode);       \
  }                                                      \
  CW_REPLACEABLE CW_DEVICE T prefix##rcp_##r(T a) {      \
    return crosswave::directed_divide(T(1), a, mode);    \
  }                                                      \
  CW_REPLACEABLE CW_DEVICE T prefix##sqrt_##r(T a) { return crosswave::directed_root(a, mode); }

#define CW_FUSED(r, mode, T, name)                       \
  CW_REPLACEABLE CW_DEVICE T name##_##r(T a, T b, T c) { \
    return crosswave::directed_fused(a, b, c, mode);     \
  }

#define CW_TO_INTEGER(r, mode, From, To, name) \
  CW_REPLACEABLE CW_DEVICE To name##_##r(From x) { return crosswave::to_integer<To>(x, mode); }

CW_EACH_ROUNDING(CW_ARITHMETIC, float, cw_f)
CW_EACH_ROUNDING(CW_ARITHMETIC, double, cw_d)
CW_EACH_ROUNDING(CW_FUSED, float, cw_fmaf)
CW_EACH_ROUNDING(CW_FUSED, double, cw_fma)
CW_EACH_ROUNDING(CW_TO_INTEGER, float, int, cw_float2int)
CW_EACH_ROUNDING(CW_TO_INTEGER, float, unsigned, cw_float2uint)
CW_EACH_ROUNDING(CW_TO_INTEGER, float, long long, cw_float2ll)
CW_EACH_ROUNDING(CW_TO_INTEGER, float, unsigned long long, cw_float2ull)
CW_EACH_ROUNDING(CW_TO_INTEGER, double, int, cw_double2int)
CW_EACH_ROUNDING(CW_TO_INTEGER, double, unsigned, cw_double2uint)
CW_EACH_ROUNDING(CW_TO_INTEGER, double, long long, cw_double2ll)
CW_EACH_ROUNDING(CW_TO_INTEGER, double, unsigned long long, cw_double2ull)

#undef CW_TO_INTEGER
#undef CW_FUSED
#undef CW_ARITHMETIC

CW_DEVICE float cw_saturatef(float x) { return crosswave::saturate(x); }
CW_DEVICE float cw_frsqrt_rn(float x) { return float(1 / __builtin_sqrt(double(x))); }
CW_DEVICE float cw_fast_tanhf(float x) { return tanhf(x); }

#endif
