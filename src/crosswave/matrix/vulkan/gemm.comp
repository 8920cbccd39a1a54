// D = alpha A B + beta C, one tile of D for each workgroup. shader.py defines the capitals.
//
// Both paths copy tiles of A and B into shared memory, with zeros past the edges, so the products
// need no special case for odd sizes or transposes.
#version 450
#extension GL_EXT_control_flow_attributes : require
#if COOPERATIVE
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#if defined(INPUT_FP16)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Element float16_t
#elif defined(INPUT_BF16)
#extension GL_EXT_bfloat16 : require
#define Element bfloat16_t
#endif
#endif
#ifndef Element
#define Element float
#endif

layout(local_size_x = THREADS) in;

// Read as words, so that the plain path needs no 16-bit feature of the device.
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
layout(binding = 2) buffer C { float c[]; };

// In elements: to the next batch, the next row of A or column of B, and the next step of K.
struct Strides {
  uint batch, outer, inner;
};

layout(push_constant) uniform Problem {
  uint m, n, k;
  float alpha, beta;
  Strides a_strides, b_strides;
};

// Both tiles have K along their rows, which are padded to spread them over the memory's banks.
const uint ROW = TILE_K + (COOPERATIVE != 0 ? 8 : 1);
shared Element a_tile[TILE_M * ROW];
shared Element b_tile[TILE_N * ROW];

#if defined(INPUT_FP16)
#define READ(words, at) unpackHalf2x16(words[(at) / 2] >> (at) % 2 * 16).x
#elif defined(INPUT_BF16)
#define READ(words, at) uintBitsToFloat(words[(at) / 2] >> (at) % 2 * 16 << 16)
#else
#define READ(words, at) uintBitsToFloat(words[at])
#endif

// Neighbouring threads read neighbouring elements, whichever way the matrix is stored.
#define STAGE(tile, words, strides, first, side, size, first_k)                       \
  for (uint i = gl_LocalInvocationIndex; i < side * TILE_K; i += THREADS) {           \
    const uint row = strides.inner == 1 ? i / TILE_K : i % side;                      \
    const uint step = strides.inner == 1 ? i % TILE_K : i / side;                     \
    const uint at = gl_WorkGroupID.z * strides.batch + (first + row) * strides.outer  \
                    + (first_k + step) * strides.inner;                               \
    float value = 0;                                                                  \
    if (first + row < size && first_k + step < k) value = READ(words, at);            \
    tile[row * ROW + step] = Element(value);                                          \
  }

uvec2 corner() { return gl_WorkGroupID.yx * uvec2(TILE_M, TILE_N); }

void stage(uint first_k) {
  barrier();
  STAGE(a_tile, a, a_strides, corner().x, TILE_M, m, first_k)
  STAGE(b_tile, b, b_strides, corner().y, TILE_N, n, first_k)
  barrier();
}

void store(uint row, uint column, float sum) {
  const uvec2 place = corner() + uvec2(row, column);
  if (place.x >= m || place.y >= n) return;
  const uint at = (gl_WorkGroupID.z * m + place.x) * n + place.y;
  float result = alpha * sum;
  if (beta != 0) result += beta * c[at];
  c[at] = result;
}

#if COOPERATIVE

#define Sum coopmat<float, gl_ScopeSubgroup, SHAPE_M, SHAPE_N, gl_MatrixUseAccumulator>

// Which lane holds which element is the driver's secret, so the sums leave through memory.
shared float sums_tile[TILE_M * TILE_N];

// Each of four subgroups takes a quarter of the tile, as two by two matrices.
void main() {
  const uint top = gl_SubgroupID / 2 * 2 * SHAPE_M, left = gl_SubgroupID % 2 * 2 * SHAPE_N;
  Sum sums[4] = {Sum(0), Sum(0), Sum(0), Sum(0)};
  for (uint first_k = 0; first_k < k; first_k += TILE_K) {
    stage(first_k);
    [[unroll]] for (uint step = 0; step < TILE_K; step += SHAPE_K) {
      coopmat<Element, gl_ScopeSubgroup, SHAPE_M, SHAPE_K, gl_MatrixUseA> rows[2];
      coopmat<Element, gl_ScopeSubgroup, SHAPE_K, SHAPE_N, gl_MatrixUseB> columns[2];
      [[unroll]] for (uint i = 0; i < 2; ++i) {
        coopMatLoad(rows[i], a_tile, (top + i * SHAPE_M) * ROW + step, ROW,
                    gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(columns[i], b_tile, (left + i * SHAPE_N) * ROW + step, ROW,
                    gl_CooperativeMatrixLayoutColumnMajor);
      }
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        sums[i] = coopMatMulAdd(rows[i / 2], columns[i % 2], sums[i]);
      }
    }
  }
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uint at = (top + i / 2 * SHAPE_M) * TILE_N + left + i % 2 * SHAPE_N;
    coopMatStore(sums[i], sums_tile, at, TILE_N, gl_CooperativeMatrixLayoutRowMajor);
  }
  barrier();
  for (uint i = gl_LocalInvocationIndex; i < TILE_M * TILE_N; i += THREADS) {
    store(i / TILE_N, i % TILE_N, sums_tile[i]);
  }
}

#else

// Each thread takes four by four elements, a quarter of the tile apart.
void main() {
  const uint down = TILE_M / 4, across = TILE_N / 4;
  const uint top = gl_LocalInvocationIndex / across, left = gl_LocalInvocationIndex % across;
  vec4 sums[4] = {vec4(0), vec4(0), vec4(0), vec4(0)};
  for (uint first_k = 0; first_k < k; first_k += TILE_K) {
    stage(first_k);
    for (uint step = 0; step < TILE_K; ++step) {
      vec4 columns;
      [[unroll]] for (uint j = 0; j < 4; ++j) columns[j] = b_tile[(left + j * across) * ROW + step];
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        sums[i] += a_tile[(top + i * down) * ROW + step] * columns;
      }
    }
  }
  [[unroll]] for (uint i = 0; i < 16; ++i) {
    store(top + i / 4 * down, left + i % 4 * across, sums[i / 4][i % 4]);
  }
}

#endif
