// The primitives of ../maths/minifloat.h.
//
// CDNA4 and RDNA4 convert to and from NVIDIA's formats. CDNA3's differ: the bias is one more, no
// code is an infinity, and NaN takes the place of minus zero. So there each number's code is that
// of half its size, which is used for sizes up to the largest, and the sign is put in afterwards.
#ifndef CROSSWAVE_AMDGCN_MINIFLOAT_H
#define CROSSWAVE_AMDGCN_MINIFLOAT_H

#include "../maths/minifloat.h"

#if defined(__gfx950__) || defined(__GFX12__)
#define CW_HAS_OCP_FLOAT8
#endif

CW_PRIMITIVE unsigned __cw_bytes_from_floats(float low, float high, bool is_e5m2) {
  using namespace crosswave;
#if defined(CW_HAS_OCP_FLOAT8) || defined(__gfx942__)
  // The instructions saturate only in a mode that changes halves too.
  const float largest = is_e5m2 ? 57344 : 448;
#ifdef CW_HAS_OCP_FLOAT8
  const float x = __builtin_amdgcn_fmed3f(low, -largest, largest);
  const float y = __builtin_amdgcn_fmed3f(high, -largest, largest);
  const unsigned signs = 0;
#else
  const float x = __builtin_fminf(__builtin_fabsf(low) * 0.5f, largest * 0.5f);
  const float y = __builtin_fminf(__builtin_fabsf(high) * 0.5f, largest * 0.5f);
  const unsigned signs =
      (reinterpret<unsigned>(low) >> 24 & 0x80) | (reinterpret<unsigned>(high) >> 16 & 0x8000);
#endif
  const unsigned codes = signs | (is_e5m2 ? __builtin_amdgcn_cvt_pk_bf8_f32(x, y, 0, false)
                                          : __builtin_amdgcn_cvt_pk_fp8_f32(x, y, 0, false));
  return (low != low ? 0x7f : codes & 0xff) | (high != high ? 0x7f00 : codes & 0xff00);
#else
  return is_e5m2 ? E5M2::pair_in_software(low, high) : E4M3::pair_in_software(low, high);
#endif
}

CW_PRIMITIVE float __cw_bytes_to_float(unsigned code, bool is_e5m2) {
#ifdef CW_HAS_OCP_FLOAT8
  return is_e5m2 ? __builtin_amdgcn_cvt_f32_bf8(code, 0) : __builtin_amdgcn_cvt_f32_fp8(code, 0);
#else
  // Each is a half's upper byte, E4M3 with its exponent a bit further down.
  const unsigned size = code & 0x7f;
  const unsigned short bits = is_e5m2 ? code << 8 : (code & 0x80) << 8 | size << 7;
  const float value = __builtin_bit_cast(_Float16, bits);
  return is_e5m2 ? value : size == 0x7f ? __builtin_nanf("") : value * 256;
#endif
}

#undef CW_HAS_OCP_FLOAT8

#endif
