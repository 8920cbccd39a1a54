// The calls of cusolverSp that analyse, factor and solve in steps. Analysis only checks the
// pattern.

namespace nv {

// What an info holds. Its type of number is known only once it has values.
template <template <class> class Factors>
struct Steps {
  template <class T>
  struct Of {
    Matrix<T> pending;
    Factors<T> factors;
  };

  Of<double>& of(double) { return reals; }
  Of<Complex>& of(Complex) { return complexes; }

  Of<double> reals;
  Of<Complex> complexes;
  int rows, columns;
  bool is_complex;
};

struct csrcholInfo : Steps<Cholesky> {};
struct csrcholInfoHost : Steps<Cholesky> {};
struct csrqrInfo : Steps<Qr> {};
struct csrqrInfoHost : Steps<Qr> {};
struct csrluInfoHost : Steps<Lu> {};

#define CW_INFO(kind, Host)                                                       \
  Status cusolverSpCreateCsr##kind##Info##Host(csr##kind##Info##Host##_t* info) { \
    return create_object<csr##kind##Info##Host>(info);                            \
  }                                                                               \
  Status cusolverSpDestroyCsr##kind##Info##Host(csr##kind##Info##Host##_t info) { \
    return destroy_object(info);                                                  \
  }
CW_INFO(chol, )
CW_INFO(chol, Host)
CW_INFO(qr, )
CW_INFO(qr, Host)
CW_INFO(lu, Host)
#undef CW_INFO

template <class Info>
static Status analyse(const SparseCall& call, cusparseMatDescr_t description, Pattern pattern,
                      Info* info) {
  Matrix<double> a;
  CW_TRY(call.check(info && pattern.rows >= pattern.columns));
  CW_TRY(call.read_pattern(a, description, pattern));
  *info = {};
  info->rows = pattern.rows, info->columns = pattern.columns;
  return Status();
}

template <class Info>
static Status buffer_sizes(cusolverSpHandle_t handle, Info* info, size_t* internal,
                           size_t* workspace) {
  CW_TRY(SparseCall(handle, false).check(info && info->rows && internal && workspace));
  return *internal = *workspace = kBufferBytes, Status();
}

template <class Given, class Info>
static Status take_values(const SparseCall& call, cusparseMatDescr_t description, Pattern pattern,
                          const Given* values, Info* info) {
  CW_TRY(call.check(info && info->rows == pattern.rows && info->columns == pattern.columns));
  info->is_complex = sizeof(WideOf<Given>) == sizeof(Complex);
  return call.read_matrix(info->of(WideOf<Given>()).pending, description, pattern, values);
}

// For Cholesky and LU. `more` is the latter's threshold.
template <class Given, class Info, class... More>
static Status factor_square(const SparseCall& call, cusparseMatDescr_t description, Pattern pattern,
                            const Given* values, Info* info, More... more) {
  CW_TRY(take_values(call, description, pattern, values, info));
  auto& own = info->of(WideOf<Given>());
  own.factors.factor(own.pending, more...);
  return own.pending = {}, Status();
}

template <class Given, class Info>
static Status check_factored(const SparseCall& call, Info* info, bool is_valid) {
  return call.check(is_valid && info && info->of(WideOf<Given>()).factors.diagonal.size());
}

template <class Given, class Info>
static Status find_zero_pivot(cusolverSpHandle_t handle, Info* info, double zero, int* position) {
  CW_TRY(check_factored<Given>({handle, false}, info, position));
  return *position = zero_pivot(info->of(WideOf<Given>()).factors.diagonal, zero), Status();
}

template <class Given, class Info>
static Status solve_factored(const SparseCall& call, int rows, int columns, const Given* b,
                             Given* x, Info* info) {
  Vector<WideOf<Given>> side;
  CW_TRY(check_factored<Given>(call, info, info && rows == info->rows && columns == info->columns));
  CW_TRY(call.read(side, b, rows));
  return call.write(x, info->of(WideOf<Given>()).factors.solve(side.copy()));
}

// Gives the matrix less `shift` times the identity to the next factorisation.
template <class Given, class Info>
static Status set_up_qr(const SparseCall& call, cusparseMatDescr_t description, Pattern pattern,
                        const Given* values, Given shift, Info* info) {
  CW_TRY(take_values(call, description, pattern, values, info));
  const auto zero = WideOf<Given>();
  for (int row = 0; row < pattern.columns; row++)
    info->of(zero).pending[row].push({row, zero - Wide<Given>::from(shift)});
  return Status();
}

template <class Given, class Info>
static Status factor_qr(const SparseCall& call, int rows, int columns, const Given* b, Given* x,
                        Info* info) {
  CW_TRY(call.check(info && info->of(WideOf<Given>()).pending.size()));
  auto& own = info->of(WideOf<Given>());
  own.factors.factor(own.pending, info->columns);
  return b && x ? solve_factored(call, rows, columns, b, x, info) : Status();
}

