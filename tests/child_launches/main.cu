// Dynamic parallelism, as CUDA's programming guide gives it. The argument is other.cu as a module.
#include <cuda.h>

#include <string>
#include <thread>

#include "../programs/check.h"

__managed__ char trace[64];
__managed__ int traced, first_wrong_line;

#define EXPECT(...) ((__VA_ARGS__) || atomicCAS(&first_wrong_line, 0, __LINE__))

__global__ void note(char letter) { trace[atomicAdd(&traced, 1)] = letter; }

std::string taken_trace() {
  finish_kernels();
  return std::string(trace, std::exchange(traced, 0));
}

bool is_in_order(const std::string& text, const char* letters) {
  size_t at = 0;
  while (*letters && (at = text.find(*letters, at)) != text.npos) letters++;
  return !*letters;
}

__global__ void with_tail(char first) {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(first + 1);
  note<<<1, 1, 0, cudaStreamFireAndForget>>>(first);
}

__global__ void with_every_stream() {
  cudaStream_t left, right;
  cudaEvent_t event;
  with_tail<<<1, 1, 0, cudaStreamTailLaunch>>>('w');
  note<<<1, 1, 0, cudaStreamTailLaunch>>>('y');
  with_tail<<<1, 1, 0, cudaStreamFireAndForget>>>('f');
  EXPECT(cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking) == cudaSuccess);
  EXPECT(cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking) == cudaSuccess);
  EXPECT(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
  with_tail<<<1, 1, 0, left>>>('a');
  note<<<1, 1, 0, left>>>('c');
  EXPECT(!cudaEventRecord(event, left) && !cudaStreamWaitEvent(right, event, 0));
  note<<<1, 1, 0, right>>>('d');
  EXPECT(!cudaStreamDestroy(left) && !cudaStreamDestroy(right) && !cudaEventDestroy(event));
}

