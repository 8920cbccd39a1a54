// Rearranging sparse matrices.
#include "loops.h"

namespace cw_sparse {

template <class T>
Matrix<T> transposed(const Matrix<T>& a, size_t columns) {
  Matrix<T> result(columns);
  for (size_t row = 0; row < a.size(); row++) {
    for (const Entry<T>& entry : a[row]) result[entry.index].push({int(row), entry.value});
  }
  return result;
}

template <class T>
Matrix<T> permuted(const Matrix<T>& a, const Indices& rows, const Indices& columns) {
  Indices places(columns.size());
  for (size_t at = 0; at < columns.size(); at++) places[columns[at]] = int(at);
  Matrix<T> by_columns(columns.size());
  for (size_t row = 0; row < rows.size(); row++) {
    for (const Entry<T>& entry : a[rows[row]])
      by_columns[places[entry.index]].push({int(row), entry.value});
  }
  return transposed(by_columns, rows.size());
}

template <class T>
Graph graph_of(const Matrix<T>& a) {
  const Matrix<T> other = transposed(a, a.size());
  const Matrix<T>* const both[] = {&a, &other};
  Graph graph(a.size());
  Indices seen_by(a.size(), -1);
  for (int vertex = 0; vertex < int(a.size()); vertex++) {
    seen_by[vertex] = vertex;
    for (const Matrix<T>* side : both) {
      for (const Entry<T>& entry : (*side)[vertex]) {
        if (seen_by[entry.index] != vertex) graph[vertex].push(entry.index);
        seen_by[entry.index] = vertex;
      }
    }
  }
  return graph;
}

#define CW_FOR(T)                                                                \
  template Matrix<T> transposed(const Matrix<T>&, size_t);                       \
  template Matrix<T> permuted(const Matrix<T>&, const Indices&, const Indices&); \
  template Graph graph_of(const Matrix<T>&);
CW_FOR(double)
CW_FOR(Complex)
#undef CW_FOR

}  // namespace cw_sparse
