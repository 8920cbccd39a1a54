#include "descriptors.h"

#include <cstring>
#include <span>

namespace adapter {

const Statuses kStatuses = {HIPBLAS_STATUS_NOT_INITIALIZED, HIPBLAS_STATUS_INVALID_VALUE,
                            HIPBLAS_STATUS_NOT_SUPPORTED, HIPBLAS_STATUS_ALLOC_FAILED,
                            HIPBLAS_STATUS_EXECUTION_FAILED};

View Layout::view(const char* name, const void* data, Operation operation) const {
  if (order != HIPBLASLT_ORDER_COL && order != HIPBLASLT_ORDER_ROW) lacks("tiled orders");
  const View stored = order == HIPBLASLT_ORDER_COL
                          ? View(name, data, type, rows, columns, ld)
                          : View(name, data, type, columns, rows, ld).transposed();
  return cblas(operation) == CblasNoTrans ? stored : stored.transposed();
}

using Field = std::span<std::byte>;

Field bytes_of(auto& member) { return std::as_writable_bytes(std::span(&member, 1)); }

Field field(Layout& layout, int attribute) {
  switch (attribute) {
    case HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
      return bytes_of(layout.count);
    case HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
      return bytes_of(layout.stride);
    case HIPBLASLT_MATRIX_LAYOUT_TYPE:
      return bytes_of(layout.type);
    case HIPBLASLT_MATRIX_LAYOUT_ORDER:
      return bytes_of(layout.order);
    case HIPBLASLT_MATRIX_LAYOUT_ROWS:
      return bytes_of(layout.rows);
    case HIPBLASLT_MATRIX_LAYOUT_COLS:
      return bytes_of(layout.columns);
    case HIPBLASLT_MATRIX_LAYOUT_LD:
      return bytes_of(layout.ld);
    default:
      lacks("this attribute");
  }
}

Field field(Matmul& matmul, int attribute) {
  switch (attribute) {
    case HIPBLASLT_MATMUL_DESC_TRANSA:
      return bytes_of(matmul.op_a);
    case HIPBLASLT_MATMUL_DESC_TRANSB:
      return bytes_of(matmul.op_b);
    case HIPBLASLT_MATMUL_DESC_EPILOGUE:
      return bytes_of(matmul.epilogue);
    case HIPBLASLT_MATMUL_DESC_POINTER_MODE:
      return bytes_of(matmul.pointer_mode);
    case HIPBLASLT_MATMUL_DESC_BIAS_POINTER:
      return bytes_of(matmul.bias);
    case HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
      return bytes_of(matmul.bias_type);
    case HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
      return bytes_of(matmul.aux);
    case HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
      return bytes_of(matmul.aux_ld);
    case HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
      return bytes_of(matmul.aux_stride);
    case HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER:
      return bytes_of(matmul.a_scale);
    case HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER:
      return bytes_of(matmul.b_scale);
    case HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER:
      return bytes_of(matmul.c_scale);
    case HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER:
      return bytes_of(matmul.d_scale);
    case HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER:
      return bytes_of(matmul.aux_scale);
    case kAmaxPointer:
      return bytes_of(matmul.largest);
    case kAuxType:
      return bytes_of(matmul.aux_type);
    case kAScaleMode:
      return bytes_of(matmul.a_scale_mode);
    case kBScaleMode:
      return bytes_of(matmul.b_scale_mode);
    default:
      lacks("this attribute");
  }
}

Field field(Transform& transform, int attribute) {
  switch (attribute) {
    case HIPBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE:
      return bytes_of(transform.scalars);
    case HIPBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE:
      return bytes_of(transform.pointer_mode);
    case HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA:
      return bytes_of(transform.op_a);
    case HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSB:
      return bytes_of(transform.op_b);
    default:
      lacks("this attribute");
  }
}

Field field(Preference& preference, int attribute) {
  switch (attribute) {
    case HIPBLASLT_MATMUL_PREF_SEARCH_MODE:
      return bytes_of(preference.search_mode);
    case HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
      return bytes_of(preference.workspace_bytes);
    default:
      lacks("this attribute");
  }
}

template <class T, class Descriptor, class Attribute>
void set(Descriptor descriptor, Attribute attribute, const void* value, size_t size) {
  const Field place = field(find<T>(descriptor), attribute);
  require(value && size >= place.size(), "the attribute has %zu bytes", place.size());
  std::memcpy(place.data(), value, place.size());
}

template <class T, class Descriptor, class Attribute>
void get(Descriptor descriptor, Attribute attribute, void* value, size_t size, size_t* written) {
  const Field place = field(find<T>(descriptor), attribute);
  if (written) *written = place.size();
  if (written && !size) return;
  require(value && size >= place.size(), "the attribute has %zu bytes", place.size());
  std::memcpy(value, place.data(), place.size());
}

void create_layout(hipblasLtMatrixLayout_t* layout, hipDataType type, uint64_t rows,
                   uint64_t columns, int64_t ld) {
  create(layout, Layout{type, rows, columns, ld});
}

void create_matmul(hipblasLtMatmulDesc_t* matmul, hipblasComputeType_t compute,
                   hipDataType scalars) {
  create(matmul, Matmul{compute, scalars});
}

void create_transform(hipblasLtMatrixTransformDesc_t* transform, hipDataType scalars) {
  create(transform, Transform{scalars});
}

void create_preference(hipblasLtMatmulPreference_t* preference) { create<Preference>(preference); }

#define PROVIDE_DESCRIPTOR(name, T, maker) \
  PROVIDE(name##Create, maker);            \
  PROVIDE(name##Destroy, destroy<T>);      \
  PROVIDE(name##SetAttribute, set<T>);     \
  PROVIDE(name##GetAttribute, get<T>)

PROVIDE(hipblasLtCreate, create_context);
PROVIDE(hipblasLtDestroy, destroy<Context>);
PROVIDE_DESCRIPTOR(hipblasLtMatrixLayout, Layout, create_layout);
PROVIDE_DESCRIPTOR(hipblasLtMatmulDesc, Matmul, create_matmul);
PROVIDE_DESCRIPTOR(hipblasLtMatrixTransformDesc, Transform, create_transform);
PROVIDE_DESCRIPTOR(hipblasLtMatmulPreference, Preference, create_preference);

}  // namespace adapter
