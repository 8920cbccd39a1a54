// Times one product through cuBLAS and through OpenBLAS itself, in turn, and prints the best of
// each.
#include <cblas.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <class Work>
double seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int, char** words) {
  const int n = std::atoi(words[1]), rounds = std::atoi(words[2]);
  const size_t bytes = sizeof(float) * n * n;
  const float one = 1, zero = 0;
  std::vector<float> a(n * n), direct(n * n), through(n * n);
  std::generate(a.begin(), a.end(), [] { return float(std::rand() % 8); });
  float *device_a, *device_c;
  cublasHandle_t blas;
  if (cublasCreate(&blas) || cudaMalloc(&device_a, bytes) || cudaMalloc(&device_c, bytes)) return 1;
  cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice);

  double best_through = 1e9, best_direct = 1e9;
  const auto with_cublas = [&] {
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, device_a, n, device_a, n, &zero,
                device_c, n);
    cudaDeviceSynchronize();
  };
  const auto with_openblas = [&] {
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, a.data(), n, 0,
                direct.data(), n);
  };
  for (int round = 0; round < rounds; round++) {
    best_through = std::min(best_through, seconds(with_cublas));
    best_direct = std::min(best_direct, seconds(with_openblas));
  }
  cudaMemcpy(through.data(), device_c, bytes, cudaMemcpyDeviceToHost);
  std::printf("%g %g\n", best_through, best_direct);
  return through != direct;
}
