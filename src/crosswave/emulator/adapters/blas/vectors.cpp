// BLAS level 1. A size below one is an empty vector, not an error.
#include <array>

#include "../openblas.h"
#include "../views.h"

namespace adapter {

Call on_vectors(Handle handle, int n, const auto* x, int incx, const auto* y, int incy) {
  Call call(handle);
  call.vector("x", x, std::max(n, 0), incx);
  call.vector("y", y, std::max(n, 0), incy);
  return call;
}

template <class T, class Result>
void reduce(Handle handle, int n, const T* x, int incx, Result* result, auto routine) {
  Call call(handle);
  const bool is_empty = n <= 0 || incx <= 0;
  call.vector("x", x, is_empty ? 0 : n, incx);
  call.note_scalar("the result", result, sizeof *result);
  // An index counts from one.
  call.run_for_scalars(
      [=] { *result = is_empty ? 0 : routine(n, x, incx) + std::is_integral_v<Result>; });
}

template <class T, class Size>
void amax(Handle handle, Size n, const T* x, Size incx, Size* result) {
  reduce(handle, narrow_size(n), x, narrow_size(incx), result,
         pick<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax));
}

template <class T, class Size>
void amin(Handle handle, Size n, const T* x, Size incx, Size* result) {
  reduce(handle, narrow_size(n), x, narrow_size(incx), result,
         pick<T>(cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin));
}

template <class T>
void asum(Handle handle, int n, const T* x, int incx, Real<T>* result) {
  reduce(handle, n, x, incx, result, pick<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum));
}

template <class T>
void nrm2(Handle handle, int n, const T* x, int incx, Real<T>* result) {
  reduce(handle, n, x, incx, result, pick<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2));
}

template <bool conjugates, class T>
void dot(Handle handle, int n, const T* x, int incx, const T* y, int incy, T* result) {
  Call call = on_vectors(handle, n, x, incx, y, incy);
  call.note_scalar("the result", result, sizeof *result);
  call.run_for_scalars([=] {
    const auto routine = conjugates ? BLAS_PAIR(dot, dotc_sub) : BLAS_PAIR(dot, dotu_sub);
    if constexpr (kIsComplex<T>) {
      routine(n, x, incx, y, incy, result);
    } else {
      *result = routine(n, x, incx, y, incy);
    }
  });
}

template <class T>
void axpy(Handle handle, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  Call call = on_vectors(handle, n, x, incx, y, incy);
  queue(call, BLAS(axpy), n, call.scalar("alpha", alpha), x, incx, y, incy);
}

template <class T>
void copy_elements(Handle handle, int n, const T* x, int incx, T* y, int incy) {
  Call call = on_vectors(handle, n, x, incx, y, incy);
  queue(call, BLAS(copy), n, x, incx, y, incy);
}

template <class T>
void swap_elements(Handle handle, int n, T* x, int incx, T* y, int incy) {
  Call call = on_vectors(handle, n, x, incx, y, incy);
  queue(call, BLAS(swap), n, x, incx, y, incy);
}

template <class T, class Factor>
void scal(Handle handle, int n, const Factor* alpha, T* x, int incx) {
  Call call = on_vectors(handle, incx > 0 ? n : 0, x, incx, x, incx);
  if constexpr (std::is_same_v<T, Factor>) {
    queue(call, BLAS(scal), n, call.scalar("alpha", alpha), x, incx);
  } else {
    queue(call, pick<T>(0, 0, cblas_csscal, cblas_zdscal), n, call.scalar("alpha", alpha), x, incx);
  }
}

template <class T>
void rot(Handle handle, int n, T* x, int incx, T* y, int incy, const Real<T>* c, const Real<T>* s) {
  Call call = on_vectors(handle, n, x, incx, y, incy);
  queue(call, pick<T>(cblas_srot, cblas_drot, cblas_csrot, cblas_zdrot), n, x, incx, y, incy,
        call.scalar("c", c), call.scalar("s", s));
}

