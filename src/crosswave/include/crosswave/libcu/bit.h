// <bit> for cuda::std, which CUDA offers before C++20.
#ifndef CROSSWAVE_LIBCU_BIT_H
#define CROSSWAVE_LIBCU_BIT_H

#include "std.h"

#if __cplusplus >= 202002L
#include <bit>
#else
namespace cuda {
namespace std {

#define CW_ON_UNSIGNED(Result) \
  template <class T>           \
  CW_HOST_DEVICE constexpr     \
      typename ::std::enable_if<::std::is_unsigned<T>::value && sizeof(T) <= 8, Result>::type

/* clang-format off */
CW_ON_UNSIGNED(int) popcount(T x) { return __builtin_popcountll(x); }
CW_ON_UNSIGNED(int) bit_width(T x) { return x ? 64 - __builtin_clzll(x) : 0; }
CW_ON_UNSIGNED(int) countl_zero(T x) { return 8 * sizeof(T) - bit_width(x); }
CW_ON_UNSIGNED(int) countr_zero(T x) { return x ? __builtin_ctzll(x) : 8 * sizeof(T); }
CW_ON_UNSIGNED(int) countl_one(T x) { return countl_zero(T(~x)); }
CW_ON_UNSIGNED(int) countr_one(T x) { return countr_zero(T(~x)); }
CW_ON_UNSIGNED(bool) has_single_bit(T x) { return popcount(x) == 1; }
CW_ON_UNSIGNED(T) bit_floor(T x) { return x ? T(1) << (bit_width(x) - 1) : 0; }
CW_ON_UNSIGNED(T) bit_ceil(T x) { return x > 1 ? T(1) << bit_width(T(x - 1)) : 1; }
CW_ON_UNSIGNED(T) rotl(T x, int by) {
  return x << (unsigned(by) % (8 * sizeof(T))) | x >> (-unsigned(by) % (8 * sizeof(T)));
}
CW_ON_UNSIGNED(T) rotr(T x, int by) { return rotl(x, int(-unsigned(by))); }
/* clang-format on */

#undef CW_ON_UNSIGNED

template <class To, class From>
CW_HOST_DEVICE constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

}  // namespace std
}  // namespace cuda
#endif

#endif
