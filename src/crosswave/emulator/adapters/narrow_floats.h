// The floats that C++ lacks. They round to the nearest.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace adapter {

struct Bfloat16 {
  explicit Bfloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    bits = value != value ? 0x7fc0 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator float() const { return std::bit_cast<float>(uint32_t(bits) << 16); }
  uint16_t bits;
};

// As the Open Compute Project defines them. `largest` is the code of the largest number, to which
// greater ones saturate.
template <int fraction_bits, int largest>
struct Float8 {
  static constexpr int kLeastExponent = 2 - (1 << (6 - fraction_bits));

  explicit Float8(float value) {
    const float size = std::min(std::abs(value), 0x1p20f);
    const int exponent = size > 0 ? std::max(std::ilogb(size), kLeastExponent) : kLeastExponent;
    const float digits = std::nearbyint(std::scalbn(size, fraction_bits - exponent));
    const float code = ((exponent - kLeastExponent) << fraction_bits) + digits;
    bits = value != value ? 0x7f : int(std::min<float>(code, largest)) | std::signbit(value) << 7;
  }
  operator float() const {
    const int code = bits & 0x7f, above = std::max((code >> fraction_bits) - 1, 0);
    const float size = code <= largest ? std::scalbn(float(code - (above << fraction_bits)),
                                                     kLeastExponent + above - fraction_bits)
                       : code == 0x7c  ? INFINITY
                                       : NAN;
    return bits >> 7 ? -size : size;
  }
  uint8_t bits;
};

using E4M3 = Float8<3, 0x7e>;
using E5M2 = Float8<2, 0x7b>;

}  // namespace adapter
