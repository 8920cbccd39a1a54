#include "texels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace crosswave {
namespace {

// From gfx10 on, a layout's code is that of its first kind, and its other kinds follow.
constexpr struct {
  int channels, bits, on_gfx9, on_gfx10, on_gfx11;
} kTexelLayouts[] = {
    {1, 8, 1, 1, 1},     {1, 16, 2, 7, 7},    {2, 8, 3, 14, 14},   {1, 32, 4, 20, 20},
    {2, 16, 5, 23, 23},  {4, 8, 10, 56, 42},  {2, 32, 11, 62, 48}, {4, 16, 12, 65, 51},
    {3, 32, 13, 72, 58}, {4, 32, 14, 75, 61},
};

constexpr uint32_t kSelectsOne = 1, kSelectsRed = 4;
constexpr int kOldFloat = 7;

bool has_sign(TexelFormat::Kind kind) { return kind % 2; }

// The greatest value that a channel of integers holds.
double greatest(const TexelFormat& format) {
  return std::ldexp(1, format.bits - has_sign(format.kind)) - 1;
}

uint32_t widened(const TexelFormat& format, uint32_t stored) {
  if (format.kind == TexelFormat::kFloat) {
    if (format.bits == 32) return stored;
    return std::bit_cast<uint32_t>(float(std::bit_cast<_Float16>(uint16_t(stored))));
  }
  const int spare = 32 - format.bits;
  const int32_t number = has_sign(format.kind) ? int32_t(stored << spare) >> spare : stored;
  if (format.is_integer()) return number;
  const bool is_unit = format.kind <= TexelFormat::kUnitSigned;
  return std::bit_cast<uint32_t>(
      float(is_unit ? std::max(number / greatest(format), -1.0) : number));
}

uint32_t narrowed(const TexelFormat& format, uint32_t bits) {
  const float real = std::bit_cast<float>(bits);
  if (format.kind == TexelFormat::kFloat) {
    return format.bits == 32 ? bits : std::bit_cast<uint16_t>(_Float16(real));
  }
  const bool is_unit = format.kind <= TexelFormat::kUnitSigned, is_signed = has_sign(format.kind);
  const double most = greatest(format), least = is_signed ? -most - !is_unit : 0;
  double value = is_signed ? double(int32_t(bits)) : double(bits);
  if (!format.is_integer()) value = std::isnan(real) ? 0 : real * (is_unit ? most : 1);
  return std::llrint(std::clamp(value, least, most));
}

}  // namespace

std::optional<TexelFormat> TexelFormat::of(int generation, int code, int old_kind,
                                           uint32_t selectors) {
  for (const auto [channels, bits, on_gfx9, on_gfx10, on_gfx11] : kTexelLayouts) {
    const int first = bits == 32 ? kUnsigned : kUnitUnsigned, last = bits == 8 ? kSigned : kFloat;
    int kind = first + code - (generation == 10 ? on_gfx10 : on_gfx11);
    if (generation < 10)
      kind = code != on_gfx9 || old_kind == kFloat ? -1 : old_kind - (old_kind == kOldFloat);
    if (kind >= first && kind <= last) return TexelFormat{channels, bits, Kind(kind), selectors};
  }
  return {};
}

Texel TexelFormat::read(const char* address) const {
  Texel texel = {};
  for (int index = 0; index < 4; index++) {
    const uint32_t selector = selectors >> 3 * index & 7, channel = selector - kSelectsRed;
    if (selector == kSelectsOne) texel[index] = is_integer() ? 1 : std::bit_cast<uint32_t>(1.0f);
    if (!address || channel >= uint32_t(channels)) continue;
    std::memcpy(&texel[index], address + channel * bits / 8, bits / 8);
    texel[index] = widened(*this, texel[index]);
  }
  return texel;
}

void TexelFormat::write(char* address, const Texel& texel) const {
  for (int index = 4; address && index--;) {
    const uint32_t channel = (selectors >> 3 * index & 7) - kSelectsRed;
    const uint32_t stored = narrowed(*this, texel[index]);
    if (channel < uint32_t(channels)) std::memcpy(address + channel * bits / 8, &stored, bits / 8);
  }
}

}  // namespace crosswave
