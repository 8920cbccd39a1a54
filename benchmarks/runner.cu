// Times one kernel of kernels.h, and prints the seconds that each launch took.
//
//   runner KERNEL REPEATS GRID_X GRID_Y BLOCK_X BLOCK_Y N OUTPUT [INPUT...]
//
// The files hold raw arrays. The output is read first, for its size.
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "kernels.h"

int main(int count, char** words) {
#define NAMED(kernel)                              \
  {                                                \
    #kernel, reinterpret_cast<const void*>(kernel) \
  }
  const std::map<std::string, const void*> kernels = {
      NAMED(copy),        NAMED(saxpy),   NAMED(matmul),  NAMED(mandelbrot),
      NAMED(reduction),   NAMED(stencil), NAMED(nbody),   NAMED(transcendental),
      NAMED(sgemm),       NAMED(scan),    NAMED(sort),    NAMED(histogram),
      NAMED(transpose),   NAMED(sparse),  NAMED(hashing), NAMED(lookup),
      NAMED(convolution), NAMED(rays)};
  const auto number = [&](int index) { return std::stoi(words[index]); };
  constexpr int kOutput = 8;

  std::vector<char*> buffers(count - kOutput);
  std::vector<void*> arguments;
  for (int index = kOutput; index < count; index++) {
    char*& buffer = buffers[index - kOutput];
    const size_t size = std::filesystem::file_size(words[index]);
    cudaMallocManaged(&buffer, size);
    std::ifstream(words[index], std::ios::binary).read(buffer, size);
    arguments.push_back(&buffer);
  }
  int n = number(7);
  arguments.push_back(&n);

  const dim3 grid(number(3), number(4)), block(number(5), number(6));
  for (int repeat = 0; repeat < number(2); repeat++) {
    const auto start = std::chrono::steady_clock::now();
    cudaLaunchKernel(kernels.at(words[1]), grid, block, arguments.data());
    cudaDeviceSynchronize();
    printf("%.9f\n",
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  const size_t size = std::filesystem::file_size(words[kOutput]);
  std::ofstream(words[kOutput], std::ios::binary).write(buffers[0], size);
  return cudaGetLastError() != cudaSuccess;
}
