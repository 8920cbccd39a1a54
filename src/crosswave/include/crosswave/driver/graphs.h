/* The driver API's graphs, which are those of the runtime API. */
#ifndef CROSSWAVE_DRIVER_GRAPHS_H
#define CROSSWAVE_DRIVER_GRAPHS_H

#include "copies.h"

typedef struct CUDA_KERNEL_NODE_PARAMS {
  CUfunction func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void** kernelParams;
  void** extra;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct CUDA_MEMSET_NODE_PARAMS {
  CUdeviceptr dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;

/* HIP takes a module's function where it takes a kernel's address. */
CW_HOST hipKernelNodeParams* cw_lower_kernel_node(hipKernelNodeParams* to,
                                                  const CUDA_KERNEL_NODE_PARAMS* from) {
  if (!from) return NULL;
  to->func = (void*)from->func;
  to->gridDim.x = from->gridDimX, to->gridDim.y = from->gridDimY, to->gridDim.z = from->gridDimZ;
  to->blockDim.x = from->blockDimX, to->blockDim.y = from->blockDimY;
  to->blockDim.z = from->blockDimZ;
  to->sharedMemBytes = from->sharedMemBytes;
  to->kernelParams = from->kernelParams;
  to->extra = from->extra;
  return to;
}

CW_HOST hipMemsetParams* cw_lower_fill_node(hipMemsetParams* to,
                                            const CUDA_MEMSET_NODE_PARAMS* from) {
  if (!from) return NULL;
  to->dst = (void*)from->dst;
  to->pitch = from->pitch;
  to->value = from->value;
  to->elementSize = from->elementSize;
  to->width = from->width;
  to->height = from->height;
  return to;
}

#define CW_NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count
#define CW_NO_CONTEXT
#define CW_UNUSED_CONTEXT , CUcontext context __attribute__((unused))
#define CW_NODE_CALLS(Kind, Theirs, Hip, lower, CONTEXT)                                      \
  CW_HOST CUresult cuGraphAdd##Kind##Node(CW_NEW_NODE, const Theirs* p CONTEXT) {             \
    Hip lowered;                                                                              \
    return cw_result(hipGraphAdd##Kind##Node(node, graph, after, count, lower(&lowered, p))); \
  }                                                                                           \
  CW_HOST CUresult cuGraph##Kind##NodeSetParams(CUgraphNode node, const Theirs* p) {          \
    Hip lowered;                                                                              \
    return cw_result(hipGraph##Kind##NodeSetParams(node, lower(&lowered, p)));                \
  }                                                                                           \
  CW_HOST CUresult cuGraphExec##Kind##NodeSetParams(CUgraphExec exec, CUgraphNode node,       \
                                                    const Theirs* p CONTEXT) {                \
    Hip lowered;                                                                              \
    return cw_result(hipGraphExec##Kind##NodeSetParams(exec, node, lower(&lowered, p)));      \
  }
CW_NODE_CALLS(Kernel, CUDA_KERNEL_NODE_PARAMS, hipKernelNodeParams, cw_lower_kernel_node,
              CW_NO_CONTEXT)
CW_NODE_CALLS(Memcpy, CUDA_MEMCPY3D, hipMemcpy3DParms, cw_lower_3d, CW_UNUSED_CONTEXT)
CW_NODE_CALLS(Memset, CUDA_MEMSET_NODE_PARAMS, hipMemsetParams, cw_lower_fill_node,
              CW_UNUSED_CONTEXT)

CW_CALL(cuGraphAddEmptyNode(CW_NEW_NODE), hipGraphAddEmptyNode(node, graph, after, count))
CW_CALL(cuGraphAddHostNode(CW_NEW_NODE, const CUDA_HOST_NODE_PARAMS* p),
        hipGraphAddHostNode(node, graph, after, count, p))
CW_CALL(cuGraphAddChildGraphNode(CW_NEW_NODE, CUgraph child),
        hipGraphAddChildGraphNode(node, graph, after, count, child))
CW_CALL(cuGraphAddEventRecordNode(CW_NEW_NODE, CUevent event),
        hipGraphAddEventRecordNode(node, graph, after, count, event))
CW_CALL(cuGraphAddEventWaitNode(CW_NEW_NODE, CUevent event),
        hipGraphAddEventWaitNode(node, graph, after, count, event))

#undef CW_NODE_CALLS
#undef CW_UNUSED_CONTEXT
#undef CW_NO_CONTEXT
#undef CW_NEW_NODE

CW_CALL(cuGraphCreate(CUgraph* graph, unsigned flags), hipGraphCreate(graph, flags))
CW_CALL(cuGraphDestroy(CUgraph graph), hipGraphDestroy(graph))
CW_CALL(cuGraphClone(CUgraph* copy, CUgraph graph), hipGraphClone(copy, graph))
CW_CALL(cuGraphDestroyNode(CUgraphNode node), hipGraphDestroyNode(node))
CW_CALL(cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count),
        hipGraphGetNodes(graph, nodes, count))
CW_CALL(cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count),
        hipGraphGetRootNodes(graph, nodes, count))
CW_CALL(cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count),
        hipGraphGetEdges(graph, from, to, count))
CW_CALL(cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type),
        hipGraphNodeGetType(node, type))
CW_CALL(cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                               size_t count),
        hipGraphAddDependencies(graph, from, to, count))
CW_CALL(cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                  size_t count),
        hipGraphRemoveDependencies(graph, from, to, count))
CW_CALL(cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned flags),
        hipGraphDebugDotPrint(graph, path, flags))

CW_CALL(cuGraphInstantiate(CUgraphExec* exec, CUgraph graph, CUgraphNode* failed, char* log,
                           size_t room),
        hipGraphInstantiate(exec, graph, failed, log, room))
CW_CALL(cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long flags),
        cwGraphInstantiateWithFlags(exec, graph, flags))
#ifdef __cplusplus
extern "C++" { /* CUDA 12's form. */
CW_CALL(cuGraphInstantiate(CUgraphExec* exec, CUgraph graph, unsigned long long flags),
        cwGraphInstantiateWithFlags(exec, graph, flags))
}
#endif
CW_CALL(cuGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphNode* failed,
                          CUgraphExecUpdateResult* result),
        hipGraphExecUpdate(exec, graph, failed, result))
CW_CALL(cuGraphExecDestroy(CUgraphExec exec), hipGraphExecDestroy(exec))
CW_CALL(cuGraphUpload(CUgraphExec exec, CUstream stream), hipGraphUpload(exec, cw_stream(stream)))
CW_CALL(cuGraphLaunch(CUgraphExec exec, CUstream stream), hipGraphLaunch(exec, cw_stream(stream)))

CW_CALL(cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode),
        hipStreamBeginCapture(cw_stream(stream), mode))
CW_CALL(cuStreamEndCapture(CUstream stream, CUgraph* graph),
        hipStreamEndCapture(cw_stream(stream), graph))
CW_CALL(cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status),
        hipStreamIsCapturing(cw_stream(stream), status))
CW_CALL(cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode),
        hipThreadExchangeStreamCaptureMode(mode))

#endif
