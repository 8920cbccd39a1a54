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
#define DEVICE
#define INCREMENT atomic_inc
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
#define DEVICE __device__
#define INCREMENT(counter) atomicAdd(counter, 1)
#endif

KERNEL copy(GLOBAL float* out, GLOBAL const float* in, int n) {
  const int i = GLOBAL_X;
  if (i < n) out[i] = in[i];
}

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

// The running sums of each 512 numbers, by Blelloch's two sweeps.
KERNEL scan(GLOBAL unsigned* out, GLOBAL const unsigned* in, int n) {
  SHARED unsigned sums[512];
  const int t = THREAD_X, first = BLOCK_X * 512;
  sums[t] = in[first + t];
  sums[t + 256] = in[first + t + 256];
  for (int stride = 1; stride <= 256; stride *= 2) {
    BARRIER;
    const int i = (t + 1) * stride * 2 - 1;
    if (i < 512) sums[i] += sums[i - stride];
  }
  for (int stride = 128; stride > 0; stride /= 2) {
    BARRIER;
    const int i = (t + 1) * stride * 2 - 1;
    if (i + stride < 512) sums[i + stride] += sums[i];
  }
  BARRIER;
  out[first + t] = sums[t];
  out[first + t + 256] = sums[t + 256];
}

// Each 512 keys go through a bitonic network.
KERNEL sort(GLOBAL unsigned* out, GLOBAL const unsigned* in, int n) {
  SHARED unsigned keys[512];
  const int t = THREAD_X, first = BLOCK_X * 512;
  keys[t] = in[first + t];
  keys[t + 256] = in[first + t + 256];
  for (int size = 2; size <= 512; size *= 2) {
    for (int stride = size / 2; stride > 0; stride /= 2) {
      BARRIER;
      const int i = 2 * t - (t & (stride - 1));
      const unsigned low = keys[i], high = keys[i + stride];
      if ((low > high) == ((i & size) == 0)) {
        keys[i] = high;
        keys[i + stride] = low;
      }
    }
  }
  BARRIER;
  out[first + t] = keys[t];
  out[first + t + 256] = keys[t + 256];
}

// A block counts the bytes of `n` words.
KERNEL histogram(GLOBAL unsigned* out, GLOBAL const unsigned* in, int n) {
  SHARED unsigned counts[256];
  const int t = THREAD_X;
  counts[t] = 0;
  BARRIER;
  for (int i = t; i < n; i += 256) {
    const unsigned word = in[BLOCK_X * n + i];
    for (int shift = 0; shift < 32; shift += 8) INCREMENT(&counts[word >> shift & 255]);
  }
  BARRIER;
  out[GLOBAL_X] = counts[t];
}

KERNEL transpose(GLOBAL float* out, GLOBAL const float* in, int n) {
  SHARED float tile[32][33];
  const int x = THREAD_X, y = THREAD_Y, left = BLOCK_X * 32, top = BLOCK_Y * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = in[(top + y + j) * n + left + x];
  BARRIER;
  for (int j = 0; j < 32; j += 8) out[(left + y + j) * n + top + x] = tile[x][y + j];
}

// A matrix in compressed rows times a vector, with a thread to each row.
KERNEL sparse(GLOBAL float* out, GLOBAL const int* starts, GLOBAL const int* columns,
              GLOBAL const float* values, GLOBAL const float* x, int n) {
  const int row = GLOBAL_X;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
  out[row] = sum;
}

DEVICE unsigned mixed(unsigned h) {
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  return h ^ h >> 16;
}

KERNEL hashing(GLOBAL unsigned* out, GLOBAL const unsigned* in, int n) {
  unsigned h = in[GLOBAL_X];
  for (int round = 0; round < 16; round++) h = mixed(h + round);
  out[GLOBAL_X] = h;
}

// The slot of each key in a table of `n` with linear probing, or the empty one that ends its run.
KERNEL lookup(GLOBAL unsigned* out, GLOBAL const unsigned* table, GLOBAL const unsigned* keys,
              int n) {
  const unsigned key = keys[GLOBAL_X];
  unsigned slot = mixed(key) & (n - 1);
  while (table[slot] != key && table[slot] != 0) slot = (slot + 1) & (n - 1);
  out[GLOBAL_X] = slot;
}

// 7 x 7 weights. The image's edges repeat.
KERNEL convolution(GLOBAL float* out, GLOBAL const float* in, GLOBAL const float* weights, int n) {
  const int x = GLOBAL_X, y = GLOBAL_Y;
  float sum = 0;
  for (int j = 0; j < 7; j++) {
    for (int i = 0; i < 7; i++) {
      const int row = min(max(y + j - 3, 0), n - 1), column = min(max(x + i - 3, 0), n - 1);
      sum += weights[j * 7 + i] * in[row * n + column];
    }
  }
  out[y * n + x] = sum;
}

// How far a ray goes before it enters a sphere, or a negative number.
DEVICE float entry(float4 sphere, float x, float y, float z, float dx, float dy, float dz) {
  const float cx = sphere.x - x, cy = sphere.y - y, cz = sphere.z - z;
  const float along = cx * dx + cy * dy + cz * dz;
  const float depth = along * along - (cx * cx + cy * cy + cz * cz) + sphere.w * sphere.w;
  return depth > 0 ? along - FLOAT(sqrt)(depth) : -1;
}

// 64 spheres, lit from above, with shadows.
KERNEL rays(GLOBAL float* out, GLOBAL const float4* spheres, int n) {
  const float u = GLOBAL_X * (1.0f / n) - 0.5f, v = GLOBAL_Y * (1.0f / n) - 0.5f;
  const float dz = FLOAT(rsqrt)(u * u + v * v + 1), dx = u * dz, dy = v * dz;
  float nearest = 1e9f, light = 0;
  int hit = -1;
  for (int i = 0; i < 64; i++) {
    const float t = entry(spheres[i], 0, 0, 0, dx, dy, dz);
    if (t > 0 && t < nearest) nearest = t, hit = i;
  }
  if (hit >= 0) {
    const float x = dx * nearest, y = dy * nearest, z = dz * nearest;
    light = FLOAT(fmax)((y - spheres[hit].y) / spheres[hit].w, 0.0f);
    for (int i = 0; i < 64 && light > 0; i++) {
      if (i != hit && entry(spheres[i], x, y, z, 0, 1, 0) > 0) light = 0;
    }
    light += 0.25f;
  }
  out[GLOBAL_Y * n + GLOBAL_X] = light;
}
