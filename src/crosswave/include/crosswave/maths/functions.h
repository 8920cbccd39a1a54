// The maths functions in which HIP differs from CUDA: float overloads, and some edge cases.
#ifndef CROSSWAVE_MATHS_FUNCTIONS_H
#define CROSSWAVE_MATHS_FUNCTIONS_H

#include "convert.h"
#include "host_functions.h"

// Without these a float argument would be widened, and the result with it.
#define CW_FLOAT_OVERLOAD(side, name) \
  CW_REPLACEABLE side float name(float x) { return name##f(x); }

CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, exp10)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, rsqrt)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, rcbrt)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, sinpi)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, cospi)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, j0)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, j1)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, y0)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, y1)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, erfinv)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, erfcinv)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, erfcx)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, normcdf)
CW_FLOAT_OVERLOAD(CW_HOST_DEVICE, normcdfinv)
CW_FLOAT_OVERLOAD(CW_DEVICE, cyl_bessel_i0)
CW_FLOAT_OVERLOAD(CW_DEVICE, cyl_bessel_i1)

#undef CW_FLOAT_OVERLOAD

CW_REPLACEABLE CW_HOST_DEVICE void sincos(float x, float* sine, float* cosine) {
  sincosf(x, sine, cosine);
}
CW_REPLACEABLE CW_HOST_DEVICE void sincospi(float x, float* sine, float* cosine) {
  sincospif(x, sine, cosine);
}
CW_REPLACEABLE CW_DEVICE double fdivide(double a, double b) { return a / b; }

namespace crosswave {

// HIP's recurs upwards, which loses every digit once the order passes the argument.
template <class T>
__device__ T bessel_j(int order, T x) {
  if (order < 0) return T(NAN);
  if (order == 0) return j0(x);
  const T size = fabs(x);
  T below = j0(size), value = j1(size);
  int reached = 1;
  for (; reached < order && reached < size; reached++) {
    const T above = 2 * reached / size * value - below;
    below = value;
    value = above;
  }
  // From here the values only fall. The ratio of each to the last is stable when found downwards.
  if (reached < order) {
    T ratio = 0;
    for (long long n = order + 20ll + int(4 * sqrtf(order)); n > reached; n--) {
      ratio = size / (2 * n - size * ratio);
      if (n <= order) value *= ratio;
    }
  }
  return x < 0 && order % 2 ? -value : value;
}

template <class T>
__device__ T bessel_y(int order, T x) {
  if (order < 0) return T(NAN);
  T below = y0(x), value = y1(x);
  for (int n = 1; n < order && !__builtin_isinf(value); n++) {
    const T above = 2 * n / x * value - below;
    below = value;
    value = above;
  }
  return order ? value : below;
}

// HIP's overflows and underflows with the squares.
template <class T>
__device__ T length(int count, const T* values, bool inverse) {
  T largest = 0, sum = 0;
  for (int i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
  if (__builtin_isinf(largest)) return inverse ? 0 : largest;
  int exponent;
  frexp(largest, &exponent);
  for (int i = 0; i < count; i++) sum += ldexp(values[i], -exponent) * ldexp(values[i], -exponent);
  return inverse ? ldexp(rsqrt(sum), -exponent) : ldexp(sqrt(sum), exponent);
}

}  // namespace crosswave

// The attribute makes an overload win over HIP's. A macro would also rename programs' own `norm`.
#define CW_PREFERRED(declaration, result) \
  CW_DEVICE declaration __attribute__((enable_if(true, "preferred to HIP's"))) { return result; }

#define CW_REPLACEMENTS(T, f)                                                        \
  CW_PREFERRED(T jn##f(int order, T x), crosswave::bessel_j(order, x))               \
  CW_PREFERRED(T yn##f(int order, T x), crosswave::bessel_y(order, x))               \
  CW_PREFERRED(T norm##f(int count, const T* p), crosswave::length(count, p, false)) \
  CW_PREFERRED(T rnorm##f(int count, const T* p), crosswave::length(count, p, true))

CW_REPLACEMENTS(float, f)
CW_REPLACEMENTS(double, )

#undef CW_REPLACEMENTS
#undef CW_PREFERRED

CW_REPLACEABLE CW_HOST_DEVICE float jn(int order, float x) { return jnf(order, x); }
CW_REPLACEABLE CW_HOST_DEVICE float yn(int order, float x) { return ynf(order, x); }

#endif
