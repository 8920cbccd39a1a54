// OpenBLAS's routines by type of element, and hipBLAS's enums as OpenBLAS's.
#pragma once

#include "call.h"

#define HIPBLAS_V2
#include <cblas.h>
#include <hipblas/hipblas.h>

#define BLAS(name) BLAS_PAIR(name, name)
// For a routine that has another name on complex numbers, as symv has.
#define BLAS_PAIR(real, complex) \
  adapter::pick<T>(cblas_s##real, cblas_d##real, cblas_c##complex, cblas_z##complex)

namespace adapter {

using Handle = hipblasHandle_t;
using Operation = hipblasOperation_t;
using Fill = hipblasFillMode_t;
using Diagonal = hipblasDiagType_t;
using Side = hipblasSideMode_t;

// Both libraries number these as CBLAS does.
inline int checked_enum(const char* what, int value, int first, int last) {
  if (value < first || value > last) {
    refuse(HIPBLAS_STATUS_INVALID_ENUM,
           "%d is no %s; AMD's numbers differ from NVIDIA's, so use names", value, what);
  }
  return value;
}

inline auto cblas(Operation value) {
  return CBLAS_TRANSPOSE(checked_enum("operation", value, CblasNoTrans, CblasConjTrans));
}
inline auto cblas(Fill value) {
  return CBLAS_UPLO(checked_enum("triangle", value, CblasUpper, CblasLower));
}
inline auto cblas(Diagonal value) {
  return CBLAS_DIAG(checked_enum("kind of diagonal", value, CblasNonUnit, CblasUnit));
}
inline auto cblas(Side value) {
  return CBLAS_SIDE(checked_enum("side", value, CblasLeft, CblasRight));
}

// OpenBLAS has 32-bit sizes.
inline int narrow_size(int64_t size) {
  if (size != int(size)) lacks("a size, a step or a leading dimension of 2^31 or more");
  return size;
}

// CBLAS takes a real scalar by value, and a complex one by address.
template <class T>
auto as_argument(const T& value) {
  if constexpr (requires { value.imag(); }) {
    return &value;
  } else {
    return value;
  }
}

template <class T>
auto as_argument(const Scalar<T>& scalar) {
  return as_argument(scalar.address ? *scalar.address : scalar.value);
}

void queue(Call& call, auto routine, auto... arguments) {
  call.run([=] { routine(as_argument(arguments)...); });
}

}  // namespace adapter
