#include "product.h"

#include <optional>

namespace adapter {
namespace {

View packed(void* data, hipDataType type, int64_t rows, int64_t columns, bool is_transposed) {
  if (is_transposed) return packed(data, type, columns, rows, false).transposed();
  return View("", data, type, rows, columns, std::max<int64_t>(rows, 1));
}

// The view itself if it has that type, or else a place for a copy that does.
class Widened {
 public:
  Widened(const View& original, hipDataType type, bool is_read) : view(original) {
    if (original.type == type) return;
    scratch_.emplace(type, original.rows, original.columns, original.is_transposed);
    view = scratch_->view;
    if (is_read) copy(original, view);
  }

  CBLAS_TRANSPOSE operation() const {
    if (!view.is_transposed) return view.is_conjugated ? CblasConjNoTrans : CblasNoTrans;
    return view.is_conjugated ? CblasConjTrans : CblasTrans;
  }

  View view;

 private:
  std::optional<Scratch> scratch_;
};

}  // namespace

View operand(const char* name, Operation operation, const void* data, hipDataType type,
             int64_t rows, int64_t columns, int64_t ld) {
  if (cblas(operation) == CblasNoTrans) return View(name, data, type, rows, columns, ld);
  return View(name, data, type, columns, rows, ld).transposed(operation == HIPBLAS_OP_C);
}

Scratch::Scratch(hipDataType type, int64_t rows, int64_t columns, bool is_transposed)
    : memory_(new char[rows * columns * size_of(type)]),
      view(packed(memory_.get(), type, rows, columns, is_transposed)) {}

void multiply(Number alpha, const View& a, const View& b, Number beta, const View& c) {
  in_working_type(a.type, [&]<class T>(T) {
    const Widened x(a, kTypeOf<T>, true), y(b, kTypeOf<T>, true), z(c, kTypeOf<T>, beta != 0.0);
    BLAS(gemm)(CblasColMajor, x.operation(), y.operation(), c.rows, c.columns, a.columns,
               as_argument(narrow<T>(alpha)), (T*)x.view.data, x.view.ld, (T*)y.view.data,
               y.view.ld, as_argument(narrow<T>(beta)), (T*)z.view.data, z.view.ld);
    if (c.type != z.view.type) copy(z.view, c);
  });
}

}  // namespace adapter
