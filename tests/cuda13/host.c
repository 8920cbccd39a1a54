/* CUDA 13's forms in C, where no overload can help. It builds on NVIDIA's headers and on ours. */
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

static int failures;
#define CHECK(holds) ((holds) ? 0 : (failures++, printf("FAIL %d: %s\n", __LINE__, #holds)))
#define OK(call) CHECK((call) == 0)

static void versions(void) {
  const char* source =
      "static_assert(__CUDACC_VER_MAJOR__ == 13);\n__global__ void k(double4_32a*) {}";
  nvrtcProgram program;
  int major, minor;
  CHECK(!cudaRuntimeGetVersion(&major) && major == 13000 && major == CUDART_VERSION);
  CHECK(!cuDriverGetVersion(&major) && major == CUDA_VERSION);
  CHECK(!nvrtcVersion(&major, &minor) && major == 13 && minor == 0);
  CHECK(!cublasGetProperty(MAJOR_VERSION, &major) && major == 13);
  CHECK(!cufftGetVersion(&major) && major == CUFFT_VERSION);
  OK(nvrtcCreateProgram(&program, source, "k.cu", 0, NULL, NULL));
  OK(nvrtcCompileProgram(program, 0, NULL));
}

static void properties(void) {
  struct cudaDeviceProp found;
  int value;
  OK(cudaGetDeviceProperties(&found, 0));
  CHECK(found.major == 8 && found.warpSize == 32 && found.hostNumaId == -1);
  CHECK(found.multiProcessorCount == 104 && found.sharedMemPerBlock == 65536);
  CHECK(!cudaDeviceGetAttribute(&value, cudaDevAttrL2CacheSize, 0) && value == found.l2CacheSize);
  CHECK(!cudaDeviceGetAttribute(&value, cudaDevAttrHostMemoryPoolsSupported, 0) && !value);
}

static void locations(cudaStream_t stream) {
  struct cudaMemLocation device = {cudaMemLocationTypeDevice, 0},
                         host = {cudaMemLocationTypeHost, 0};
  struct cudaMemLocation places[2];
  size_t sizes[2] = {4096, 4096}, starts[2] = {0, 1};
  void* ranges[2];
  cudaMemPool_t pool, usual;
  int where = 7;
  OK(cudaMallocManaged(&ranges[0], 4096, cudaMemAttachGlobal));
  OK(cudaMallocManaged(&ranges[1], 4096, cudaMemAttachGlobal));
  OK(cudaMemAdvise(ranges[0], 4096, cudaMemAdviseSetPreferredLocation, host));
  OK(cudaMemRangeGetAttribute(&where, 4, cudaMemRangeAttributePreferredLocation, ranges[0], 4096));
  CHECK(where == cudaCpuDeviceId);
  OK(cudaMemPrefetchAsync(ranges[1], 4096, device, 0, stream));
  places[0] = device, places[1] = host;
  OK(cudaMemDiscardAndPrefetchBatchAsync(ranges, sizes, 2, places, starts, 2, 0, stream));
  OK(cudaMemRangeGetAttribute(&where, 4, cudaMemRangeAttributeLastPrefetchLocation, ranges[1],
                              4096));
  CHECK(where == cudaCpuDeviceId);
  OK(cudaMemGetMemPool(&pool, &device, cudaMemAllocationTypePinned));
  CHECK(!cudaDeviceGetDefaultMemPool(&usual, 0) && pool == usual);
}

static void batches(cudaStream_t stream) {
  char text[] = "abcdefghijkl", back[13] = "............";
  struct cudaMemcpyAttributes how;
  struct cudaMemcpy3DBatchOp box;
  struct cudaChannelFormatDesc pairs = {16, 0, 0, 0, cudaChannelFormatKindUnsigned};
  size_t sizes[2] = {4, 8}, start = 0;
  void* to[2];
  const void* from[2];
  cudaArray_t array;
  OK(cudaMalloc(&to[1], 12));
  to[0] = (char*)to[1] + 8, from[0] = text, from[1] = text + 4;
  memset(&how, 0, sizeof how);
  CHECK(cudaMemcpyBatchAsync(to, from, sizes, 2, &how, &start, 1, stream) == cudaErrorInvalidValue);
  how.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &how, &start, 1, stream));
  OK(cudaMemcpy(back, to[1], 12, cudaMemcpyDefault));
  CHECK(!strcmp(back, "efghijklabcd"));

  /* Two of the three 16-bit elements in each row. */
  OK(cudaMallocArray(&array, &pairs, 2, 2, 0));
  memset(&box, 0, sizeof box);
  box.src.type = cudaMemcpyOperandTypePointer, box.src.op.ptr.ptr = text,
  box.src.op.ptr.rowLength = 3;
  box.dst.type = cudaMemcpyOperandTypeArray, box.dst.op.array.array = array;
  box.extent.width = box.extent.height = 2, box.extent.depth = 1;
  box.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  OK(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
  OK(cudaMemcpy2DFromArray(back, 4, array, 0, 0, 4, 2, cudaMemcpyDeviceToHost));
  CHECK(!memcmp(back, "abcdghij", 8));
}

