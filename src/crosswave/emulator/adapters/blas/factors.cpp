// Batches of small factorisations. An `info` is on the device if it has one entry for each matrix.
#include "../batch.h"
#include "../lapack.h"

namespace adapter {

Call on_batch(Handle handle, int count, int n, const int* pivots, const int* infos) {
  Call call(handle);
  require_size("the batch", count);
  if (pivots) call.array("the pivots", pivots, int64_t(n) * count);
  if (infos) call.array("info", infos, count);
  return call;
}

auto pivots_of(auto* pivots, int64_t index, int n) { return pivots ? pivots + index * n : nullptr; }

template <class T>
void getrf_batched(Handle handle, int n, T* const a[], int lda, int* pivots, int* infos,
                   int count) {
  require(infos, "info is null");
  on_batch(handle, count, n, pivots, infos).run([=, batch = listed("A", a, n, n, lda)] {
    for (int i = 0; i < count; i++) {
      infos[i] = factor_lu(n, n, (T*)batch[i].data, lda, pivots_of(pivots, i, n));
    }
  });
}

template <class T>
void getrs_batched(Handle handle, Operation op, int n, int columns, T* const a[], int lda,
                   const int* pivots, T* const b[], int ldb, int* info, int count) {
  const Batch factors = listed("A", a, n, n, lda), sides = listed("B", b, n, columns, ldb);
  answer(info, 0);
  on_batch(handle, count, n, pivots, nullptr).run([=, op = letter(op)] {
    for (int i = 0; i < count; i++) {
      LAPACK(getrs, op, n, columns, (T*)factors[i].data, lda,
             checked_pivots(pivots_of(pivots, i, n), n).data(), (T*)sides[i].data, ldb);
    }
  });
}

template <class T>
void getri_batched(Handle handle, int n, T* const a[], int lda, int* pivots, T* const c[], int ldc,
                   int* infos, int count) {
  const Batch factors = listed("A", a, n, n, lda), inverses = listed("C", c, n, n, ldc);
  require(infos, "info is null");
  on_batch(handle, count, n, pivots, infos).run([=] {
    for (int i = 0; i < count; i++) {
      copy(factors[i], inverses[i]);
      infos[i] = LAPACK(getri, n, c[i], ldc, checked_pivots(pivots_of(pivots, i, n), n).data());
    }
  });
}

template <class T>
void geqrf_batched(Handle handle, int m, int n, T* const a[], int lda, T* const tau[], int* info,
                   int count) {
  const Batch matrices = listed("A", a, m, n, lda),
              scales = listed("tau", tau, 1, std::min(m, n), 1);
  answer(info, 0);
  on_batch(handle, count, n, nullptr, nullptr).run([=] {
    for (int i = 0; i < count; i++) {
      LAPACK(geqrf, m, n, (T*)matrices[i].data, lda, (T*)scales[i].data);
    }
  });
}

template <class T>
void gels_batched(Handle handle, Operation op, int m, int n, int columns, T* const a[], int lda,
                  T* const b[], int ldb, int* info, int* infos, int count) {
  require(op != (kIsComplex<T> ? HIPBLAS_OP_T : HIPBLAS_OP_C), "it does not take this operation");
  const Batch matrices = listed("A", a, m, n, lda);
  const Batch sides = listed("B", b, std::max(m, n), columns, ldb);
  answer(info, 0);
  on_batch(handle, count, n, nullptr, infos).run([=, op = letter(op)] {
    for (int i = 0; i < count; i++) {
      const int outcome =
          LAPACK(gels, op, m, n, columns, (T*)matrices[i].data, lda, (T*)sides[i].data, ldb);
      if (infos) infos[i] = outcome;
    }
  });
}

PROVIDE_ALL(hipblas, getrfBatched, getrf_batched);
PROVIDE_ALL(hipblas, getrsBatched, getrs_batched);
PROVIDE_ALL(hipblas, getriBatched, getri_batched);
PROVIDE_ALL(hipblas, geqrfBatched, geqrf_batched);
PROVIDE_ALL(hipblas, gelsBatched, gels_batched);

}  // namespace adapter