__global__ void count_down(int* turns, int left) {
  ++*turns;
  if (left > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(turns, left - 1);
}

void test_order() {
  with_every_stream<<<1, 1>>>();
  note<<<1, 1>>>('z');
  const std::string seen = taken_trace();
  CHECK(seen.size() == 10 && is_in_order(seen, "abcdwxyz") && is_in_order(seen, "fgw"));

  int* turns = managed<int>(1);
  count_down<<<1, 1>>>(turns, 200);
  finish_kernels();
  CHECK(*turns == 200);
  OK(cudaFree(turns));
}

struct alignas(32) Wide {
  char tag;
  __int128 number;
  float values[40];
};

__global__ void check_arguments(bool flag, double real, char letter, Wide wide, short small,
                                int3 three, int* calls) {
  EXPECT(flag && real == 2.5 && letter == 'q' && small == -7 && three.z == 3);
  EXPECT(wide.tag == 'w' && wide.number == __int128(5) << 70 && wide.values[39] == 8);
  atomicAdd(calls, 1);
}

namespace space {
template <class T, int kTimes = 1>
__global__ void add(T* sum, T amount) {
  atomicAdd(sum, kTimes * amount);
}
}  // namespace space

__global__ void add_elsewhere(int* sum, int amount);
__device__ void launch_from_elsewhere(int* sum);
__device__ void (*const adders[])(int*, int) = {add_elsewhere};

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define ALONE(kernel) kernel<<<1, 1>>>
#define SIZES(blocks, threads) <<<blocks, threads>>>

__host__ __device__ void on_both_sides(int* sum) { space::add<<<1, 1>>>(sum, 1); }

struct Base {
  __device__ virtual void run(int*) {}
};
struct Launching : Base {
  __device__ void run(int* sum) override { add_elsewhere<<<1, 1>>>(sum, 1); }
};

__global__ void with_every_form(int* sums, bool launches) {
  Wide wide = {'w', __int128(5) << 70};
  wide.values[39] = 8;
  check_arguments<<<dim3(2, 1, 2), dim3(1, 3)>>>(true, 2.5, 'q', wide, -7, {1, 2, 3}, sums);
  if (launches) ::space::add<int, (3 > 2) + 1><<<1, 1>>>(sums + 1, 5);
  LAUNCH(space::add, sums + 2, 1);
  LAUNCH(add_elsewhere, sums + 2, 1);
  ALONE(space::add)(sums + 2, 1);
  space::add SIZES(1, 1)(sums + 2, 1);
  add_elsewhere SIZES(1, 1)(sums + 2, 1);
  adders[!launches]<<<1, 1>>>(sums + 3, 1);
  on_both_sides(sums + 4);
  launch_from_elsewhere(sums + 5);
  Base idle;
  Launching launching;
  (launches ? &launching : &idle)->run(sums + 6);

  struct Parameters {
    int* sum;
    int amount;
  };
  void* buffer = cudaGetParameterBuffer(alignof(Parameters), sizeof(Parameters));
  *static_cast<Parameters*>(buffer) = {sums + 7, 10};
  EXPECT(!cudaLaunchDevice((void*)add_elsewhere, buffer, 1, 2, 0, 0));
  buffer = cudaGetParameterBufferV2((void*)space::add<int>, 1, 3, 0);
  *static_cast<Parameters*>(buffer) = {sums + 7, 1};
  EXPECT(!cudaLaunchDeviceV2(buffer, cudaStreamTailLaunch));
}

void test_forms() {
  int* sums = managed<int>(8);
  with_every_form<<<1, 1>>>(sums, true);
  on_both_sides(sums + 4);
  finish_kernels();
  const int expected[] = {12, 10, 5, 1, 2, 200, 1, 23};
  for (int n = 0; n < 8; n++) CHECK(sums[n] == expected[n]);
  OK(cudaFree(sums));
}

__global__ void release(void* memory) { EXPECT(cudaFree(memory) == cudaSuccess); }

__global__ void with_memory(char* out) {
  char* heap;
  EXPECT(cudaMalloc(&heap, 64) == cudaSuccess);
  EXPECT(!cudaMemsetAsync(heap, 'a', 64));
  EXPECT(!cudaMemset2DAsync(heap + 1, 8, 'b', 2, 3));
  EXPECT(!cudaMemset3DAsync({heap + 7, 8, 8, 2}, 'c', {1, 1, 2}));
  EXPECT(!cudaMemcpyAsync(out, heap, 24, cudaMemcpyDeviceToDevice));
  EXPECT(!cudaMemcpy2DAsync(out + 24, 2, heap, 8, 2, 2, cudaMemcpyDefault));
  cudaMemcpy3DParms cube = {};
  cube.srcPtr = {heap, 8, 8, 2}, cube.srcPos = {6, 0, 0};
  cube.dstPtr = {out + 28, 2, 2, 1}, cube.extent = {2, 1, 2};
  cube.kind = cudaMemcpyDeviceToDevice;
  EXPECT(!cudaMemcpy3DAsync(&cube));
  EXPECT(cudaMemcpyAsync(out, heap, 1, cudaMemcpyDeviceToHost) == cudaErrorInvalidMemcpyDirection);
  release<<<1, 1, 0, cudaStreamTailLaunch>>>(heap);
}

void test_memory() {
  char* out = managed<char>(33);
  with_memory<<<1, 1>>>(out);
  finish_kernels();
  CHECK(std::string(out) == "abbaaaacabbaaaaaabbaaaacababacac");
  OK(cudaFree(out));
}

__global__ void __launch_bounds__(64) bounded() {
  __shared__ volatile char tile[1000];
  tile[threadIdx.x] = 0;
}

__global__ void with_errors(int units) {
  const unsigned kind = threadIdx.x % 4;
  EXPECT(cudaPeekAtLastError() == cudaSuccess);
  bounded<<<kind != 1, kind == 2 ? 65 : 1, kind == 3 ? 65000 : 0>>>();
  __syncthreads();
  const cudaError_t expected[] = {cudaSuccess, cudaErrorInvalidConfiguration,
                                  cudaErrorLaunchOutOfResources, cudaErrorInvalidValue};
  EXPECT(cudaPeekAtLastError() == expected[kind] && cudaGetLastError() == expected[kind]);
  EXPECT(cudaGetLastError() == cudaSuccess);
  EXPECT(cudaGetErrorName(expected[kind])[4] == (kind ? 'E' : 'S'));

  int value = -1;
  size_t limit;
  cudaFuncAttributes attributes;
  EXPECT(!cudaGetDevice(&value) && value == 0);
  EXPECT(!cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0) && value == units);
  EXPECT(!cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount) && limit == 3000);
  EXPECT(!cudaFuncGetAttributes(&attributes, bounded) && attributes.maxThreadsPerBlock == 64);
}

void test_errors_and_queries() {
  int units;
  OK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 3000));
  with_errors<<<2, 72>>>(units);
  finish_kernels();
}

