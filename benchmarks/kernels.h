// The benchmark's kernels. This one text is compiled as CUDA and as OpenCL C.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD_X ((int)get_local_id(0))
#define THREAD_Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define GLOBAL_X ((int)get_global_id(0))
#define GLOBAL_Y ((int)get_global_id(1))
#define FLOAT(name) name
#else
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define THREAD_X ((int)threadIdx.x)
#define THREAD_Y ((int)threadIdx.y)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define GLOBAL_X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GLOBAL_Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define FLOAT(name) name##f
#endif

KERNEL saxpy(GLOBAL float* out, GLOBAL const float* x, GLOBAL const float* y, int n) {
  const int i = GLOBAL_X;
  if (i < n) out[i] = 2.5f * x[i] + y[i];
}

KERNEL matmul(GLOBAL float* c, GLOBAL const float* a, GLOBAL const float* b, int n) {
  SHARED float a_tile[32][32];
  SHARED float b_tile[32][32];
  const int x = THREAD_X, y = THREAD_Y, column = GLOBAL_X, row = GLOBAL_Y;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    BARRIER;
    for (int k = 0; k < 32; k++) sum += a_tile[y][k] * b_tile[k][x];
    BARRIER;
  }
  c[row * n + column] = sum;
}

KERNEL mandelbrot(GLOBAL float* out, int n) {
  const int column = GLOBAL_X, row = GLOBAL_Y;
  const float cx = column * (3.0f / n) - 2.0f, cy = row * (3.0f / n) - 1.5f;
  float x = 0, y = 0;
  int steps = 0;
  while (steps < 256 && x * x + y * y <= 4.0f) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    steps++;
  }
  out[row * n + column] = steps;
}

KERNEL reduction(GLOBAL float* out, GLOBAL const float* in, int n) {
  SHARED float sums[256];
  const int t = THREAD_X, i = GLOBAL_X;
  sums[t] = i < n ? in[i] : 0;
  BARRIER;
  for (int distance = 128; distance > 0; distance >>= 1) {
    if (t < distance) sums[t] += sums[t + distance];
    BARRIER;
  }
  if (t == 0) out[BLOCK_X] = sums[0];
}

KERNEL stencil(GLOBAL float* out, GLOBAL const float* in, int n) {
  const int x = GLOBAL_X, y = GLOBAL_Y, i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  }
}

KERNEL nbody(GLOBAL float4* pull, GLOBAL const float4* bodies, int n) {
  SHARED float4 tile[256];
  const float4 self = bodies[GLOBAL_X];
  float4 sum = {0, 0, 0, 0};
  for (int start = 0; start < n; start += 256) {
    tile[THREAD_X] = bodies[start + THREAD_X];
    BARRIER;
    for (int k = 0; k < 256; k++) {
      const float dx = tile[k].x - self.x, dy = tile[k].y - self.y, dz = tile[k].z - self.z;
      const float inverse = FLOAT(rsqrt)(dx * dx + dy * dy + dz * dz + 0.01f);
      const float strength = tile[k].w * inverse * inverse * inverse;
      sum.x += dx * strength;
      sum.y += dy * strength;
      sum.z += dz * strength;
    }
    BARRIER;
  }
  pull[GLOBAL_X] = sum;
}

KERNEL transcendental(GLOBAL float* out, GLOBAL const float* in, int n) {
  const int i = GLOBAL_X;
  if (i >= n) return;
  const float x = in[i];
  out[i] =
      FLOAT(exp)(-x) * FLOAT(sin)(20 * x) + FLOAT(log)(1 + x) * FLOAT(cos)(9 * x) + FLOAT(sqrt)(x);
}

// A block computes 128 x 128 results, and each thread keeps 8 x 8 of them in registers.
KERNEL sgemm(GLOBAL float* c, GLOBAL const float* a, GLOBAL const float* b, int n) {
  SHARED float a_tile[8][128];
  SHARED float b_tile[8][128];
  const int x = THREAD_X, y = THREAD_Y, t = y * 16 + x;
  const int top = BLOCK_Y * 128, left = BLOCK_X * 128;
  float sums[8][8] = {{0}};
  for (int start = 0; start < n; start += 8) {
#pragma unroll
    for (int part = 0; part < 4; part++) {
      const int i = t + 256 * part;
      a_tile[i % 8][i / 8] = a[(top + i / 8) * n + start + i % 8];
      b_tile[i / 128][i % 128] = b[(start + i / 128) * n + left + i % 128];
    }
    BARRIER;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      float from_a[8], from_b[8];
#pragma unroll
      for (int i = 0; i < 8; i++) {
        from_a[i] = a_tile[k][y + 16 * i];
        from_b[i] = b_tile[k][x + 16 * i];
      }
#pragma unroll
      for (int i = 0; i < 8; i++) {
#pragma unroll
        for (int j = 0; j < 8; j++) sums[i][j] += from_a[i] * from_b[j];
      }
    }
    BARRIER;
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
#pragma unroll
    for (int j = 0; j < 8; j++) c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
  }
}
