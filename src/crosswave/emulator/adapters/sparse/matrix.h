// Sparse matrices in the device's memory, and the algorithms on them. All are for the stream's
// work.
#pragma once

#include "../views.h"

#include <hipsparse/hipsparse.h>

namespace adapter {

// It hides their width, and whether they count from one.
struct Indices {
  int64_t operator[](int64_t k) const {
    return (is_wide ? static_cast<int64_t*>(data)[k] : static_cast<int32_t*>(data)[k]) - base;
  }
  void set(int64_t k, int64_t index) const {
    if (is_wide) static_cast<int64_t*>(data)[k] = index + base;
    if (!is_wide) static_cast<int32_t*>(data)[k] = index + base;
  }

  void* data;
  bool is_wide;
  int base;
};

// A line is a row, or for CSC a column. A sparse vector is a column with no `lines`.
struct Sparse {
  int64_t line_count() const { return is_by_columns ? columns : rows; }
  View value_vector() const { return View::vector("the values", values, type, size); }
  Sparse after(hipsparseOperation_t operation) const;

  int64_t rows, columns, size;
  Indices lines;   // Where each starts, or for COO the line of each entry.
  Indices places;  // In its line, of each entry.
  void* values;
  hipDataType type;
  bool is_compressed = true, is_by_columns = false, is_conjugated = false;
  hipsparseFillMode_t fill = HIPSPARSE_FILL_MODE_LOWER;
  hipsparseDiagType_t diagonal = HIPSPARSE_DIAG_TYPE_NON_UNIT;
};

struct Element {
  int64_t row, column;
  Number value;
};
using Elements = std::vector<Element>;

// In the order in which they are stored. Without an address for values, those are zero.
Elements elements_of(const Sparse& matrix);
Elements nonzeros_of(const View& dense);
// In the order of the matrix's lines. Returns where each element was before.
std::vector<int64_t> store(Elements elements, const Sparse& matrix);
void expand(const Sparse& matrix, const View& dense);

// c = alpha a b + beta c.
void multiply(Number alpha, const Sparse& a, const View& b, Number beta, const View& c);
Elements multiply(Number alpha, const Sparse& a, const Sparse& b);
// c = alpha a b + beta c, only where c has entries.
void sample_product(Number alpha, const View& a, const View& b, Number beta, const Sparse& c);

// Each returns the first row whose pivot is zero or absent, or -1.
int64_t missing_diagonal(const Sparse& matrix);
int64_t solve_triangle(Number alpha, const Sparse& a, const View& b, const View& x);
int64_t incomplete_lu(const Sparse& matrix);
int64_t incomplete_cholesky(const Sparse& matrix);

}  // namespace adapter
