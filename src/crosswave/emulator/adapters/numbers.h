// The types of element, and AMD's declarations made to use the standard complex numbers.
#pragma once

#include <hip/hip_complex.h>
#include <hip/library_types.h>

#include <complex>
#include <cstdint>
#include <type_traits>

// Their layouts are the same, and the routines have C linkage.
#define hipComplex std::complex<float>
#define hipFloatComplex std::complex<float>
#define hipDoubleComplex std::complex<double>

namespace adapter {

using Number = std::complex<double>;  // It holds an element of any type exactly.

template <class T>
using Real = decltype(std::abs(T()));

template <class T>
constexpr bool kIsComplex = !std::is_same_v<T, Real<T>>;

// The one of four things, in the order of BLAS's letters s, d, c and z, that is for T.
template <class T>
constexpr auto pick(auto s, auto d, auto c, auto z) {
  if constexpr (std::is_same_v<T, float>) return s;
  if constexpr (std::is_same_v<T, double>) return d;
  if constexpr (std::is_same_v<T, std::complex<float>>) return c;
  if constexpr (std::is_same_v<T, std::complex<double>>) return z;
}

template <class T>
constexpr hipDataType kTypeOf = pick<T>(HIP_R_32F, HIP_R_64F, HIP_C_32F, HIP_C_64F);

// HIP_R_8F_E4M3 and HIP_R_8F_E5M2, which older headers lack.
constexpr int kE4M3 = 28, kE5M2 = 29;
inline bool is_fp8(int type) { return type == kE4M3 || type == kE5M2; }

template <class T>
T narrow(Number value) {
  if constexpr (kIsComplex<T>) {
    return T(value);
  } else {
    return T(value.real());
  }
}

template <class T>
T conjugate(T value) {
  if constexpr (kIsComplex<T>) {
    return std::conj(value);
  } else {
    return value;
  }
}

}  // namespace adapter
