// The older routines for sparse vectors, which are not told the length of the dense one.
#include <algorithm>

#include "descriptors.h"

namespace adapter {

// The work that calls `visit` with each value of x, and the element of y at its index.
template <class X, class Y>
auto each_pair(Call& call, int size, X* x, const int* places, Y* y, hipsparseIndexBase_t base) {
  require_enum("index base", base, HIPSPARSE_INDEX_BASE_ZERO, HIPSPARSE_INDEX_BASE_ONE);
  call.array("the values", x, size);
  call.array("the indices", places, size);
  return [=](auto visit) {
    if (!size) return;
    const auto [least, most] = std::minmax_element(places, places + size);
    require(*least >= int(base), "an index is below the base");
    expect_on_device("y", y, (size_t(*most) - base + 1) * sizeof *y);
    for (int k = 0; k < size; k++) visit(x[k], y[places[k] - base]);
  };
}

template <class T>
void axpyi(void* handle, int size, const T* alpha, const T* x, const int* places, T* y,
           hipsparseIndexBase_t base) {
  Call call(handle);
  const auto each = each_pair(call, size, x, places, y, base);
  call.run([each, a = call.scalar("alpha", alpha)] { each([&](T p, T& q) { q += *a * p; }); });
}

template <bool conjugates, class T>
void doti(void* handle, int size, const T* x, const int* places, const T* y, T* result,
          hipsparseIndexBase_t base) {
  Call call(handle);
  const auto each = each_pair(call, size, x, places, y, base);
  call.note_scalar("the result", result, sizeof *result);
  call.run_for_scalars([=] {
    T sum = 0;
    each([&](T p, T q) { sum += (conjugates ? conjugate(p) : p) * q; });
    *result = sum;
  });
}

template <class T>
void gthr(void* handle, int size, const T* y, T* x, const int* places, hipsparseIndexBase_t base) {
  Call call(handle);
  call.run([each = each_pair(call, size, x, places, y, base)] { each([](T& p, T q) { p = q; }); });
}

template <class T>
void gthrz(void* handle, int size, T* y, T* x, const int* places, hipsparseIndexBase_t base) {
  Call call(handle);
  const auto each = each_pair(call, size, x, places, y, base);
  call.run([=] { each([](T& p, T& q) { p = q, q = 0; }); });
}

template <class T>
void sctr(void* handle, int size, const T* x, const int* places, T* y, hipsparseIndexBase_t base) {
  Call call(handle);
  call.run([each = each_pair(call, size, x, places, y, base)] { each([](T p, T& q) { q = p; }); });
}

template <class T>
void roti(void* handle, int size, T* x, const int* places, T* y, const T* cosine, const T* sine,
          hipsparseIndexBase_t base) {
  Call call(handle);
  const auto each = each_pair(call, size, x, places, y, base);
  call.run([each, c = call.scalar("c", cosine), s = call.scalar("s", sine)] {
    each([&](T& p, T& q) {
      const T turned = *c * p + *s * q;
      q = *c * q - *s * p;
      p = turned;
    });
  });
}

PROVIDE_ALL(hipsparse, axpyi, axpyi);
PROVIDE_ALL(hipsparse, doti, doti<false>);
PROVIDE_COMPLEX(hipsparse, dotci, doti<true>);
PROVIDE_ALL(hipsparse, gthr, gthr);
PROVIDE_ALL(hipsparse, gthrz, gthrz);
PROVIDE_ALL(hipsparse, sctr, sctr);
PROVIDE_REAL(hipsparse, roti, roti);

}  // namespace adapter
