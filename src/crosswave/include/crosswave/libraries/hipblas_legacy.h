/* cuBLAS's first API, for C++: no handle, letters for enums, scalars by value, and results
 * returned.
 *
 * Its routines have the names of the later ones, so here they are overloads of hipBLAS's.
 */
#ifndef CROSSWAVE_LIBRARIES_HIPBLAS_LEGACY_H
#define CROSSWAVE_LIBRARIES_HIPBLAS_LEGACY_H

#include "hipblas.h"

typedef hipblasStatus_t cublasStatus;

#ifdef __cplusplus
extern "C++" {
namespace crosswave {
namespace legacy_blas {

struct State {
  hipblasHandle_t handle;
  hipblasStatus_t error;
};

inline State& state() {
  static State only;
  return only;
}

inline hipblasStatus_t start() {
  return state().handle ? HIPBLAS_STATUS_SUCCESS : hipblasCreate(&state().handle);
}

template <class Parameter>
struct Argument {
  Parameter get() const { return value; }
  Argument(Parameter given) : value(given) {}
  Parameter value;
};

template <class T>
struct Argument<const T*> {
  const T* get() const { return address ? address : &value; }
  Argument(const T* given) : address(given), value() {}
  Argument(T given) : address(), value(given) {}
  const T* address;
  T value;
};

/* A letter that is none of these gives a value that hipBLAS refuses. */
#define CW_LETTERS(Enum, first, letters)                                 \
  template <>                                                            \
  struct Argument<Enum> {                                                \
    Enum get() const { return Enum(first + index); }                     \
    Argument(int letter) : index(0) {                                    \
      while (letters[index] && letters[index] != (letter | 32)) index++; \
      if (!letters[index]) index = -1;                                   \
    }                                                                    \
    int index;                                                           \
  };

CW_LETTERS(hipblasOperation_t, HIPBLAS_OP_N, "ntc")
CW_LETTERS(hipblasFillMode_t, HIPBLAS_FILL_MODE_UPPER, "ul")
CW_LETTERS(hipblasDiagType_t, HIPBLAS_DIAG_NON_UNIT, "nu")
CW_LETTERS(hipblasSideMode_t, HIPBLAS_SIDE_LEFT, "lr")

template <class... Parameters, class... Arguments>
void call(hipblasStatus_t (*routine)(hipblasHandle_t, Parameters...), Arguments... arguments) {
  hipblasStatus_t status = start();
  if (!status) status = routine(state().handle, Argument<Parameters>(arguments).get()...);
  if (status) state().error = status;
}

}  // namespace legacy_blas
}  // namespace crosswave

inline hipblasStatus_t cwblasInit() { return crosswave::legacy_blas::start(); }

inline hipblasStatus_t cwblasShutdown() {
  const hipblasHandle_t handle = crosswave::legacy_blas::state().handle;
  crosswave::legacy_blas::state().handle = nullptr;
  return handle ? hipblasDestroy(handle) : HIPBLAS_STATUS_NOT_INITIALIZED;
}

inline hipblasStatus_t cwblasGetError() {
  const hipblasStatus_t error = crosswave::legacy_blas::state().error;
  crosswave::legacy_blas::state().error = HIPBLAS_STATUS_SUCCESS;
  return error;
}

inline hipblasStatus_t cwblasSetKernelStream(hipStream_t stream) {
  const hipblasStatus_t status = cwblasInit();
  return status ? status : hipblasSetStream(crosswave::legacy_blas::state().handle, stream);
}

inline hipblasStatus_t cwblasAlloc(int count, int size, void** pointer) {
  if (count <= 0 || size <= 0) return HIPBLAS_STATUS_INVALID_VALUE;
  return hipMalloc(pointer, size_t(count) * size) ? HIPBLAS_STATUS_ALLOC_FAILED
                                                  : HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t cwblasFree(void* pointer) {
  return hipFree(pointer) ? HIPBLAS_STATUS_INTERNAL_ERROR : HIPBLAS_STATUS_SUCCESS;
}

/* The typedef comes before the overload, while the name still has one type. */
#define CW_ROUTINE(name)                                                         \
  typedef decltype(&hipblas##name) cw_blas_##name;                               \
  template <class... Rest>                                                       \
  void hipblas##name(int first, Rest... rest) {                                  \
    crosswave::legacy_blas::call(cw_blas_##name(hipblas##name), first, rest...); \
  }
#define CW_FUNCTION(Result, name)                                                        \
  typedef decltype(&hipblas##name) cw_blas_##name;                                       \
  template <class... Rest>                                                               \
  Result hipblas##name(int size, Rest... rest) {                                         \
    Result result = Result();                                                            \
    crosswave::legacy_blas::call(cw_blas_##name(hipblas##name), size, rest..., &result); \
    return result;                                                                       \
  }
#define CW_REAL(name) CW_ROUTINE(S##name) CW_ROUTINE(D##name)
#define CW_COMPLEX(name) CW_ROUTINE(C##name) CW_ROUTINE(Z##name)
#define CW_ALL(name) CW_REAL(name) CW_COMPLEX(name)
#define CW_MEASURE(name)      \
  CW_FUNCTION(float, S##name) \
  CW_FUNCTION(double, D##name) CW_FUNCTION(float, Sc##name) CW_FUNCTION(double, Dz##name)
#define CW_INDEX(name)       \
  CW_FUNCTION(int, Is##name) \
  CW_FUNCTION(int, Id##name) CW_FUNCTION(int, Ic##name) CW_FUNCTION(int, Iz##name)

/* clang-format off */
CW_INDEX(amax) CW_INDEX(amin) CW_MEASURE(asum) CW_MEASURE(nrm2)
CW_FUNCTION(float, Sdot) CW_FUNCTION(cw_float2, Cdotu) CW_FUNCTION(cw_float2, Cdotc)
CW_FUNCTION(double, Ddot) CW_FUNCTION(cw_double2, Zdotu) CW_FUNCTION(cw_double2, Zdotc)
CW_ALL(axpy) CW_ALL(copy) CW_ALL(swap) CW_ALL(scal) CW_ROUTINE(Csscal) CW_ROUTINE(Zdscal)
CW_ALL(rot) CW_ALL(gemv) CW_ALL(gbmv) CW_ALL(trmv) CW_ALL(trsv) CW_ALL(tbmv) CW_ALL(tbsv)
CW_ALL(tpmv) CW_ALL(tpsv) CW_REAL(symv) CW_REAL(sbmv) CW_REAL(spmv) CW_REAL(ger) CW_REAL(syr)
CW_REAL(spr) CW_REAL(syr2) CW_REAL(spr2) CW_COMPLEX(hemv) CW_COMPLEX(hbmv) CW_COMPLEX(hpmv)
CW_COMPLEX(geru) CW_COMPLEX(gerc) CW_COMPLEX(her) CW_COMPLEX(hpr) CW_COMPLEX(her2) CW_COMPLEX(hpr2)
CW_ALL(gemm) CW_ALL(symm) CW_ALL(syrk) CW_ALL(syr2k) CW_ALL(trsm) CW_COMPLEX(hemm) CW_COMPLEX(herk)
CW_COMPLEX(her2k)
/* clang-format on */

#undef CW_ALL
#undef CW_COMPLEX
#undef CW_FUNCTION
#undef CW_INDEX
#undef CW_LETTERS
#undef CW_MEASURE
#undef CW_REAL
#undef CW_ROUTINE
}
#endif

#endif
