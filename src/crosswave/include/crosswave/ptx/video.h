// PTX's video instructions, on one part of each word or on all its bytes or half-words.
#ifndef CROSSWAVE_PTX_VIDEO_H
#define CROSSWAVE_PTX_VIDEO_H

#include "../maths/packed.h"
#include "bits.h"

namespace crosswave {
namespace ptx {

struct Part {
  int bits, index;
  bool negated;
};

template <class T>
CW_DEVICE type_s64 selected(type_b32 word, Part part) {
  return T(part_of(word, part.index, part.bits, std::is_signed<T>::value));
}

template <class Mods>
constexpr PartOp part_op() {
  return Mods::has(mod_vadd)       ? PartOp::add
         : Mods::has(mod_vsub)     ? PartOp::sub
         : Mods::has(mod_vavrg)    ? PartOp::average
         : Mods::has(mod_vabsdiff) ? PartOp::distance
         : Mods::has(mod_vmin)     ? PartOp::least
         : Mods::has(mod_vmax)     ? PartOp::most
         : Mods::has(mod_eq)       ? PartOp::eq
         : Mods::has(mod_ne)       ? PartOp::ne
         : Mods::has(mod_lt)       ? PartOp::lt
         : Mods::has(mod_le)       ? PartOp::le
         : Mods::has(mod_gt)       ? PartOp::gt
                                   : PartOp::ge;
}

template <class Mods, class TypeD, class TypeA, class TypeB>
CW_DEVICE type_b32 op_video(Part d_part, type_b32 a, Part a_part, type_b32 b, Part b_part,
                            TypeD c = 0) {
  const type_s64 x = selected<TypeA>(a, a_part), y = selected<TypeB>(b, b_part);
  type_s64 result = combine_parts(part_op<Mods>(), x, y);
  if (Mods::has(mod_vshr)) result = x >> clamp_or_wrap<Mods>(y);
  // The intermediate result has 34 bits.
  if (Mods::has(mod_vshl)) result = type_s64(type_u64(x) << clamp_or_wrap<Mods>(y) << 30) >> 30;
  if (Mods::has(mod_sat)) result = clamp_part(result, d_part.bits, std::is_signed<TypeD>::value);
  if (Mods::has(mod_add)) return result + c;
  if (Mods::has(mod_min)) return result < c ? result : c;
  if (Mods::has(mod_max)) return result < c ? c : result;
  return with_part(c, d_part.index, d_part.bits, result);
}

template <class Mods, class TypeA, class TypeB, class... Operands>
CW_DEVICE type_b32 op_video_set(Operands... operands) {
  return op_video<Mods, type_u32, TypeA, TypeB>(operands...);
}

template <class Mods, class TypeD, class TypeA, class TypeB>
CW_DEVICE type_b32 op_vmad(type_b32 a, Part a_part, type_b32 b, Part b_part, type_b32 c,
                           Part c_part) {
  const bool minus = a_part.negated != b_part.negated;
  const bool is_signed =
      std::is_signed<TypeA>::value || std::is_signed<TypeB>::value || minus || c_part.negated;
  const __int128 product = __int128(selected<TypeA>(a, a_part)) * selected<TypeB>(b, b_part);
  const type_s64 addend = is_signed ? type_s64(type_s32(c)) : c;
  __int128 sum =
      (minus ? -product : product) + (c_part.negated ? -addend : addend) + Mods::has(mod_po);
  sum >>= Mods::has(mod_shr7) ? 7 : Mods::has(mod_shr15) ? 15 : 0;
  return Mods::has(mod_sat) ? clamp_part(sum, 32, is_signed) : sum;
}

// Each digit of a selector numbers one of the parts of `a` and `b` together.
template <class Mods, int count, class TypeD, class TypeA, class TypeB>
CW_DEVICE type_b32 video_lanes(unsigned mask, type_b32 a, unsigned a_selector, type_b32 b,
                               unsigned b_selector, type_b32 c) {
  constexpr int bits = 32 / count;
  constexpr bool is_sad = count == 4 && Mods::has(mod_vabsdiff) && Mods::has(mod_add) &&
                          std::is_unsigned<TypeA>::value && std::is_unsigned<TypeB>::value;
  if (is_sad && mask == 0xf && a_selector == 0x3210 && b_selector == 0x7654) {
    return __builtin_amdgcn_sad_u8(a, b, c);
  }
#pragma unroll
  for (int lane = 0; lane < count; lane++) {
    if (!(mask >> lane & 1)) continue;
    const int i = a_selector >> 4 * lane & 7, j = b_selector >> 4 * lane & 7;
    const int x = part_of(i < count ? a : b, i % count, bits, std::is_signed<TypeA>::value);
    const int y = part_of(j < count ? a : b, j % count, bits, std::is_signed<TypeB>::value);
    int result = combine_parts(part_op<Mods>(), x, y);
    if (Mods::has(mod_sat)) result = clamp_part(result, bits, std::is_signed<TypeD>::value);
    c = Mods::has(mod_add) ? c + result : with_part(c, lane, bits, result);
  }
  return c;
}

#define CW_VIDEO_LANES(count)                                                     \
  template <class Mods, class TypeD, class TypeA, class TypeB, class... Operands> \
  CW_DEVICE type_b32 op_video##count(Operands... operands) {                      \
    return video_lanes<Mods, count, TypeD, TypeA, TypeB>(operands...);            \
  }                                                                               \
  template <class Mods, class TypeA, class TypeB, class... Operands>              \
  CW_DEVICE type_b32 op_video_set##count(Operands... operands) {                  \
    return video_lanes<Mods, count, type_u32, TypeA, TypeB>(operands...);         \
  }

CW_VIDEO_LANES(2)
CW_VIDEO_LANES(4)

#undef CW_VIDEO_LANES

}  // namespace ptx
}  // namespace crosswave

#endif
