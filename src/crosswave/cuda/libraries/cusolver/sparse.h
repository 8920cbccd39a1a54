// The sparse solvers work on the host, in double precision. This takes their operands there.
#pragma once

namespace nv {

using namespace cw_sparse;

#define CW_TRY(...) \
  if (Status error = (__VA_ARGS__)) return error

// No buffer of the program's is used, but programs take a null one for a failed allocation.
constexpr size_t kBufferBytes = 16;

struct cusolverSpContext {
  cudaStream_t stream;
};

template <class T, class Handle>
static Status create_object(Handle* place) {
  if (!place) return invalid();
  *place = (Handle)calloc(1, sizeof(T));
  return *place ? Status() : CUSOLVER_STATUS_ALLOC_FAILED;
}

template <class T>
static Status destroy_object(T* object) {
  if (object) object->~T();
  free(object);
  return Status();
}

template <class Given>
struct Wide {
  using Type = double;
  static double from(Given value) { return value; }
  static Given to(double value) { return Given(value); }
};

template <class Given, class Real>
struct WideComplex {
  using Type = Complex;
  static Complex from(Given value) { return {value.x, value.y}; }
  static Given to(Complex value) { return {Real(value.re), Real(value.im)}; }
};

template <>
struct Wide<cuComplex> : WideComplex<cuComplex, float> {};
template <>
struct Wide<cuDoubleComplex> : WideComplex<cuDoubleComplex, double> {};

template <class Given>
using WideOf = typename Wide<Given>::Type;

// Where a call's arrays are. Those on the device are copied in the stream's order.
struct Memory {
  bool is_device;
  cudaStream_t stream;

  Status copy(void* to, const void* from, size_t bytes) const {
    if (!bytes) return Status();
    if (!to || !from) return invalid();
    if (!is_device) return memmove(to, from, bytes), Status();
    const bool is_done =
        hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, hip_stream(stream)) == hipSuccess &&
        hipStreamSynchronize(hip_stream(stream)) == hipSuccess;
    return is_done ? Status() : CUSOLVER_STATUS_EXECUTION_FAILED;
  }

  template <class T>
  Status fetch(Vector<T>& to, const T* from, size_t count) const {
    to.resize(count);
    return copy(to.begin(), from, count * sizeof(T));
  }

  template <class Given>
  Status read(Vector<WideOf<Given>>& to, const Given* from, size_t count) const {
    Vector<Given> given;
    CW_TRY(fetch(given, from, count));
    to.resize(count);
    for (size_t at = 0; at < count; at++) to[at] = Wide<Given>::from(given[at]);
    return Status();
  }

  template <class Given>
  Status write(Given* to, const Vector<WideOf<Given>>& from) const {
    Vector<Given> given(from.size());
    for (size_t at = 0; at < from.size(); at++) given[at] = Wide<Given>::to(from[at]);
    return copy(to, given.begin(), given.size() * sizeof(Given));
  }
};

static const Memory kOnHost = {false, nullptr};

// The pattern of a matrix in compressed rows.
struct Pattern {
  int rows, columns, count;
  const int *starts, *indices;
  int base;
};

// Without values, each entry has its own position as its value.
template <class Given = double>
static Status read_matrix(Matrix<WideOf<Given>>& to, const Memory& memory, const Pattern& pattern,
                          const Given* values = nullptr) {
  if (pattern.rows <= 0 || pattern.columns <= 0 || pattern.count < 0) return invalid();
  Indices starts, indices;
  Vector<WideOf<Given>> numbers;
  CW_TRY(memory.fetch(starts, pattern.starts, size_t(pattern.rows) + 1));
  CW_TRY(memory.fetch(indices, pattern.indices, pattern.count));
  if (values) CW_TRY(memory.read(numbers, values, pattern.count));
  to = Matrix<WideOf<Given>>(pattern.rows);
  for (int row = 0; row < pattern.rows; row++) {
    const long first = long(starts[row]) - pattern.base, end = long(starts[row + 1]) - pattern.base;
    if (first < 0 || end < first || end > pattern.count) return invalid();
    for (long at = first; at < end; at++) {
      const long column = long(indices[at]) - pattern.base;
      if (column < 0 || column >= pattern.columns) return invalid();
      to[row].push({int(column), values ? numbers[at] : double(at)});
    }
  }
  return Status();
}

