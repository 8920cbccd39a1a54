// Cholesky's factor, a row at a time. The elimination tree gives each row's pattern (Liu, 1990).
#include "loops.h"

namespace cw_sparse {

template <class T>
void Cholesky<T>::factor(const Matrix<T>& a) {
  const int size = int(a.size());
  Indices parents(size, -1), stamps(size, -1), pattern(size), path(size);
  Vector<T> work(size);
  columns = Matrix<T>(size), diagonal = Vector<T>(size);
  for (int row = 0; row < size; row++) {
    int first = size;
    stamps[row] = row;
    for (const Entry<T>& entry : a[row]) {
      if (entry.index > row) continue;
      work[entry.index] = work[entry.index] + entry.value;
      int length = 0;
      for (int at = entry.index; stamps[at] != row; at = parents[at]) {
        if (parents[at] < 0) parents[at] = row;
        stamps[at] = row, path[length++] = at;
      }
      while (length) pattern[--first] = path[--length];
    }
    double rest = real(work[row]);
    work[row] = T();
    for (; first < size; first++) {
      const int column = pattern[first];
      const T value = work[column] / real(diagonal[column]);
      work[column] = T();
      for (const Entry<T>& entry : columns[column])
        work[entry.index] = work[entry.index] - value * conjugate(entry.value);
      rest -= real(value * conjugate(value));
      columns[column].push({row, value});
    }
    if (!(rest > 0)) return;
    diagonal[row] = __builtin_sqrt(rest);
  }
}

template <class T>
Vector<T> Cholesky<T>::solve(Vector<T> x) const {
  for (size_t at = 0; at < x.size(); at++) {
    const T value = x[at] = x[at] / real(diagonal[at]);
    for (const Entry<T>& entry : columns[at]) x[entry.index] = x[entry.index] - entry.value * value;
  }
  for (size_t at = x.size(); at-- > 0;) {
    T sum = x[at];
    for (const Entry<T>& entry : columns[at]) sum = sum - conjugate(entry.value) * x[entry.index];
    x[at] = sum / real(diagonal[at]);
  }
  return x;
}

template struct Cholesky<double>;
template struct Cholesky<Complex>;

}  // namespace cw_sparse
