/* CUDA's floats of 8 bits. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#define __CUDA_FP8_TYPES_EXIST__
#include "crt/minifloat_types.h"

#define CW_CONVERT(one, two, One, Two)                                                           \
  CW_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##one##_to_fp8(One x, __nv_saturation_t saturation, \
                                                            __nv_fp8_interpretation_t kind) {    \
    const float value = crosswave::to_round(x);                                                  \
    return kind == __NV_E4M3                                                                     \
               ? crosswave::E4M3::encode(value, crosswave::Rounding::nearest, saturation)        \
               : crosswave::E5M2::encode(value, crosswave::Rounding::nearest, saturation);       \
  }                                                                                              \
  CW_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##two##_to_fp8x2(                                 \
      Two x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {                     \
    const float low = crosswave::to_round(One{x.x}), high = crosswave::to_round(One{x.y});       \
    if (saturation && kind == __NV_E4M3) return crosswave::E4M3::nearest_pair(low, high);        \
    if (saturation) return crosswave::E5M2::nearest_pair(low, high);                             \
    return __nv_cvt_##one##_to_fp8(One{x.x}, saturation, kind) |                                 \
           __nv_cvt_##one##_to_fp8(One{x.y}, saturation, kind) << 8;                             \
  }
CW_EACH_SOURCE(CW_CONVERT)
#undef CW_CONVERT

CW_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                  __nv_fp8_interpretation_t kind) {
  return crosswave::raw_half(kind == __NV_E4M3 ? crosswave::E4M3::decode(x)
                                               : crosswave::E5M2::decode(x));
}

CW_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                      __nv_fp8_interpretation_t kind) {
  return {__nv_cvt_fp8_to_halfraw(x & 0xff, kind).x, __nv_cvt_fp8_to_halfraw(x >> 8, kind).x};
}

#define CW_CONVERT(one, two, One, Two)                                                            \
  CW_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##one##_to_e8m0(One x, __nv_saturation_t saturation, \
                                                             cudaRoundMode mode) {                \
    return crosswave::E8M0::encode(crosswave::to_round(x), crosswave::rounding_of(mode),          \
                                   saturation);                                                   \
  }                                                                                               \
  CW_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##two##_to_e8m0x2(                                 \
      Two x, __nv_saturation_t saturation, cudaRoundMode mode) {                                  \
    return __nv_cvt_##one##_to_e8m0(One{x.x}, saturation, mode) |                                 \
           __nv_cvt_##one##_to_e8m0(One{x.y}, saturation, mode) << 8;                             \
  }
CW_CONVERT(double, double2, double, double2)
CW_CONVERT(float, float2, float, float2)
CW_CONVERT(bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw)
#undef CW_CONVERT

CW_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return {(unsigned short)(crosswave::reinterpret<unsigned>(crosswave::E8M0::decode(x)) >> 16)};
}

CW_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return {__nv_cvt_e8m0_to_bf16raw(x & 0xff).x, __nv_cvt_e8m0_to_bf16raw(x >> 8).x};
}

CW_MINIFLOAT(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, crosswave::E4M3, 8,
             __nv_fp8x2_storage_t, __nv_fp8x4_storage_t)
CW_MINIFLOAT(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, crosswave::E5M2, 8,
             __nv_fp8x2_storage_t, __nv_fp8x4_storage_t)
CW_MINIFLOAT(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, crosswave::E8M0, 8,
             __nv_fp8x2_storage_t, __nv_fp8x4_storage_t)
#endif

#endif
