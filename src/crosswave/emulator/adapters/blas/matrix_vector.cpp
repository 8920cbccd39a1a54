// BLAS level 2. What is symmetric for real numbers is Hermitian for complex ones.
#include "../openblas.h"

namespace adapter {

void note_vector(Call& call, const char* name, const auto* data, int size, int step) {
  require(step != 0, "the step of %s is zero", name);
  call.vector(name, data, size, step);
}

Call on_x(Handle handle, int n, const auto* x, int incx) {
  Call call(handle);
  note_vector(call, "x", x, n, incx);
  return call;
}

Call on_x_and_y(Handle handle, int x_size, const auto* x, int incx, int y_size, const auto* y,
                int incy) {
  Call call = on_x(handle, x_size, x, incx);
  note_vector(call, "y", y, y_size, incy);
  return call;
}

int64_t packed_size(int64_t n) { return n * (n + 1) / 2; }

int band_rows(int below, int above) {
  require_size("the band", std::min(below, above));
  return below + above + 1;
}

template <class T>
void gemv(Handle handle, Operation op, int m, int n, const T* alpha, const T* a, int lda,
          const T* x, int incx, const T* beta, T* y, int incy) {
  const bool is_plain = op == HIPBLAS_OP_N;
  Call call = on_x_and_y(handle, is_plain ? n : m, x, incx, is_plain ? m : n, y, incy);
  call.matrix("A", a, m, n, lda);
  queue(call, BLAS(gemv), CblasColMajor, cblas(op), m, n, call.scalar("alpha", alpha), a, lda, x,
        incx, call.scalar("beta", beta), y, incy);
}

template <class T>
void gbmv(Handle handle, Operation op, int m, int n, int kl, int ku, const T* alpha, const T* a,
          int lda, const T* x, int incx, const T* beta, T* y, int incy) {
  const bool is_plain = op == HIPBLAS_OP_N;
  Call call = on_x_and_y(handle, is_plain ? n : m, x, incx, is_plain ? m : n, y, incy);
  call.matrix("A", a, band_rows(kl, ku), n, lda);
  queue(call, BLAS(gbmv), CblasColMajor, cblas(op), m, n, kl, ku, call.scalar("alpha", alpha), a,
        lda, x, incx, call.scalar("beta", beta), y, incy);
}

template <class T>
void symv(Handle handle, Fill fill, int n, const T* alpha, const T* a, int lda, const T* x,
          int incx, const T* beta, T* y, int incy) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.matrix("A", a, n, n, lda);
  queue(call, BLAS_PAIR(symv, hemv), CblasColMajor, cblas(fill), n, call.scalar("alpha", alpha), a,
        lda, x, incx, call.scalar("beta", beta), y, incy);
}

template <class T>
void sbmv(Handle handle, Fill fill, int n, int k, const T* alpha, const T* a, int lda, const T* x,
          int incx, const T* beta, T* y, int incy) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.matrix("A", a, band_rows(k, 0), n, lda);
  queue(call, BLAS_PAIR(sbmv, hbmv), CblasColMajor, cblas(fill), n, k, call.scalar("alpha", alpha),
        a, lda, x, incx, call.scalar("beta", beta), y, incy);
}

template <class T>
void spmv(Handle handle, Fill fill, int n, const T* alpha, const T* a, const T* x, int incx,
          const T* beta, T* y, int incy) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.array("A", a, packed_size(n));
  queue(call, BLAS_PAIR(spmv, hpmv), CblasColMajor, cblas(fill), n, call.scalar("alpha", alpha), a,
        x, incx, call.scalar("beta", beta), y, incy);
}

template <bool conjugates, class T>
void ger(Handle handle, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy,
         T* a, int lda) {
  Call call = on_x_and_y(handle, m, x, incx, n, y, incy);
  call.matrix("A", a, m, n, lda);
  queue(call, conjugates ? BLAS_PAIR(ger, gerc) : BLAS_PAIR(ger, geru), CblasColMajor, m, n,
        call.scalar("alpha", alpha), x, incx, y, incy, a, lda);
}

template <class T>
void syr(Handle handle, Fill fill, int n, const Real<T>* alpha, const T* x, int incx, T* a,
         int lda) {
  Call call = on_x(handle, n, x, incx);
  call.matrix("A", a, n, n, lda);
  queue(call, BLAS_PAIR(syr, her), CblasColMajor, cblas(fill), n, call.scalar("alpha", alpha), x,
        incx, a, lda);
}

template <class T>
void spr(Handle handle, Fill fill, int n, const Real<T>* alpha, const T* x, int incx, T* a) {
  Call call = on_x(handle, n, x, incx);
  call.array("A", a, packed_size(n));
  queue(call, BLAS_PAIR(spr, hpr), CblasColMajor, cblas(fill), n, call.scalar("alpha", alpha), x,
        incx, a);
}

template <class T>
void syr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y,
          int incy, T* a, int lda) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.matrix("A", a, n, n, lda);
  queue(call, BLAS_PAIR(syr2, her2), CblasColMajor, cblas(fill), n, call.scalar("alpha", alpha), x,
        incx, y, incy, a, lda);
}

template <class T>
void spr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y,
          int incy, T* a) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.array("A", a, packed_size(n));
  queue(call, BLAS_PAIR(spr2, hpr2), CblasColMajor, cblas(fill), n, call.scalar("alpha", alpha), x,
        incx, y, incy, a);
}

// CBLAS has complex symmetric matrices only at level 3, which takes vectors without steps.
template <class T>
std::vector<T> gathered(int n, const T* x, int step) {
  std::vector<T> values(n);
  BLAS(copy)(n, x, step, values.data(), 1);
  return values;
}

