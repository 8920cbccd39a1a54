// The limits on a grid and on shared memory, by every way of launching.
#include <cuda.h>

#include <cstring>

#include "../programs/check.h"
#include "kernels.cu"

#define CU(...) CHECK((__VA_ARGS__) == CUDA_SUCCESS)

constexpr unsigned kBlocks = (1 << 22) + 3, kThreads = 1024, kShared = kThreads * sizeof(unsigned);
unsigned* out;
void* arguments[] = {&out};

void expect_marks(dim3 block) {
  finish_kernels();
  for (unsigned i = 0; i < kThreads; i++) {
    CHECK(out[i] == (i % block.x | i / block.x % block.y << 10 | i / block.x / block.y << 20));
  }
  memset(out, 0, kShared);
}

// The kernel's variables are those that ordinary launches and the host see.
void runtime() {
  const unsigned three = 3;
  unsigned long long sum;
  OK(cudaMemcpyToSymbol(weight, &three, sizeof three));
  mark<<<2, kThreads, kShared>>>(out);
  expect_marks(kThreads);
  mark<<<kBlocks, kThreads, kShared>>>(out);
  expect_marks(kThreads);
  OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  CHECK(sum == 3 * (2 + kBlocks) && launches == 2);
}

void graphs() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaKernelNodeParams read;
  size_t count = 1;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  mark<<<kBlocks, kThreads, kShared, stream>>>(out);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphGetNodes(graph, &node, &count));
  OK(cudaGraphKernelNodeGetParams(node, &read));
  CHECK(read.func == mark && read.gridDim.x == kBlocks && read.blockDim.x == kThreads);

  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &read));
  OK(cudaGraphInstantiate(&exec, graph, 0));
  read.gridDim.x++;
  OK(cudaGraphExecKernelNodeSetParams(exec, node, &read));
  unsigned long long before, after;
  OK(cudaMemcpyFromSymbol(&before, total, sizeof before));
  OK(cudaGraphLaunch(exec, stream));
  expect_marks(kThreads);
  OK(cudaMemcpyFromSymbol(&after, total, sizeof after));
  CHECK(after - before == 3 * (kBlocks + 1));
}

void expect_sum(unsigned blocks, unsigned bytes, unsigned factor) {
  unsigned wanted = 0;
  for (unsigned block = 0; block < blocks; block++) {
    wanted += bytes;
    for (unsigned i = 0; i < bytes / 4; i++) wanted += i * factor + block;
  }
  finish_kernels();
  CHECK(*out == wanted);
  *out = 0;
}

constexpr unsigned kMuch = 163 << 10, kFillingBlocks = 300;  // More than run at once.

void much_shared_memory() {
  cudaFuncAttributes needs;
  int blocks, threads;
  OK(cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, kMuch));
  OK(cudaFuncGetAttributes(&needs, fill));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 128, kMuch));
  CHECK(needs.maxDynamicSharedSizeBytes == kMuch && blocks == 1);
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, fill, kMuch));
  CHECK(threads == kThreads);
  for (unsigned bytes : {kMuch, 1000u, 65536u, 70008u}) {
    fill<<<kFillingBlocks, 96, bytes>>>(out);
    expect_sum(kFillingBlocks, bytes, 3);
  }
  if (has_cooperative_launch()) {
    OK(cudaLaunchCooperativeKernel(fill, 2, 96, arguments, kMuch));
    expect_sum(2, kMuch, 3);
  }

  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaKernelNodeParams launch = {(void*)fill, 2, 96, 99000, arguments};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  OK(cudaGraphKernelNodeGetParams(node, &launch));
  CHECK(launch.func == fill && launch.sharedMemBytes == 99000);
  OK(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphLaunch(exec, 0));
  expect_sum(2, 99000, 3);
}

// A cluster is one block.
void clusters() {
  cudaLaunchAttribute size = {cudaLaunchAttributeClusterDimension};
  size.val.clusterDim = {1, 1, 1};
  const cudaLaunchConfig_t config = {1, 128, 0, 0, &size, 1};
  int count, blocks, units;
  OK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, mark, 128, 0));
  OK(cudaOccupancyMaxActiveClusters(&count, mark, &config));
  CHECK(count == blocks * units);
  OK(cudaOccupancyMaxPotentialClusterSize(&count, mark, &config));
  CHECK(count == 1);
  size.val.clusterDim.x = 2;
  CHECK(cudaOccupancyMaxActiveClusters(&count, mark, &config) == cudaErrorInvalidClusterSize);
  CHECK(cudaGetLastError() == cudaErrorInvalidClusterSize);
}

void driver(const char* path) {
  CUmodule module;
  CUfunction function;
  CUdeviceptr variable;
  unsigned long long sum;
  CU(cuModuleLoad(&module, path));
  CU(cuModuleGetFunction(&function, module, "mark"));
  CU(cuLaunchKernel(function, 4 * kBlocks, 1, 1, 256, 2, 2, kShared, 0, arguments, nullptr));
  expect_marks({256, 2, 2});
  CU(cuModuleGetGlobal(&variable, nullptr, module, "total"));
  CU(cuMemcpyDtoH(&sum, variable, sizeof sum));
  CHECK(sum == 4 * kBlocks);
  CU(cuModuleGetFunction(&function, module, "fill"));
  CU(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kMuch));
  CU(cuLaunchKernel(function, 2, 1, 1, 96, 1, 1, 80005, 0, arguments, nullptr));
  expect_sum(2, 80005, 1);
  CU(cuModuleUnload(module));
}

void refusals() {
  mark<<<1u << 31, 2, kShared>>>(out);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  for (auto kernel : {with_static, with_pointer}) {
    kernel<<<kBlocks, kThreads>>>(out);
    CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  }
  OK(cudaFuncSetAttribute(with_pointer, cudaFuncAttributeMaxDynamicSharedMemorySize, kMuch));
  with_pointer<<<1, 1, kMuch>>>(out);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
}

// The libraries know the emulator by its UUID. This takes the place of HIP's function.
extern "C" int hipDeviceGetUuid(char* uuid, int) { return strcpy(uuid, "a card"), 0; }

// AMD's runtime gives no reason, so the libraries do.
void too_much_shared_memory() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  CUfunction function;
  const cudaKernelNodeParams launch = {(void*)with_tile, 1, 1, 65003, arguments};
  with_tile<<<1, 1, 65001>>>(out);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  CHECK(cudaFuncSetAttribute(with_tile, cudaFuncAttributeMaxDynamicSharedMemorySize, 199000) ==
        cudaErrorInvalidValue);
  OK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaGetFuncBySymbol(&function, (void*)with_tile));
  CHECK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 65004, 0, arguments, nullptr) ==
        CUDA_ERROR_INVALID_VALUE);
  CHECK(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 65005, 0, arguments) ==
        CUDA_ERROR_INVALID_VALUE);
  CHECK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 199006) ==
        CUDA_ERROR_INVALID_VALUE);
}

int main(int, char** words) {
  out = managed<unsigned>(kThreads);
  runtime();
  graphs();
  much_shared_memory();
  clusters();
  driver(words[1]);
  refusals();
  too_much_shared_memory();
  return verdict();
}
