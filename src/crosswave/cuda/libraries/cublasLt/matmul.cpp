// The calls that take descriptors.
namespace nv {

static Status make(Layout& layout, const cublasLtMatrixLayoutOpaque_t* memory) {
  return layout.make(memory, [](hipblasLtMatrixLayout_t* made, const long* values) {
    return hipblasLtMatrixLayoutCreate(made, hipDataType(values[0]), values[1], values[2],
                                       values[3]);
  });
}

static hipblasStatus_t create_matmul(hipblasLtMatmulDesc_t* made, const long* values) {
  return hipblasLtMatmulDescCreate(made, hipblasComputeType_t(values[0]), hipDataType(values[1]));
}

static hipblasStatus_t create_transform(hipblasLtMatrixTransformDesc_t* made, const long* values) {
  return hipblasLtMatrixTransformDescCreate(made, hipDataType(values[0]));
}

static hipblasStatus_t create_preference(hipblasLtMatmulPreference_t* made, const long*) {
  return hipblasLtMatmulPreferenceCreate(made);
}

// hipBLASLt's description of D = A B + C.
struct Problem {
  Status describe(const Product& product) {
    if (Status error = matmul.make(&product.how, create_matmul)) return error;
    if (Status error = make(a, &product.a)) return error;
    if (Status error = make(b, &product.b)) return error;
    if (Status error = make(c, &product.c)) return error;
    return make(d, &product.d);
  }

  Matmul matmul;
  Layout a, b, c, d;
};

// hipBLASLt reads both on the host. It would take an alpha on the device for a vector.
static Status read_factors(const Product& product, const void* alpha, const void* beta,
                           hipStream_t stream, Factor& x, Factor& y) {
  const bool are_on_device = product.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
  Status error = Status();
  if (are_on_device) {
    error = require_not_capturing(stream, "cublasLtMatmul with its scalars on the device");
  }
  if (!error && !product.has_alpha_vector()) {
    error = x.read(alpha, product.scale_type, are_on_device, stream);
  }
  if (!error && product.pointer_mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO) {
    error = y.read(beta, product.scale_type, are_on_device, stream);
  }
  return error;
}

Status cublasLtMatmul(cublasLtHandle_t owner, cublasLtMatmulDesc_t settings, const void* alpha,
                      const void* a, cublasLtMatrixLayout_t of_a, const void* b,
                      cublasLtMatrixLayout_t of_b, const void* beta, const void* c,
                      cublasLtMatrixLayout_t of_c, void* d, cublasLtMatrixLayout_t of_d,
                      const cublasLtMatmulAlgo_t* chosen, void* workspace, size_t size,
                      cudaStream_t stream) {
  hipblasLtHandle_t handle;
  Product p;
  Factor x, y;
  if (Status error = find_handle(owner, handle)) return error;
  if (Status error = p.take(settings, of_a, of_b, of_c, of_d)) return error;
  if (Status error = read_factors(p, alpha, beta, hip_stream(stream), x, y)) return error;
  if (p.drops_c && !y.is_zero(p.scale_type)) {
    return unsupported("cublasLtMatmul", "adding C to a result of 8-bit floats",
                       "give D the type of C, and convert it in a kernel");
  }
  if (!c && !y.is_zero(p.scale_type)) return invalid();
  if (!c || p.drops_c) c = d, p.c = p.d;
  const Algorithm* const algorithm = (const Algorithm*)chosen;
  const long alpha_stride =
      p.get(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE) * element_bytes(p.scale_type);

  for (long i = 0; i < p.calls; i++, p.advance()) {
    const auto member = [i](const void* first, const cublasLtMatrixLayoutOpaque_t& layout) {
      return (char*)first + i * Product::stride_bytes(layout);
    };
    Problem hip;
    if (Status error = hip.describe(p)) return error;
    if (Status error = result(hipblasLtMatmul(
            handle, hip.matmul.hip,
            p.has_alpha_vector() ? (const unsigned char*)alpha + i * alpha_stride : x.bytes,
            member(a, p.a), hip.a.hip, member(b, p.b), hip.b.hip, y.bytes, member(c, p.c),
            hip.c.hip, member(d, p.d), hip.d.hip,
            algorithm && algorithm->is_hips ? &algorithm->hip : nullptr, workspace, size,
            hip_stream(stream)))) {
      return error;
    }
  }
  return Status();
}

Status cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t owner, cublasLtMatmulDesc_t settings,
                                      cublasLtMatrixLayout_t of_a, cublasLtMatrixLayout_t of_b,
                                      cublasLtMatrixLayout_t of_c, cublasLtMatrixLayout_t of_d,
                                      cublasLtMatmulPreference_t wishes, int wanted,
                                      cublasLtMatmulHeuristicResult_t* results, int* count) {
  hipblasLtHandle_t handle;
  Product product;
  Problem hip;
  Preference preference;
  if (Status error = find_handle(owner, handle)) return error;
  if (Status error = product.take(settings, of_a, of_b, of_c, of_d)) return error;
  if (Status error = hip.describe(product)) return error;
  if (!wishes || wanted < 1 || !results || !count) return invalid();
  if (Status error = preference.make(wishes, create_preference)) return error;
  const Array<hipblasLtMatmulHeuristicResult_t> found(wanted);
  if (!found.data) return CUBLAS_STATUS_ALLOC_FAILED;

  *count = 0;
  if (Status error = result(
          hipblasLtMatmulAlgoGetHeuristic(handle, hip.matmul.hip, hip.a.hip, hip.b.hip, hip.c.hip,
                                          hip.d.hip, preference.hip, wanted, found.data, count))) {
    return error;
  }
  for (int i = 0; i < *count; i++) {
    const hipblasLtMatmulHeuristicResult_t& each = found.data[i];
    Algorithm algorithm;
    algorithm.hip = each.algo, algorithm.workspace_bytes = each.workspaceSize;
    algorithm.is_hips = true;
    results[i] = {bits<cublasLtMatmulAlgo_t>(algorithm),
                  each.workspaceSize,
                  result(each.state),
                  each.wavesCount,
                  {}};
  }
  return *count ? Status() : kUnsupported;
}

