// PTX's conversions.
#ifndef CROSSWAVE_PTX_CONVERT_H
#define CROSSWAVE_PTX_CONVERT_H

#include "../maths/minifloat.h"
#include "../maths/packed.h"
#include "../tiles/tensor_core.h"
#include "real.h"

namespace crosswave {
namespace ptx {

// In a conversion, `.ftz` concerns only float.
template <class Mods, class T>
CW_DEVICE T flushed_if_float(T value) {
  if constexpr (std::is_same<T, float>::value) return flushed<Mods>(value);
  return value;
}

// NaN stays.
CW_DEVICE float at_most(float value, float size) {
  return value > size ? size : value < -size ? -size : value;
}

template <class Mods, class To, class From>
CW_DEVICE To op_convert_integer(From a) {
  if (!Mods::has(mod_sat)) return To(a);
  if (a < From(0)) return type_s64(a) < type_s64(lowest<To>()) ? lowest<To>() : To(a);
  return type_u64(a) > type_u64(highest<To>()) ? highest<To>() : To(a);
}

template <class Mods, class To, class From>
CW_DEVICE To op_convert_to_integer(From a) {
  return to_integer<To>(widen(flushed_if_float<Mods>(a)), Mods::rounding());
}

template <class Mods, class To, class From>
CW_DEVICE To op_convert_to_real(From a) {
  auto value = widen(flushed_if_float<Mods>(a));
  if constexpr (Mods::has(mod_rni, mod_rzi, mod_rmi, mod_rpi))
    value = to_whole(value, Mods::rounding());
  if constexpr (Mods::has(mod_satfinite)) value = at_most(value, To{To::infinity - 1}.widen());
  return clamped<Mods>(flushed_if_float<Mods>(rounded_to<To>(value, Mods::rounding())));
}

template <class Mods, class To, class From>
CW_DEVICE To op_convert_to_pair(From high, From low) {
  typedef decltype(To::low) Part;
  return {op_convert_to_real<Mods, Part>(low), op_convert_to_real<Mods, Part>(high)};
}

template <class Mods, class To, class From>
CW_DEVICE To op_convert_to_tf32(From a) {
  const float largest = reinterpret<float>(0x7f7fe000);
  return reinterpret<To>(nearest_tf32(Mods::has(mod_satfinite) ? at_most(a, largest) : a));
}

// Two 8-bit floats are 16 bits, of which the first source gives the upper.
typedef E4M3 type_e4m3x2;
typedef E5M2 type_e5m2x2;

template <class Mods, class To, class From>
CW_DEVICE type_b16 op_convert_to_bytes(float high, float low) {
  if (Mods::has(mod_relu)) high = rectify(high), low = rectify(low);
  return To::nearest_pair(low, high);
}

template <class Mods, class To, class From>
CW_DEVICE type_b16 op_convert_to_bytes(type_f16x2 pair) {
  return op_convert_to_bytes<Mods, To, float>(pair.high.widen(), pair.low.widen());
}

template <class Mods, class To, class From>
CW_DEVICE To op_convert_from_bytes(type_b16 bytes) {
  return op_convert_to_pair<Mods, To>(From::decode(bytes >> 8), From::decode(bytes & 0xff));
}

template <bool is_signed>
struct TwoBits {};

typedef tiles::Nibble<true> type_s4;
typedef tiles::Nibble<false> type_u4;
typedef TwoBits<true> type_s2;
typedef TwoBits<false> type_u2;

template <class Mods, class To, class From, class Rest = type_b32>
CW_DEVICE type_b32 op_convert_and_pack(From high, From low, Rest rest = 0) {
  using std::is_same;
  constexpr bool is_nibble = is_same<To, type_s4>::value || is_same<To, type_u4>::value;
  constexpr bool is_signed =
      std::is_signed<To>::value || is_same<To, type_s4>::value || is_same<To, type_s2>::value;
  constexpr unsigned bits = is_nibble ? 4 : std::is_class<To>::value ? 2 : width<To>();
  constexpr type_b32 mask = (1u << bits) - 1;
  const type_b32 x = clamp_part<int>(high, bits, is_signed),
                 y = clamp_part<int>(low, bits, is_signed);
  return (rest << bits | (x & mask)) << bits | (y & mask);
}

}  // namespace ptx
}  // namespace crosswave

#endif
