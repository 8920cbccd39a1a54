// The calls that take a kernel.
#pragma once

#include "captures.h"
#include "child_launches.h"
#include "graph_memory.h"
#include "graph_pieces.h"
#include "modules.h"
#include "twins.h"

namespace cw_mends {

// CUDA's error for a launch that AMD's runtime has refused.
static inline hipError_t launch_error(hipError_t error, const void* kernel, dim3 grid, dim3 block) {
  constexpr double kMostThreads = 1024;
  const double threads = double(block.x) * block.y * block.z;
  hipFuncAttributes needs;
  if (error == hipErrorInvalidValue &&
      (!grid.x || !grid.y || !grid.z || !threads || threads > kMostThreads)) {
    return hipErrorInvalidConfiguration;
  }
  const bool passes_bounds = error == hipErrorLaunchFailure &&
                             !hipFuncGetAttributes(&needs, kernel) &&
                             threads > needs.maxThreadsPerBlock;
  return passes_bounds ? hipErrorLaunchOutOfResources : error;
}

static inline hipError_t mended_hipLaunchKernel(const void* function_address, dim3 numBlocks,
                                                dim3 dimBlocks, void** args,
                                                size_t sharedMemBytes = 0,
                                                hipStream_t stream = nullptr) {
  const void* kernel = function_address;
  if (hipError_t error = cw_sticky_error()) return error;
  if (hipError_t error = prepare(kernel)) return error;
  Fitted fit;
  if (hipError_t error = fit_launch(kernel, numBlocks, dimBlocks, sharedMemBytes, &fit))
    return error;
  const dim3 grid = numBlocks, block = fit.block;
  const hipError_t status = launch_family(kernel, stream, args, nullptr, [&](void** all, void**) {
    return fit.twin ? hipModuleLaunchKernel(fit.twin, grid.x, grid.y, grid.z, block.x, block.y,
                                            block.z, fit.shared_bytes, stream, all, nullptr)
                    : hipLaunchKernel(kernel, grid, block, all, fit.shared_bytes, stream);
  });
  return status ? launch_error(status, kernel, numBlocks, dimBlocks)
                : mark_if_captured(status, stream);
}

static inline hipError_t mended_hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX,
                                                      unsigned gridDimY, unsigned gridDimZ,
                                                      unsigned blockDimX, unsigned blockDimY,
                                                      unsigned blockDimZ, unsigned sharedMemBytes,
                                                      hipStream_t stream, void** kernelParams,
                                                      void** extra) {
  return launch_family(f, stream, kernelParams, extra, [&](void** all, void** packed) {
    const dim3 grid(gridDimX, gridDimY, gridDimZ), block(blockDimX, blockDimY, blockDimZ);
    return mark_if_captured(launch_function(f, grid, block, sharedMemBytes, stream, all, packed),
                            stream);
  });
}

// ROCm 6.3 would run it at once. It becomes a marked node, which graph_pieces.h launches.
static inline hipError_t capture_cooperative(const void* kernel, dim3 grid, dim3 block,
                                             void** arguments, unsigned shared_bytes,
                                             hipStream_t stream) {
  hipStreamCaptureStatus capture;
  hipGraph_t graph;
  hipGraphNode_t node;
  const hipGraphNode_t* after;
  size_t count;
  if (hipError_t error = hipStreamGetCaptureInfo_v2(stream, &capture, 0, &graph, &after, &count))
    return error;
  if (capture != hipStreamCaptureStatusActive) return hipErrorStreamCaptureInvalidated;
  hipKernelNodeParams launch = {};
  launch.func = const_cast<void*>(kernel);
  launch.gridDim = grid;
  launch.blockDim = block;
  launch.sharedMemBytes = shared_bytes;
  launch.kernelParams = arguments;
  hipError_t status = hipGraphAddKernelNode(&node, graph, after, count, &launch);
  if (!status) status = set_mark(node, 1);
  if (!status) status = mark_device(node, stream);
  if (status) return status;
  return hipStreamUpdateCaptureDependencies(stream, &node, 1, hipStreamSetCaptureDependencies);
}

static inline hipError_t launch_cooperative(hipFunction_t f, dim3 grid, dim3 block,
                                            void** arguments, unsigned shared_bytes,
                                            hipStream_t stream) {
  if (capture_status(stream)) {
    return capture_cooperative(f, grid, block, arguments, shared_bytes, stream);
  }
  return hipModuleLaunchCooperativeKernel(f, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                          shared_bytes, stream, arguments);
}

