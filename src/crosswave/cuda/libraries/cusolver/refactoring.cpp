// cusolverRf: LU again for new values, with the pivots and the pattern of a first factorisation.

namespace nv {

struct cusolverRfCommon {
  cusolverRfMatrixFormat_t format;
  cusolverRfUnitDiagonal_t unit;
  cusolverRfResetValuesFastMode_t fast_mode;
  cusolverRfFactorization_t factor_algorithm;
  cusolverRfTriangularSolve_t solve_algorithm;
  double zero, boost;
  bool is_boosted;
  // One of each for a matrix of the batch. They are of P * A * Q^T.
  Vector<Matrix<double>> matrices;
  Vector<Lu<double>> factors;
  void* on_device[3];
};

static const Memory kOnDevice = {true, nullptr};

static Status check_handle(cusolverRfHandle_t handle, bool is_valid = true) {
  return !handle ? CUSOLVER_STATUS_NOT_INITIALIZED : is_valid ? Status() : invalid();
}

static Status check_set_up(cusolverRfHandle_t handle, bool is_valid = true) {
  return check_handle(handle, is_valid && handle && handle->factors.size());
}

Status cusolverRfCreate(cusolverRfHandle_t* handle) {
  CW_TRY(create_object<cusolverRfCommon>(handle));
  return (*handle)->solve_algorithm = CUSOLVERRF_TRIANGULAR_SOLVE_ALG1, Status();
}

Status cusolverRfDestroy(cusolverRfHandle_t handle) {
  CW_TRY(check_handle(handle));
  for (void* array : handle->on_device) (void)hipFree(array);
  return destroy_object(handle);
}

#define CW_PAIR_OF_SETTINGS(name, First, first, Second, second, is_valid)               \
  Status cusolverRfSet##name(cusolverRfHandle_t handle, First first, Second second) {   \
    CW_TRY(check_handle(handle, is_valid));                                             \
    return handle->first = first, handle->second = second, Status();                    \
  }                                                                                     \
  Status cusolverRfGet##name(cusolverRfHandle_t handle, First* first, Second* second) { \
    CW_TRY(check_handle(handle, first && second));                                      \
    return *first = handle->first, *second = handle->second, Status();                  \
  }
CW_PAIR_OF_SETTINGS(MatrixFormat, cusolverRfMatrixFormat_t, format, cusolverRfUnitDiagonal_t, unit,
                    unsigned(format) <= 1 && unsigned(unit) <= 3)
CW_PAIR_OF_SETTINGS(NumericProperties, double, zero, double, boost, true)
CW_PAIR_OF_SETTINGS(Algs, cusolverRfFactorization_t, factor_algorithm, cusolverRfTriangularSolve_t,
                    solve_algorithm,
                    unsigned(factor_algorithm) <= 2 && unsigned(solve_algorithm) <= 3)
#undef CW_PAIR_OF_SETTINGS

Status cusolverRfSetResetValuesFastMode(cusolverRfHandle_t handle,
                                        cusolverRfResetValuesFastMode_t mode) {
  CW_TRY(check_handle(handle, unsigned(mode) <= 1));
  return handle->fast_mode = mode, Status();
}

Status cusolverRfGetResetValuesFastMode(cusolverRfHandle_t handle,
                                        cusolverRfResetValuesFastMode_t* mode) {
  CW_TRY(check_handle(handle, mode));
  return *mode = handle->fast_mode, Status();
}

Status cusolverRfGetNumericBoostReport(cusolverRfHandle_t handle,
                                       cusolverRfNumericBoostReport_t* report) {
  CW_TRY(check_handle(handle, report));
  return *report = cusolverRfNumericBoostReport_t(handle->is_boosted), Status();
}

// By rows, in order, whichever format the handle has.
static Status read_rows(Matrix<double>& to, cusolverRfHandle_t handle, const Memory& memory,
                        Pattern pattern, const double* values) {
  CW_TRY(values || !pattern.count ? read_matrix(to, memory, pattern, values) : invalid());
  to = transposed(to, pattern.rows);
  if (handle->format == CUSOLVERRF_MATRIX_FORMAT_CSR) to = transposed(to, pattern.rows);
  return Status();
}

static Status take_matrices(cusolverRfHandle_t handle, const Memory& memory, int size,
                            double* const* values, Pattern pattern, const int* p, const int* q) {
  Indices rows, columns;
  Vector<double*> arrays;
  CW_TRY(check_handle(handle, size > 0 && pattern.rows > 0));
  CW_TRY(read_permutation(rows, memory, p, pattern.rows));
  CW_TRY(read_permutation(columns, memory, q, pattern.rows));
  CW_TRY(memory.fetch(arrays, values, size));
  Vector<Matrix<double>> matrices(size);
  for (int at = 0; at < size; at++) {
    CW_TRY(read_rows(matrices[at], handle, memory, pattern, arrays[at]));
    matrices[at] = permuted(matrices[at], rows, columns);
  }
  return handle->matrices.swap(matrices), Status();
}

