// Memory, copies, streams, events, limits and settings, and the errors that they return.
#include <unistd.h>

#include <atomic>
#include <string>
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
  CHECK(error_of(1u << 31, 1, 0) == cudaErrorInvalidConfiguration);
  CHECK(error_of(1, 1, 65537) == cudaErrorInvalidValue);
  OK(error_of(1, 1, 65536));
  bounded<<<1, 256>>>();
  CHECK(cudaGetLastError() != cudaSuccess);
  finish_kernels();
  CHECK(*number == 7);
}

#define REFUSED(...) \
  CHECK((__VA_ARGS__) == cudaErrorInvalidValue && cudaGetLastError() == cudaErrorInvalidValue)

size_t limit_of(cudaLimit limit) {
  size_t value = 0;
  OK(cudaDeviceGetLimit(&value, limit));
  return value;
}

// Each of 64 threads asks for a piece. They give them back only when all have asked.
__global__ void take_pieces(int* granted, size_t bytes) {
  char* volatile piece = static_cast<char*>(malloc(bytes));
  if (piece) piece[bytes - 1] = atomicAdd(granted, 1);
  __syncthreads();
  free(piece);
}

int pieces_of(size_t bytes) {
  int* granted = managed<int>(1);
  take_pieces<<<1, 64>>>(granted, bytes);
  finish_kernels();
  return *granted;
}

void test_heap_limit() {
  OK(cudaDeviceReset());
  CHECK(limit_of(cudaLimitMallocHeapSize) == 8 << 20);
  CHECK(pieces_of(1 << 20) == 8 && pieces_of(9 << 20) == 0 && pieces_of(1 << 20) == 8);
  CHECK(pieces_of(~size_t(0)) == 0);
  REFUSED(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  OK(cudaDeviceReset());
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  CHECK(pieces_of(1 << 20) == 32);
}

// A call needs 256 bytes of stack, or a little more.
__device__ __noinline__ int descend(int depth) {
  volatile int row[64];
  row[depth % 64] = depth;
  return depth ? descend(depth - 1) + row[depth % 64] : 0;
}

__global__ void recurse(int* sum, int depth) {
  volatile int fixed[4096];  // A frame of known size needs no limit.
  fixed[depth] = descend(threadIdx.x == 5 ? depth : 1);
  if (threadIdx.x == 5) *sum = fixed[depth];
}

cudaError_t recurse_to(int depth) {
  int* sum = managed<int>(1);
  recurse<<<1, 8>>>(sum, depth);
  const cudaError_t error = cudaDeviceSynchronize();
  CHECK(error == cudaGetLastError() && (error || *sum == depth * (depth + 1) / 2));
  return error;
}

void test_stack_limit() {
  CHECK(limit_of(cudaLimitStackSize) == 1024);
  OK(recurse_to(3));
  CHECK(recurse_to(200) == cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  cudaGetLastError();
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 201 * 320));
  OK(recurse_to(200));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 256 << 10));
  CHECK(limit_of(cudaLimitStackSize) < 128 << 10);
  REFUSED(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
}

__global__ void count_aloud(int count) {
  for (int n = 0; n < count; n++) printf("%d,", n);
}

std::string counted_to(int count) {
  FILE* file = tmpfile();
  const int output = dup(1);
  fflush(stdout), dup2(fileno(file), 1);
  count_aloud<<<1, 1>>>(count);
  finish_kernels();
  fflush(stdout), dup2(output, 1);
  std::string text(lseek(fileno(file), 0, SEEK_END), ' ');
  CHECK(pread(fileno(file), text.data(), text.size(), 0) == ssize_t(text.size()));
  return text;
}

void test_printf_limit() {
  std::string all;
  for (int n = 0; n < 1000; n++) all += std::to_string(n) + ",";
  OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4096));
  CHECK(counted_to(3) == "0,1,2,");
  CHECK(limit_of(cudaLimitPrintfFifoSize) == 4096 && counted_to(1000) == all);  // None is lost.
  OK(cudaDeviceReset());
  CHECK(limit_of(cudaLimitPrintfFifoSize) == 1 << 20 && counted_to(1000) == all);
}

