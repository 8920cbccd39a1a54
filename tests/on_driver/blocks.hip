// AQL counts threads and not blocks, so the last block along an axis may be short.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>

constexpr int kWidth = 37, kHeight = 10, kSide = 8;

__global__ void mark(int* cells) {
  const int x = blockIdx.x * kSide + threadIdx.x, y = blockIdx.y * kSide + threadIdx.y;
  atomicAdd(&cells[y * 64 + x], 1);
}

int main() {
  int* cells;
  hipFunction_t kernel;
  void* arguments[] = {&cells};
  if (hipHostMalloc(&cells, 64 * 64 * sizeof *cells)) return 2;
  std::fill_n(cells, 64 * 64, 0);
  if (hipGetFuncBySymbol(&kernel, reinterpret_cast<void*>(mark))) return 3;
  if (hipExtModuleLaunchKernel(kernel, kWidth, kHeight, 1, kSide, kSide, 1, 0, 0, arguments, 0))
    return 4;
  if (hipDeviceSynchronize()) return 5;
  for (int n = 0; n < 64 * 64; n++) {
    if (cells[n] != (n % 64 < kWidth && n / 64 < kHeight)) return 6;
  }
  puts("PASS");
}
