// hipSPARSE's descriptors, other than that of a sparse matrix.
#pragma once

#include "../workspace.h"
#include "matrix.h"

namespace adapter {

using SparseOperation = hipsparseOperation_t;

struct SparseVector : Sparse {};
struct DenseVector : View {};

struct DenseMatrix : View {
  View after(SparseOperation operation) const {
    if (operation == HIPSPARSE_OPERATION_NON_TRANSPOSE) return *this;
    return transposed(operation == HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
  }
};

// What the older routines take beside a matrix's arrays.
struct Properties {
  hipsparseMatrixType_t type = HIPSPARSE_MATRIX_TYPE_GENERAL;
  hipsparseFillMode_t fill = HIPSPARSE_FILL_MODE_LOWER;
  hipsparseDiagType_t diagonal = HIPSPARSE_DIAG_TYPE_NON_UNIT;
  hipsparseIndexBase_t base = HIPSPARSE_INDEX_BASE_ZERO;
};

Sparse csr(int rows, int columns, int size, const int* offsets, const int* indices,
           const void* values, hipDataType type, const Properties& properties);

template <class T, class Handle>
void create_plain(Handle* handle) {
  create<T>(handle);
}

}  // namespace adapter
