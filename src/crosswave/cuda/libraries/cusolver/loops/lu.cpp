// LU by columns, as Gilbert and Peierls (1988) do it, and again by rows once the pattern is known.
#include "loops.h"

namespace cw_sparse {

// The rows that a column fills, each after all those that depend on it. A row that has been a
// pivot leads to the rows of that column of `lower`.
template <class T>
static void reach(const Line<T>& column, int stamp, const Matrix<T>& lower, const Indices& step_of,
                  Indices& stamps, Indices& found) {
  Vector<Entry<size_t>> path;
  for (const Entry<T>& start : column) {
    if (stamps[start.index] != stamp) stamps[start.index] = stamp, path.push({start.index, 0});
    while (path.size()) {
      Entry<size_t>& top = path[path.size() - 1];
      const int step = step_of[top.index];
      if (step < 0 || top.value == lower[step].size()) {
        found.push(top.index), path.resize(path.size() - 1);
      } else if (const int row = lower[step][top.value++].index; stamps[row] != stamp) {
        stamps[row] = stamp, path.push({row, 0});
      }
    }
  }
}

template <class T>
void Lu<T>::factor(const Matrix<T>& a, double threshold) {
  const int size = int(a.size());
  const Matrix<T> columns = transposed(a, size);
  Matrix<T> below(size), above(size);
  Indices step_of(size, -1), stamps(size, -1), rows;
  Vector<T> work(size);
  diagonal = Vector<T>(size), order = Indices(size);
  for (int step = 0, spare = 0; step < size; step++) {
    rows.resize(0);
    reach(columns[step], step, below, step_of, stamps, rows);
    for (const Entry<T>& entry : columns[step]) work[entry.index] = work[entry.index] + entry.value;
    int pivot = -1;
    for (size_t at = rows.size(); at-- > 0;) {
      const int row = rows[at];
      const T value = work[row];
      if (step_of[row] >= 0) {
        above[step].push({step_of[row], value});
        for (const Entry<T>& entry : below[step_of[row]])
          work[entry.index] = work[entry.index] - entry.value * value;
      } else if (pivot < 0 || magnitude(value) > magnitude(work[pivot])) {
        pivot = row;
      }
    }
    while (pivot < 0) pivot = step_of[spare] < 0 ? spare : (spare++, -1);  // A is singular.
    const double own = step_of[step] < 0 ? magnitude(work[step]) : 0;
    if (own > 0 && own >= threshold * magnitude(work[pivot])) pivot = step;
    diagonal[step] = work[pivot], order[step] = pivot, step_of[pivot] = step;
    const bool is_zero = magnitude(diagonal[step]) == 0;
    for (const int row : rows) {
      if (step_of[row] < 0) below[step].push({row, is_zero ? T() : work[row] / diagonal[step]});
      work[row] = T();
    }
  }
  for (Line<T>& column : below) {
    for (Entry<T>& entry : column) entry.index = step_of[entry.index];
  }
  lower = transposed(below, size), upper = transposed(above, size);
}

template <class T>
bool Lu<T>::refactor(const Matrix<T>& a, double zero, double boost, bool& is_boosted) {
  const int size = int(a.size());
  Vector<T> work(size);
  Indices stamps(size, -1);
  for (int row = 0; row < size; row++) {
    work[row] = T(), stamps[row] = row;
    for (const Entry<T>& entry : lower[row]) work[entry.index] = T(), stamps[entry.index] = row;
    for (const Entry<T>& entry : upper[row]) work[entry.index] = T(), stamps[entry.index] = row;
    for (const Entry<T>& entry : a[order[row]]) {
      if (stamps[entry.index] != row) return false;
      work[entry.index] = work[entry.index] + entry.value;
    }
    for (Entry<T>& entry : lower[row]) {
      entry.value = work[entry.index] / diagonal[entry.index];
      for (const Entry<T>& other : upper[entry.index])
        work[other.index] = work[other.index] - entry.value * other.value;
    }
    for (Entry<T>& entry : upper[row]) entry.value = work[entry.index];
    const bool is_small = boost > 0 && magnitude(work[row]) <= zero;
    diagonal[row] = is_small ? T(boost) : work[row];
    is_boosted |= is_small;
  }
  return true;
}

template <class T>
Vector<T> Lu<T>::solve(const Vector<T>& b) const {
  Vector<T> x(order.size());
  for (size_t row = 0; row < x.size(); row++) {
    T sum = b[order[row]];
    for (const Entry<T>& entry : lower[row]) sum = sum - entry.value * x[entry.index];
    x[row] = sum;
  }
  for (size_t row = x.size(); row-- > 0;) {
    T sum = x[row];
    for (const Entry<T>& entry : upper[row]) sum = sum - entry.value * x[entry.index];
    x[row] = sum / diagonal[row];
  }
  return x;
}

template struct Lu<double>;
template struct Lu<Complex>;

}  // namespace cw_sparse