template <class T>
void rotg(Handle handle, T* a, T* b, Real<T>* c, T* s) {
  Call call(handle);
  for (const T* scalar : {a, b, s}) call.note_scalar("a scalar", scalar, sizeof(T));
  call.note_scalar("c", c, sizeof *c);
  call.run_for_scalars([=] { BLAS(rotg)(a, b, c, s); });
}

template <class T>
void rotm(Handle handle, int n, T* x, int incx, T* y, int incy, const T* parameters) {
  Call call = on_vectors(handle, n, x, incx, y, incy);
  const auto five = call.scalar("param", reinterpret_cast<const std::array<T, 5>*>(parameters));
  call.run([=] { pick<T>(cblas_srotm, cblas_drotm, 0, 0)(n, x, incx, y, incy, (*five).data()); });
}

template <class T>
void rotmg(Handle handle, T* d1, T* d2, T* x1, const T* y1, T* parameters) {
  Call call(handle);
  for (const T* scalar : {d1, d2, x1}) call.note_scalar("a scalar", scalar, sizeof(T));
  call.note_scalar("param", parameters, 5 * sizeof(T));
  call.run_for_scalars([=, y = call.scalar("y1", y1)] {
    pick<T>(cblas_srotmg, cblas_drotmg, 0, 0)(d1, d2, x1, *y, parameters);
  });
}

std::vector<Number> elements_of(const View& vector) {
  vector.expect_on_device();
  std::vector<Number> values(vector.rows);
  vector.read(0, values.data());
  return values;
}

void rotate(Call& call, const View& x, const View& y, AnyScalar cosine, AnyScalar sine) {
  call.run([=] {
    std::vector<Number> u = elements_of(x), v = elements_of(y);
    const Number c = (*cosine).real(), s = *sine;
    for (size_t i = 0; i < u.size(); i++) {
      const Number first = u[i];
      u[i] = c * first + s * v[i];
      v[i] = c * v[i] - std::conj(s) * first;
    }
    x.write(0, u.data());
    y.write(0, v.data());
  });
}

template <class T>
void complex_rot(Handle handle, int n, T* x, int incx, T* y, int incy, const Real<T>* c,
                 const T* s) {
  Call call(handle);
  rotate(call, View::vector("x", x, kTypeOf<T>, std::max(n, 0), incx),
         View::vector("y", y, kTypeOf<T>, std::max(n, 0), incy), {call, "c", c, kTypeOf<Real<T>>},
         {call, "s", s, kTypeOf<T>});
}

// Numbers of 16 bits may be computed in 32. All others are computed in their own type.
void require_execution_type(hipDataType execution, hipDataType elements) {
  if (execution != elements && (execution != HIP_R_32F || size_of(elements) != 2)) {
    refuse(kStatuses.not_supported, "it cannot compute these elements in that type");
  }
}

void axpy_ex(Handle handle, int n, const void* alpha, hipDataType alpha_type, const void* x,
             hipDataType x_type, int incx, void* y, hipDataType y_type, int incy,
             hipDataType execution) {
  require_execution_type(execution, x_type);
  Call call(handle);
  const AnyScalar factor(call, "alpha", alpha, alpha_type);
  const View from = View::vector("x", x, x_type, std::max(n, 0), incx);
  const View to = View::vector("y", y, y_type, std::max(n, 0), incy);
  call.run([=] {
    from.expect_on_device();
    to.expect_on_device();
    combine(*factor, from, 1, to, to);
  });
}

void scal_ex(Handle handle, int n, const void* alpha, hipDataType alpha_type, void* x,
             hipDataType x_type, int incx, hipDataType execution) {
  require_execution_type(execution, x_type);
  Call call(handle);
  const AnyScalar factor(call, "alpha", alpha, alpha_type);
  const View vector = View::vector("x", x, x_type, incx > 0 ? std::max(n, 0) : 0, incx);
  call.run([=] {
    vector.expect_on_device();
    combine(*factor, vector, 0, vector, vector);
  });
}

