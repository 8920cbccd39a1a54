// Eigenvalues and singular values. The Jacobi routines use LAPACK's usual methods too.
#include "../views.h"
#include "solver.h"

namespace adapter {

char job(hipsolverEigMode_t mode) {
  checked_enum("mode", mode, HIPSOLVER_EIG_MODE_NOVECTOR, HIPSOLVER_EIG_MODE_VECTOR);
  return mode == HIPSOLVER_EIG_MODE_VECTOR ? 'V' : 'N';
}

template <class T>
void syevj_batched(Handle handle, hipsolverEigMode_t mode, Fill fill, int n, T* a, int lda,
                   Real<T>* w, T*, int, int* infos, hipsolverSyevjInfo_t, int count) {
  Call call = with_info(handle, infos, count);
  call.matrix("A", a, n, int64_t(n) * count, lda);
  call.array("W", w, int64_t(n) * count);
  call.run([=, job = job(mode), half = letter(fill)] {
    for (int64_t i = 0; i < count; i++) {
      infos[i] = LAPACK_PAIR(syevd, heevd, job, half, n, a + i * n * lda, lda, w + i * n);
    }
  });
}

template <class T, class... Settings>
void syevd(Handle handle, hipsolverEigMode_t mode, Fill fill, int n, T* a, int lda, Real<T>* w,
           T* work, int, int* info, Settings...) {
  syevj_batched(handle, mode, fill, n, a, lda, w, work, 0, info, nullptr, 1);
}

template <class T>
void syevdx(Handle handle, hipsolverEigMode_t mode, hipsolverEigRange_t range, Fill fill, int n,
            T* a, int lda, Real<T> low, Real<T> high, int first, int last, int* found, Real<T>* w,
            T*, int, int* info) {
  checked_enum("range", range, HIPSOLVER_EIG_RANGE_ALL, HIPSOLVER_EIG_RANGE_I);
  const char choice = "AVI"[range - HIPSOLVER_EIG_RANGE_ALL];
  require(choice != 'V' || low < high, "the interval is empty");
  require(choice != 'I' || (1 <= first && first <= last && last <= n), "an index is out of range");
  answer(found, 0);
  Call call = with_info(handle, info);
  call.matrix("A", a, n, n, lda);
  call.array("W", w, n);
  call.run_and_wait([=, job = job(mode), half = letter(fill)] {
    std::vector<T> vectors(int64_t(lda) * n);
    std::vector<int> support(2 * n);
    *info = LAPACK_PAIR(syevr, heevr, job, choice, half, n, a, lda, low, high, first, last, 0,
                        found, w, vectors.data(), lda, support.data());
    if (job == 'V') LAPACK(lacpy, 'A', n, *found, vectors.data(), lda, a, lda);
  });
}

template <class T>
void sygvd(Handle handle, hipsolverEigType_t type, hipsolverEigMode_t mode, Fill fill, int n, T* a,
           int lda, T* b, int ldb, Real<T>* w, T*, int, int* info) {
  checked_enum("type of problem", type, HIPSOLVER_EIG_TYPE_1, HIPSOLVER_EIG_TYPE_3);
  Call call = with_info(handle, info);
  call.matrix("A", a, n, n, lda);
  call.matrix("B", b, n, n, ldb);
  call.array("W", w, n);
  call.run([=, problem = type - HIPSOLVER_EIG_TYPE_1 + 1, job = job(mode), half = letter(fill)] {
    *info = LAPACK_PAIR(sygvd, hegvd, problem, job, half, n, a, lda, b, ldb, w);
  });
}

// How many singular vectors a job stores apart from A.
int vectors_stored(char job, int all, int least) {
  require(job == 'A' || job == 'S' || job == 'O' || job == 'N', "'%c' is no job", job);
  return job == 'A' ? all : job == 'S' ? least : 0;
}

template <class T>
int decompose(char u_job, char v_job, int m, int n, T* a, int lda, Real<T>* s, T* u, int ldu, T* vt,
              int ldvt) {
  std::vector<Real<T>> unconverged(std::min(m, n) + 1);
  return LAPACK(gesvd, u_job, v_job, m, n, a, lda, s, u, std::max(ldu, 1), vt, std::max(ldvt, 1),
                unconverged.data());
}

template <class T>
void gesvd(Handle handle, signed char u_job, signed char v_job, int m, int n, T* a, int lda,
           Real<T>* s, T* u, int ldu, T* vt, int ldvt, T*, int, Real<T>*, int* info) {
  Call call = with_info(handle, info);
  const int least = std::min(m, n);
  require(u_job != 'O' || v_job != 'O', "U and V cannot both overwrite A");
  call.matrix("A", a, m, n, lda);
  call.array("S", s, least);
  if (const int columns = vectors_stored(u_job, m, least)) call.matrix("U", u, m, columns, ldu);
  if (const int rows = vectors_stored(v_job, n, least)) call.matrix("VT", vt, rows, n, ldvt);
  call.run([=] { *info = decompose(u_job, v_job, m, n, a, lda, s, u, ldu, vt, ldvt); });
}

// These give V, where LAPACK gives its adjoint.
template <class T>
void queue_jacobi_svds(Handle handle, char job, int m, int n, T* a, int lda, Real<T>* s, T* u,
                       int ldu, T* v, int ldv, int* infos, int64_t count) {
  Call call = with_info(handle, infos, count);
  const int least = std::min(m, n), left = vectors_stored(job, m, least);
  const int right = vectors_stored(job, n, least);
  call.matrix("A", a, m, n * count, lda);
  call.array("S", s, least * count);
  if (left) call.matrix("U", u, m, left * count, ldu);
  if (right) call.matrix("V", v, n, right * count, ldv);
  call.run([=] {
    std::vector<T> vt(int64_t(right) * n);
    for (int64_t i = 0; i < count; i++) {
      infos[i] = decompose(job, job, m, n, a + i * lda * n, lda, s + i * least, u + i * ldu * left,
                           ldu, vt.data(), right);
      if (!right) continue;
      copy(View("", vt.data(), kTypeOf<T>, right, n, right).transposed(true),
           View("V", v + i * ldv * right, kTypeOf<T>, n, right, ldv));
    }
  });
}

template <class T>
void gesvdj(Handle handle, hipsolverEigMode_t mode, int is_thin, int m, int n, T* a, int lda,
            Real<T>* s, T* u, int ldu, T* v, int ldv, T*, int, int* info, hipsolverGesvdjInfo_t) {
  const char vectors = job(mode) == 'N' ? 'N' : is_thin ? 'S' : 'A';
  queue_jacobi_svds(handle, vectors, m, n, a, lda, s, u, ldu, v, ldv, info, 1);
}

template <class T>
void gesvdj_batched(Handle handle, hipsolverEigMode_t mode, int m, int n, T* a, int lda, Real<T>* s,
                    T* u, int ldu, T* v, int ldv, T*, int, int* infos, hipsolverGesvdjInfo_t,
                    int count) {
  const char vectors = job(mode) == 'N' ? 'N' : 'A';
  queue_jacobi_svds(handle, vectors, m, n, a, lda, s, u, ldu, v, ldv, infos, count);
}

struct JacobiSettings {};

void create_settings(void** settings) { create<JacobiSettings>(settings); }

template <class T>
void ignore_setting(void* settings, T) {
  find<JacobiSettings>(settings);
}

template <class T>
void no_sweeps(Handle, void* settings, T* result) {
  find<JacobiSettings>(settings);
  answer(result, 0);
}

#define PROVIDE_SETTINGS(Name, name)                                \
  PROVIDE(hipsolverDnCreate##Name##Info, create_settings);          \
  PROVIDE(hipsolverDnDestroy##Name##Info, destroy<JacobiSettings>); \
  PROVIDE(hipsolverDnX##name##SetTolerance, ignore_setting);        \
  PROVIDE(hipsolverDnX##name##SetMaxSweeps, ignore_setting);        \
  PROVIDE(hipsolverDnX##name##SetSortEig, ignore_setting);          \
  PROVIDE(hipsolverDnX##name##GetResidual, no_sweeps);              \
  PROVIDE(hipsolverDnX##name##GetSweeps, no_sweeps)

PROVIDE_SETTINGS(Syevj, syevj);
PROVIDE_SETTINGS(Gesvdj, gesvdj);
PROVIDE_SIZED(REAL, syevd, syevd);
PROVIDE_SIZED(COMPLEX, heevd, syevd);
PROVIDE_SIZED(REAL, syevdx, syevdx);
PROVIDE_SIZED(COMPLEX, heevdx, syevdx);
PROVIDE_SIZED(REAL, syevj, syevd);
PROVIDE_SIZED(COMPLEX, heevj, syevd);
PROVIDE_SIZED(REAL, syevjBatched, syevj_batched);
PROVIDE_SIZED(COMPLEX, heevjBatched, syevj_batched);
PROVIDE_SIZED(REAL, sygvd, sygvd);
PROVIDE_SIZED(COMPLEX, hegvd, sygvd);
PROVIDE_SIZED(ALL, gesvd, gesvd);
PROVIDE_SIZED(ALL, gesvdj, gesvdj);
PROVIDE_SIZED(ALL, gesvdjBatched, gesvdj_batched);

}  // namespace adapter
