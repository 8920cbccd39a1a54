// Memory, copies, streams and events, and the errors that they return.
#include <atomic>
#include <vector>

#include "check.h"

__global__ void append_digit(int* number, int digit) { *number = *number * 10 + digit; }

// Holds its stream up until it is opened.
struct Gate {
  explicit Gate(cudaStream_t stream) {
    const auto wait = [](void* gate) {
      while (!static_cast<Gate*>(gate)->is_open) {
      }
    };
    OK(cudaLaunchHostFunc(stream, wait, this));
  }
  std::atomic<bool> is_open = false;
};

void test_order() {
  cudaStream_t first, second, unbound;
  cudaEvent_t start, stop;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  OK(cudaStreamCreateWithFlags(&unbound, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  int* number = managed<int>(1);
  float milliseconds = -1;

  Gate gate(first);
  append_digit<<<1, 1, 0, first>>>(number, 2);
  OK(cudaEventRecord(start, first));
  OK(cudaStreamWaitEvent(second, start));
  append_digit<<<1, 1, 0, second>>>(number, 3);
  append_digit<<<1, 1>>>(number, 4);
  append_digit<<<1, 1, 0, first>>>(number, 5);
  OK(cudaEventRecord(stop, first));
  append_digit<<<1, 1, 0, unbound>>>(number, 1);
  OK(cudaStreamSynchronize(unbound));

  CHECK(cudaStreamQuery(second) == cudaErrorNotReady);
  CHECK(cudaEventQuery(start) == cudaErrorNotReady);
  CHECK(cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorNotReady);
  gate.is_open = true;
  OK(cudaEventSynchronize(stop));
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(*number == 12345 && milliseconds >= 0);

  OK(cudaStreamDestroy(second));
}

void test_copies() {
  constexpr size_t kWidth = 37, kHeight = 5;
  std::vector<char> host(kWidth * kHeight), back(host.size());
  for (size_t i = 0; i < host.size(); i++) host[i] = i;
  char* device;
  size_t pitch;
  OK(cudaMallocPitch(&device, &pitch, kWidth, kHeight));
  OK(cudaMemcpy2D(device, pitch, host.data(), kWidth, kWidth, kHeight, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(device + pitch + 2, pitch, 99, 3, 2));
  OK(cudaMemcpy2D(back.data(), kWidth, device, pitch, kWidth, kHeight, cudaMemcpyDefault));
  for (size_t i = 0; i < host.size(); i++) {
    const bool is_set = i / kWidth - 1 < 2 && i % kWidth - 2 < 3;
    CHECK(back[i] == (is_set ? 99 : host[i]));
  }

  CHECK(cudaMemcpy(device + pitch * kHeight - 1, host.data(), 2, cudaMemcpyHostToDevice) ==
        cudaErrorInvalidValue);
  CHECK(cudaMemcpy(nullptr, host.data(), 1, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaFree(device + 1) == cudaErrorInvalidValue);
  OK(cudaFree(device));
  CHECK(cudaFree(device) == cudaErrorInvalidValue);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaGetLastError());
}

void test_memory_limit() {
  size_t free, total, left;
  OK(cudaMemGetInfo(&free, &total));
  char *most, *more;
  CHECK(cudaMalloc(&more, total + 1) == cudaErrorMemoryAllocation);
  CHECK(cudaMalloc(&more, ~size_t(0)) == cudaErrorMemoryAllocation);
  OK(cudaMalloc(&most, free / 4 * 3));
  OK(cudaMemGetInfo(&left, &total));
  CHECK(left <= free / 4 + 4);
  CHECK(cudaMalloc(&more, free / 2) == cudaErrorMemoryAllocation);
  OK(cudaFree(most));
  OK(cudaMalloc(&more, free / 2));
  OK(cudaFree(more));
  cudaGetLastError();

  std::vector<char*> small(100'000);
  for (char*& pointer : small) OK(cudaMalloc(&pointer, 100));
  for (char* pointer : small) CHECK(size_t(pointer) % 256 == 0 && cudaFree(pointer) == cudaSuccess);
}

__global__ void __launch_bounds__(128) bounded() {}

void test_launch_limits() {
  int* number = managed<int>(1);
  const auto error_of = [&](dim3 grid, dim3 block, size_t shared_bytes) {
    append_digit<<<grid, block, shared_bytes>>>(number, 7);
    return cudaGetLastError();
  };
  CHECK(error_of(1, 1025, 0) == cudaErrorInvalidConfiguration);
  CHECK(error_of(1, dim3(32, 32, 2), 0) == cudaErrorInvalidConfiguration);
  CHECK(error_of(0, 1, 0) == cudaErrorInvalidConfiguration);
  CHECK(error_of(dim3(1, 100'000), 1, 0) == cudaErrorInvalidConfiguration);
  CHECK(error_of(1 << 30, 1024, 0) == cudaErrorInvalidConfiguration);
  CHECK(error_of(1, 1, 65537) == cudaErrorInvalidValue);
  OK(error_of(1, 1, 65536));
  bounded<<<1, 256>>>();
  CHECK(cudaGetLastError() != cudaSuccess);
  finish_kernels();
  CHECK(*number == 7);
}

int main() {
  test_order();
  test_copies();
  test_memory_limit();
  test_launch_limits();
  return verdict();
}
