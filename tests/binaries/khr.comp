#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_bfloat16 : require
layout(local_size_x = 64, local_size_x_id = 3, local_size_y = 2) in;
layout(constant_id = 7) const uint depth = 16;
const uint twice = 2 * depth;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
  coopmat<bfloat16_t, gl_ScopeSubgroup, 16, twice, gl_MatrixUseA> a;
  coopmat<bfloat16_t, gl_ScopeSubgroup, twice, 8, gl_MatrixUseB> b;
  coopmat<float, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator> c;
  coopMatLoad(a, words, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, words, 256, 4, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(c, words, 512, 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(coopMatMulAdd(a, b, c), words, 512, 8, gl_CooperativeMatrixLayoutRowMajor);
}
