// y = a * x + y on the GPU, checked on the host. This is plain CUDA.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

int main() {
  constexpr int n = 1'000'000, threads = 256;
  constexpr size_t bytes = n * sizeof(float);
  std::vector<float> x(n), y(n, 1);
  for (int i = 0; i < n; i++) x[i] = i;

  float *device_x, *device_y;
  check(cudaMalloc(&device_x, bytes));
  check(cudaMalloc(&device_y, bytes));
  check(cudaMemcpy(device_x, x.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(device_y, y.data(), bytes, cudaMemcpyHostToDevice));
  saxpy<<<(n + threads - 1) / threads, threads>>>(n, 2, device_x, device_y);
  check(cudaGetLastError());
  check(cudaMemcpy(y.data(), device_y, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(device_x));
  check(cudaFree(device_y));

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += y[i] != 2 * x[i] + 1;
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("saxpy on %s: %d of %d results are right\n", device.name, n - wrong, n);
  return wrong != 0;
}
