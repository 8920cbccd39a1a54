// Each kernel uses one kind of instruction, a known number of times.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define LANE __builtin_amdgcn_workitem_id_x()

kernel void plain(global int* a) { a[LANE] += 1; }

kernel void packed(global half2* a) { a[LANE] = a[LANE] * a[LANE + 64]; }

kernel void dot(global half2* a, global float* sum) {
  sum[LANE] = __builtin_amdgcn_fdot2(a[LANE], a[LANE + 64], sum[LANE], false);
}

__attribute__((noinline)) static double square(double x) { return x * x; }
kernel void calls(global double* a) { a[LANE] = square(a[LANE]); }

#ifdef __gfx90a__
kernel void matrix(global half4* a, global float4* c) {
  float4 sum = __builtin_amdgcn_mfma_f32_16x16x16f16(a[LANE], a[LANE + 64], c[LANE], 0, 0, 0);
  c[LANE] = __builtin_amdgcn_mfma_f32_16x16x16f16(a[LANE + 128], a[LANE + 64], sum, 0, 0, 0);
}
#elif defined(__gfx1100__) && WAVE == 32
kernel void matrix(global half16* a, global float8* c) {
  c[LANE] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[LANE], a[LANE + 64], c[LANE]);
}
kernel void dual() { __asm volatile("v_dual_mul_f32 v0, v2, v4 :: v_dual_add_f32 v1, v3, v5"); }
#elif defined(__gfx1100__)
kernel void matrix(global half16* a, global float4* c) {
  c[LANE] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w64(a[LANE], a[LANE + 64], c[LANE]);
}
#elif defined(__gfx942__)
kernel void packed_bf16(global short2* a) {
  __builtin_amdgcn_global_atomic_fadd_v2bf16(a + LANE, a[LANE + 64]);
}
#endif
