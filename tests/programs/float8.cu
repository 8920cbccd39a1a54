// 8-bit floats in kernels, against a search through each format's values on the host.
//
// A result depends on a float's upper 16 bits, and on whether any other is set. All those are
// tried.
#include <cuda_fp8.h>

#include <algorithm>

#include "sweep.h"

constexpr u32 kCount = 1 << 17;

__host__ __device__ float number(u32 index) { return as<float>(index / 2 << 16 | index % 2); }
__host__ __device__ float neighbour(u32 index) { return number(index * 40503 % kCount); }

struct Converted {
  unsigned short pair, in_ptx;
  unsigned char single, unsaturated;
  float widened, widened_in_ptx;
};

#define KERNEL(kind, KIND)                                             \
  __global__ void convert_##kind(Converted* all) {                     \
    const u32 index = blockIdx.x * blockDim.x + threadIdx.x;           \
    const float2 both = {number(index), neighbour(index)};             \
    Converted& own = all[index];                                       \
    __nv_fp8_##kind code(both.x);                                      \
    own.single = code.__x;                                             \
    own.pair = __nv_cvt_float2_to_fp8x2(both, __NV_SATFINITE, KIND);   \
    own.unsaturated = __nv_cvt_float_to_fp8(both.x, __NV_NOSAT, KIND); \
    asm("cvt.rn.satfinite." #kind "x2.f32 %0, %1, %2;"                 \
        : "=h"(own.in_ptx)                                             \
        : "f"(both.y), "f"(both.x));                                   \
    code.__x = index;                                                  \
    own.widened = float(code);                                         \
    asm("{ .reg .b32 p; .reg .f16 h; cvt.rn.f16x2." #kind              \
        "x2 p, %1; mov.b32 {_, h}, p;"                                 \
        "cvt.f32.f16 %0, h; }"                                         \
        : "=f"(own.widened_in_ptx)                                     \
        : "h"((unsigned short)index));                                 \
  }

KERNEL(e4m3, __NV_E4M3)
KERNEL(e5m2, __NV_E5M2)

// Source: the Open Compute Project's specification of 8-bit floats.
struct Format {
  int fraction_bits, bias;
  u32 largest;
  std::vector<double> sizes;  // By code, up to the first that is too large.

  Format(int fraction_bits, int bias, u32 largest)
      : fraction_bits(fraction_bits), bias(bias), largest(largest) {
    for (u32 code = 0, one = 1 << fraction_bits; code <= largest + 1; code++) {
      const int exponent = std::max(code / one, 1u) - bias - fraction_bits;
      sizes.push_back(std::ldexp(code < one ? code : one + code % one, exponent));
    }
  }

  float value(u32 code) const {
    const u32 size = code & 0x7f;
    const float found = size <= largest ? sizes[size] : size == 0x7c ? INFINITY : NAN;
    return code & 0x80 ? -found : found;
  }

  u32 code(float value, bool saturates = true) const {
    if (value != value) return 0x7f;
    const double size = std::fabs(value);
    u32 above = std::lower_bound(sizes.begin() + 1, sizes.end() - 1, size) - sizes.begin();
    const double middle = (sizes[above - 1] + sizes[above]) / 2;
    above -= size < middle || (size == middle && above % 2);
    return std::min(above, largest + !saturates) | std::signbit(value) << 7;
  }
};

void check_format(void (*kernel)(Converted*), const Format& format) {
  Converted* all = managed<Converted>(kCount);
  kernel<<<kCount / 256, 256>>>(all);
  finish_kernels();
  for (u32 index = 0; index < kCount; index++) {
    const Converted& own = all[index];
    const u32 code = format.code(number(index)), pair = code | format.code(neighbour(index)) << 8;
    const auto expect = [&](const char* what, auto found, auto wanted) {
      expect_outcome(outcome(found), outcome(wanted), what, index, format.bias, 0);
    };
    expect("single", own.single, code);
    expect("pair", own.pair, pair);
    expect("in PTX", own.in_ptx, pair);
    expect("unsaturated", own.unsaturated, format.code(number(index), false));
    expect("widened", own.widened, format.value(index));
    expect("widened in PTX", own.widened_in_ptx, format.value(index >> 8));
  }
}

int main() {
  check_format(convert_e4m3, {3, 7, 0x7e});
  check_format(convert_e5m2, {2, 15, 0x7b});
  return verdict();
}
