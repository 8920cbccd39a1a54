#include "matrix.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace adapter {
namespace {

void expect_arrays(const Sparse& m) {
  const int64_t lines = !m.is_compressed ? m.size : m.lines.data ? m.line_count() + 1 : 0;
  expect_on_device("the offsets or rows", m.lines.data, lines * (m.lines.is_wide ? 8 : 4));
  expect_on_device("the indices", m.places.data, m.size * (m.places.is_wide ? 8 : 4));
  if (m.values) m.value_vector().expect_on_device();
}

// Calls `visit` with the row, the column and the number of each entry, which it checks.
void each_entry(const Sparse& m, auto visit) {
  expect_arrays(m);
  const uint64_t lines = m.line_count(), length = m.is_by_columns ? m.rows : m.columns;
  const bool has_offsets = m.is_compressed && m.lines.data;
  if (has_offsets && (m.lines[0] != 0 || m.lines[lines] != m.size)) {
    require(false, "the offsets go from %ld to %ld, for %ld entries; check the index base",
            m.lines[0], m.lines[lines], m.size);
  }
  uint64_t line = 0;
  for (int64_t k = 0; k < m.size; k++) {
    while (has_offsets && m.lines[line + 1] <= k) line++;
    if (!m.is_compressed) line = m.lines[k];
    const uint64_t place = m.places[k];
    if (line >= lines || place >= length) require(false, "entry %ld is outside the matrix", k);
    m.is_by_columns ? visit(place, line, k) : visit(line, place, k);
  }
}

template <class T>
T& at(const View& view, int64_t row, int64_t column) {
  T* const data = reinterpret_cast<T*>(view.data);
  return view.is_transposed ? data[column + row * view.ld] : data[row + column * view.ld];
}

template <class T>
T conjugate_if(bool is_wanted, T value) {
  return is_wanted ? conjugate(value) : value;
}

// A copy of a matrix, row by row, with each row's columns in order.
struct Rows {
  explicit Rows(const Sparse& matrix) : elements(elements_of(matrix)), starts(matrix.rows + 1) {
    const auto before = [](const Element& a, const Element& b) {
      return std::tie(a.row, a.column) < std::tie(b.row, b.column);
    };
    was_sorted = std::is_sorted(elements.begin(), elements.end(), before);
    if (!was_sorted) std::sort(elements.begin(), elements.end(), before);
    for (const Element& element : elements) starts[element.row + 1]++;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  std::span<Element> operator[](int64_t row) {
    return {elements.data() + starts[row], elements.data() + starts[row + 1]};
  }

  Number* find(int64_t row, int64_t column) {
    const auto line = (*this)[row];
    const auto found = std::partition_point(line.begin(), line.end(),
                                            [&](const Element& e) { return e.column < column; });
    return found != line.end() && found->column == column ? &found->value : nullptr;
  }

  Number get(int64_t row, int64_t column) {
    const Number* value = find(row, column);
    return value ? *value : 0;
  }

  Elements elements;
  std::vector<int64_t> starts;
  bool was_sorted;
};

// One triangle of a matrix, which is solved in the order of its lines, whichever way those run.
template <class T>
struct Triangle {
  explicit Triangle(const Sparse& a)
      : a(a), starts(a.rows + 1), pivots(a.rows, T(a.diagonal == HIPSPARSE_DIAG_TYPE_UNIT)) {
    int64_t latest = 0;
    each_entry(a, [&](int64_t i, int64_t j, int64_t k) {
      const int64_t line = a.is_by_columns ? j : i;
      if (std::exchange(latest, line) > line) require(false, "entry %ld is out of order", k);
      starts[line + 1]++;
      if (i == j && a.diagonal != HIPSPARSE_DIAG_TYPE_UNIT) pivots[i] = value(k);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  T value(int64_t k) const { return conjugate_if(a.is_conjugated, static_cast<T*>(a.values)[k]); }

  void solve(T* x) const {
    const bool is_lower = a.fill == HIPSPARSE_FILL_MODE_LOWER;
    for (int64_t step = 0; step < a.rows; step++) {
      const int64_t line = is_lower ? step : a.rows - 1 - step;
      if (a.is_by_columns) x[line] /= pivots[line];
      for (int64_t k = starts[line]; k < starts[line + 1]; k++) {
        const int64_t place = a.places[k];
        const auto [i, j] = a.is_by_columns ? std::pair(place, line) : std::pair(line, place);
        if (is_lower ? j < i : j > i) x[i] -= value(k) * x[j];
      }
      if (!a.is_by_columns) x[line] /= pivots[line];
    }
  }

  const Sparse& a;
  std::vector<int64_t> starts;
  std::vector<T> pivots;
};

void write_values(const Elements& elements, const Sparse& matrix) {
  std::vector<Number> values;
  for (const Element& element : elements) values.push_back(element.value);
  matrix.value_vector().write(0, values.data());
}

// `factor_row` returns that row's pivot.
int64_t factor_in_place(const Sparse& matrix, auto factor_row) {
  Rows rows(matrix);
  require(rows.was_sorted, "the columns of each row must be in order");
  int64_t first_zero = -1;
  for (int64_t i = 0; i < matrix.rows && first_zero < 0; i++) {
    if (factor_row(rows, i) == 0.0) first_zero = i;
  }
  write_values(rows.elements, matrix);
  return first_zero;
}

}  // namespace

Sparse Sparse::after(hipsparseOperation_t operation) const {
  require(operation <= HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE, "%d is no operation", operation);
  if (operation == HIPSPARSE_OPERATION_NON_TRANSPOSE) return *this;
  Sparse result = *this;
  std::swap(result.rows, result.columns);
  result.is_by_columns = !is_by_columns;
  result.is_conjugated = operation == HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
  result.fill = hipsparseFillMode_t(!fill);
  return result;
}

Elements elements_of(const Sparse& matrix) {
  expect_arrays(matrix);
  std::vector<Number> values(matrix.size);
  if (matrix.values) matrix.value_vector().read(0, values.data());
  Elements elements(matrix.size);
  each_entry(matrix, [&](int64_t i, int64_t j, int64_t k) {
    elements[k] = {i, j, conjugate_if(matrix.is_conjugated, values[k])};
  });
  return elements;
}

Elements nonzeros_of(const View& dense) {
  dense.expect_on_device();
  Elements elements;
  std::vector<Number> values(dense.rows);
  for (int64_t j = 0; j < dense.columns; j++) {
    dense.read(j, values.data());
    for (int64_t i = 0; i < dense.rows; i++) {
      if (values[i] != 0.0) elements.push_back({i, j, values[i]});
    }
  }
  return elements;
}

std::vector<int64_t> store(Elements elements, const Sparse& matrix) {
  require(std::ssize(elements) == matrix.size, "there are %zu entries, and room for %ld",
          elements.size(), matrix.size);
  expect_arrays(matrix);
  for (Element& element : elements) {
    if (matrix.is_by_columns) std::swap(element.row, element.column);
  }
  std::vector<int64_t> order(matrix.size);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return std::tie(elements[a].row, elements[a].column, a) <
           std::tie(elements[b].row, elements[b].column, b);
  });
  Elements sorted;
  int64_t line = 0;
  for (int64_t k = 0; k < matrix.size; k++) {
    const Element& element = sorted.emplace_back(elements[order[k]]);
    while (matrix.is_compressed && line <= element.row) matrix.lines.set(line++, k);
    if (!matrix.is_compressed) matrix.lines.set(k, element.row);
    matrix.places.set(k, element.column);
  }
  while (matrix.is_compressed && line <= matrix.line_count()) matrix.lines.set(line++, matrix.size);
  if (matrix.values) write_values(sorted, matrix);
  return order;
}

void expand(const Sparse& matrix, const View& dense) {
  dense.expect_on_device();
  combine(0, dense, 0, dense, dense);
  for (const auto& [i, j, value] : elements_of(matrix)) dense.element(i, j).write(0, &value);
}

void multiply(Number alpha, const Sparse& a, const View& b, Number beta, const View& c) {
  b.expect_on_device();
  c.expect_on_device();
  combine(0, c, beta, c, c);
  in_working_type(a.type, [&]<class T>(T) {
    if (a.type != kTypeOf<T> || b.type != a.type || c.type != a.type)
      lacks("narrow or mixed types");
    each_entry(a, [&, factor = narrow<T>(alpha)](int64_t i, int64_t j, int64_t k) {
      const T value = factor * conjugate_if(a.is_conjugated, static_cast<T*>(a.values)[k]);
      for (int64_t n = 0; n < c.columns; n++) {
        at<T>(c, i, n) += value * conjugate_if(b.is_conjugated, at<T>(b, j, n));
      }
    });
  });
}

Elements multiply(Number alpha, const Sparse& a, const Sparse& b) {
  Rows left(a), right(b);
  Elements product;
  std::vector<int64_t> latest(b.columns, -1);  // Where each column's last element is.
  for (int64_t i = 0; i < a.rows; i++) {
    const int64_t row_start = product.size();
    for (const Element& x : left[i]) {
      for (const Element& y : right[x.column]) {
        if (latest[y.column] < row_start) {
          latest[y.column] = product.size();
          product.push_back({i, y.column, 0});
        }
        product[latest[y.column]].value += alpha * x.value * y.value;
      }
    }
  }
  return product;
}

void sample_product(Number alpha, const View& a, const View& b, Number beta, const Sparse& c) {
  a.expect_on_device();
  b.expect_on_device();
  Elements elements = elements_of(c);
  std::vector<Number> row(a.columns), column(b.rows);
  for (auto& [i, j, value] : elements) {
    a.transposed().read(i, row.data());
    b.read(j, column.data());
    const Number sum = std::inner_product(row.begin(), row.end(), column.begin(), Number());
    value = alpha * sum + (beta == 0.0 ? 0 : beta * value);
  }
  write_values(elements, c);
}

int64_t missing_diagonal(const Sparse& matrix) {
  Rows rows(matrix);
  for (int64_t i = 0; i < matrix.rows; i++) {
    if (!rows.find(i, i)) return i;
  }
  return -1;
}

int64_t solve_triangle(Number alpha, const Sparse& a, const View& b, const View& x) {
  b.expect_on_device();
  x.expect_on_device();
  int64_t first_zero = -1;
  in_working_type(a.type, [&]<class T>(T) {
    if (a.type != kTypeOf<T>) lacks("narrow types");
    const Triangle<T> triangle(a);
    const auto zero = std::find(triangle.pivots.begin(), triangle.pivots.end(), T(0));
    if (zero != triangle.pivots.end()) first_zero = zero - triangle.pivots.begin();
    std::vector<T> values(a.rows);
    for (int64_t column = 0; column < x.columns; column++) {
      b.read(column, values.data());
      for (T& value : values) value *= narrow<T>(alpha);
      triangle.solve(values.data());
      x.write(column, values.data());
    }
  });
  return first_zero;
}

int64_t incomplete_lu(const Sparse& matrix) {
  return factor_in_place(matrix, [](Rows& rows, int64_t i) {
    for (auto& [_, k, factor] : rows[i]) {
      if (k >= i) break;
      factor /= rows.get(k, k);
      for (const Element& above : rows[k]) {
        Number* const target = above.column > k ? rows.find(i, above.column) : nullptr;
        if (target) *target -= factor * above.value;
      }
    }
    return rows.get(i, i);
  });
}

int64_t incomplete_cholesky(const Sparse& matrix) {
  return factor_in_place(matrix, [](Rows& rows, int64_t i) {
    for (auto& [_, j, value] : rows[i]) {
      if (j > i) break;
      for (const Element& e : rows[j]) {
        if (e.column < j) value -= rows.get(i, e.column) * std::conj(e.value);
      }
      value = j < i ? value / rows.get(j, j) : std::sqrt(std::max(value.real(), 0.0));
    }
    return rows.get(i, i);
  });
}

}  // namespace adapter