#define CW_SQUARE_ANALYSIS(kind, Host, is_device)                                                \
  Status cusolverSpXcsr##kind##Analysis##Host(cusolverSpHandle_t handle, int n, int count,       \
                                              cusparseMatDescr_t description, const int* starts, \
                                              const int* indices, csr##kind##Info##Host* info) { \
    return analyse({handle, is_device}, description, {n, n, count, starts, indices, 0}, info);   \
  }
CW_SQUARE_ANALYSIS(chol, , true)
CW_SQUARE_ANALYSIS(chol, Host, false)
CW_SQUARE_ANALYSIS(lu, Host, false)
#undef CW_SQUARE_ANALYSIS

#define CW_QR_ANALYSIS(suffix, Info, is_device)                                                \
  Status cusolverSpXcsrqrAnalysis##suffix(cusolverSpHandle_t handle, int m, int n, int count,  \
                                          cusparseMatDescr_t description, const int* starts,   \
                                          const int* indices, Info* info) {                    \
    return analyse({handle, is_device}, description, {m, n, count, starts, indices, 0}, info); \
  }
CW_QR_ANALYSIS(, csrqrInfo, true)
CW_QR_ANALYSIS(Batched, csrqrInfo, true)
CW_QR_ANALYSIS(Host, csrqrInfoHost, false)
#undef CW_QR_ANALYSIS

#define CW_SQUARE_STEPS(letter, Given, Real, kind, Host, is_device)                       \
  Status cusolverSp##letter##csr##kind##BufferInfo##Host(                                 \
      cusolverSpHandle_t handle, int, int, cusparseMatDescr_t, const Given*, const int*,  \
      const int*, csr##kind##Info##Host* info, size_t* internal, size_t* workspace) {     \
    return buffer_sizes(handle, info, internal, workspace);                               \
  }                                                                                       \
  Status cusolverSp##letter##csr##kind##ZeroPivot##Host(                                  \
      cusolverSpHandle_t handle, csr##kind##Info##Host* info, Real zero, int* position) { \
    return find_zero_pivot<Given>(handle, info, zero, position);                          \
  }                                                                                       \
  Status cusolverSp##letter##csr##kind##Solve##Host(cusolverSpHandle_t handle, int n,     \
                                                    const Given* b, Given* x,             \
                                                    csr##kind##Info##Host* info, void*) { \
    return solve_factored({handle, is_device}, n, n, b, x, info);                         \
  }
CW_EACH_TYPE(CW_SQUARE_STEPS, chol, , true)
CW_EACH_TYPE(CW_SQUARE_STEPS, chol, Host, false)
CW_EACH_TYPE(CW_SQUARE_STEPS, lu, Host, false)
#undef CW_SQUARE_STEPS

#define CW_STEPS(letter, Given, Real, Host, is_device)                                             \
  Status cusolverSp##letter##csrcholFactor##Host(                                                  \
      cusolverSpHandle_t handle, int n, int count, cusparseMatDescr_t description,                 \
      const Given* values, const int* starts, const int* indices, csrcholInfo##Host* info,         \
      void*) {                                                                                     \
    return factor_square({handle, is_device}, description, {n, n, count, starts, indices, 0},      \
                         values, info);                                                            \
  }                                                                                                \
  Status cusolverSp##letter##csrqrBufferInfo##Host(                                                \
      cusolverSpHandle_t handle, int, int, int, cusparseMatDescr_t, const Given*, const int*,      \
      const int*, csrqrInfo##Host* info, size_t* internal, size_t* workspace) {                    \
    return buffer_sizes(handle, info, internal, workspace);                                        \
  }                                                                                                \
  Status cusolverSp##letter##csrqrSetup##Host(cusolverSpHandle_t handle, int m, int n, int count,  \
                                              cusparseMatDescr_t description, const Given* values, \
                                              const int* starts, const int* indices, Given shift,  \
                                              csrqrInfo##Host* info) {                             \
    return set_up_qr({handle, is_device}, description, {m, n, count, starts, indices, 0}, values,  \
                     shift, info);                                                                 \
  }                                                                                                \
  Status cusolverSp##letter##csrqrFactor##Host(cusolverSpHandle_t handle, int m, int n, int,       \
                                               Given* b, Given* x, csrqrInfo##Host* info, void*) { \
    return factor_qr<Given>({handle, is_device}, m, n, b, x, info);                                \
  }                                                                                                \
  Status cusolverSp##letter##csrqrZeroPivot##Host(                                                 \
      cusolverSpHandle_t handle, csrqrInfo##Host* info, Real zero, int* position) {                \
    return find_zero_pivot<Given>(handle, info, zero, position);                                   \
  }                                                                                                \
  Status cusolverSp##letter##csrqrSolve##Host(cusolverSpHandle_t handle, int m, int n, Given* b,   \
                                              Given* x, csrqrInfo##Host* info, void*) {            \
    return solve_factored<Given>({handle, is_device}, m, n, b, x, info);                           \
  }
