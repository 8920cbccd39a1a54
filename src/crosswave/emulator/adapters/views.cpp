#include "views.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "narrow_floats.h"

namespace adapter {
namespace {

void with_elements(hipDataType type, char* data, auto work) {
  switch (int(type)) {
    case HIP_R_16F:
      return work(reinterpret_cast<_Float16*>(data));
    case HIP_R_16BF:
      return work(reinterpret_cast<Bfloat16*>(data));
    case HIP_R_32F:
      return work(reinterpret_cast<float*>(data));
    case HIP_R_64F:
      return work(reinterpret_cast<double*>(data));
    case HIP_C_32F:
      return work(reinterpret_cast<std::complex<float>*>(data));
    case HIP_C_64F:
      return work(reinterpret_cast<std::complex<double>*>(data));
    case kE4M3:
      return work(reinterpret_cast<E4M3*>(data));
    case kE5M2:
      return work(reinterpret_cast<E5M2*>(data));
    case HIP_R_8I:
      return work(reinterpret_cast<int8_t*>(data));
    case HIP_R_32I:
      return work(reinterpret_cast<int32_t*>(data));
    default:
      lacks("this type of element");
  }
}

template <class To, class From>
To convert(From value) {
  if constexpr (requires { value.real(); }) {
    if constexpr (requires(To to) { to.real(); }) {
      return To(value);
    } else {
      return convert<To>(value.real());
    }
  } else if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    return To(std::fmin(std::fmax(std::nearbyint(double(value)), Limits::min()), Limits::max()));
  } else if constexpr (requires(To to) { to.real(); }) {
    return To(convert<Real<To>>(value));
  } else {
    return To(value);
  }
}

}  // namespace

size_t size_of(hipDataType type) {
  size_t size;
  with_elements(type, nullptr, [&](auto* element) { size = sizeof *element; });
  return size;
}

View::View(const char* name, const void* data, hipDataType type, int64_t rows, int64_t columns,
           int64_t ld)
    : name(name), data((char*)data), type(type), rows(rows), columns(columns), ld(ld) {
  Call::matrix_extent(name, rows, columns, ld);
}

View View::vector(const char* name, const void* data, hipDataType type, int64_t size,
                  int64_t step) {
  View row(name, data, type, 1, size, 1);
  row.ld = step;
  return row.moved(step < 0 && size ? (1 - size) * step : 0).transposed();
}

View View::transposed(bool conjugates) const {
  View result = *this;
  std::swap(result.rows, result.columns);
  result.is_transposed = !is_transposed;
  result.is_conjugated = is_conjugated != conjugates;
  return result;
}

View View::at(const void* address) const {
  View result = *this;
  result.data = (char*)address;
  return result;
}

View View::element(int64_t row, int64_t column) const {
  View result = moved(is_transposed ? column + row * ld : row + column * ld);
  result.rows = result.columns = 1;
  return result;
}

void View::expect_on_device() const {
  if (!rows || !columns) return;
  const View stored = is_transposed ? transposed() : *this;
  const int64_t last_column = (stored.columns - 1) * ld;
  adapter::expect_on_device(name, moved(std::min<int64_t>(last_column, 0)).data,
                            (std::abs(last_column) + stored.rows) * size_of(type));
}

template <class T>
void View::read(int64_t column, T* values) const {
  const int64_t start = is_transposed ? column : column * ld, step = is_transposed ? ld : 1;
  with_elements(type, data, [&](const auto* elements) {
    for (int64_t i = 0; i < rows; i++) values[i] = convert<T>(elements[start + i * step]);
  });
  if (is_conjugated) std::transform(values, values + rows, values, conjugate<T>);
}

template <class T>
void View::write(int64_t column, const T* values) const {
  const int64_t start = is_transposed ? column : column * ld, step = is_transposed ? ld : 1;
  with_elements(type, data, [&, size = rows]<class Element>(Element* elements) {
    for (int64_t i = 0; i < size; i++) elements[start + i * step] = convert<Element>(values[i]);
  });
}

// For the unoptimised unit.
template void View::read(int64_t, Number*) const;
template void View::write(int64_t, const Number*) const;

AnyScalar::AnyScalar(Call& call, const char* name, const void* address, hipDataType type)
    : place_(name, address, type, 1, 1, 1), is_on_device_(call.scalars_on_device()) {
  call.note_scalar(name, address, size_of(type));
  if (!is_on_device_) place_.read(0, &value_);
}

Number AnyScalar::operator*() const {
  Number value = value_;
  if (is_on_device_) place_.read(0, &value);
  return value;
}

void combine(Number alpha, const View& a, Number beta, const View& b, const View& c) {
  in_working_type(c.type, [&]<class T>(T zero) {
    const T p = narrow<T>(alpha), q = narrow<T>(beta);
    std::vector<T> x(c.rows), y(c.rows), sum(c.rows);
    for (int64_t column = 0; column < c.columns; column++) {
      if (p != zero) a.read(column, x.data());
      if (q != zero) b.read(column, y.data());
      for (int64_t i = 0; i < c.rows; i++) sum[i] = p * x[i] + q * y[i];
      c.write(column, sum.data());
    }
  });
}

void scale(const View& a, const View& factors, bool by_rows, const View& c) {
  in_working_type(c.type, [&]<class T>(T) {
    std::vector<T> x(factors.rows), values(c.rows);
    factors.read(0, x.data());
    for (int64_t column = 0; column < c.columns; column++) {
      a.read(column, values.data());
      for (int64_t i = 0; i < c.rows; i++) values[i] *= x[by_rows ? i : column];
      c.write(column, values.data());
    }
  });
}

void copy(const View& from, const View& to) {
  if (from.is_transposed && to.is_transposed && to.columns > 1) {
    return copy(from.transposed(), to.transposed());
  }
  in_working_type(to.type, [&]<class T>(T) {
    std::vector<T> values(to.rows);
    for (int64_t column = 0; column < to.columns; column++) {
      from.read(column, values.data());
      to.write(column, values.data());
    }
  });
}

}  // namespace adapter
