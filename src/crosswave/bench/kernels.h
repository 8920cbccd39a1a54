/* The benchmarks' kernels: one text for OpenCL C, HIP and CUDA. It needs no vendor's header. */
#if defined(__OPENCL_VERSION__)
#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define THREAD(axis, number) (int)get_local_id(number)
#define BLOCK(axis, number) (int)get_group_id(number)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define KERNEL extern "C" __attribute__((global)) void
#define GLOBAL
#define SHARED __attribute__((shared))
#define BARRIER() __syncthreads()
#if defined(__NVPTX__)
#define THREAD(axis, number) __nvvm_read_ptx_sreg_tid_##axis()
#define BLOCK(axis, number) __nvvm_read_ptx_sreg_ctaid_##axis()
#else
#define THREAD(axis, number) (int)threadIdx.axis
#define BLOCK(axis, number) (int)blockIdx.axis
#endif
#endif

/* The host defines TILE. A block is TILE by TILE threads, or a row of ROW. */
#define ELEMENT (BLOCK(x, 0) * ROW + THREAD(x, 0))

KERNEL nothing(int unused) {}

KERNEL saxpy(int n, float a, GLOBAL const float* x, GLOBAL float* y) {
  const int i = ELEMENT;
  if (i < n) y[i] += a * x[i];
}

KERNEL vector_add(int n, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* sum) {
  const int i = ELEMENT;
  if (i < n) sum[i] = a[i] + b[i];
}

/* One thread an element. The sizes are multiples of TILE. */
KERNEL matrix_mul(int n, int k, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c) {
  SHARED float left[TILE][TILE], right[TILE][TILE];
  const int across = THREAD(x, 0), down = THREAD(y, 1);
  const int column = BLOCK(x, 0) * TILE + across, row = BLOCK(y, 1) * TILE + down;
  float sum = 0;
  for (int start = 0; start < k; start += TILE) {
    left[down][across] = a[row * k + start + across];
    right[down][across] = b[(start + down) * n + column];
    BARRIER();
#pragma unroll
    for (int step = 0; step < TILE; step++) sum += left[down][step] * right[step][across];
    BARRIER();
  }
  c[row * n + column] = sum;
}

/* 8 chains of 64 multiply-adds. Without a loop, compilers for CPUs vectorise across threads. */
#define FOUR_TIMES(steps) steps steps steps steps
#define STEP(chain) chain = chain * scale + shift;
KERNEL multiply_add(float scale, float shift, GLOBAL float* out) {
  float a = THREAD(x, 0), b = a + 1, c = a + 2, d = a + 3;
  float e = a + 4, f = a + 5, g = a + 6, h = a + 7;
  FOUR_TIMES(
      FOUR_TIMES(FOUR_TIMES(STEP(a) STEP(b) STEP(c) STEP(d) STEP(e) STEP(f) STEP(g) STEP(h))))
  out[ELEMENT] = a + b + c + d + e + f + g + h;
}
