// The calls of cusolverSp that solve a system at once.

namespace nv {

enum class Method { cholesky, lu, qr };

// A reordering can bring any entry into the lower triangle.
template <class T>
static Matrix<T> hermitian_of_lower(const Matrix<T>& a) {
  Matrix<T> whole(a.size());
  for (int row = 0; row < int(a.size()); row++) {
    for (const Entry<T>& entry : a[row]) {
      if (entry.index <= row) whole[row].push(entry);
      if (entry.index < row) whole[entry.index].push({row, conjugate(entry.value)});
    }
  }
  return whole;
}

// `reorder` is 0 for none, 1 for symrcm, 2 for symamd and 3 for metisnd.
template <class Given, class T = WideOf<Given>>
static Status solve_system(const SparseCall& call, Method method, cusparseMatDescr_t description,
                           Pattern pattern, const Given* values, const Given* b, double zero,
                           int reorder, Given* x, int* singularity) {
  Matrix<T> a;
  Vector<T> given;
  CW_TRY(call.check(x && singularity));
  CW_TRY(call.read_matrix(a, description, pattern, values));
  CW_TRY(call.read(given, b, a.size()));
  if (method == Method::cholesky) a = hermitian_of_lower(a);
  Indices order = in_order(a.size());
  if (reorder == 1) order = reverse_cuthill_mckee(graph_of(a));
  if (reorder == 2 || reorder == 3) order = minimum_degree(graph_of(a));
  a = permuted(a, order, order);

  const auto finish_with = [&](const auto& factors) {
    if ((*singularity = zero_pivot(factors.diagonal, zero)) >= 0) return Status();
    Vector<T> side(order.size());
    for (size_t at = 0; at < order.size(); at++) side[at] = given[order[at]];
    side = factors.solve(side.copy());
    for (size_t at = 0; at < order.size(); at++) given[order[at]] = side[at];
    return call.write(x, given);
  };
  if (Cholesky<T> factors; method == Method::cholesky)
    return factors.factor(a), finish_with(factors);
  if (Lu<T> factors; method == Method::lu) return factors.factor(a, 1), finish_with(factors);
  Qr<T> factors;
  return factors.factor(a, a.size()), finish_with(factors);
}

#define CW_SYSTEM(letter, Given, Real, name, method, is_device)                                  \
  Status cusolverSp##letter##csrlsv##name(cusolverSpHandle_t handle, int n, int count,           \
                                          cusparseMatDescr_t description, const Given* values,   \
                                          const int* starts, const int* indices, const Given* b, \
                                          Real zero, int reorder, Given* x, int* singularity) {  \
    return solve_system({handle, is_device}, Method::method, description,                        \
                        {n, n, count, starts, indices, 0}, values, b, zero, reorder, x,          \
                        singularity);                                                            \
  }
CW_EACH_TYPE(CW_SYSTEM, chol, cholesky, true)
CW_EACH_TYPE(CW_SYSTEM, cholHost, cholesky, false)
CW_EACH_TYPE(CW_SYSTEM, luHost, lu, false)
CW_EACH_TYPE(CW_SYSTEM, qr, qr, true)
CW_EACH_TYPE(CW_SYSTEM, qrHost, qr, false)
#undef CW_SYSTEM

}  // namespace nv
