// Evaluates a list of expressions on the device for many operands, and compares each with the host.
//
// A list is a macro that calls its argument with pairs: a device expression and its reference.
// Both see the operands `a`, `b` and `c`.
#pragma once

#include <cfenv>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "check.h"

using u32 = unsigned;
using s64 = long long;
using u64 = unsigned long long;

template <class T>
struct Operands {
  T a, b, c;
};

template <class To, class From>
__host__ __device__ To as(From value) {
  To result = {};
  memcpy((void*)&result, (const void*)&value,
         sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return result;
}

// All NaNs count as equal. The two zeros do not.
template <class T>
__host__ __device__ u64 outcome(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value != value ? ~0ull : as<u64>(double(value));
  } else {
    return u64(value);
  }
}

inline std::mt19937_64 engine(20240607);

// Every pair of the special values, then random ones.
template <class T, class Make>
std::vector<Operands<T>> operands(const std::vector<T>& special, int count, Make make) {
  std::vector<Operands<T>> all;
  for (T a : special) {
    for (T b : special) all.push_back({a, b, special[engine() % special.size()]});
  }
  while (count--) all.push_back(make());
  return all;
}

inline std::vector<Operands<u64>> integer_operands() {
  const auto any = [] { return engine() % 4 ? engine() : engine() >> engine() % 64; };
  const auto make = [&] { return Operands<u64>{any(), any(), any()}; };
  return operands<u64>({0, 1, 31, 32, 33, 64, 0x7fffffff, 0x80000000, 0xffffffff, 0x80808080,
                        0x7f7f7f7f, 0x80007fff, 1ull << 63, ~0ull >> 1, ~0ull},
                       1500, make);
}

// `digits` bits of fraction at most. Few digits make exact results and ties common.
template <class T>
T random_real(int digits, int lowest_exponent, int highest_exponent) {
  const int kept = engine() % 2 ? digits : 1 + engine() % digits;
  const int span = highest_exponent - lowest_exponent + 1;
  const int exponent = engine() % 2 ? engine() % 12 - 4 : lowest_exponent + engine() % span;
  const T size = std::ldexp(T(engine() >> (64 - kept) | 1ull << (kept - 1)), exponent - kept);
  return engine() % 2 ? size : -size;
}

template <class T>
std::vector<Operands<T>> real_operands(int count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special = {Limits::quiet_NaN()};
  for (T size :
       {T(0), T(0.5), T(1), T(2.5), T(65504), T(65520), T(0x1p-25), T(0x1p31), T(0x1p32), T(0x1p63),
        T(0x1p64), Limits::min(), Limits::denorm_min(), Limits::max(), Limits::infinity()}) {
    special.insert(special.end(), {size, -size});
  }
  const auto any = [] {
    return random_real<T>(Limits::digits, Limits::min_exponent - Limits::digits,
                          Limits::max_exponent);
  };
  return operands<T>(special, count, [&] {
    const T a = any(), b = any();
    return Operands<T>{a, b, engine() % 4 ? any() : -a * b};
  });
}

// The operands must be volatile, or the compiler could move the arithmetic out of the mode.
template <class Compute>
auto rounding(int mode, Compute compute) {
  fesetround(mode);
  const volatile auto result = compute();
  fesetround(FE_TONEAREST);
  return result;
}

#define IN(mode, ...) rounding(mode, [&] { return __VA_ARGS__; })

// Rounds to a 16-bit format: half has 11 digits, bfloat16 has 8.
inline float narrowed(long double value, int digits, int mode = FE_TONEAREST) {
  if (!std::isfinite(value) || value == 0) return value;
  const int top = digits == 11 ? 15 : 127, unit = std::max(std::ilogb(value), 1 - top) - digits + 1;
  const volatile long double units = std::ldexp(value, -unit);
  const long double result = std::ldexp(IN(mode, std::rint(units)), unit);
  const long double largest = std::ldexp(2 - std::ldexp(1.0L, 1 - digits), top);
  if (std::fabs(result) <= largest) return result;
  const bool outward = mode == FE_TONEAREST || mode == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
  return std::copysign(outward ? INFINITY : largest, value);
}

template <class Integer, class Real>
Integer saturated(Real value, int mode) {
  using Limits = std::numeric_limits<Integer>;
  if (value != value)
    return sizeof(Integer) == 8 || sizeof(Real) == 8 ? 1ull << (8 * sizeof(Integer) - 1) : 0;
  const volatile long double exact = value;
  const long double whole = IN(mode, std::rint(exact));
  if (whole >= std::ldexp(1.0L, Limits::digits)) return Limits::max();
  return whole < Limits::min() ? Limits::min() : Integer(whole);
}

inline void expect_outcome(u64 found, u64 wanted, const char* text, u64 a, u64 b, u64 c) {
  if (found != wanted && failures++ < 20) {
    printf("FAIL %s is %llx, not %llx, for %llx %llx %llx\n", text, found, wanted, a, b, c);
  }
}

#define SWEEP_COUNT(device, ...) +1
#define SWEEP_DEVICE(device, ...) *next++ = outcome(device);
#define SWEEP_HOST(device, ...) \
  expect_outcome(*next++, outcome(__VA_ARGS__), #device, as<u64>(a), as<u64>(b), as<u64>(c));

// Defines `name(operands)`. The device sees the operands as `Seen`.
#define SWEEP(name, T, Seen, LIST)                                                    \
  __global__ void name##_kernel(const Operands<T>* all, size_t count, u64* next) {    \
    const size_t index = blockIdx.x * blockDim.x + threadIdx.x;                       \
    if (index >= count) return;                                                       \
    [[maybe_unused]] const Seen a = all[index].a, b = all[index].b, c = all[index].c; \
    next += index * (0 LIST(SWEEP_COUNT));                                            \
    LIST(SWEEP_DEVICE)                                                                \
  }                                                                                   \
  void name(const std::vector<Operands<T>>& all) {                                    \
    Operands<T>* copy = managed<Operands<T>>(all.size());                             \
    std::copy(all.begin(), all.end(), copy);                                          \
    u64* next = managed<u64>(all.size() * (0 LIST(SWEEP_COUNT)));                     \
    name##_kernel<<<all.size() / 128 + 1, 128>>>(copy, all.size(), next);             \
    finish_kernels();                                                                 \
    for (const Operands<T>& one : all) {                                              \
      using Held = std::conditional_t<std::is_integral_v<T>, Seen, T>;                \
      const volatile Held a = one.a, b = one.b, c = one.c;                            \
      LIST(SWEEP_HOST)                                                                \
    }                                                                                 \
  }
