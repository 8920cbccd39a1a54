#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace demo {
__global__ void widen(__half* a, const float* scale) {
  float x = __half2float(a[threadIdx.x]);  // widened
  x = __sinf(x) * scale[0];
  a[threadIdx.x] = __float2half(__cosf(x));  // narrowed
}
}  // namespace demo

__global__ void apart(const __half* in, float* wide, const float* other, __half* out) {
  wide[threadIdx.x] = __half2float(in[threadIdx.x]);
  out[threadIdx.x] = __float2half(other[threadIdx.x]);
}

__global__ void brain(__nv_bfloat16* a) { a[threadIdx.x] = a[threadIdx.x] * a[threadIdx.x + 64]; }

__global__ void shifts(unsigned* a) { a[threadIdx.x] = ((a[threadIdx.x] << 16) * a[0]) >> 16; }

template <class T, int N>
struct Row {
  T cells[N];
};

template <class T>
__global__ void fill(T* out, char tag, Row<T, 3> row) {
  __shared__ T tile[SIZE];
  tile[threadIdx.x] = row.cells[1] + tag;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x ^ 1];
}
template __global__ void fill<double>(double*, char, Row<double, 3>);

int main() {}