// If it is U that has the ones, L's diagonal moves over to it.
static Lu<double> joined_factors(const Matrix<double>& l, const Matrix<double>& u, bool is_unit_l) {
  const int size = int(l.size());
  Lu<double> lu = {Matrix<double>(size), Matrix<double>(size), Vector<double>(size), Indices(size)};
  for (int row = 0; row < size; row++) {
    lu.order[row] = row;
    for (const Entry<double>& entry : (is_unit_l ? u : l)[row]) {
      if (entry.index == row) lu.diagonal[row] = entry.value;
    }
    for (const auto& [column, value] : l[row]) {
      if (column < row)
        lu.lower[row].push({column, is_unit_l ? value : value / lu.diagonal[column]});
    }
    for (const auto& [column, value] : u[row]) {
      if (column > row) lu.upper[row].push({column, is_unit_l ? value : value * lu.diagonal[row]});
    }
  }
  return lu;
}

static Status set_up(cusolverRfHandle_t handle, const Memory& memory, int size,
                     double* const* values, Pattern a, Pattern l, const double* l_values, Pattern u,
                     const double* u_values, const int* p, const int* q) {
  Matrix<double> lower, upper;
  CW_TRY(check_handle(handle));
  handle->factors = {};
  CW_TRY(take_matrices(handle, memory, size, values, a, p, q));
  CW_TRY(read_rows(lower, handle, memory, l, l_values));
  CW_TRY(read_rows(upper, handle, memory, u, u_values));
  const bool is_unit_l = handle->unit == CUSOLVERRF_UNIT_DIAGONAL_STORED_L ||
                         handle->unit == CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L;
  handle->factors.resize(size);
  for (Lu<double>& lu : handle->factors) lu = joined_factors(lower, upper, is_unit_l);
  return Status();
}

Status cusolverRfSetupHost(int n, int count, int* starts, int* indices, double* values, int l_count,
                           int* l_starts, int* l_indices, double* l_values, int u_count,
                           int* u_starts, int* u_indices, double* u_values, int* p, int* q,
                           cusolverRfHandle_t handle) {
  return set_up(handle, kOnHost, 1, &values, {n, n, count, starts, indices, 0},
                {n, n, l_count, l_starts, l_indices, 0}, l_values,
                {n, n, u_count, u_starts, u_indices, 0}, u_values, p, q);
}

Status cusolverRfSetupDevice(int n, int count, int* starts, int* indices, double* values,
                             int l_count, int* l_starts, int* l_indices, double* l_values,
                             int u_count, int* u_starts, int* u_indices, double* u_values, int* p,
                             int* q, cusolverRfHandle_t handle) {
  return set_up(handle, kOnDevice, 1, &values, {n, n, count, starts, indices, 0},
                {n, n, l_count, l_starts, l_indices, 0}, l_values,
                {n, n, u_count, u_starts, u_indices, 0}, u_values, p, q);
}

Status cusolverRfBatchSetupHost(int size, int n, int count, int* starts, int* indices,
                                double** values, int l_count, int* l_starts, int* l_indices,
                                double* l_values, int u_count, int* u_starts, int* u_indices,
                                double* u_values, int* p, int* q, cusolverRfHandle_t handle) {
  return set_up(handle, kOnHost, size, values, {n, n, count, starts, indices, 0},
                {n, n, l_count, l_starts, l_indices, 0}, l_values,
                {n, n, u_count, u_starts, u_indices, 0}, u_values, p, q);
}

Status cusolverRfBatchResetValues(int size, int n, int count, int* starts, int* indices,
                                  double** values, int* p, int* q, cusolverRfHandle_t handle) {
  CW_TRY(check_set_up(handle));
  if (size_t(size) != handle->factors.size() || size_t(n) != handle->factors[0].order.size())
    return invalid();
  return take_matrices(handle, kOnDevice, size, values, {n, n, count, starts, indices, 0}, p, q);
}

Status cusolverRfResetValues(int n, int count, int* starts, int* indices, double* values, int* p,
                             int* q, cusolverRfHandle_t handle) {
  return cusolverRfBatchResetValues(1, n, count, starts, indices, &values, p, q, handle);
}

Status cusolverRfAnalyze(cusolverRfHandle_t handle) { return check_set_up(handle); }
Status cusolverRfBatchAnalyze(cusolverRfHandle_t handle) { return check_set_up(handle); }

Status cusolverRfBatchRefactor(cusolverRfHandle_t handle) {
  CW_TRY(check_set_up(handle));
  handle->is_boosted = false;
  for (size_t at = 0; at < handle->factors.size(); at++) {
    if (!handle->factors[at].refactor(handle->matrices[at], handle->zero, handle->boost,
                                      handle->is_boosted))
      return invalid();
  }
  return Status();
}

