// The calls that make, change and destroy descriptors.
namespace nv {

#define DESCRIPTOR(Kind, name, Attributes)                                                         \
  Status cublasLt##name##Destroy(cublasLt##name##_t memory) { return free(memory), Status(); }     \
  Status cublasLt##name##SetAttribute(cublasLt##name##_t memory, cublasLt##name##Attributes which, \
                                      const void* place, size_t size) {                            \
    return Kind::set(memory, which, place, size);                                                  \
  }                                                                                                \
  Status cublasLt##name##GetAttribute(cublasLt##name##_t memory, cublasLt##name##Attributes which, \
                                      void* place, size_t size, size_t* written) {                 \
    return Kind::get(memory, which, place, size, written);                                         \
  }

EACH_KIND(DESCRIPTOR)
#undef DESCRIPTOR

Status cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* made, cudaDataType type, uint64_t rows,
                                  uint64_t columns, int64_t ld) {
  return Layout::create(made, type, rows, columns, ld);
}

Status cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t memory, size_t size,
                                         cudaDataType type, uint64_t rows, uint64_t columns,
                                         int64_t ld) {
  return Layout::init(memory, size, type, rows, columns, ld);
}

Status cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* made, cublasComputeType_t compute,
                                cudaDataType_t scalars) {
  return Matmul::create(made, compute, scalars);
}

Status cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t memory, size_t size,
                                       cublasComputeType_t compute, cudaDataType_t scalars) {
  return Matmul::init(memory, size, compute, scalars);
}

Status cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t* made,
                                         cudaDataType scalars) {
  return Transform::create(made, scalars);
}

Status cublasLtMatrixTransformDescInit_internal(cublasLtMatrixTransformDesc_t memory, size_t size,
                                                cudaDataType scalars) {
  return Transform::init(memory, size, scalars);
}

Status cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* made) {
  return Preference::create(made);
}

Status cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t memory, size_t size) {
  return Preference::init(memory, size);
}

}  // namespace nv