template <class T>
void complex_symv(Handle handle, Fill fill, int n, const T* alpha, const T* a, int lda, const T* x,
                  int incx, const T* beta, T* y, int incy) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.matrix("A", a, n, n, lda);
  const auto work = [=](auto triangle, auto p, auto q) {
    std::vector<T> sum = gathered(n, y, incy);
    BLAS(symm)(CblasColMajor, CblasLeft, triangle, n, 1, p, a, lda, gathered(n, x, incx).data(),
               std::max(n, 1), q, sum.data(), std::max(n, 1));
    BLAS(copy)(n, sum.data(), 1, y, incy);
  };
  queue(call, work, cblas(fill), call.scalar("alpha", alpha), call.scalar("beta", beta));
}

template <class T>
void complex_syr(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, T* a,
                 int lda) {
  Call call = on_x(handle, n, x, incx);
  call.matrix("A", a, n, n, lda);
  const auto work = [=](auto triangle, auto p) {
    BLAS(syrk)(CblasColMajor, triangle, CblasNoTrans, n, 1, p, gathered(n, x, incx).data(),
               std::max(n, 1), as_argument(T(1)), a, lda);
  };
  queue(call, work, cblas(fill), call.scalar("alpha", alpha));
}

template <class T>
void complex_syr2(Handle handle, Fill fill, int n, const T* alpha, const T* x, int incx, const T* y,
                  int incy, T* a, int lda) {
  Call call = on_x_and_y(handle, n, x, incx, n, y, incy);
  call.matrix("A", a, n, n, lda);
  const auto work = [=](auto triangle, auto p) {
    BLAS(syr2k)(CblasColMajor, triangle, CblasNoTrans, n, 1, p, gathered(n, x, incx).data(),
                std::max(n, 1), gathered(n, y, incy).data(), std::max(n, 1), as_argument(T(1)), a,
                lda);
  };
  queue(call, work, cblas(fill), call.scalar("alpha", alpha));
}

enum class Action { kMultiply, kSolve };

template <Action action, class T>
void triangle(Handle handle, Fill fill, Operation op, Diagonal diagonal, int n, const T* a, int lda,
              T* x, int incx) {
  Call call = on_x(handle, n, x, incx);
  call.matrix("A", a, n, n, lda);
  queue(call, action == Action::kSolve ? BLAS(trsv) : BLAS(trmv), CblasColMajor, cblas(fill),
        cblas(op), cblas(diagonal), n, a, lda, x, incx);
}

template <Action action, class T>
void banded_triangle(Handle handle, Fill fill, Operation op, Diagonal diagonal, int n, int k,
                     const T* a, int lda, T* x, int incx) {
  Call call = on_x(handle, n, x, incx);
  call.matrix("A", a, band_rows(k, 0), n, lda);
  queue(call, action == Action::kSolve ? BLAS(tbsv) : BLAS(tbmv), CblasColMajor, cblas(fill),
        cblas(op), cblas(diagonal), n, k, a, lda, x, incx);
}

template <Action action, class T>
void packed_triangle(Handle handle, Fill fill, Operation op, Diagonal diagonal, int n, const T* a,
                     T* x, int incx) {
  Call call = on_x(handle, n, x, incx);
  call.array("A", a, packed_size(n));
  queue(call, action == Action::kSolve ? BLAS(tpsv) : BLAS(tpmv), CblasColMajor, cblas(fill),
        cblas(op), cblas(diagonal), n, a, x, incx);
}

PROVIDE_ALL(hipblas, gemv, gemv);
PROVIDE_ALL(hipblas, gbmv, gbmv);
PROVIDE_REAL(hipblas, symv, symv);
PROVIDE_COMPLEX(hipblas, hemv, symv);
PROVIDE_COMPLEX(hipblas, symv, complex_symv);
PROVIDE_COMPLEX(hipblas, syr, complex_syr);
PROVIDE_COMPLEX(hipblas, syr2, complex_syr2);
PROVIDE_REAL(hipblas, sbmv, sbmv);
PROVIDE_COMPLEX(hipblas, hbmv, sbmv);
PROVIDE_REAL(hipblas, spmv, spmv);
PROVIDE_COMPLEX(hipblas, hpmv, spmv);
PROVIDE_REAL(hipblas, ger, ger<false>);
PROVIDE_COMPLEX(hipblas, geru, ger<false>);
PROVIDE_COMPLEX(hipblas, gerc, ger<true>);
PROVIDE_REAL(hipblas, syr, syr);
PROVIDE_COMPLEX(hipblas, her, syr);
PROVIDE_REAL(hipblas, spr, spr);
PROVIDE_COMPLEX(hipblas, hpr, spr);
PROVIDE_REAL(hipblas, syr2, syr2);
PROVIDE_COMPLEX(hipblas, her2, syr2);
PROVIDE_REAL(hipblas, spr2, spr2);
PROVIDE_COMPLEX(hipblas, hpr2, spr2);
PROVIDE_ALL(hipblas, trmv, triangle<Action::kMultiply>);
PROVIDE_ALL(hipblas, trsv, triangle<Action::kSolve>);
PROVIDE_ALL(hipblas, tbmv, banded_triangle<Action::kMultiply>);
PROVIDE_ALL(hipblas, tbsv, banded_triangle<Action::kSolve>);
PROVIDE_ALL(hipblas, tpmv, packed_triangle<Action::kMultiply>);
PROVIDE_ALL(hipblas, tpsv, packed_triangle<Action::kSolve>);

}  // namespace adapter