struct Large {
  char bytes[4000];
};
__global__ void take_large(Large, int* runs) { atomicAdd(runs, 1); }

__global__ void flood(int* counts) {
  take_large<<<1, 1>>>({}, counts);
  const cudaError_t error = cudaGetLastError();
  EXPECT(!error || error == cudaErrorLaunchPendingCountExceeded);
  atomicAdd(&counts[1], !error);
}

void test_limit() {
  constexpr int kLaunches = 9000;
  for (int limit : {2048, kLaunches}) {
    int* counts = managed<int>(2);
    OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, limit));
    flood<<<kLaunches / 100, 100>>>(counts);
    finish_kernels();
    CHECK(counts[0] == counts[1] && counts[0] >= limit);
    CHECK((counts[0] < kLaunches) == (limit < kLaunches));
    OK(cudaFree(counts));
  }
}

__global__ void await(volatile int* flag) {
  while (!*flag) continue;
}
__global__ void with_waiting_child(int* flag) { await<<<1, 1>>>(flag); }

// A family that waits holds up its own stream, and neither the host nor another stream.
void test_host_goes_on() {
  int* words = managed<int>(9);
  cudaStream_t held;
  OK(cudaStreamCreateWithPriority(&held, cudaStreamNonBlocking, 1));
  with_waiting_child<<<1, 1, 0, held>>>(words);
  count_down<<<1, 1, 0, held>>>(words + 1, 3);
  std::thread threads[3];
  for (int n = 0; n < 3; n++) {
    threads[n] = std::thread([=] {
      for (int turn = 0; turn < 5; turn++) {
        count_down<<<1, 1, 0, cudaStreamPerThread>>>(words + 2 + n, 4);
      }
      OK(cudaStreamSynchronize(cudaStreamPerThread));
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(words[2] == 20 && words[3] == 20 && words[4] == 20);
  CHECK(cudaStreamQuery(held) == cudaErrorNotReady && !words[1]);
  __atomic_store_n(words, 1, __ATOMIC_SEQ_CST);
  OK(cudaStreamSynchronize(held));
  CHECK(words[1] == 3);

  int least, priority;
  OK(cudaDeviceGetStreamPriorityRange(&least, nullptr));
  OK(cudaStreamGetPriority(held, &priority));
  CHECK(least == 0 && priority == 0);
}

void test_graphs() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  char letter = 'a';
  void* arguments[] = {&letter};
  cudaKernelNodeParams launch = {(void*)with_tail, 1, 1, 0, arguments};
  OK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch) == cudaErrorNotSupported);
  launch.func = (void*)note;
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));

  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  with_tail<<<1, 1, 0, stream>>>('a');
  CHECK(cudaGetLastError() == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
  cudaGetLastError();
  CHECK(taken_trace().empty());
}

void test_module(const char* path) {
  CUmodule module;
  CUfunction function;
  struct {
    char step;
    int* sum;
  } packed = {2, managed<int>(1)};
  size_t size = sizeof packed;
  void* arguments[] = {&packed.step, &packed.sum};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, 0};
  CHECK(!cuModuleLoad(&module, path) && !cuModuleGetFunction(&function, module, "in_module"));
  CHECK(!cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
  CHECK(!cuLaunchKernel(function, 1, 1, 1, 2, 1, 1, 0, 0, nullptr, extra));
  CHECK(!cuModuleUnload(module));
  finish_kernels();
  CHECK(*packed.sum == 18);
}

__global__ void failing() { __assert_fail("in a child", __FILE__, __LINE__, ""); }

__global__ void with_failing_child() {
  failing<<<1, 1>>>();
  note<<<1, 1, 0, cudaStreamTailLaunch>>>('x');
}

void test_failure_and_reset() {
  with_failing_child<<<1, 1>>>();
  CHECK(cudaDeviceSynchronize() == cudaErrorAssert && !traced);
  CHECK(cudaGetLastError() == cudaErrorAssert);
  OK(cudaDeviceReset());
  cudaGetLastError();
  with_tail<<<1, 1>>>('a');
  CHECK(taken_trace() == "ab");
}

int main(int count, char** words) {
  test_order();
  test_forms();
  test_memory();
  test_errors_and_queries();
  if (count > 1) {
    test_limit();
    test_host_goes_on();
    test_graphs();
    test_module(words[1]);
    test_failure_and_reset();
  }
  if (first_wrong_line) check(false, __FILE__, first_wrong_line, "in a kernel");
  return verdict();
}
