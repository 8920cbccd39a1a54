// Directed rounding, conversions and 16-bit floats, against the host's own rounding modes.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "sweep.h"

#define EACH_MODE(LIST, ...)           \
  LIST(rn, FE_TONEAREST, __VA_ARGS__)  \
  LIST(rz, FE_TOWARDZERO, __VA_ARGS__) \
  LIST(rd, FE_DOWNWARD, __VA_ARGS__) LIST(ru, FE_UPWARD, __VA_ARGS__)

#define ARITHMETIC(r, mode, X, p, fused, type)             \
  X(__##p##add_##r(a, b), IN(mode, a + b))                 \
  X(__##p##sub_##r(a, b), IN(mode, a - b))                 \
  X(__##p##mul_##r(a, b), IN(mode, a* b))                  \
  X(__##p##div_##r(a, b), IN(mode, a / b))                 \
  X(__##p##rcp_##r(a), IN(mode, 1 / a))                    \
  X(__##p##sqrt_##r(a), IN(mode, std::sqrt(a)))            \
  X(__##fused##_##r(a, b, c), IN(mode, std::fma(a, b, c))) \
  X(__##type##2int_##r(a), saturated<int>(a, mode))        \
  X(__##type##2uint_##r(a), saturated<u32>(a, mode))       \
  X(__##type##2ll_##r(a), saturated<s64>(a, mode))         \
  X(__##type##2ull_##r(a), saturated<u64>(a, mode))

#define NARROWING(r, mode, X, from, value)                        \
  X(float(__##from##2half_##r(value)), narrowed(value, 11, mode)) \
  X(float(__##from##2bfloat16_##r(value)), narrowed(value, 8, mode))

float unfused(float a, float b, float c) {
  const volatile float product = a * b;
  return product + c;
}

#define FLOATS(X)                                         \
  EACH_MODE(ARITHMETIC, X, f, fmaf, float)                \
  EACH_MODE(NARROWING, X, float, a)                       \
  X(__fmul_rn(a, b) + c, unfused(a, b, c))                \
  X(__fadd_rn(a* b, c), unfused(a, b, c))                 \
  X(__frsqrt_rn(a), float(1 / std::sqrt((long double)a))) \
  X(__saturatef(a), a > 0 ? std::fmin(a, 1.0f) : 0.0f)

#define TO_FLOAT(r, mode, X) X(__double2float_##r(a), IN(mode, float(a)))

#define DOUBLES(X)                            \
  EACH_MODE(ARITHMETIC, X, d, fma, double)    \
  EACH_MODE(TO_FLOAT, X)                      \
  X(float(__double2half(a)), narrowed(a, 11)) \
  X(float(__nv_bfloat16(a)), narrowed(a, 8))

#define FROM_INTEGER(r, mode, X)                 \
  X(__int2float_##r(a), IN(mode, float(int(a)))) \
  X(__ll2float_##r(a), IN(mode, float(s64(a))))  \
  X(__ll2double_##r(a), IN(mode, double(s64(a))))

#define INTEGERS(X)                        \
  EACH_MODE(FROM_INTEGER, X)               \
  EACH_MODE(NARROWING, X, short, short(a)) \
  EACH_MODE(NARROWING, X, ull, a)          \
  X(float(half(int(a))), narrowed(int(a), 11))

// Of two neighbours around an inexact sum, one is no float, and so rounds as the sum does.
long double sticky_fma(volatile long double a, volatile long double b, volatile long double c) {
  const long double low = IN(FE_DOWNWARD, a * b + c), high = IN(FE_UPWARD, a * b + c);
  return low == high || as<u64>(high) % 2 ? high : low;
}

float larger(float a, float b) { return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b); }
float unit(float a) { return a > 0 ? std::fmin(a, 1.0f) : 0.0f; }
float rectified(float a) { return a <= 0 ? 0.0f : a; }

#define HIGH(type, function, a, b) \
  __high2float(function(make_##type##2(b, a), make_##type##2(c, b)))

#define TO_INTEGER(r, mode, X, type)                    \
  X(__##type##2short_##r(a), saturated<short>(a, mode)) \
  X(__##type##2ull_##r(a), saturated<u64>(a, mode))

#define NARROW(X, type, digits)                                                          \
  EACH_MODE(TO_INTEGER, X, type)                                                         \
  X(float(a + b), narrowed((long double)a + b, digits))                                  \
  X(float(__hsub_rn(a, b)), narrowed((long double)a - b, digits))                        \
  X(float(a * b), narrowed((long double)a* b, digits))                                   \
  X(float(a / b), narrowed((long double)a / b, digits))                                  \
  X(float(hsqrt(a)), narrowed(std::sqrt((long double)a), digits))                        \
  X(float(hrint(a)), std::rint(a))                                                       \
  X(float(__hfma(a, b, c)), narrowed(sticky_fma(a, b, c), digits))                       \
  X(float(__hadd_rn(__hmul_rn(a, b), c)),                                                \
    narrowed((long double)narrowed((long double)a* b, digits) + c, digits))              \
  X(float(__hadd_sat(a, b)), unit(narrowed((long double)a + b, digits)))                 \
  X(float(__hfma_sat(a, b, c)), unit(narrowed(sticky_fma(a, b, c), digits)))             \
  X(float(__hfma_relu(a, b, c)), rectified(narrowed(sticky_fma(a, b, c), digits)))       \
  X(HIGH(type, __hadd2_sat, a, b), unit(narrowed((long double)a + b, digits)))           \
  X(HIGH(type, __hmin2, a, b), -larger(-a, -b))                                          \
  X(HIGH(type, __hmax2_nan, a, b), a != a || b != b ? NAN : larger(a, b))                \
  X(float(hexp2(a)), narrowed(std::exp2((long double)a), digits))                        \
  X(float(hlog2(a)), narrowed(std::log2((long double)a), digits))                        \
  X(float(hrsqrt(a)), narrowed(1 / std::sqrt((long double)a), digits))                   \
  X(float(__hmax(a, b)), larger(a, b))                                                   \
  X(float(__hmin_nan(a, b)), a != a || b != b ? NAN : -larger(-a, -b))                   \
  X(float(-__habs(a)), -std::fabs(a))                                                    \
  X(__hisinf(a), std::isinf(a) ? (a < 0 ? -1 : 1) : 0)                                   \
  X(__hisnan(a), std::isnan(a))                                                          \
  X(int(a), saturated<int>(a, FE_TOWARDZERO))                                            \
  X(bool(a), a != 0)                                                                     \
  X(a != b, a != b)                                                                      \
  X(a <= b, a <= b)                                                                      \
  X(__hne(a, b), std::islessgreater(a, b))                                               \
  X(__hgtu(a, b), std::isunordered(a, b) || a > b)                                       \
  X(__hlt2_mask(make_##type##2(a, b), make_##type##2(b, c)),                             \
    (a < b ? 0xffffu : 0) | (b < c ? 0xffff0000u : 0))                                   \
  X(make_##type##2(a, b) >= make_##type##2(b, c), a >= b && b >= c)                      \
  X(__high2float(__heq2(make_##type##2(a, b), make_##type##2(b, c))), float(b == c))     \
  X(__low2float(__lowhigh2highlow(make_##type##2(a, b) * make_##type##2(b, c))),         \
    narrowed((long double)b* c, digits))                                                 \
  X(float(__hcmadd(make_##type##2(a, b), make_##type##2(b, c), make_##type##2(c, a)).x), \
    narrowed(sticky_fma(-b, c, narrowed(sticky_fma(a, b, c), digits)), digits))

#define HALVES(X) NARROW(X, half, 11)
#define BFLOATS(X) NARROW(X, bfloat16, 8)

SWEEP(floats, float, float, FLOATS)
SWEEP(doubles, double, double, DOUBLES)
SWEEP(integers, u64, u64, INTEGERS)
SWEEP(halves, float, half, HALVES)
SWEEP(bfloats, float, __nv_bfloat16, BFLOATS)

std::vector<Operands<float>> narrow_operands(int digits) {
  auto all = real_operands<float>(6000);
  for (auto& [a, b, c] : all)
    a = narrowed(a, digits), b = narrowed(b, digits), c = narrowed(c, digits);
  return all;
}

// The host has its own code for the 16-bit formats.
template <class T>
void on_the_host(int digits) {
  for (auto [a, b, c] : real_operands<double>(6000)) {
    const T x = a, y = b;
    CHECK(outcome(float(x)) == outcome(narrowed(a, digits)));
    CHECK(outcome(float(x * y)) == outcome(narrowed((long double)float(x) * float(y), digits)));
  }
}

int main() {
  floats(real_operands<float>(20000));
  doubles(real_operands<double>(20000));
  integers(integer_operands());
  halves(narrow_operands(11));
  bfloats(narrow_operands(8));
  on_the_host<half>(11);
  on_the_host<__nv_bfloat16>(8);
  return verdict();
}
