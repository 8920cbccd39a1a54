// PTX's conversions.
#ifndef CROSSWAVE_PTX_CONVERT_H
#define CROSSWAVE_PTX_CONVERT_H

#include "../maths/packed.h"
#include "real.h"

namespace crosswave {
namespace ptx {

// In a conversion, `.ftz` concerns only float.
template <class M, class T>
CW_DEVICE T flushed_if_float(T value) {
  if constexpr (std::is_same<T, float>::value) return flushed<M>(value);
  return value;
}

template <class M, class To, class From>
CW_DEVICE To op_convert_integer(From a) {
  if (!M::has(mod_sat)) return To(a);
  if (a < From(0)) return type_s64(a) < type_s64(lowest<To>()) ? lowest<To>() : To(a);
  return type_u64(a) > type_u64(highest<To>()) ? highest<To>() : To(a);
}

template <class M, class To, class From>
CW_DEVICE To op_convert_to_integer(From a) {
  return to_integer<To>(widen(flushed_if_float<M>(a)), M::rounding());
}

template <class M, class To, class From>
CW_DEVICE To op_convert_to_real(From a) {
  auto value = widen(flushed_if_float<M>(a));
  if constexpr (M::has(mod_rni, mod_rzi, mod_rmi, mod_rpi)) value = to_whole(value, M::rounding());
  return clamped<M>(flushed_if_float<M>(rounded_to<To>(value, M::rounding())));
}

template <class M, class To, class From>
CW_DEVICE To op_convert_to_pair(From high, From low) {
  typedef decltype(To::low) Part;
  return {op_convert_to_real<M, Part>(low), op_convert_to_real<M, Part>(high)};
}

// Ten bits of fraction stay, and ties go away from zero.
template <class M, class To, class From>
CW_DEVICE To op_convert_to_tf32(From a) {
  return a != a ? 0x7fffe000 : (reinterpret<To>(a) + 0x1000) & ~0x1fffu;
}

template <class M, class To, class From, class Rest = type_b32>
CW_DEVICE type_b32 op_convert_and_pack(From high, From low, Rest rest = 0) {
  const type_b32 x = BitsOf<To>(op_convert_integer<M, To>(high));
  const type_b32 y = BitsOf<To>(op_convert_integer<M, To>(low));
  return (rest << width<To>() | x) << width<To>() | y;
}

}  // namespace ptx
}  // namespace crosswave

#endif
