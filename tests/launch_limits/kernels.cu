// Kernels for much shared memory, and for huge grids, of which most blocks leave at once.
__device__ unsigned long long total;
__constant__ unsigned weight = 1;
#ifdef AS_MODULE
__device__ int launches;
#else
__managed__ int launches;
#endif

// Each thread of the last block writes its indices at its rank.
extern "C" __global__ void mark(unsigned* out) {
  extern __shared__ unsigned ranks[];
  if (blockIdx.x != gridDim.x - 1) return;
  const unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned x;
  asm("mov.u32 %0, %%tid.x;" : "=r"(x));
  ranks[rank] = __shfl_xor_sync(~0u, rank, 1);
  out[rank] = ranks[rank] == (rank ^ 1) ? x | threadIdx.y << 10 | threadIdx.z << 20 : ~0u;
  if (rank == 0) total += weight * (blockIdx.x + 1ull), launches++;
}

__global__ void with_static(unsigned* out) {
  static unsigned count;
  *out = ++count;
}

__device__ unsigned one() { return 1; }
__device__ unsigned (*chosen)() = one;
__global__ void with_pointer(unsigned* out) { *out = chosen(); }

__device__ __noinline__ unsigned exchange(unsigned* place, unsigned value) {
  return __isShared(place) && !__isGlobal(place) ? atomicExch(place, value) : ~0u;
}

// Each block fills its dynamic shared memory, and adds the sum and the size of that to `out`.
extern "C" __global__ void fill(unsigned* out) {
  extern __shared__ uint4 chunks[];
  __shared__ unsigned sum;
  unsigned *words = (unsigned*)chunks, bytes, own = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  if (threadIdx.x == 0) sum = bytes;
  for (unsigned i = threadIdx.x; i < bytes / 4; i += blockDim.x) words[i] = i * weight + blockIdx.x;
  __syncthreads();
  for (unsigned i = threadIdx.x; i < bytes / 4; i += blockDim.x) {
    const unsigned address = __cvta_generic_to_shared(words + bytes / 4 - 1 - i);
    unsigned word;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(address));
    own += word;
  }
  atomicAdd(&sum, own);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(out, exchange(&sum, 0));
}

extern "C" __global__ void with_tile(unsigned* out) {
  __shared__ volatile unsigned tile[256];
  *out = tile[*out];
}