CW_EACH_TYPE(CW_STEPS, , true)
CW_EACH_TYPE(CW_STEPS, Host, false)
#undef CW_STEPS

template <class Given>
static Status solve_batch(const SparseCall& call, cusparseMatDescr_t description, Pattern pattern,
                          const Given* values, const Given* b, Given* x, int size,
                          csrqrInfo* info) {
  CW_TRY(call.check(size > 0 && values && b && x));
  for (; size--; values += pattern.count, b += pattern.rows, x += pattern.columns) {
    CW_TRY(take_values(call, description, pattern, values, info));
    CW_TRY(factor_qr(call, pattern.rows, pattern.columns, b, x, info));
  }
  return Status();
}

template <class Given, class Real>
static Status cholesky_diagonal(const SparseCall& call, csrcholInfo* info, Real* place) {
  Vector<double> diagonal;
  CW_TRY(check_factored<Given>(call, info, true));
  for (const auto& value : info->of(WideOf<Given>()).factors.diagonal) diagonal.push(real(value));
  return call.write(place, diagonal);
}

// L's ones are left out, and no column is moved.
template <class Given, class T = WideOf<Given>>
static Status extract_lu(cusolverSpHandle_t handle, csrluInfoHost* info, int* p, int* q,
                         cusparseMatDescr_t l, Given* l_values, int* l_starts, int* l_indices,
                         cusparseMatDescr_t u, Given* u_values, int* u_starts, int* u_indices) {
  int l_base, u_base;
  CW_TRY(check_factored<Given>({handle, false}, info, p && q));
  CW_TRY(read_base(l_base, l));
  CW_TRY(read_base(u_base, u));
  const Lu<T>& lu = info->of(T()).factors;
  for (int at = 0; at < info->rows; at++) p[at] = lu.order[at], q[at] = at;
  CW_TRY(write_factors<Given, T>(&lu.lower, nullptr, nullptr, info->rows, l_base, l_starts,
                                 l_indices, l_values));
  return write_factors<Given, T>(nullptr, &lu.diagonal, &lu.upper, info->rows, u_base, u_starts,
                                 u_indices, u_values);
}

#define CW_OTHER_STEPS(letter, Given, Real)                                                        \
  Status cusolverSp##letter##csrcholDiag(cusolverSpHandle_t handle, csrcholInfo* info,             \
                                         Real* diagonal) {                                         \
    return cholesky_diagonal<Given>({handle, true}, info, diagonal);                               \
  }                                                                                                \
  Status cusolverSp##letter##csrqrBufferInfoBatched(                                               \
      cusolverSpHandle_t handle, int, int, int, cusparseMatDescr_t, const Given*, const int*,      \
      const int*, int, csrqrInfo* info, size_t* internal, size_t* workspace) {                     \
    return buffer_sizes(handle, info, internal, workspace);                                        \
  }                                                                                                \
  Status cusolverSp##letter##csrqrsvBatched(cusolverSpHandle_t handle, int m, int n, int count,    \
                                            cusparseMatDescr_t description, const Given* values,   \
                                            const int* starts, const int* indices, const Given* b, \
                                            Given* x, int size, csrqrInfo* info, void*) {          \
    return solve_batch({handle, true}, description, {m, n, count, starts, indices, 0}, values, b,  \
                       x, size, info);                                                             \
  }                                                                                                \
  Status cusolverSp##letter##csrluFactorHost(cusolverSpHandle_t handle, int n, int count,          \
                                             cusparseMatDescr_t description, const Given* values,  \
                                             const int* starts, const int* indices,                \
                                             csrluInfoHost* info, Real threshold, void*) {         \
    return factor_square({handle, false}, description, {n, n, count, starts, indices, 0}, values,  \
                         info, threshold);                                                         \
  }                                                                                                \
  Status cusolverSp##letter##csrluExtractHost(                                                     \
      cusolverSpHandle_t handle, int* p, int* q, cusparseMatDescr_t l, Given* l_values,            \
      int* l_starts, int* l_indices, cusparseMatDescr_t u, Given* u_values, int* u_starts,         \
      int* u_indices, csrluInfoHost* info, void*) {                                                \
    return extract_lu(handle, info, p, q, l, l_values, l_starts, l_indices, u, u_values, u_starts, \
                      u_indices);                                                                  \
  }
CW_EACH_TYPE(CW_OTHER_STEPS)
#undef CW_OTHER_STEPS

Status cusolverSpXcsrluNnzHost(cusolverSpHandle_t handle, int* in_l, int* in_u,
                               csrluInfoHost* info) {
  CW_TRY(SparseCall(handle, false).check(info && in_l && in_u));
  const auto count = [&](const auto& lu) {
    *in_l = count_entries(lu.lower), *in_u = count_entries(lu.upper) + info->rows;
    return lu.diagonal.size() ? Status() : invalid();
  };
  return info->is_complex ? count(info->complexes.factors) : count(info->reals.factors);
}

}  // namespace nv
