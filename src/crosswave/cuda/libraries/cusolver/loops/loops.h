// The arithmetic that libcusolver does on the host. T is double or Complex.
#pragma once

#include "vector.h"

namespace cw_sparse {

template <class T>
struct Entry {
  int index;
  T value;
};

// Its rows, or its columns, each of which lists its entries.
template <class T>
using Line = Vector<Entry<T>>;
template <class T>
using Matrix = Vector<Line<T>>;

using Indices = Vector<int>;
// For each vertex, its neighbours.
using Graph = Vector<Indices>;

// The entries of each line come in order.
template <class T>
Matrix<T> transposed(const Matrix<T>& a, size_t columns);
// Its entry (i, j) is a's (rows[i], columns[j]).
template <class T>
Matrix<T> permuted(const Matrix<T>& a, const Indices& rows, const Indices& columns);
// That of the matrix plus its transpose, without loops.
template <class T>
Graph graph_of(const Matrix<T>& a);

Indices in_order(size_t size);
Indices reverse_cuthill_mckee(const Graph& graph);
Indices minimum_degree(Graph graph);

// A[order] = lower * upper, where A is given by its rows, and `lower` has ones on its diagonal.
template <class T>
struct Lu {
  // A row other than the diagonal's is the pivot only if that is less than `threshold` of it.
  void factor(const Matrix<T>& a, double threshold);
  // With the present pattern and order. A pivot up to `zero` becomes `boost`, if that is positive.
  // False if `a` has an entry outside the pattern.
  bool refactor(const Matrix<T>& a, double zero, double boost, bool& is_boosted);
  Vector<T> solve(const Vector<T>& b) const;

  Matrix<T> lower, upper;  // By rows, in order, without the diagonal.
  Vector<T> diagonal;
  Indices order;
};

// A = G * G^H, from A's lower triangle. The diagonal is zero from where A is not positive definite.
template <class T>
struct Cholesky {
  void factor(const Matrix<T>& a);
  Vector<T> solve(Vector<T> b) const;

  Matrix<T> columns;  // Below the diagonal.
  Vector<T> diagonal;
};

// A = Q * R with A's columns in another order, by Givens rotations of one row after another into R.
template <class T>
struct Qr {
  void factor(const Matrix<T>& a, size_t columns);
  void factor_in_order(const Matrix<T>& a);
  // In the sense of least squares.
  Vector<T> solve(const Vector<T>& b) const;

  struct Rotation {
    int row;
    T cosine, sine;
  };

  Matrix<T> upper;     // By rows, each from its diagonal.
  Vector<T> diagonal;  // By the columns of A.
  Indices order, column_order;
  Vector<Vector<Rotation>> rotations;  // For each row of A.
};

}  // namespace cw_sparse
