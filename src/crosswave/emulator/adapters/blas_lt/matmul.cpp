// D = epilogue(alpha A B + beta C), and C = alpha A + beta B.
#include "descriptors.h"
#include "epilogues.h"

namespace adapter {

constexpr Epilogue kEpilogues[] = {
    {HIPBLASLT_EPILOGUE_DEFAULT, Bias::kNone, Activation::kNone, false},
    {HIPBLASLT_EPILOGUE_BIAS, Bias::kAdded, Activation::kNone, false},
    {HIPBLASLT_EPILOGUE_RELU, Bias::kNone, Activation::kRelu, false},
    {HIPBLASLT_EPILOGUE_RELU_BIAS, Bias::kAdded, Activation::kRelu, false},
    {HIPBLASLT_EPILOGUE_GELU, Bias::kNone, Activation::kGelu, false},
    {HIPBLASLT_EPILOGUE_GELU_BIAS, Bias::kAdded, Activation::kGelu, false},
    {HIPBLASLT_EPILOGUE_GELU_AUX, Bias::kNone, Activation::kGelu, true},
    {HIPBLASLT_EPILOGUE_GELU_AUX_BIAS, Bias::kAdded, Activation::kGelu, true},
    {HIPBLASLT_EPILOGUE_DGELU, Bias::kNone, Activation::kGeluGradient, true},
    {HIPBLASLT_EPILOGUE_DGELU_BGRAD, Bias::kSumOfD, Activation::kGeluGradient, true},
    {HIPBLASLT_EPILOGUE_BGRADA, Bias::kSumOfA, Activation::kNone, false},
    {HIPBLASLT_EPILOGUE_BGRADB, Bias::kSumOfB, Activation::kNone, false},
};

Epilogue find_epilogue(uint32_t code) {
  for (const Epilogue& epilogue : kEpilogues) {
    if (epilogue.code == code) return epilogue;
  }
  lacks("this epilogue");
}

void require_gpu_with_fp8() {
  int device;
  require_success(hipGetDevice(&device));
  if (!has_fp8(device)) {
    refuse(kStatuses.not_supported, "hipBLASLt multiplies E4M3 and E5M2 only on CDNA4 and RDNA4");
  }
}

// What the descriptors say of one product. It checks that they agree.
struct Problem {
  Problem(const Matmul& how, const void* a_data, const Layout& a_layout, const void* b_data,
          const Layout& b_layout, const void* c_data, const Layout& c_layout, const void* d_data,
          const Layout& d_layout)
      : epilogue(find_epilogue(how.epilogue)),
        a(a_layout.view("A", a_data, how.op_a)),
        b(b_layout.view("B", b_data, how.op_b)),
        c(c_layout.view("C", c_data)),
        d(d_layout.view("D", d_data)),
        strides{a_layout.stride, b_layout.stride, c_layout.stride, d_layout.stride},
        count(d_layout.count) {
    require(a.columns == b.rows && a.rows == d.rows && b.columns == d.columns,
            "A is %ld by %ld, B is %ld by %ld, and D is %ld by %ld", a.rows, a.columns, b.rows,
            b.columns, d.rows, d.columns);
    require(c.rows == d.rows && c.columns == d.columns, "C and D differ in shape");
    require(a_layout.count == count && b_layout.count == count && c_layout.count == count,
            "the layouts differ in their batch counts");
    const bool are_fp8 = is_fp8(a.type) && is_fp8(b.type);
    if (are_fp8) require_gpu_with_fp8();
    if ((a.type != b.type && !are_fp8) || a.type == HIP_C_32F || a.type == HIP_C_64F) {
      refuse(kStatuses.not_supported, "hipBLASLt does not multiply this combination of types");
    }
    for (const int mode : {how.a_scale_mode, how.b_scale_mode}) {
      if (mode != kOneScale && mode != kOuterScales) lacks("scales for blocks of a matrix");
    }
  }

