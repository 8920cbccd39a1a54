// What the types of cuda_fp8.h, cuda_fp6.h and cuda_fp4.h are made of.
#ifndef CROSSWAVE_CRT_MINIFLOAT_TYPES_H
#define CROSSWAVE_CRT_MINIFLOAT_TYPES_H

#include "../crosswave/maths/minifloat.h"

namespace crosswave {

// A float from which one more rounding gives the right result.
CW_HOST_DEVICE float to_round(float value) { return value; }
CW_HOST_DEVICE float to_round(double value) { return to_float<float>(value, Rounding::odd); }
CW_HOST_DEVICE float to_round(__half_raw value) { return Half{value.x}.widen(); }
CW_HOST_DEVICE float to_round(__nv_bfloat16_raw value) { return Bfloat{value.x}.widen(); }

CW_HOST_DEVICE Rounding rounding_of(cudaRoundMode mode) {
  if (mode == cudaRoundZero) return Rounding::zero;
  if (mode == cudaRoundPosInf) return Rounding::up;
  return mode == cudaRoundMinInf ? Rounding::down : Rounding::nearest;
}

CW_HOST_DEVICE __half_raw raw_half(float value) {
  return {value != value ? (unsigned short)0x7fff : Half::nearest(value).bits};
}

// As the constructors do. Several lie `step` bits apart, the first lowest.
template <class Format>
CW_HOST_DEVICE unsigned packed(int step, float x, float y = 0, float z = 0, float w = 0) {
  const Rounding mode = std::is_same<Format, E8M0>::value ? Rounding::up : Rounding::nearest;
  return Format::encode(x, mode, true) | Format::encode(y, mode, true) << step |
         Format::encode(z, mode, true) << 2 * step | Format::encode(w, mode, true) << 3 * step;
}

#define CW_IN_PAIRS(Format)                                                         \
  template <>                                                                       \
  CW_HOST_DEVICE unsigned packed<Format>(int, float x, float y, float z, float w) { \
    return Format::nearest_pair(x, y) | Format::nearest_pair(z, w) << 16;           \
  }
CW_IN_PAIRS(E4M3)
CW_IN_PAIRS(E5M2)
#undef CW_IN_PAIRS

template <class Format>
CW_HOST_DEVICE float unpacked(int step, unsigned codes, int index) {
  return Format::decode(codes >> index * step & ((1u << step) - 1));
}

}  // namespace crosswave

// Applies a macro to the names and types of each kind of number that can be converted.
#define CW_EACH_SOURCE(apply)                                                 \
  apply(double, double2, double, double2) apply(float, float2, float, float2) \
      apply(halfraw, halfraw2, __half_raw, __half2_raw)                       \
          apply(bfloat16raw, bfloat16raw2, __nv_bfloat16_raw, __nv_bfloat162_raw)

#define CW_EXPLICIT explicit CW_HOST_DEVICE

#define CW_MINIFLOAT_FROM(Name, T) \
  CW_EXPLICIT Name(T value) : Name(static_cast<float>(value)) {}
#define CW_MINIFLOAT_TO(T)                                                    \
  CW_EXPLICIT operator T() const {                                            \
    return crosswave::to_integer<T>(float(*this), crosswave::Rounding::zero); \
  }
#define CW_MINIFLOAT_INTEGER(Name, T) \
  CW_MINIFLOAT_FROM(Name, T)          \
  CW_MINIFLOAT_FROM(Name, unsigned T) CW_MINIFLOAT_TO(T) CW_MINIFLOAT_TO(unsigned T)

#define CW_MINIFLOAT(One, Two, Four, Format, step, Bits2, Bits4)                                 \
  struct One {                                                                                   \
    unsigned char __x;                                                                           \
    One() = default;                                                                             \
    CW_EXPLICIT One(float value) : __x((unsigned char)crosswave::packed<Format>(step, value)) {} \
    CW_EXPLICIT One(double value) : One(crosswave::to_round(value)) {}                           \
    CW_EXPLICIT One(__half value) : One(__half2float(value)) {}                                  \
    CW_EXPLICIT One(__nv_bfloat16 value) : One(__bfloat162float(value)) {}                       \
    CW_EXPLICIT operator float() const { return crosswave::unpacked<Format>(step, __x, 0); }     \
    CW_EXPLICIT operator double() const { return float(*this); }                                 \
    CW_EXPLICIT operator __half() const { return crosswave::raw_half(float(*this)); }            \
    CW_EXPLICIT operator __nv_bfloat16() const { return __float2bfloat16_rz(float(*this)); }     \
    CW_EXPLICIT operator bool() const {                                                          \
      return crosswave::reinterpret<unsigned>(float(*this)) << 1;                                \
    }                                                                                            \
    CW_MINIFLOAT_INTEGER(One, short)                                                             \
    CW_MINIFLOAT_INTEGER(One, int)                                                               \
    CW_MINIFLOAT_INTEGER(One, long)                                                              \
    CW_MINIFLOAT_INTEGER(One, long long)                                                         \
    CW_MINIFLOAT_TO(char) CW_MINIFLOAT_TO(signed char) CW_MINIFLOAT_TO(unsigned char)            \
  };                                                                                             \
  struct Two {                                                                                   \
    Bits2 __x;                                                                                   \
    Two() = default;                                                                             \
    CW_EXPLICIT Two(float2 v) : __x(Bits2(crosswave::packed<Format>(step, v.x, v.y))) {}         \
    CW_EXPLICIT Two(double2 v)                                                                   \
        : Two(float2{crosswave::to_round(v.x), crosswave::to_round(v.y)}) {}                     \
    CW_EXPLICIT Two(__half2 v) : Two(__half22float2(v)) {}                                       \
    CW_EXPLICIT Two(__nv_bfloat162 v) : Two(__bfloat1622float2(v)) {}                            \
    CW_EXPLICIT operator float2() const {                                                        \
      return {crosswave::unpacked<Format>(step, __x, 0),                                         \
              crosswave::unpacked<Format>(step, __x, 1)};                                        \
    }                                                                                            \
    CW_EXPLICIT operator __half2() const { return __float22half2_rn(float2(*this)); }            \
    CW_EXPLICIT operator __nv_bfloat162() const { return __float22bfloat162_rn(float2(*this)); } \
  };                                                                                             \
  struct Four {                                                                                  \
    Bits4 __x;                                                                                   \
    Four() = default;                                                                            \
    CW_EXPLICIT Four(float4 v)                                                                   \
        : __x(Bits4(crosswave::packed<Format>(step, v.x, v.y, v.z, v.w))) {}                     \
    CW_EXPLICIT Four(double4 v)                                                                  \
        : Four(float4{crosswave::to_round(v.x), crosswave::to_round(v.y),                        \
                      crosswave::to_round(v.z), crosswave::to_round(v.w)}) {}                    \
    CW_EXPLICIT Four(__half2 low, __half2 high)                                                  \
        : Four(float4{__low2float(low), __high2float(low), __low2float(high),                    \
                      __high2float(high)}) {}                                                    \
    CW_EXPLICIT Four(__nv_bfloat162 low, __nv_bfloat162 high)                                    \
        : Four(float4{__low2float(low), __high2float(low), __low2float(high),                    \
                      __high2float(high)}) {}                                                    \
    CW_EXPLICIT operator float4() const {                                                        \
      return {                                                                                   \
          crosswave::unpacked<Format>(step, __x, 0), crosswave::unpacked<Format>(step, __x, 1),  \
          crosswave::unpacked<Format>(step, __x, 2), crosswave::unpacked<Format>(step, __x, 3)}; \
    }                                                                                            \
  };

#endif