Status cusolverRfBatchZeroPivot(cusolverRfHandle_t handle, int* positions) {
  CW_TRY(check_set_up(handle, positions));
  Status status = Status();
  for (const Lu<double>& lu : handle->factors) {
    *positions = zero_pivot(lu.diagonal, handle->boost > 0 ? 0 : handle->zero);
    if (*positions++ >= 0) status = CUSOLVER_STATUS_ZERO_PIVOT;
  }
  return status;
}

Status cusolverRfRefactor(cusolverRfHandle_t handle) {
  int position;
  CW_TRY(check_handle(handle, handle && handle->factors.size() == 1));
  CW_TRY(cusolverRfBatchRefactor(handle));
  return cusolverRfBatchZeroPivot(handle, &position);
}

Status cusolverRfBatchSolve(cusolverRfHandle_t handle, int* p, int* q, int sides, double*, int,
                            double** arrays, int step) {
  CW_TRY(check_set_up(handle, sides > 0));
  const int n = int(handle->factors[0].order.size());
  Indices rows, columns;
  Vector<double*> places;
  Vector<double> given, side(n);
  if (step < n) return invalid();
  CW_TRY(read_permutation(rows, kOnDevice, p, n));
  CW_TRY(read_permutation(columns, kOnDevice, q, n));
  CW_TRY(kOnDevice.fetch(places, arrays, handle->factors.size()));
  for (size_t at = 0; at < places.size() * sides; at++) {
    double* const place = places[at / sides] + at % sides * step;
    CW_TRY(kOnDevice.read(given, place, n));
    for (int row = 0; row < n; row++) side[row] = given[rows[row]];
    side = handle->factors[at / sides].solve(side);
    for (int row = 0; row < n; row++) given[columns[row]] = side[row];
    CW_TRY(kOnDevice.write(place, given));
  }
  return Status();
}

Status cusolverRfSolve(cusolverRfHandle_t handle, int* p, int* q, int sides, double* work,
                       int work_step, double* x, int step) {
  CW_TRY(check_handle(handle, handle && handle->factors.size() == 1));
  return cusolverRfBatchSolve(handle, p, q, sides, work, work_step, &x, step);
}

// In compressed rows, in arrays that the program frees.
static Status give_factors(const Matrix<double>* lower, const Vector<double>& diagonal,
                           const Matrix<double>* upper, int* count, int** starts, int** indices,
                           double** values) {
  if (!count || !starts || !indices || !values) return invalid();
  *count = int(diagonal.size()) + (lower ? count_entries(*lower) : 0) +
           (upper ? count_entries(*upper) : 0);
  *starts = (int*)resized(nullptr, (diagonal.size() + 1) * sizeof(int));
  *indices = (int*)resized(nullptr, *count * sizeof(int));
  *values = (double*)resized(nullptr, *count * sizeof(double));
  return write_factors(lower, &diagonal, upper, diagonal.size(), 0, *starts, *indices, *values);
}

Status cusolverRfExtractBundledFactorsHost(cusolverRfHandle_t handle, int* count, int** starts,
                                           int** indices, double** values) {
  CW_TRY(check_set_up(handle));
  const Lu<double>& lu = handle->factors[0];
  return give_factors(&lu.lower, lu.diagonal, &lu.upper, count, starts, indices, values);
}

Status cusolverRfExtractSplitFactorsHost(cusolverRfHandle_t handle, int* l_count, int** l_starts,
                                         int** l_indices, double** l_values, int* u_count,
                                         int** u_starts, int** u_indices, double** u_values) {
  CW_TRY(check_set_up(handle));
  const Lu<double>& lu = handle->factors[0];
  CW_TRY(give_factors(&lu.lower, {lu.order.size(), 1}, nullptr, l_count, l_starts, l_indices,
                      l_values));
  return give_factors(nullptr, lu.diagonal, &lu.upper, u_count, u_starts, u_indices, u_values);
}

// A copy, which the handle owns.
Status cusolverRfAccessBundledFactorsDevice(cusolverRfHandle_t handle, int* count, int** starts,
                                            int** indices, double** values) {
  CW_TRY(cusolverRfExtractBundledFactorsHost(handle, count, starts, indices, values));
  void** const arrays[] = {(void**)starts, (void**)indices, (void**)values};
  const size_t bytes[] = {(handle->factors[0].order.size() + 1) * sizeof(int), *count * sizeof(int),
                          *count * sizeof(double)};
  Status status = Status();
  for (int at = 0; at < 3; at++) {
    void*& own = handle->on_device[at];
    (void)hipFree(own);
    if (hipMalloc(&own, bytes[at]) != hipSuccess)
      own = nullptr, status = CUSOLVER_STATUS_ALLOC_FAILED;
    if (!status) status = kOnDevice.copy(own, *arrays[at], bytes[at]);
    free(*arrays[at]);
    *arrays[at] = own;
  }
  return status;
}

}  // namespace nv
