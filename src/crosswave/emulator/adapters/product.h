// The matrix product, for elements of any type.
#pragma once

#include "openblas.h"
#include "views.h"

namespace adapter {

// An operand that has this shape once `operation` has been applied to it.
View operand(const char* name, Operation operation, const void* data, hipDataType type,
             int64_t rows, int64_t columns, int64_t ld);

// A matrix in the host's memory, not initialised.
class Scratch {
 public:
  Scratch(hipDataType type, int64_t rows, int64_t columns, bool is_transposed = false);

 private:
  std::unique_ptr<char[]> memory_;

 public:
  const View view;
};

// c = alpha a b + beta c. Narrow elements are widened first, and the result is rounded once.
void multiply(Number alpha, const View& a, const View& b, Number beta, const View& c);

}  // namespace adapter
