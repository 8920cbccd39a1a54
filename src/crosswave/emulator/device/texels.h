// The formats of images and of typed buffers. Source: "Data Formats" in AMD's manuals.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace crosswave {

// The bits of red, green, blue and alpha, as a kernel has them: floats, or integers.
using Texel = std::array<uint32_t, 4>;

struct TexelFormat {
  enum Kind {
    kUnitUnsigned,
    kUnitSigned,
    kScaledUnsigned,
    kScaledSigned,
    kUnsigned,
    kSigned,
    kFloat
  };

  // From the fields of a descriptor. Before gfx10, `code` has the layout and `old_kind` the rest.
  // Empty for a format that is packed or compressed.
  static std::optional<TexelFormat> of(int generation, int code, int old_kind, uint32_t selectors);

  int bytes() const { return channels * bits / 8; }
  bool is_integer() const { return kind == kUnsigned || kind == kSigned; }
  // Null gives what lies outside an image.
  Texel read(const char* address) const;
  void write(char* address, const Texel& texel) const;

  int channels, bits;
  Kind kind;
  uint32_t selectors;  // Three bits for each of a texel's four.
};

}  // namespace crosswave
