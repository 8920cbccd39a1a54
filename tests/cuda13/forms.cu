// What sources see under CUDA 13, and the forms of CUDA 12 that C++ keeps there.
#include <cuda/version>

#include "../programs/check.h"

static_assert(__CUDACC_VER_MAJOR__ == 13 && __CUDACC_VER_MINOR__ == 0 && CUDART_VERSION == 13000);
static_assert(CCCL_MAJOR_VERSION == 3);

__global__ void fill(double4_32a* out, double value) { *out = make_double4_32a(1, 2, 3, value); }

int main() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  CHECK(properties.multiProcessorCount == 104 && properties.major == 8);

  auto* out = managed<double4_32a>(1);
  int where = 7;
  OK(cudaMemAdvise(out, sizeof *out, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  OK(cudaMemRangeGetAttribute(&where, 4, cudaMemRangeAttributePreferredLocation, out, sizeof *out));
  CHECK(where == cudaCpuDeviceId);
  OK(cudaMemPrefetchAsync(out, sizeof *out, 0));
  OK(cudaMemPrefetchAsync(out, sizeof *out, {cudaMemLocationTypeDevice, 0}, 0));

  cudaStream_t stream;
  cudaGraph_t graphs[2];
  OK(cudaStreamCreate(&stream));
  for (int turn : {0, 1}) {
    cudaLaunchAttribute hint = {cudaLaunchAttributeNvlinkUtilCentricScheduling};
    const cudaLaunchConfig_t config = {1, 1, 0, stream, &hint, 1};
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t* last;
    size_t before = 0, after = 0;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaLaunchKernelEx(&config, fill, out, 4 + turn));
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &before));
    cudaGraphNode_t node = last[0];
    OK(cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies));
    OK(cudaStreamUpdateCaptureDependencies(stream, &node, 0, 1, cudaStreamSetCaptureDependencies));
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &after));
    CHECK(before == 1 && after == 1);
    OK(cudaStreamEndCapture(stream, &graphs[turn]));
  }
  cudaGraphExec_t exec;
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphInstantiate(&exec, graphs[0]));
  OK(cudaGraphExecUpdate(exec, graphs[1], &outcome));
  OK(cudaGraphLaunch(exec, stream));
  finish_kernels();
  CHECK(out->w == 5);
  return verdict();
}
