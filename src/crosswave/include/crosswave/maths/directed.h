// Correctly rounded float and double arithmetic in any direction, never fused.
//
// The compiler assumes that the hardware rounds to nearest. So each operation computes that result,
// finds the sign of its error exactly, and steps to a neighbour if the direction asks for it.
// Errors are computed on operands scaled to near one, where they cannot underflow.
#ifndef CROSSWAVE_MATHS_DIRECTED_H
#define CROSSWAVE_MATHS_DIRECTED_H

#include "convert.h"

namespace crosswave {

#define CW_PRIMITIVES(T, suffix)                                                              \
  CW_HOST_DEVICE T magnitude(T x) { return __builtin_fabs##suffix(x); }                       \
  CW_HOST_DEVICE T fused(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }            \
  CW_HOST_DEVICE T scaled(T x, int exponent) { return __builtin_ldexp##suffix(x, exponent); } \
  CW_HOST_DEVICE T fraction(T x, int* exponent) { return __builtin_frexp##suffix(x, exponent); }

CW_PRIMITIVES(float, f)
CW_PRIMITIVES(double, )

#undef CW_PRIMITIVES

// What rounding `a + b` loses.
template <class T>
CW_HOST_DEVICE T sum_error(T a, T b) {
  CW_UNFUSED
  const bool ordered = magnitude(a) >= magnitude(b);
  const T large = ordered ? a : b, small = ordered ? b : a;
  return small - ((a + b) - large);
}

// `error` has the sign of the exact result less the nearest. It is NaN if an operand is not finite.
template <class T>
CW_HOST_DEVICE T correct(T nearest, T error, Rounding mode) {
  return redirect(nearest, error > 0, error < 0, mode);
}

template <class T>
CW_DEVICE T directed_add(T a, T b, Rounding mode) {
  CW_UNFUSED
  const T sum = a + b;
  // Terms that cancel give minus zero when rounding down.
  if (mode == Rounding::down && sum == 0) {
    return reinterpret<T>(BitsOf<T>((reinterpret<BitsOf<T>>(a) | reinterpret<BitsOf<T>>(b)) >>
                                    (8 * sizeof(T) - 1) << (8 * sizeof(T) - 1)));
  }
  return correct(sum, sum_error(a, b), mode);
}

template <class T>
CW_DEVICE T directed_multiply(T a, T b, Rounding mode) {
  CW_UNFUSED
  int a_exponent, b_exponent;
  const T product = a * b, x = fraction(a, &a_exponent), y = fraction(b, &b_exponent);
  return correct(product, fused(x, y, -scaled(product, -a_exponent - b_exponent)), mode);
}

// Fast-math flags loosen float division and roots. Going through double, which the optimiser
// takes out again, keeps these two exact.
template <class T>
CW_DEVICE T directed_divide(T a, T b, Rounding mode) {
  CW_UNFUSED
  int a_exponent, b_exponent;
  const T quotient = T(double(a) / double(b)), x = fraction(a, &a_exponent),
          y = fraction(b, &b_exponent);
  const T remainder = fused(-scaled(quotient, b_exponent - a_exponent), y, x);
  return correct(quotient, b < 0 ? -remainder : remainder, mode);
}

template <class T>
CW_DEVICE T directed_root(T a, Rounding mode) {
  CW_UNFUSED
  int exponent;
  const T nearest = T(__builtin_sqrt(double(a))), x = fraction(nearest, &exponent);
  return correct(nearest, fused(-x, x, scaled(a, -2 * exponent)), mode);
}

// A value with the sign of `a * b + c - result`, for finite operands whose product is not zero.
template <class T>
CW_DEVICE T fused_error(T a, T b, T c, T result) {
  CW_UNFUSED
  constexpr int reach = sizeof(T) == 4 ? 56 : 114;  // Past the last bit of an exact product.
  int a_exponent, b_exponent, c_exponent;
  const T x = fraction(a, &a_exponent), y = fraction(b, &b_exponent), z = fraction(c, &c_exponent);
  const int exponent = a_exponent + b_exponent, gap = c_exponent - exponent;
  if (c != 0 && gap > reach) return x * y;

  // Shewchuk's expansion: terms that do not overlap, smallest first, whose sum stays exact.
  T terms[4] = {fused(x, y, -(x * y)), x * y, scaled(z, gap < -reach ? -reach : gap),
                -scaled(result, -exponent)};
#pragma unroll
  for (int last = 2; last < 4; last++) {
#pragma unroll
    for (int i = 0; i < last; i++) {
      const T error = sum_error(terms[last], terms[i]);
      terms[last] += terms[i];
      terms[i] = error;
    }
  }
  return terms[3] != 0 ? terms[3] : terms[2] != 0 ? terms[2] : terms[1] != 0 ? terms[1] : terms[0];
}

template <class T>
CW_DEVICE T directed_fused(T a, T b, T c, Rounding mode) {
  CW_UNFUSED
  const T result = fused(a, b, c);
  const bool finite = __builtin_isfinite(a) && __builtin_isfinite(b) && __builtin_isfinite(c);
  if (mode == Rounding::nearest || !finite) return result;
  if (a == 0 || b == 0) return directed_add(a * b, c, mode);
  const T error = __builtin_isinf(result) ? -result : fused_error(a, b, c, result);
  if (mode == Rounding::down && result == 0 && error == 0) return -T(0);
  return correct(result, error, mode);
}

}  // namespace crosswave

#endif
