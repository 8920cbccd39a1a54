// Dense matrices whose type of element is known only at run time.
#pragma once

#include "call.h"

namespace adapter {

size_t size_of(hipDataType type);

struct View {
  // Column by column. It checks the shape.
  View(const char* name, const void* data, hipDataType type, int64_t rows, int64_t columns,
       int64_t ld);

  // One column, as BLAS lays it out: backwards from its end if the step is negative.
  static View vector(const char* name, const void* data, hipDataType type, int64_t size,
                     int64_t step = 1);

  View transposed(bool conjugates = false) const;
  View at(const void* address) const;
  View moved(int64_t elements) const { return at(data + elements * int64_t(size_of(type))); }
  View element(int64_t row, int64_t column) const;
  void expect_on_device() const;

  // T is the type in which to compute: float, double or one of their complex numbers.
  template <class T>
  void read(int64_t column, T* values) const;
  template <class T>
  void write(int64_t column, const T* values) const;

  const char* name;
  char* data;
  hipDataType type;
  int64_t rows, columns, ld;
  bool is_transposed = false, is_conjugated = false;
};

// A Scalar of any type.
class AnyScalar {
 public:
  AnyScalar(Call& call, const char* name, const void* address, hipDataType type);
  Number operator*() const;

 private:
  View place_;
  bool is_on_device_;
  Number value_;
};

// Calls `work` with a zero of the type in which elements of this type are computed.
void in_working_type(hipDataType type, auto work) {
  if (type == HIP_C_64F) return work(std::complex<double>());
  if (type == HIP_C_32F) return work(std::complex<float>());
  if (type == HIP_R_64F || type == HIP_R_32I || type == HIP_R_8I) return work(0.0);
  work(0.0f);
}

// c = alpha a + beta b. An operand whose factor is zero is not read.
void combine(Number alpha, const View& a, Number beta, const View& b, const View& c);
// Multiplies each row of a, or each column, by its factor.
void scale(const View& a, const View& factors, bool by_rows, const View& c);
void copy(const View& from, const View& to);

}  // namespace adapter