// A cooperative grid is never huge, so these give `fit_launch` one block.
static inline hipError_t mended_hipLaunchCooperativeKernel(const void* f, dim3 gridDim,
                                                           dim3 blockDim, void** kernelParams,
                                                           unsigned sharedMemBytes,
                                                           hipStream_t stream) {
  if (hipError_t error = cw_sticky_error()) return error;
  if (hipError_t error = prepare(f)) return error;
  Fitted fit;
  if (hipError_t error = fit_launch(f, 1, blockDim, sharedMemBytes, &fit)) return error;
  const unsigned shared = fit.shared_bytes;
  const auto launch = [&](void** all, void**) {
    if (fit.twin) return launch_cooperative(fit.twin, gridDim, blockDim, all, shared, stream);
    return capture_status(stream)
               ? capture_cooperative(f, gridDim, blockDim, all, shared, stream)
               : hipLaunchCooperativeKernel(f, gridDim, blockDim, all, shared, stream);
  };
  const hipError_t status = launch_family(f, stream, kernelParams, nullptr, launch);
  return status ? launch_error(status, f, gridDim, blockDim) : status;
}

static inline hipError_t mended_hipModuleLaunchCooperativeKernel(
    hipFunction_t f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,
    unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, hipStream_t stream,
    void** kernelParams) {
  if (hipError_t error = cw_sticky_error()) return error;
  Fitted fit;
  const dim3 grid(gridDimX, gridDimY, gridDimZ), block(blockDimX, blockDimY, blockDimZ);
  if (hipError_t error = fit_launch(f, 1, block, sharedMemBytes, &fit)) return error;
  return launch_family(f, stream, kernelParams, nullptr, [&](void** all, void**) {
    return launch_cooperative(fit.twin ? fit.twin : f, grid, block, all, fit.shared_bytes, stream);
  });
}

static inline hipError_t mended_hipLaunchCooperativeKernelMultiDevice(
    hipLaunchParams* launchParamsList, int numDevices, unsigned flags) {
  for (int index = 0; launchParamsList && index < numDevices; index++) {
    const hipLaunchParams& launch = launchParamsList[index];
    const int device = hipGetStreamDeviceId(launch.stream);
    if (device < 0) break;
    const auto check = [&] {
      if (hipError_t error = prepare(launch.func)) return error;
      return refuse_if_parent(launch.func, "a launch on several devices");
    };
    if (hipError_t error = on_device(device, check)) return error;
  }
  return hipLaunchCooperativeKernelMultiDevice(launchParamsList, numDevices, flags);
}

// Calls `use` with the parameters that HIP is to have for a kernel's node.
template <class Use>
static hipError_t with_node_mended(const hipKernelNodeParams* given, Use use) {
  if (!given) return use(nullptr);
  hipKernelNodeParams p = *given;
  Fitted fit;
  const auto fitted = [&](auto kernel) {
    return fit_launch(kernel, p.gridDim, p.blockDim, p.sharedMemBytes, &fit);
  };
  if (hipError_t error = prepare(p.func)) return error;
  if (hipError_t error = refuse_if_parent(p.func, "a graph")) return error;
  const bool is_function = origin_of(p.func).function;
  if (hipError_t error = is_function ? fitted(hipFunction_t(p.func)) : fitted(p.func)) return error;
  if (fit.twin) p.func = fit.twin;
  p.blockDim = fit.block;
  p.sharedMemBytes = fit.shared_bytes;
  return use(&p);
}

static inline hipError_t mended_hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                                      const hipGraphNode_t* after, size_t count,
                                                      const hipKernelNodeParams* given) {
  return with_node_mended(given, [&](const hipKernelNodeParams* p) {
    const hipError_t status = hipGraphAddKernelNode(node, graph, after, count, p);
    return status ? status : mark_device(*node, nullptr);
  });
}

static inline bool is_kernel_node(const hipGraphNodeParams* p) {
  return p && p->type == hipGraphNodeTypeKernel;
}

static inline hipError_t mended_hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph,
                                                const hipGraphNode_t* after, size_t count,
                                                hipGraphNodeParams* p) {
  if (p && p->type == hipGraphNodeTypeMemAlloc) {
    return mended_hipGraphAddMemAllocNode(node, graph, after, count, &p->alloc);
  }
  if (p && p->type == hipGraphNodeTypeMemFree) {
    return mended_hipGraphAddMemFreeNode(node, graph, after, count, p->free.dptr);
  }
  return is_kernel_node(p) ? mended_hipGraphAddKernelNode(node, graph, after, count, &p->kernel)
                           : hipGraphAddNode(node, graph, after, count, p);
}

static inline hipError_t mended_hipGraphKernelNodeSetParams(hipGraphNode_t node,
                                                            const hipKernelNodeParams* given) {
  return with_node_mended(
      given, [&](const hipKernelNodeParams* p) { return hipGraphKernelNodeSetParams(node, p); });
}

// These only need HIP to have heard of the kernel.
#define CW_PREPARED(name, kernel, parameters, ...)        \
  static inline hipError_t mended_##name parameters {     \
    if (hipError_t error = prepare(kernel)) return error; \
    return name(__VA_ARGS__);                             \
  }
// clang-format off
CW_PREPARED(hipFuncSetCacheConfig, func, (const void* func, hipFuncCache_t config), func, config)
CW_PREPARED(hipFuncSetSharedMemConfig, func, (const void* func, hipSharedMemConfig config),
            func, config)
// clang-format on
#undef CW_PREPARED

}  // namespace cw_mends
