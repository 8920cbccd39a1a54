// Floats of 8, 6 and 4 bits, as the Open Compute Project defines them, for host and device.
#ifndef CROSSWAVE_MATHS_MINIFLOAT_H
#define CROSSWAVE_MATHS_MINIFLOAT_H

#include "convert.h"

#ifdef CW_GPU_COMPILER
// Two floats as 8-bit ones, rounded to nearest and saturated, and one of those as a float.
CW_PRIMITIVE unsigned __cw_bytes_from_floats(float low, float high, bool is_e5m2);
CW_PRIMITIVE float __cw_bytes_to_float(unsigned code, bool is_e5m2);
#endif

namespace crosswave {

// `largest` is the code of the largest number. Those above it are infinity, if any, and then NaN.
template <int exponent_bits, int fraction_bits, unsigned largest>
struct Minifloat {
  static constexpr int width = 1 + exponent_bits + fraction_bits;
  static constexpr int bias = (1 << (exponent_bits - 1)) - 1;
  static constexpr unsigned sign_bit = 1u << (width - 1), top = sign_bit - 1;
  static constexpr bool has_infinity = largest + 1 < top;

  static CW_HOST_DEVICE float decode(unsigned code) {
#ifdef CW_DEVICE_PASS
    if (width == 8) return __cw_bytes_to_float(code, has_infinity);
#endif
    return decode_in_software(code);
  }

  static CW_HOST_DEVICE unsigned encode(float value, Rounding mode, bool saturates) {
    const bool is_usual = mode == Rounding::nearest && saturates;
    return is_usual ? nearest_pair(value, 0) & 0xff : encode_in_software(value, mode, saturates);
  }

  // Both saturate. The second code starts at bit 8.
  static CW_HOST_DEVICE unsigned nearest_pair(float low, float high) {
#ifdef CW_DEVICE_PASS
    if (width == 8) return __cw_bytes_from_floats(low, high, has_infinity);
#endif
    return pair_in_software(low, high);
  }

  static CW_HOST_DEVICE unsigned pair_in_software(float low, float high) {
    return encode_in_software(low, Rounding::nearest, true) |
           encode_in_software(high, Rounding::nearest, true) << 8;
  }

  static CW_HOST_DEVICE float decode_in_software(unsigned code) {
    const unsigned size = code & top, sign = code & sign_bit ? 0x80000000 : 0;
    if (size > largest + has_infinity) return reinterpret<float>(0x7fffffff);
    if (size > largest) return reinterpret<float>(sign | 0x7f800000);
    const float tiny = float(size) / float(1 << (bias - 1 + fraction_bits));
    const unsigned normal = (size << (23 - fraction_bits)) + ((127 - bias) << 23);
    return reinterpret<float>(sign |
                              (size >> fraction_bits ? normal : reinterpret<unsigned>(tiny)));
  }

  static CW_HOST_DEVICE unsigned encode_in_software(float value, Rounding mode, bool saturates) {
    const unsigned word = reinterpret<unsigned>(value), size = word & 0x7fffffff;
    if (size > 0x7f800000) return top;
    const bool is_negative = word >> 31;
    const int above = int(size >> 23) - (128 - bias);  // The exponent, less the least normal one.
    const int wanted = 23 - fraction_bits - (above < 0 ? above : 0);
    const int shift = wanted < 25 ? wanted : 25;
    const unsigned digits = (size & 0x7fffff) | (size >> 23 ? 0x800000 : 0);
    const unsigned lost = digits & ((1u << shift) - 1), half = 1u << (shift - 1);
    unsigned code = (digits >> shift) + (above > 0 ? above << fraction_bits : 0);
    if (mode == Rounding::nearest) code += lost + (code & 1) > half;
    if (mode == (is_negative ? Rounding::down : Rounding::up)) code += lost != 0;
    if (code > largest) code = largest + !saturates;
    return code | (is_negative ? sign_bit : 0);
  }
};

typedef Minifloat<4, 3, 0x7e> E4M3;
typedef Minifloat<5, 2, 0x7b> E5M2;
typedef Minifloat<2, 3, 0x1f> E2M3;
typedef Minifloat<3, 2, 0x1f> E3M2;
typedef Minifloat<2, 1, 0x7> E2M1;

// A power of two, by which a block of small floats is scaled. It has no sign and no zero.
struct E8M0 {
  static constexpr int width = 8;

  static CW_HOST_DEVICE float decode(unsigned code) {
    return reinterpret<float>(code == 0xff ? 0x7fffffff : code ? code << 23 : 0x400000);
  }

  static CW_HOST_DEVICE unsigned encode(float value, Rounding mode, bool saturates) {
    const unsigned size = reinterpret<unsigned>(value) & 0x7fffffff;
    if (size > 0x7f800000) return 0xff;
    const unsigned code = (size + (mode == Rounding::up && size > 0x400000 ? 0x7fffff : 0)) >> 23;
    return code - (saturates && code == 0xff);
  }
};

}  // namespace crosswave

#if defined(CW_GPU_COMPILER) && !defined(CW_CUDA_HEADERS)
#include "../amdgcn/minifloat.h"
#endif

#endif
