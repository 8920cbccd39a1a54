#version 450
#extension GL_NV_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32, local_size_z = 4) in;
layout(binding = 0) buffer Words { uint words[]; };

void main() {
  fcoopmatNV<16, gl_ScopeSubgroup, 16, 8> a;
  coopMatLoadNV(a, words, 0, 4, false);
  coopMatStoreNV(a + a, words, 0, 4, false);
}
