#include <cuda_runtime.h>

#include <iostream>

#include "series.h"

int main() {
  const long count = 100, sum = sum_of_terms(count, 3);
  cudaDeviceSynchronize();
  std::cout << title() << ": " << sum << ", on one of " << device_count() << " GPUs\n";
  return sum == 3 * count * (count + 1) * (2 * count + 1) / 6 ? 0 : 1;
}