  Epilogue epilogue;
  View a, b, c, d;
  struct {
    int64_t a, b, c, d;
  } strides;
  int count;
};

Call in_stream(Handle handle, hipStream_t stream, int pointer_mode) {
  find<Context>(handle);
  if (pointer_mode != kAlphaVector) {
    require_enum("pointer mode", pointer_mode, HIPBLASLT_POINTER_MODE_HOST,
                 HIPBLASLT_POINTER_MODE_DEVICE);
  }
  return Call(Context{stream, pointer_mode == HIPBLASLT_POINTER_MODE_DEVICE});
}

float scale_at(const char* name, const float* place) {
  if (place) expect_on_device(name, place, sizeof *place);
  return place ? *place : 1;
}

void scale_by(const View& factors, bool by_rows, const View& matrix) {
  factors.expect_on_device();
  scale(matrix, factors, by_rows, matrix);
}

// alpha A B + beta C, with their scales. `alphas` is a vector of them, or null.
void add_up(const Matmul& how, Number alpha, const void* alphas, const View& a, const View& b,
            Number beta, const View& c, const View& sum) {
  const bool a_has_many = how.a_scale && how.a_scale_mode == kOuterScales;
  const bool b_has_many = how.b_scale && how.b_scale_mode == kOuterScales;
  if (!a_has_many) alpha *= scale_at("A's scale", how.a_scale);
  if (!b_has_many) alpha *= scale_at("B's scale", how.b_scale);
  multiply(alpha, a, b, 0, sum);
  if (alphas) scale_by(View::vector("alpha", alphas, how.scalars, a.rows), true, sum);
  if (a_has_many) scale_by(View::vector("A's scales", how.a_scale, HIP_R_32F, a.rows), true, sum);
  if (b_has_many) {
    scale_by(View::vector("B's scales", how.b_scale, HIP_R_32F, b.columns), false, sum);
  }
  if (beta != 0.0) combine(1, sum, beta * double(scale_at("C's scale", how.c_scale)), c, sum);
}

void compute(const Matmul& how, const Problem& p, int index, Number alpha, const void* alphas,
             Number beta, const View& bias, const View& aux) {
  const View a = Batch(p.a, p.strides.a)[index], b = Batch(p.b, p.strides.b)[index];
  const View d = Batch(p.d, p.strides.d)[index];
  const bool is_wide = a.type == HIP_R_64F || a.type == HIP_R_8I;
  const Scratch product(is_wide ? HIP_R_64F : HIP_R_32F, d.rows, d.columns);
  add_up(how, alpha, alphas, a, b, beta, beta == 0.0 ? d : Batch(p.c, p.strides.c)[index],
         product.view);
  apply(p.epilogue, product.view, bias, aux, scale_at("the auxiliary scale", how.aux_scale));
  if (how.largest) {
    expect_on_device("the place for D's largest size", how.largest, sizeof(float));
    *how.largest = std::max<float>(index ? *how.largest : 0, largest_size(product.view));
  }
  if (how.d_scale) {
    combine(scale_at("D's scale", how.d_scale), product.view, 0, d, d);
  } else {
    copy(product.view, d);
  }
  if (p.epilogue.bias == Bias::kSumOfD) sum_columns(product.view, bias);
  if (p.epilogue.bias == Bias::kSumOfA) sum_columns(a, bias);
  if (p.epilogue.bias == Bias::kSumOfB) sum_columns(b.transposed(), bias);
}

// The table in hipBLASLt's manual.
hipDataType bias_type(const Matmul& how, const Problem& p) {
  if (how.bias_type >= 0) return hipDataType(how.bias_type);
  if (is_fp8(p.d.type)) return HIP_R_16F;
  return is_fp8(p.a.type) && p.d.type == HIP_R_32F ? HIP_R_16BF : p.d.type;
}

using Shape = hipblasLtMatrixLayout_t;

void matmul(Handle handle, hipblasLtMatmulDesc_t descriptor, const void* alpha, const void* a,
            Shape a_shape, const void* b, Shape b_shape, const void* beta, const void* c,
            Shape c_shape, void* d, Shape d_shape, const hipblasLtMatmulAlgo_t*, void* workspace,
            size_t workspace_bytes, hipStream_t stream) {
  // The one algorithm needs none, but a GPU's would use all that it is promised.
  require(!workspace || room_at(workspace) >= workspace_bytes,
          "the workspace is said to have %zu bytes, and it has %zu", workspace_bytes,
          room_at(workspace));
  const Matmul how = find<Matmul>(descriptor);
  const Problem p(how, a, find<Layout>(a_shape), b, find<Layout>(b_shape), c, find<Layout>(c_shape),
                  d, find<Layout>(d_shape));
  Call call = in_stream(handle, stream, how.pointer_mode);
  const void* const alphas = how.pointer_mode == kAlphaVector ? alpha : nullptr;
  const double one = 1;
  const AnyScalar x(call, "alpha", alphas ? &one : alpha, alphas ? HIP_R_64F : how.scalars);
  const AnyScalar y(call, "beta", beta, how.scalars);

  const int64_t bias_size = p.epilogue.bias == Bias::kSumOfB ? p.d.columns : p.d.rows;
  const View bias = View::vector("the bias", how.bias, bias_type(how, p),
                                 p.epilogue.bias == Bias::kNone ? 0 : bias_size);
  const hipDataType aux_type = how.aux_type < 0 ? p.d.type : hipDataType(how.aux_type);
  const Batch aux(p.epilogue.has_aux ? View("the auxiliary matrix", how.aux, aux_type, p.d.rows,
                                            p.d.columns, how.aux_ld)
                                     : View::vector("", nullptr, p.d.type, 0),
                  how.aux_stride);
  call.run([=] {
    bias.expect_on_device();
    for (int i = 0; i < p.count; i++) compute(how, p, i, *x, alphas, *y, bias, aux[i]);
  });
}

void find_algorithms(Handle handle, hipblasLtMatmulDesc_t descriptor, Shape a, Shape b, Shape c,
                     Shape d, hipblasLtMatmulPreference_t preference, int wanted,
                     hipblasLtMatmulHeuristicResult_t results[], int* found) {
  find<Context>(handle);
  find<Preference>(preference);
  Problem(find<Matmul>(descriptor), nullptr, find<Layout>(a), nullptr, find<Layout>(b), nullptr,
          find<Layout>(c), nullptr, find<Layout>(d));
  require(wanted > 0, "it is asked for no algorithms");
  answer(results, {});
  answer(found, 1);
}

void transform(Handle handle, hipblasLtMatrixTransformDesc_t descriptor, const void* alpha,
               const void* a, Shape a_shape, const void* beta, const void* b, Shape b_shape,
               void* c, Shape c_shape, hipStream_t stream) {
  const Transform how = find<Transform>(descriptor);
  const Layout layout = find<Layout>(c_shape);
  const View result = layout.view("C", c);
  // A term whose factor is zero may have no layout.
  const auto term = [&](const char* name, const void* data, Shape shape, Operation operation) {
    if (!shape) return Batch(layout.view(name, nullptr));
    const View view = find<Layout>(shape).view(name, data, operation);
    require(view.rows == result.rows && view.columns == result.columns, "%s and C differ in shape",
            name);
    return Batch(view, find<Layout>(shape).stride);
  };
  const Batch first = term("A", a, a_shape, how.op_a), second = term("B", b, b_shape, how.op_b);
  Call call = in_stream(handle, stream, how.pointer_mode);
  const AnyScalar x(call, "alpha", alpha, how.scalars), y(call, "beta", beta, how.scalars);
  call.run([=] {
    for (int i = 0; i < layout.count; i++) {
      const View sum = Batch(result, layout.stride)[i];
      combine(*x, *x == 0.0 ? sum : first[i], *y, *y == 0.0 ? sum : second[i], sum);
    }
  });
}

PROVIDE(hipblasLtMatmul, matmul);
PROVIDE(hipblasLtMatmulAlgoGetHeuristic, find_algorithms);
PROVIDE(hipblasLtMatrixTransform, transform);

}  // namespace adapter
