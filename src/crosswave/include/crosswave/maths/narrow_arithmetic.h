// The functions and operators of a 16-bit float type. Included after narrow_types.h, and like it.

#define CW_EACH_OF_1(pair, single) \
  CW_HOST_DEVICE CW_T2 pair(CW_T2 a) { return {single(a.x), single(a.y)}; }
#define CW_EACH_OF_2(pair, single) \
  CW_HOST_DEVICE CW_T2 pair(CW_T2 a, CW_T2 b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define CW_EACH_OF_3(pair, single)                         \
  CW_HOST_DEVICE CW_T2 pair(CW_T2 a, CW_T2 b, CW_T2 c) {   \
    return {single(a.x, b.x, c.x), single(a.y, b.y, c.y)}; \
  }

// CW_VECTOR is the compiler's type for a pair, if the hardware computes on both halves at once.
#ifdef CW_VECTOR
#define CW_AS_VECTOR(pair) __builtin_bit_cast(CW_VECTOR, pair)
#define CW_BOTH(pair, single, prologue, op)                                        \
  CW_HOST_DEVICE CW_T2 pair(CW_T2 a, CW_T2 b) {                                    \
    prologue return __builtin_bit_cast(CW_T2, CW_AS_VECTOR(a) op CW_AS_VECTOR(b)); \
  }
#else
#define CW_BOTH(pair, single, prologue, op) CW_EACH_OF_2(pair, single)
#endif

// `result` is a float, computed from the operands as floats, x and y.
#define CW_SINGLE(single, prologue, result)                \
  CW_HOST_DEVICE CW_T single(CW_T a, CW_T b) {             \
    prologue const float x = a.cw_wide(), y = b.cw_wide(); \
    return CW_T::cw_nearest(result);                       \
  }

#define CW_BINARY(single, pair, result) CW_SINGLE(single, , result) CW_EACH_OF_2(pair, single)

#define CW_BASIC(name, op)                       \
  CW_SINGLE(name, , x op y)                      \
  CW_BOTH(name##2, name, , op)                   \
  CW_SINGLE(name##_rn, CW_UNFUSED, x op y)       \
  CW_BOTH(name##2_rn, name##_rn, CW_UNFUSED, op) \
  CW_BINARY(name##_sat, name##2_sat, crosswave::saturate(x op y))

CW_BASIC(cw_hadd, +)
CW_BASIC(cw_hsub, -)
CW_BASIC(cw_hmul, *)
CW_BINARY(cw_hdiv, cw_h2div, x / y)
CW_BINARY(cw_hmin, cw_hmin2, crosswave::extreme(x, y, false))
CW_BINARY(cw_hmax, cw_hmax2, crosswave::extreme(x, y, true))
CW_BINARY(cw_hmin_nan, cw_hmin2_nan, x != x || y != y ? x + y : crosswave::extreme(x, y, false))
CW_BINARY(cw_hmax_nan, cw_hmax2_nan, x != x || y != y ? x + y : crosswave::extreme(x, y, true))

CW_HOST_DEVICE CW_T cw_hneg(CW_T a) {
  return CW_NAME(cw_ushort_as_, )(a.cw_format().bits ^ 0x8000);
}
CW_HOST_DEVICE CW_T cw_habs(CW_T a) {
  return CW_NAME(cw_ushort_as_, )(a.cw_format().bits & 0x7fff);
}

CW_HOST_DEVICE CW_T cw_hfma(CW_T a, CW_T b, CW_T c) {
  return CW_T::cw_from(crosswave::narrow_fused(a.cw_format(), b.cw_format(), c.cw_format()));
}
CW_HOST_DEVICE CW_T cw_hfma_sat(CW_T a, CW_T b, CW_T c) {
  return CW_T::cw_nearest(crosswave::saturate(cw_hfma(a, b, c).cw_wide()));
}
CW_HOST_DEVICE CW_T cw_hfma_relu(CW_T a, CW_T b, CW_T c) {
  return cw_hmax_nan(cw_hfma(a, b, c), CW_T::cw_from({0}));
}

CW_EACH_OF_1(cw_hneg2, cw_hneg)
CW_EACH_OF_1(cw_habs2, cw_habs)
#ifdef CW_VECTOR
CW_HOST_DEVICE CW_T2 cw_hfma2(CW_T2 a, CW_T2 b, CW_T2 c) {
  return __builtin_bit_cast(
      CW_T2, __builtin_elementwise_fma(CW_AS_VECTOR(a), CW_AS_VECTOR(b), CW_AS_VECTOR(c)));
}
#else
CW_EACH_OF_3(cw_hfma2, cw_hfma)
#endif
CW_EACH_OF_3(cw_hfma2_sat, cw_hfma_sat)
CW_EACH_OF_3(cw_hfma2_relu, cw_hfma_relu)

// `a * b + c`, with each pair as a complex number.
CW_HOST_DEVICE CW_T2 cw_hcmadd(CW_T2 a, CW_T2 b, CW_T2 c) {
  return cw_hfma2({cw_hneg(a.y), a.y}, cw_lowhigh2highlow(b), cw_hfma2({a.x, a.x}, b, c));
}

// Comparisons.

#define CW_COMPARISON(name, holds)                                                \
  CW_HOST_DEVICE bool cw_h##name(CW_T a, CW_T b) {                                \
    const float x = a.cw_wide(), y = b.cw_wide();                                 \
    return holds;                                                                 \
  }                                                                               \
  CW_HOST_DEVICE bool cw_hb##name##2(CW_T2 a, CW_T2 b) {                          \
    return cw_h##name(a.x, b.x) && cw_h##name(a.y, b.y);                          \
  }                                                                               \
  CW_HOST_DEVICE CW_T2 cw_h##name##2(CW_T2 a, CW_T2 b) {                          \
    return CW_NAME(cw_floats2, 2_rn)(cw_h##name(a.x, b.x), cw_h##name(a.y, b.y)); \
  }                                                                               \
  CW_HOST_DEVICE unsigned cw_h##name##2_mask(CW_T2 a, CW_T2 b) {                  \
    return cw_h##name(a.x, b.x) * 0xffffu | cw_h##name(a.y, b.y) * 0xffff0000u;   \
  }

// An unordered comparison holds when its opposite does not.
#define CW_OPPOSITES(name, holds, opposite) \
  CW_COMPARISON(name, holds) CW_COMPARISON(opposite##u, !(holds))

CW_OPPOSITES(eq, x == y, ne)
CW_OPPOSITES(ne, (x < y) || (y < x), eq)
CW_OPPOSITES(lt, x < y, ge)
CW_OPPOSITES(le, x <= y, gt)
CW_OPPOSITES(gt, x > y, le)
CW_OPPOSITES(ge, x >= y, lt)

CW_HOST_DEVICE bool cw_hisnan(CW_T a) { return cw_habs(a).cw_format().bits > CW_FORMAT::infinity; }
CW_HOST_DEVICE CW_T2 cw_hisnan2(CW_T2 a) { return cw_hneu2(a, a); }
CW_HOST_DEVICE int cw_hisinf(CW_T a) {
  return cw_habs(a).cw_format().bits != CW_FORMAT::infinity ? 0 : a.cw_wide() < 0 ? -1 : 1;
}

// Functions. Their names have no underscores, so they are overloads and not macros.

#define CW_FUNCTION(name, result)       \
  CW_HOST_DEVICE CW_T h##name(CW_T a) { \
    const float x = a.cw_wide();        \
    return CW_T::cw_nearest(result);    \
  }                                     \
  CW_EACH_OF_1(h2##name, h##name)

CW_FUNCTION(trunc, ::truncf(x))
CW_FUNCTION(ceil, ::ceilf(x))
CW_FUNCTION(floor, ::floorf(x))
CW_FUNCTION(rint, ::rintf(x))
CW_FUNCTION(sqrt, ::sqrtf(x))
CW_FUNCTION(rsqrt, 1 / ::sqrtf(x))
CW_FUNCTION(rcp, 1 / x)
CW_FUNCTION(log, ::logf(x))
CW_FUNCTION(log2, ::log2f(x))
CW_FUNCTION(log10, ::log10f(x))
CW_FUNCTION(exp, ::expf(x))
CW_FUNCTION(exp2, ::exp2f(x))
CW_FUNCTION(exp10, ::exp10f(x))
CW_FUNCTION(sin, ::sinf(x))
CW_FUNCTION(cos, ::cosf(x))
CW_FUNCTION(tanh, ::tanhf(x))
CW_FUNCTION(tanh_approx, ::tanhf(x))

// Operators.

#define CW_OPERATOR(T, op, function)                                              \
  CW_HOST_DEVICE T operator op(const T& a, const T& b) { return function(a, b); } \
  CW_HOST_DEVICE T& operator op## = (T & a, const T& b) { return a = function(a, b); }

#define CW_RELATION(T, op, function) \
  CW_HOST_DEVICE bool operator op(const T& a, const T& b) { return function(a, b); }

#define CW_STEP(T, op, function, one)                                     \
  CW_HOST_DEVICE T& operator op(T& a) { return a = function(a, one(1)); } \
  CW_HOST_DEVICE T operator op(T& a, int) {                               \
    const T before = a;                                                   \
    op a;                                                                 \
    return before;                                                        \
  }

#define CW_OPERATORS(T, two, divide, all, one)         \
  CW_OPERATOR(T, +, cw_hadd##two)                      \
  CW_OPERATOR(T, -, cw_hsub##two)                      \
  CW_OPERATOR(T, *, cw_hmul##two)                      \
  CW_OPERATOR(T, /, divide)                            \
  CW_RELATION(T, ==, all##eq##two)                     \
  CW_RELATION(T, !=, all##neu##two)                    \
  CW_RELATION(T, <, all##lt##two)                      \
  CW_RELATION(T, <=, all##le##two)                     \
  CW_RELATION(T, >, all##gt##two)                      \
  CW_RELATION(T, >=, all##ge##two)                     \
  CW_STEP(T, ++, cw_hadd##two, one)                    \
  CW_STEP(T, --, cw_hsub##two, one)                    \
  CW_HOST_DEVICE T operator+(const T& a) { return a; } \
  CW_HOST_DEVICE T operator-(const T& a) { return cw_hneg##two(a); }

#if CW_SINGLE_OPERATORS
CW_OPERATORS(CW_T, , cw_hdiv, cw_h, CW_T::cw_nearest)
#endif
#if CW_PAIR_OPERATORS
CW_OPERATORS(CW_T2, 2, cw_h2div, cw_hb, CW_NAME(cw_float2, 2_rn))
#endif

#ifdef __HIP__
CW_REPLACEABLE CW_DEVICE CW_T cw_atomicAdd(CW_T* address, CW_T value) {
  return crosswave::atomic_update<__HIP_MEMORY_SCOPE_AGENT>(
      address, [=](CW_T old) { return cw_hadd_rn(old, value); });
}
CW_REPLACEABLE CW_DEVICE CW_T2 cw_atomicAdd(CW_T2* address, CW_T2 value) {
  return crosswave::atomic_update<__HIP_MEMORY_SCOPE_AGENT>(
      address, [=](CW_T2 old) { return cw_hadd2_rn(old, value); });
}
#endif

#undef CW_OPERATORS
#undef CW_STEP
#undef CW_RELATION
#undef CW_OPERATOR
#undef CW_FUNCTION
#undef CW_OPPOSITES
#undef CW_COMPARISON
#undef CW_BASIC
#undef CW_BINARY
#undef CW_SINGLE
#undef CW_BOTH
#undef CW_AS_VECTOR
#undef CW_EACH_OF_3
#undef CW_EACH_OF_2
#undef CW_EACH_OF_1

#undef CW_T
#undef CW_T2
#undef CW_FORMAT
#undef CW_VECTOR
#undef CW_OTHER
#undef CW_NAME
#undef CW_CONVERSIONS
#undef CW_SINGLE_OPERATORS
#undef CW_PAIR_OPERATORS
