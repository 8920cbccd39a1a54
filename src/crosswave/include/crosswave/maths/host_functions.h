// The maths functions that nvcc adds to the host's C library. They work in long double.
#ifndef CROSSWAVE_MATHS_HOST_FUNCTIONS_H
#define CROSSWAVE_MATHS_HOST_FUNCTIONS_H

#include <math.h>

#include "convert.h"

namespace crosswave {
namespace host {

constexpr long double pi = 3.14159265358979323846264338327950288L;
constexpr long double root_two = 1.41421356237309504880168872420969808L;

// The argument is reduced exactly, so whole and half turns give exact results.
inline long double sine_of_half_turns(long double x) {
  const long double turn = remainderl(x, 2);
  const long double folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(pi * folded);
}

inline long double cosine_of_half_turns(long double x) {
  return sinl(pi * (0.5L - fabsl(remainderl(x, 2))));
}

inline long double scaled_erfc(long double x) {
  if (!(x > 30)) return expl(x * x) * erfcl(x);
  long double fraction = x;  // Laplace's continued fraction.
  for (int n = 12; n > 0; n--) fraction = x + n / (2 * fraction);
  return 1 / (sqrtl(pi) * fraction);
}

// Newton's method on the logarithm, which is concave, so that it converges from any start.
inline long double inverse_erfc(long double y) {
  if (y > 1) return -inverse_erfc(2 - y);
  if (!(y > 0)) return y == 0 ? INFINITY : NAN;
  long double x = sqrtl(fabsl(logl(y)));
  for (int step = 0; step < 8; step++) x += logl(erfcl(x) / y) * scaled_erfc(x) * sqrtl(pi) / 2;
  return x;
}

inline long double inverse_erf(long double y) {
  if (!(fabsl(y) < 0.5L)) return copysignl(inverse_erfc(1 - fabsl(y)), y);
  long double x = y;
  for (int step = 0; step < 6 && y != 0; step++) x -= (erfl(x) - y) * expl(x * x) * sqrtl(pi) / 2;
  return x;
}

}  // namespace host
}  // namespace crosswave

#define CW_HOST_FUNCTION(name, result)                                     \
  CW_REPLACEABLE __host__ double name(double x) { return double(result); } \
  CW_REPLACEABLE __host__ float name##f(float x) { return float(result); }

CW_HOST_FUNCTION(rsqrt, 1 / sqrtl(x))
CW_HOST_FUNCTION(rcbrt, 1 / cbrtl(x))
CW_HOST_FUNCTION(sinpi, crosswave::host::sine_of_half_turns(x))
CW_HOST_FUNCTION(cospi, crosswave::host::cosine_of_half_turns(x))
CW_HOST_FUNCTION(erfinv, crosswave::host::inverse_erf(x))
CW_HOST_FUNCTION(erfcinv, crosswave::host::inverse_erfc(x))
CW_HOST_FUNCTION(erfcx, crosswave::host::scaled_erfc(x))
CW_HOST_FUNCTION(normcdf, erfcl(-x / crosswave::host::root_two) / 2)
CW_HOST_FUNCTION(normcdfinv,
                 0 - crosswave::host::root_two * crosswave::host::inverse_erfc(2.0L * x))

#undef CW_HOST_FUNCTION

CW_REPLACEABLE __host__ void sincospi(double x, double* sine, double* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}

CW_REPLACEABLE __host__ void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}

#endif