void rot_ex(Handle handle, int n, void* x, hipDataType x_type, int incx, void* y,
            hipDataType y_type, int incy, const void* c, const void* s, hipDataType type,
            hipDataType execution) {
  require_execution_type(execution, x_type);
  Call call(handle);
  const hipDataType real = type == HIP_C_32F ? HIP_R_32F : type == HIP_C_64F ? HIP_R_64F : type;
  rotate(call, View::vector("x", x, x_type, std::max(n, 0), incx),
         View::vector("y", y, y_type, std::max(n, 0), incy), {call, "c", c, real},
         {call, "s", s, type});
}

void reduce_ex(Handle handle, void* result, hipDataType type, std::function<Number()> reduction) {
  Call call(handle);
  call.note_scalar("the result", result, size_of(type));
  call.run_for_scalars([=] {
    const Number value = reduction();
    View::vector("", result, type, 1).write(0, &value);
  });
}

template <bool conjugates>
void dot_ex(Handle handle, int n, const void* x, hipDataType x_type, int incx, const void* y,
            hipDataType y_type, int incy, void* result, hipDataType result_type,
            hipDataType execution) {
  require_execution_type(execution, x_type);
  const View left = View::vector("x", x, x_type, std::max(n, 0), incx);
  const View right = View::vector("y", y, y_type, std::max(n, 0), incy);
  reduce_ex(handle, result, result_type, [=] {
    Number sum;
    const auto routine = conjugates ? cblas_zdotc_sub : cblas_zdotu_sub;
    routine(n, elements_of(left).data(), 1, elements_of(right).data(), 1, &sum);
    return sum;
  });
}

void nrm2_ex(Handle handle, int n, const void* x, hipDataType x_type, int incx, void* result,
             hipDataType result_type, hipDataType execution) {
  // The norm of complex numbers may also be asked for in its own, real type.
  if (execution != result_type) require_execution_type(execution, x_type);
  const View vector = View::vector("x", x, x_type, incx > 0 ? std::max(n, 0) : 0, incx);
  reduce_ex(handle, result, result_type,
            [=] { return cblas_dznrm2(vector.rows, elements_of(vector).data(), 1); });
}

PROVIDE(hipblasIsamax, amax);
PROVIDE(hipblasIdamax, amax);
PROVIDE(hipblasIcamax, amax);
PROVIDE(hipblasIzamax, amax);
PROVIDE(hipblasIsamin, amin);
PROVIDE(hipblasIdamin, amin);
PROVIDE(hipblasIcamin, amin);
PROVIDE(hipblasIzamin, amin);
PROVIDE_REAL(hipblas, asum, asum);
PROVIDE(hipblasScasum, asum);
PROVIDE(hipblasDzasum, asum);
PROVIDE_REAL(hipblas, nrm2, nrm2);
PROVIDE(hipblasScnrm2, nrm2);
PROVIDE(hipblasDznrm2, nrm2);
PROVIDE_REAL(hipblas, dot, dot<false>);
PROVIDE_COMPLEX(hipblas, dotu, dot<false>);
PROVIDE_COMPLEX(hipblas, dotc, dot<true>);
PROVIDE_ALL(hipblas, axpy, axpy);
PROVIDE_ALL(hipblas, copy, copy_elements);
PROVIDE_ALL(hipblas, swap, swap_elements);
PROVIDE_ALL(hipblas, scal, scal);
PROVIDE(hipblasCsscal, scal);
PROVIDE(hipblasZdscal, scal);
PROVIDE_REAL(hipblas, rot, rot);
PROVIDE_COMPLEX(hipblas, rot, complex_rot);
PROVIDE(hipblasCsrot, rot);
PROVIDE(hipblasZdrot, rot);
PROVIDE_ALL(hipblas, rotg, rotg);
PROVIDE_REAL(hipblas, rotm, rotm);
PROVIDE_REAL(hipblas, rotmg, rotmg);
PROVIDE(hipblasAxpyEx, axpy_ex);
PROVIDE(hipblasScalEx, scal_ex);
PROVIDE(hipblasRotEx, rot_ex);
PROVIDE(hipblasDotEx, dot_ex<false>);
PROVIDE(hipblasDotcEx, dot_ex<true>);
PROVIDE(hipblasNrm2Ex, nrm2_ex);

}  // namespace adapter