void test_advice() {
  constexpr size_t kPage = 4096;
  char *pages = managed<char>(4 * kPage), *plain;
  const auto attribute = [&](cudaMemRangeAttribute which, size_t first, size_t count) {
    int value = 99;
    OK(cudaMemRangeGetAttribute(&value, 4, which, pages + first * kPage, count * kPage));
    return value;
  };
  OK(cudaMemAdvise(pages + kPage + 1, kPage, cudaMemAdviseSetReadMostly, 0));
  CHECK(attribute(cudaMemRangeAttributeReadMostly, 1, 2) == 1);
  CHECK(attribute(cudaMemRangeAttributeReadMostly, 1, 3) == 0);
  OK(cudaMemAdvise(pages, 4 * kPage, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  OK(cudaMemAdvise(pages, kPage, cudaMemAdviseUnsetPreferredLocation, 0));
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, 1, 3) == cudaCpuDeviceId);
  CHECK(attribute(cudaMemRangeAttributePreferredLocation, 0, 2) == cudaInvalidDeviceId);
  OK(cudaMemPrefetchAsync(pages, kPage, 0));
  CHECK(attribute(cudaMemRangeAttributeLastPrefetchLocation, 0, 1) == 0);
  OK(cudaMemAdvise(pages, kPage, cudaMemAdviseSetAccessedBy, 0));
  CHECK(attribute(cudaMemRangeAttributeAccessedBy, 0, 1) == 0);
  CHECK(attribute(cudaMemRangeAttributeAccessedBy, 0, 2) == cudaInvalidDeviceId);

  OK(cudaMalloc(&plain, kPage));
  REFUSED(cudaMemPrefetchAsync(plain, kPage, 0));
  REFUSED(cudaMemAdvise(pages, kPage, cudaMemoryAdvise(7), 0));
  OK(cudaStreamAttachMemAsync(0, pages, 0, cudaMemAttachHost));
  REFUSED(cudaStreamAttachMemAsync(0, pages, 0, cudaMemAttachSingle));
  REFUSED(cudaStreamAttachMemAsync(0, pages, kPage, cudaMemAttachGlobal));
}

void test_settings() {
  cudaFuncAttributes now;
  int* number = managed<int>(1);
  OK(cudaFuncGetAttributes(&now, bounded));
  CHECK(now.numRegs > 0);  // Though it is empty.
  OK(cudaFuncSetAttribute(append_digit, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  OK(cudaFuncSetAttribute(append_digit, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  OK(cudaFuncGetAttributes(&now, append_digit));
  CHECK(now.maxDynamicSharedSizeBytes == 100 && now.preferredShmemCarveout == 50);
  REFUSED(append_digit<<<1, 1, 101>>>(number, 1), cudaPeekAtLastError());
  OK(cudaFuncSetAttribute(append_digit, cudaFuncAttributeMaxDynamicSharedMemorySize, 101));
  append_digit<<<1, 1, 101>>>(number, 2);
  finish_kernels();
  CHECK(*number == 2);
  OK(cudaDeviceReset());
  append_digit<<<1, 1, 1000>>>(managed<int>(1), 3);
  finish_kernels();

  cudaEvent_t event;
  cudaStreamAttrValue policy = {};
  void* pinned;
  int blocks;
  REFUSED(cudaFuncSetAttribute(append_digit, cudaFuncAttribute(3), 1));
  REFUSED(cudaEventCreateWithFlags(&event, 0x100));
  REFUSED(cudaHostAlloc(&pinned, 1, 0x100));
  REFUSED(cudaHostRegister(&blocks, sizeof blocks, 0x100));
  REFUSED(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  REFUSED(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, append_digit, 1, 0, 2));
  REFUSED(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
  REFUSED(cudaStreamSetAttribute(0, cudaStreamAttributeSynchronizationPolicy, &policy));
}

int main() {
  test_order();
  test_copies();
  test_memory_limit();
  test_launch_limits();
  test_advice();
  test_settings();
  test_heap_limit();
  test_stack_limit();
  test_printf_limit();
  return verdict();
}