static Status read_permutation(Indices& to, const Memory& memory, const int* from, int size) {
  CW_TRY(memory.fetch(to, from, size));
  Vector<char> is_seen(size);
  for (const int index : to) {
    if (index < 0 || index >= size || is_seen[index]++) return invalid();
  }
  return Status();
}

static Status read_base(int& base, cusparseMatDescr_t description) {
  if (!description) return invalid();
  base = hipsparseGetMatIndexBase(description) == HIPSPARSE_INDEX_BASE_ONE;
  const bool is_general = hipsparseGetMatType(description) == HIPSPARSE_MATRIX_TYPE_GENERAL;
  return is_general ? Status() : CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED;
}

// One call of cusolverSp's.
struct SparseCall : Memory {
  SparseCall(cusolverSpHandle_t handle, bool is_device)
      : Memory{is_device, handle ? handle->stream : nullptr}, handle(handle) {}

  Status check(bool is_valid) const {
    return !handle ? CUSOLVER_STATUS_NOT_INITIALIZED : is_valid ? Status() : invalid();
  }

  Status read_pattern(Matrix<double>& to, cusparseMatDescr_t description, Pattern pattern) const {
    CW_TRY(check(true));
    CW_TRY(read_base(pattern.base, description));
    return nv::read_matrix(to, *this, pattern);
  }

  template <class Given>
  Status read_matrix(Matrix<WideOf<Given>>& to, cusparseMatDescr_t description, Pattern pattern,
                     const Given* values) const {
    CW_TRY(check(values));
    CW_TRY(read_base(pattern.base, description));
    return nv::read_matrix(to, *this, pattern, values);
  }

  cusolverSpHandle_t handle;
};

// The first that is no larger than `zero`, or -1.
template <class T>
static int zero_pivot(const Vector<T>& diagonal, double zero) {
  for (size_t at = 0; at < diagonal.size(); at++) {
    if (!(magnitude(diagonal[at]) > (zero > 0 ? zero : 0))) return int(at);
  }
  return -1;
}

template <class T>
static int count_entries(const Matrix<T>& matrix) {
  size_t count = 0;
  for (const Line<T>& line : matrix) count += line.size();
  return int(count);
}

// Each row has its part of `lower`, then of `diagonal`, then of `upper`. Any of them may be null.
template <class Given, class T = WideOf<Given>>
static Status write_factors(const Matrix<T>* lower, const Vector<T>* diagonal,
                            const Matrix<T>* upper, size_t rows, int base, int* starts,
                            int* indices, Given* values) {
  if (!starts) return invalid();
  Indices columns;
  Vector<T> numbers;
  const auto add = [&](const Entry<T>& entry) {
    columns.push(entry.index + base), numbers.push(entry.value);
  };
  for (size_t row = 0; row < rows; row++) {
    starts[row] = int(columns.size()) + base;
    for (size_t at = 0; lower && at < (*lower)[row].size(); at++) add((*lower)[row][at]);
    if (diagonal) add({int(row), (*diagonal)[row]});
    for (size_t at = 0; upper && at < (*upper)[row].size(); at++) add((*upper)[row][at]);
  }
  starts[rows] = int(columns.size()) + base;
  CW_TRY(kOnHost.copy(indices, columns.begin(), columns.size() * sizeof(int)));
  return kOnHost.write(values, numbers);
}

#define CW_EACH_TYPE(calls, ...)                                                \
  calls(S, float, float, ##__VA_ARGS__) calls(D, double, double, ##__VA_ARGS__) \
      calls(C, cuComplex, float, ##__VA_ARGS__) calls(Z, cuDoubleComplex, double, ##__VA_ARGS__)

}  // namespace nv