// hipBLASLt's interface in C can only say whether some algorithm serves.
Status cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t settings,
                               cublasLtMatrixLayout_t of_a, cublasLtMatrixLayout_t of_b,
                               cublasLtMatrixLayout_t of_c, cublasLtMatrixLayout_t of_d,
                               const cublasLtMatmulAlgo_t* algorithm,
                               cublasLtMatmulHeuristicResult_t* outcome) {
  cublasLtMatmulPreferenceOpaque_t wishes;
  cublasLtMatmulHeuristicResult_t found;
  int count;
  if (!algorithm || !outcome) return invalid();
  const size_t workspace_bytes = ((const Algorithm*)algorithm)->workspace_bytes;
  if (Status error = Preference::init(&wishes, sizeof wishes)) return error;
  Preference::put(&wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
  if (Status error = cublasLtMatmulAlgoGetHeuristic(handle, settings, of_a, of_b, of_c, of_d,
                                                    &wishes, 1, &found, &count)) {
    return error;
  }
  outcome->workspaceSize = workspace_bytes, outcome->wavesCount = found.wavesCount;
  return outcome->state = found.state;
}

Status cublasLtMatrixTransform(cublasLtHandle_t owner, cublasLtMatrixTransformDesc_t settings,
                               const void* alpha, const void* a, cublasLtMatrixLayout_t of_a,
                               const void* beta, const void* b, cublasLtMatrixLayout_t of_b,
                               void* c, cublasLtMatrixLayout_t of_c, cudaStream_t stream) {
  hipblasLtHandle_t handle;
  Transform transform;
  Layout x, y, z;
  if (Status error = find_handle(owner, handle)) return error;
  if (!settings || !of_c) return invalid();
  if (Status error = transform.make(settings, create_transform)) return error;
  if (Status error = make(x, of_a)) return error;
  if (Status error = make(y, of_b)) return error;
  if (Status error = make(z, of_c)) return error;
  return result(hipblasLtMatrixTransform(handle, transform.hip, alpha, a, x.hip, beta, b, y.hip, c,
                                         z.hip, hip_stream(stream)));
}

}  // namespace nv
