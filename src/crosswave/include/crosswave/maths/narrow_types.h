// A 16-bit float type and its pair. fp16.h and bf16.h each include this once, having defined:
//   CW_T, CW_T2           the two types
//   CW_FORMAT             their format, from narrow.h
//   CW_OTHER              the other 16-bit type
//   CW_NAME(before, after)  a function's name with the type's name in its middle

struct CW_OTHER;

struct __align__(2) CW_T {
  CW_T() = default;
  CW_HOST_DEVICE constexpr CW_T(const CW_NAME(cw_, _raw) & raw) : __x(raw.x) {}
  CW_HOST_DEVICE CW_T& operator=(const CW_NAME(cw_, _raw) & raw) {
    __x = raw.x;
    return *this;
  }
  CW_HOST_DEVICE volatile CW_T& operator=(const volatile CW_NAME(cw_, _raw) & raw) volatile {
    __x = raw.x;
    return *this;
  }
  CW_HOST_DEVICE operator CW_NAME(cw_, _raw)() const { return {__x}; }
  CW_HOST_DEVICE operator CW_NAME(cw_, _raw)() const volatile { return {__x}; }

  // For the functions of this API. They work whichever conversions a program has switched off.
  CW_HOST_DEVICE CW_FORMAT cw_format() const { return {__x}; }
  CW_HOST_DEVICE float cw_wide() const { return cw_format().widen(); }
  static CW_HOST_DEVICE CW_T cw_from(CW_FORMAT value) { return CW_NAME(cw_, _raw){value.bits}; }
  static CW_HOST_DEVICE CW_T cw_nearest(float value) { return cw_from(CW_FORMAT::nearest(value)); }

#if CW_CONVERSIONS
#define CW_FROM(T)                                                                        \
  CW_HOST_DEVICE CW_T(T value)                                                            \
      : __x(crosswave::to_narrow<CW_FORMAT>(value, crosswave::Rounding::nearest).bits) {} \
  CW_HOST_DEVICE CW_T& operator=(T value) { return *this = CW_T(value); }
#define CW_TO(T)                                                           \
  CW_HOST_DEVICE operator T() const {                                      \
    return crosswave::to_integer<T>(cw_wide(), crosswave::Rounding::zero); \
  }
#define CW_INTEGER(T) CW_FROM(T) CW_FROM(unsigned T) CW_TO(T) CW_TO(unsigned T)

  CW_FROM(float)
  CW_FROM(double)
  CW_INTEGER(short)
  CW_INTEGER(int)
  CW_INTEGER(long)
  CW_INTEGER(long long)
  CW_TO(char)
  CW_TO(signed char)
  CW_TO(unsigned char)

#undef CW_INTEGER
#undef CW_TO
#undef CW_FROM

  template <class Other,
            class = typename std::enable_if<std::is_same<Other, CW_OTHER>::value>::type>
  CW_HOST_DEVICE explicit CW_T(const Other& other) : CW_T(other.cw_wide()) {}
  CW_HOST_DEVICE operator float() const { return cw_wide(); }
  CW_HOST_DEVICE constexpr operator bool() const { return __x & 0x7fff; }
#endif

 protected:
  unsigned short __x;
};

struct __align__(4) CW_T2 {
  CW_T x, y;

  CW_T2() = default;
  CW_HOST_DEVICE constexpr CW_T2(const CW_T& low, const CW_T& high) : x(low), y(high) {}
  CW_HOST_DEVICE CW_T2(const CW_NAME(cw_, 2_raw) & raw)
      : x(CW_T::cw_from({raw.x})), y(CW_T::cw_from({raw.y})) {}
  CW_HOST_DEVICE operator CW_NAME(cw_, 2_raw)() const {
    return {x.cw_format().bits, y.cw_format().bits};
  }
};

// Conversions.

#define CW_NARROW(r, mode, T, name)                                     \
  CW_REPLACEABLE CW_HOST_DEVICE CW_T CW_NAME(cw_##name##2, _##r)(T x) { \
    return CW_T::cw_from(crosswave::to_narrow<CW_FORMAT>(x, mode));     \
  }
