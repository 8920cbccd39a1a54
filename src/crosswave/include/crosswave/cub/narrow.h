// Teaches hipCUB and rocPRIM our half and bfloat16, which they sort by their bits.
#ifndef CROSSWAVE_CUB_NARROW_H
#define CROSSWAVE_CUB_NARROW_H

#include "hipcub.h"

struct cw_half;
struct cw_bfloat16;

namespace crosswave {

template <class T, uint16_t Infinity>
struct NarrowLimits {
  static CW_HOST_DEVICE T infinity() { return __builtin_bit_cast(T, Infinity); }
  static CW_HOST_DEVICE T max() { return __builtin_bit_cast(T, uint16_t(Infinity - 1)); }
  static CW_HOST_DEVICE T lowest() { return __builtin_bit_cast(T, uint16_t(0x7fff + Infinity)); }
  static CW_HOST_DEVICE T Max() { return max(); }
  static CW_HOST_DEVICE T Lowest() { return lowest(); }
};

}  // namespace crosswave

#define CW_NARROW_TRAITS(T, Native, infinity)                                                 \
  template <>                                                                                 \
  struct rocprim::traits::define<T> : rocprim::traits::define<Native> {};                     \
  template <>                                                                                 \
  struct rocprim::detail::radix_key_codec_base<T> : radix_key_codec_floating<T, uint16_t> {}; \
  template <>                                                                                 \
  struct std::cw_limits<T> : crosswave::NarrowLimits<T, infinity> {};                         \
  template <>                                                                                 \
  struct cub::FpLimits<T> : crosswave::NarrowLimits<T, infinity> {};                          \
  template <>                                                                                 \
  struct cub::NumericTraits<T> : BaseTraits<FLOATING_POINT, true, false, uint16_t, T> {};

// Earlier releases have no such traits, and refuse to sort these types.
#if ROCPRIM_VERSION >= 300400
CW_NARROW_TRAITS(cw_half, rocprim::half, 0x7c00)
CW_NARROW_TRAITS(cw_bfloat16, rocprim::bfloat16, 0x7f80)
#endif

#undef CW_NARROW_TRAITS

#endif
