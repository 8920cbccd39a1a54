// QR as George and Heath (1980) do it. The rotations are kept, and stand for Q.
#include "loops.h"

namespace cw_sparse {

template <class T>
static void rotate(const typename Qr<T>::Rotation& by, T& kept, T& other) {
  const T old = kept;
  kept = conjugate(by.cosine) * old + conjugate(by.sine) * other;
  other = by.cosine * other - by.sine * old;
}

// Both lines start in one column, which `other` then loses. An empty `kept` takes all of `other`.
template <class T>
static void rotate_lines(const typename Qr<T>::Rotation& by, const Line<T>& kept,
                         const Line<T>& other, Line<T>& new_kept, Line<T>& new_other) {
  const Entry<T>*a = kept.begin(), *b = other.begin();
  new_kept.resize(0), new_other.resize(0);
  while (a != kept.end() || b != other.end()) {
    const int index =
        b == other.end() || (a != kept.end() && a->index < b->index) ? a->index : b->index;
    T upper = a != kept.end() && a->index == index ? a++->value : T();
    T lower = b != other.end() && b->index == index ? b++->value : T();
    rotate<T>(by, upper, lower);
    new_kept.push({index, upper});
    if (index != by.row && magnitude(lower) != 0) new_other.push({index, lower});
  }
}

// With its entries in order, one for a column, and none of them zero.
template <class T>
static Line<T> summed(const Line<T>& sorted) {
  Line<T> line;
  for (Entry<T> entry : sorted) {
    if (line.size() && line[line.size() - 1].index == entry.index) {
      entry.value = entry.value + line[line.size() - 1].value;
      line.resize(line.size() - 1);
    }
    if (magnitude(entry.value) != 0) line.push(entry);
  }
  return line;
}

// That of A^H * A, whose Cholesky factor has the pattern of R.
template <class T>
static Graph graph_of_columns(const Matrix<T>& a, size_t columns) {
  const Matrix<T> by_columns = transposed(a, columns);
  Graph graph(columns);
  Indices seen_by(columns, -1);
  for (int column = 0; column < int(columns); column++) {
    seen_by[column] = column;
    for (const Entry<T>& row : by_columns[column]) {
      for (const Entry<T>& other : a[row.index]) {
        if (seen_by[other.index] != column) graph[column].push(other.index);
        seen_by[other.index] = column;
      }
    }
  }
  return graph;
}

// Which column counts as dependent turns on the order. So if one may be, A's own order decides.
template <class T>
void Qr<T>::factor(const Matrix<T>& a, size_t columns) {
  column_order = minimum_degree(graph_of_columns(a, columns));
  factor_in_order(a);
  double least = magnitude(diagonal[0]), most = least;
  for (const T& value : diagonal) {
    least = magnitude(value) < least ? magnitude(value) : least;
    most = magnitude(value) > most ? magnitude(value) : most;
  }
  if (least > 1e-6 * most) return;
  column_order = in_order(columns);
  factor_in_order(a);
}

template <class T>
void Qr<T>::factor_in_order(const Matrix<T>& a) {
  const size_t columns = column_order.size();
  const Matrix<T> sorted = permuted(a, in_order(a.size()), column_order);
  Graph starting_at(columns);
  for (size_t row = 0; row < a.size(); row++) {
    if (sorted[row].size()) starting_at[sorted[row][0].index].push(int(row));
  }
  upper = Matrix<T>(columns), diagonal = Vector<T>(columns), order = {};
  rotations = Vector<Vector<Rotation>>(a.size());
  Line<T> new_kept, new_line;
  for (const Indices& rows : starting_at) {
    for (const int row : rows) {
      order.push(row);
      for (Line<T> line = summed(sorted[row]); line.size(); line.swap(new_line)) {
        const int column = line[0].index;
        T& pivot = diagonal[column_order[column]];
        const double length = __builtin_hypot(magnitude(pivot), magnitude(line[0].value));
        const Rotation by = {column, pivot / length, line[0].value / length};
        rotate_lines<T>(by, upper[column], line, new_kept, new_line);
        upper[column].swap(new_kept);
        pivot = length;
        rotations[row].push(by);
      }
    }
  }
}

template <class T>
Vector<T> Qr<T>::solve(const Vector<T>& b) const {
  Vector<T> x(upper.size());
  for (const int row : order) {
    T value = b[row];
    for (const Rotation& by : rotations[row]) rotate<T>(by, x[by.row], value);
  }
  for (size_t row = x.size(); row-- > 0;) {
    T sum = x[row];
    for (size_t at = 1; at < upper[row].size(); at++)
      sum = sum - upper[row][at].value * x[upper[row][at].index];
    x[row] = sum / diagonal[column_order[row]];
  }
  Vector<T> result(x.size());
  for (size_t at = 0; at < x.size(); at++) result[column_order[at]] = x[at];
  return result;
}

template struct Qr<double>;
template struct Qr<Complex>;

}  // namespace cw_sparse