static void edges(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphNode_t nodes[2], from, to;
  cudaGraphEdgeData data;
  const cudaGraphNode_t* last;
  const cudaGraphEdgeData* last_edges;
  enum cudaStreamCaptureStatus status;
  size_t count = 1;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaStreamGetCaptureInfo(stream, &status, NULL, &graph, NULL, NULL, NULL));
  OK(cudaGraphAddEmptyNode(&nodes[0], graph, NULL, 0));
  OK(cudaGraphAddEmptyNode(&nodes[1], graph, NULL, 0));
  OK(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], NULL, 1));
  OK(cudaGraphGetEdges(graph, &from, &to, &data, &count));
  CHECK(count == 1 && from == nodes[0] && to == nodes[1] && data.type == 0);
  OK(cudaStreamUpdateCaptureDependencies(stream, &to, NULL, 1, cudaStreamSetCaptureDependencies));
  OK(cuStreamGetCaptureInfo(stream, (CUstreamCaptureStatus*)&status, NULL, NULL, &last,
                            (const CUgraphEdgeData**)&last_edges, &count));
  CHECK(count == 1 && last[0] == to && last_edges[0].type == 0);
  OK(cudaStreamEndCapture(stream, &graph));
}

/* One fill that spans two mappings, in a graph that is then updated. */
static void driver(void) {
  CUcontext context;
  CUdevice device = -1;
  CUmemAllocationProp kind;
  CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle;
  CUgraphNodeParams fill, copy;
  CUDA_GRAPH_INSTANTIATE_PARAMS how = {CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD, NULL, NULL, 0};
  CUDA_MEMCPY3D read;
  CUgraph graph;
  CUgraphNode filling, copying;
  CUgraphExec exec;
  CUdeviceptr start;
  size_t page, at;
  unsigned words[2];
  void* function;
  OK(cuCtxCreate(&context, NULL, 0, 0));
  CHECK(!cuCtxGetDevice_v2(&device, context) && device == 0);
  OK(cuGetProcAddress("cuCtxSynchronize", &function, CUDA_VERSION, 0, NULL));
  OK(((CUresult (*)(CUcontext))function)(context));

  memset(&kind, 0, sizeof kind);
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED, kind.location = access.location;
  OK(cuMemGetAllocationGranularity(&page, &kind, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  OK(cuMemAddressReserve(&start, (size_t)1 << 35, 0, 0, 0));
  for (at = 0; at < 2 * page; at += page) {
    OK(cuMemCreate(&handle, page, &kind, 0));
    OK(cuMemMap(start + at, page, 0, handle, 0));
    OK(cuMemRelease(handle));
    OK(cuMemSetAccess(start + at, page, &access, 1));
  }

  memset(&fill, 0, sizeof fill), memset(&copy, 0, sizeof copy);
  fill.type = CU_GRAPH_NODE_TYPE_MEMSET, fill.memset.dst = start + page - 4, fill.memset.value = 5;
  fill.memset.elementSize = 4, fill.memset.width = 2, fill.memset.height = 1;
  copy.type = CU_GRAPH_NODE_TYPE_MEMCPY, copy.memcpy.copyCtx = fill.memset.ctx = context;
  memset(&read, 0, sizeof read);
  read.srcMemoryType = CU_MEMORYTYPE_DEVICE, read.srcDevice = fill.memset.dst;
  read.dstMemoryType = CU_MEMORYTYPE_HOST, read.dstHost = words;
  read.WidthInBytes = 8, read.Height = read.Depth = 1;
  copy.memcpy.copyParams = read;
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddNode(&filling, graph, NULL, NULL, 0, &fill));
  OK(cuGraphAddNode(&copying, graph, &filling, NULL, 1, &copy));
  memset(&read, 0, sizeof read);
  OK(cuGraphMemcpyNodeGetParams(copying, &read));
  CHECK(read.srcDevice == fill.memset.dst && read.dstHost == words && read.WidthInBytes == 8);
  OK(cuGraphInstantiateWithParams(&exec, graph, &how));
  CHECK(!cuGraphLaunch(exec, NULL) && !cuCtxSynchronize() && words[0] == 5 && words[1] == 5);
  fill.memset.value = 6;
  OK(cuGraphExecNodeSetParams(exec, filling, &fill));
  CHECK(!cuGraphLaunch(exec, NULL) && !cuCtxSynchronize() && words[0] == 6 && words[1] == 6);
  OK(cuMemUnmap(start, 2 * page));
  OK(cuMemAddressFree(start, (size_t)1 << 35));
}

int main(void) {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  versions();
  properties();
  locations(stream);
  batches(stream);
  edges(stream);
  driver();
  if (!failures) puts("PASS");
  return failures != 0;
}
