// BLAS level 3, but for the general product, and the sum and scaling that the GPUs' libraries add.
#include "../batch.h"
#include "../product.h"

namespace adapter {

enum class Kind { kSymmetric, kHermitian };

template <Kind kind, class T>
void symm(Handle handle, Side side, Fill fill, int m, int n, const T* alpha, const T* a, int lda,
          const T* b, int ldb, const T* beta, T* c, int ldc) {
  Call call(handle);
  const int order = side == HIPBLAS_SIDE_LEFT ? m : n;
  call.matrix("A", a, order, order, lda);
  call.matrix("B", b, m, n, ldb);
  call.matrix("C", c, m, n, ldc);
  queue(call, kind == Kind::kHermitian ? BLAS_PAIR(symm, hemm) : BLAS(symm), CblasColMajor,
        cblas(side), cblas(fill), m, n, call.scalar("alpha", alpha), a, lda, b, ldb,
        call.scalar("beta", beta), c, ldc);
}

template <Kind kind, class T>
Call on_update(Handle handle, Operation op, int n, int k, const T* a, int lda, const T* b, int ldb,
               const T* c, int ldc) {
  const Operation other = kind == Kind::kHermitian ? HIPBLAS_OP_T : HIPBLAS_OP_C;
  require(!kIsComplex<T> || op != other, "it does not take this operation");
  Call call(handle);
  const bool is_plain = op == HIPBLAS_OP_N;
  call.matrix("A", a, is_plain ? n : k, is_plain ? k : n, lda);
  call.matrix("B", b, is_plain ? n : k, is_plain ? k : n, ldb);
  call.matrix("C", c, n, n, ldc);
  return call;
}

template <Kind kind>
constexpr auto choose(auto symmetric, auto hermitian) {
  if constexpr (kind == Kind::kSymmetric) {
    return symmetric;
  } else {
    return hermitian;
  }
}

template <Kind kind, class T, class Factor>
void syrk(Handle handle, Fill fill, Operation op, int n, int k, const Factor* alpha, const T* a,
          int lda, const Factor* beta, T* c, int ldc) {
  Call call = on_update<kind>(handle, op, n, k, a, lda, a, lda, c, ldc);
  queue(call, choose<kind>(BLAS(syrk), BLAS_PAIR(syrk, herk)), CblasColMajor, cblas(fill),
        cblas(op), n, k, call.scalar("alpha", alpha), a, lda, call.scalar("beta", beta), c, ldc);
}

template <Kind kind, class T, class Factor>
void syr2k(Handle handle, Fill fill, Operation op, int n, int k, const T* alpha, const T* a,
           int lda, const T* b, int ldb, const Factor* beta, T* c, int ldc) {
  Call call = on_update<kind>(handle, op, n, k, a, lda, b, ldb, c, ldc);
  queue(call, choose<kind>(BLAS(syr2k), BLAS_PAIR(syr2k, her2k)), CblasColMajor, cblas(fill),
        cblas(op), n, k, call.scalar("alpha", alpha), a, lda, b, ldb, call.scalar("beta", beta), c,
        ldc);
}

// One triangle of C = alpha A B' + beta C.
template <Kind kind, class T, class Factor>
void syrkx(Handle handle, Fill fill, Operation op, int n, int k, const T* alpha, const T* a,
           int lda, const T* b, int ldb, const Factor* beta, T* c, int ldc) {
  constexpr bool is_hermitian = kind == Kind::kHermitian;
  Call call = on_update<kind>(handle, op, n, k, a, lda, b, ldb, c, ldc);
  const View left = operand("A", op, a, kTypeOf<T>, n, k, lda);
  const View right = operand("B", op, b, kTypeOf<T>, n, k, ldb).transposed(is_hermitian);
  call.run([=, is_upper = cblas(fill) == CblasUpper, p = call.scalar("alpha", alpha),
            q = call.scalar("beta", beta)] {
    const Scratch whole(kTypeOf<T>, n, n);
    multiply(*p, left, right, 0, whole.view);
    for (int64_t j = 0; j < n; j++) {
      T *const column = c + j * ldc, *const product = (T*)whole.view.data + j * n;
      for (int64_t i = is_upper ? 0 : j; i < (is_upper ? j + 1 : n); i++) {
        column[i] = *q == Factor(0) ? product[i] : product[i] + *q * column[i];
      }
      if (is_hermitian) column[j] = std::real(column[j]);
    }
  });
}

template <class T>
void trmm(Handle handle, Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n,
          const T* alpha, const T* a, int lda, const T* b, int ldb, T* c, int ldc) {
  Call call(handle);
  const int order = side == HIPBLAS_SIDE_LEFT ? m : n;
  call.matrix("A", a, order, order, lda);
  call.matrix("B", b, m, n, ldb);
  call.matrix("C", c, m, n, ldc);
  const auto from_b = [=](auto... arguments) {
    if (b != c) copy(View("B", b, kTypeOf<T>, m, n, ldb), View("C", c, kTypeOf<T>, m, n, ldc));
    BLAS(trmm)(CblasColMajor, arguments..., a, lda, c, ldc);
  };
  queue(call, from_b, cblas(side), cblas(fill), cblas(op), cblas(diagonal), m, n,
        call.scalar("alpha", alpha));
}

template <class T>
void solve_triangles(Handle handle, Side side, Fill fill, Operation op, Diagonal diagonal,
                     const T* alpha, Batch a, Batch b, int count) {
  Call call(handle);
  require_size("the batch", count);
  const auto each = [=](auto s, auto f, auto o, auto d, auto factor) {
    for (int i = 0; i < count; i++) {
      const View x = a[i], y = b[i];
      BLAS(trsm)(CblasColMajor, s, f, o, d, y.rows, y.columns, factor, (T*)x.data, x.ld, (T*)y.data,
                 y.ld);
    }
  };
  queue(call, each, cblas(side), cblas(fill), cblas(op), cblas(diagonal),
        call.scalar("alpha", alpha));
}

template <class T>
void trsm(Handle handle, Side side, Fill fill, Operation op, Diagonal diagonal, int m, int n,
          const T* alpha, const T* a, int lda, T* b, int ldb) {
  const int order = side == HIPBLAS_SIDE_LEFT ? m : n;
  solve_triangles(handle, side, fill, op, diagonal, alpha,
                  View("A", a, kTypeOf<T>, order, order, lda), View("B", b, kTypeOf<T>, m, n, ldb),
                  1);
}

template <class T>
void trsm_batched(Handle handle, Side side, Fill fill, Operation op, Diagonal diagonal, int m,
                  int n, const T* alpha, const T* const a[], int lda, T* const b[], int ldb,
                  int count) {
  const int order = side == HIPBLAS_SIDE_LEFT ? m : n;
  solve_triangles(handle, side, fill, op, diagonal, alpha, listed("A", a, order, order, lda),
                  listed("B", b, m, n, ldb), count);
}

void queue_sum(Handle handle, const void* alpha, View a, const void* beta, View b, View c) {
  for (const View& term : {a, b}) {
    require(term.data != c.data || (!term.is_transposed && term.ld == c.ld),
            "%s is C too, with another layout", term.name);
  }
  Call call(handle);
  const AnyScalar p(call, "alpha", alpha, c.type), q(call, "beta", beta, c.type);
  call.run([=] {
    if (*p != 0.0) a.expect_on_device();
    if (*q != 0.0) b.expect_on_device();
    c.expect_on_device();
    combine(*p, a, *q, b, c);
  });
}

template <class T>
void geam(Handle handle, Operation op_a, Operation op_b, int m, int n, const T* alpha, const T* a,
          int lda, const T* beta, const T* b, int ldb, T* c, int ldc) {
  queue_sum(handle, alpha, operand("A", op_a, a, kTypeOf<T>, m, n, lda), beta,
            operand("B", op_b, b, kTypeOf<T>, m, n, ldb), View("C", c, kTypeOf<T>, m, n, ldc));
}

template <class T>
void dgmm(Handle handle, Side side, int m, int n, const T* a, int lda, const T* x, int incx, T* c,
          int ldc) {
  const bool by_rows = cblas(side) == CblasLeft;
  const View from("A", a, kTypeOf<T>, m, n, lda), to("C", c, kTypeOf<T>, m, n, ldc);
  const View factors = View::vector("x", x, kTypeOf<T>, by_rows ? m : n, incx);
  Call(handle).run([=] {
    for (const View& view : {from, factors, to}) view.expect_on_device();
    scale(from, factors, by_rows, to);
  });
}

PROVIDE_ALL(hipblas, symm, symm<Kind::kSymmetric>);
PROVIDE_COMPLEX(hipblas, hemm, symm<Kind::kHermitian>);
PROVIDE_ALL(hipblas, syrk, syrk<Kind::kSymmetric>);
PROVIDE_COMPLEX(hipblas, herk, syrk<Kind::kHermitian>);
PROVIDE_ALL(hipblas, syr2k, syr2k<Kind::kSymmetric>);
PROVIDE_COMPLEX(hipblas, her2k, syr2k<Kind::kHermitian>);
PROVIDE_ALL(hipblas, syrkx, syrkx<Kind::kSymmetric>);
PROVIDE_COMPLEX(hipblas, herkx, syrkx<Kind::kHermitian>);
PROVIDE_ALL(hipblas, trmm, trmm);
PROVIDE_ALL(hipblas, trsm, trsm);
PROVIDE_ALL(hipblas, trsmBatched, trsm_batched);
PROVIDE_ALL(hipblas, geam, geam);
PROVIDE_ALL(hipblas, dgmm, dgmm);

}  // namespace adapter