#define CW_WIDEN(r, mode, T, name)                                      \
  CW_REPLACEABLE CW_HOST_DEVICE T CW_NAME(cw_, 2##name##_##r)(CW_T x) { \
    return crosswave::to_integer<T>(x.cw_wide(), mode);                 \
  }
#define CW_INTEGER(T, name) CW_EACH_ROUNDING(CW_NARROW, T, name) CW_EACH_ROUNDING(CW_WIDEN, T, name)

CW_EACH_ROUNDING(CW_NARROW, float, float)
CW_INTEGER(short, short)
CW_INTEGER(unsigned short, ushort)
CW_INTEGER(int, int)
CW_INTEGER(unsigned, uint)
CW_INTEGER(long long, ll)
CW_INTEGER(unsigned long long, ull)
CW_WIDEN(rz, crosswave::Rounding::zero, signed char, char)
CW_WIDEN(rz, crosswave::Rounding::zero, unsigned char, uchar)

#undef CW_INTEGER
#undef CW_WIDEN
#undef CW_NARROW

CW_HOST_DEVICE CW_T CW_NAME(cw_float2, )(float x) { return CW_T::cw_nearest(x); }
CW_HOST_DEVICE CW_T CW_NAME(cw_double2, )(double x) {
  return CW_T::cw_from(crosswave::to_narrow<CW_FORMAT>(x, crosswave::Rounding::nearest));
}
CW_HOST_DEVICE float CW_NAME(cw_, 2float)(CW_T x) { return x.cw_wide(); }

CW_HOST_DEVICE short CW_NAME(cw_, _as_short)(CW_T x) { return x.cw_format().bits; }
CW_HOST_DEVICE unsigned short CW_NAME(cw_, _as_ushort)(CW_T x) { return x.cw_format().bits; }
CW_HOST_DEVICE CW_T CW_NAME(cw_ushort_as_, )(unsigned short x) { return CW_T::cw_from({x}); }
CW_HOST_DEVICE CW_T CW_NAME(cw_short_as_, )(short x) { return CW_NAME(cw_ushort_as_, )(x); }

// Pairs.

CW_HOST_DEVICE CW_T2 CW_NAME(cw_make_, 2)(CW_T low, CW_T high) { return {low, high}; }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_splat_, 2)(CW_T x) { return {x, x}; }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_floats2, 2_rn)(float low, float high) {
  return {CW_T::cw_nearest(low), CW_T::cw_nearest(high)};
}
CW_HOST_DEVICE CW_T2 CW_NAME(cw_float2, 2_rn)(float x) { return CW_NAME(cw_floats2, 2_rn)(x, x); }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_float22, 2_rn)(cw_float2 v) {
  return CW_NAME(cw_floats2, 2_rn)(v.x, v.y);
}
CW_HOST_DEVICE cw_float2 CW_NAME(cw_, 22float2)(CW_T2 v) { return {v.x.cw_wide(), v.y.cw_wide()}; }
CW_HOST_DEVICE float cw_low2float(CW_T2 v) { return v.x.cw_wide(); }
CW_HOST_DEVICE float cw_high2float(CW_T2 v) { return v.y.cw_wide(); }
CW_HOST_DEVICE CW_T CW_NAME(cw_low2, )(CW_T2 v) { return v.x; }
CW_HOST_DEVICE CW_T CW_NAME(cw_high2, )(CW_T2 v) { return v.y; }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_low2, 2)(CW_T2 v) { return {v.x, v.x}; }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_high2, 2)(CW_T2 v) { return {v.y, v.y}; }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_lows2, 2)(CW_T2 a, CW_T2 b) { return {a.x, b.x}; }
CW_HOST_DEVICE CW_T2 CW_NAME(cw_highs2, 2)(CW_T2 a, CW_T2 b) { return {a.y, b.y}; }
CW_HOST_DEVICE CW_T2 cw_lowhigh2highlow(CW_T2 v) { return {v.y, v.x}; }
