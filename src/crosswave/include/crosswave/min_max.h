// The global min and max of CUDA. HIP's host forms take only int, and so truncate silently.
#ifndef CROSSWAVE_MIN_MAX_H
#define CROSSWAVE_MIN_MAX_H

#include "base.h"

#define CW_INTEGER_MIN_MAX(Result, A, B)                                                        \
  CW_HOST_DEVICE Result min(A a, B b) { return (Result)a < (Result)b ? (Result)a : (Result)b; } \
  CW_HOST_DEVICE Result max(A a, B b) { return (Result)a > (Result)b ? (Result)a : (Result)b; }

#define CW_UNSIGNED_MIN_MAX(Unsigned, Signed)      \
  CW_INTEGER_MIN_MAX(Unsigned, Unsigned, Unsigned) \
  CW_INTEGER_MIN_MAX(Unsigned, Unsigned, Signed)   \
  CW_INTEGER_MIN_MAX(Unsigned, Signed, Unsigned)

CW_INTEGER_MIN_MAX(long, long, long)
CW_INTEGER_MIN_MAX(long long, long long, long long)
CW_UNSIGNED_MIN_MAX(unsigned, int)
CW_UNSIGNED_MIN_MAX(unsigned long, long)
CW_UNSIGNED_MIN_MAX(unsigned long long, long long)

#undef CW_UNSIGNED_MIN_MAX
#undef CW_INTEGER_MIN_MAX

__host__ inline float min(float a, float b) { return __builtin_fminf(a, b); }
__host__ inline float max(float a, float b) { return __builtin_fmaxf(a, b); }
__host__ inline double min(double a, double b) { return __builtin_fmin(a, b); }
__host__ inline double max(double a, double b) { return __builtin_fmax(a, b); }
CW_HOST_DEVICE double min(float a, double b) { return __builtin_fmin(a, b); }
CW_HOST_DEVICE double max(float a, double b) { return __builtin_fmax(a, b); }
CW_HOST_DEVICE double min(double a, float b) { return __builtin_fmin(a, b); }
CW_HOST_DEVICE double max(double a, float b) { return __builtin_fmax(a, b); }

#endif
