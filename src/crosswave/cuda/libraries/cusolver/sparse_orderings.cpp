// cusolverSp's handles, and its calls on patterns.

namespace nv {

Status cusolverSpCreate(cusolverSpHandle_t* handle) {
  return create_object<cusolverSpContext>(handle);
}
Status cusolverSpDestroy(cusolverSpHandle_t handle) {
  return handle ? destroy_object(handle) : CUSOLVER_STATUS_NOT_INITIALIZED;
}

Status cusolverSpSetStream(cusolverSpHandle_t handle, cudaStream_t stream) {
  CW_TRY(SparseCall(handle, false).check(true));
  return handle->stream = stream, Status();
}

Status cusolverSpGetStream(cusolverSpHandle_t handle, cudaStream_t* stream) {
  CW_TRY(SparseCall(handle, false).check(stream));
  return *stream = handle->stream, Status();
}

static Status order_pattern(cusolverSpHandle_t handle, cusparseMatDescr_t description,
                            Pattern pattern, bool is_for_band, int* order) {
  Matrix<double> a;
  CW_TRY(SparseCall(handle, false).read_pattern(a, description, pattern));
  const Indices found =
      is_for_band ? reverse_cuthill_mckee(graph_of(a)) : minimum_degree(graph_of(a));
  return kOnHost.copy(order, found.begin(), found.size() * sizeof(int));
}

#define CW_ORDERING(name, is_for_band, ...)                                                   \
  Status cusolverSpXcsr##name##Host(cusolverSpHandle_t handle, int n, int count,              \
                                    cusparseMatDescr_t description, const int* starts,        \
                                    const int* indices, ##__VA_ARGS__, int* order) {          \
    return order_pattern(handle, description, {n, n, count, starts, indices, 0}, is_for_band, \
                         order);                                                              \
  }
CW_ORDERING(symrcm, true)
CW_ORDERING(symamd, false)
CW_ORDERING(symmdq, false)
CW_ORDERING(metisnd, false, const int64_t*)
#undef CW_ORDERING

Status cusolverSpXcsrissymHost(cusolverSpHandle_t handle, int n, int count,
                               cusparseMatDescr_t description, const int* starts, const int* ends,
                               const int* indices, int* is_symmetric) {
  int base;
  CW_TRY(SparseCall(handle, false).check(n > 0 && starts && ends && indices && is_symmetric));
  CW_TRY(read_base(base, description));
  Matrix<double> a(n);
  for (int row = 0; row < n; row++) {
    if (starts[row] < base || ends[row] - base > count) return invalid();
    for (int at = starts[row] - base; at < ends[row] - base; at++) {
      if (indices[at] < base || indices[at] - base >= n) return invalid();
      a[row].push({indices[at] - base, 0});
    }
  }
  const Matrix<double> mirror = transposed(a, n);
  Indices seen_by(n, -1);
  *is_symmetric = 1;
  for (int row = 0; row < n; row++) {
    for (const Entry<double>& entry : mirror[row]) seen_by[entry.index] = row;
    for (const Entry<double>& entry : a[row]) *is_symmetric &= seen_by[entry.index] == row;
  }
  return Status();
}

Status cusolverSpXcsrperm_bufferSizeHost(cusolverSpHandle_t handle, int m, int n, int count,
                                         cusparseMatDescr_t, const int*, const int*, const int*,
                                         const int*, size_t* bytes) {
  CW_TRY(SparseCall(handle, false).check(m > 0 && n > 0 && count > 0 && bytes));
  return *bytes = kBufferBytes, Status();
}

Status cusolverSpXcsrpermHost(cusolverSpHandle_t handle, int m, int n, int count,
                              cusparseMatDescr_t description, int* starts, int* indices,
                              const int* p, const int* q, int* map, void*) {
  Matrix<double> a;
  Indices rows, columns, old_map;
  int base;
  CW_TRY(SparseCall(handle, false).read_pattern(a, description, {m, n, count, starts, indices, 0}));
  CW_TRY(read_base(base, description));
  CW_TRY(read_permutation(rows, kOnHost, p, m));
  CW_TRY(read_permutation(columns, kOnHost, q, n));
  CW_TRY(kOnHost.fetch(old_map, map, count));
  const Matrix<double> b = permuted(a, rows, columns);
  Vector<double> sources(count);
  CW_TRY(write_factors<double, double>(&b, nullptr, nullptr, m, base, starts, indices,
                                       sources.begin()));
  for (int at = 0; at < count; at++) map[at] = old_map[size_t(sources[at])];
  return Status();
}

}  // namespace nv
