// The graph calls that changed with CUDA 12, and those whose structs lead to others.

namespace nv {

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  hipGraphExecUpdateResult outcome = hipGraphExecUpdateError;
  if (!info) return invalid();
  *info = {};
  const hipError_t status = hipGraphExecUpdate((hipGraphExec_t)exec, (hipGraph_t)graph,
                                               (hipGraphNode_t*)&info->errorNode, &outcome);
  if (auto error = convert(outcome, info->result)) return error;
  return result(status);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  if (!parameters) return invalid();
  const auto upload = parameters->flags & cudaGraphInstantiateFlagUpload;
  cudaError_t status = cudaGraphInstantiateWithFlags(exec, graph, parameters->flags ^ upload);
  if (status == cudaSuccess && upload) status = cudaGraphUpload(*exec, parameters->uploadStream);
  parameters->errNode_out = nullptr;
  parameters->result_out = status ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
  return status;
}

CW_API cudaError_t cudaGraphInstantiateWithParams_ptsz(cudaGraphExec_t* exec, cudaGraph_t graph,
                                                       cudaGraphInstantiateParams* parameters) {
  if (!parameters) return invalid();
  const cudaStream_t given = parameters->uploadStream;
  parameters->uploadStream = or_per_thread(given);
  const cudaError_t status = cudaGraphInstantiateWithParams(exec, graph, parameters);
  parameters->uploadStream = given;
  return status;
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* p) {
  if (!p || (p->accessDescCount && !p->accessDescs)) return invalid();
  const Array<hipMemAccessDesc> access(p->accessDescCount);
  if (!access.data) return result(cudaErrorMemoryAllocation);
  hipMemAllocNodeParams hips = {{}, access.data, access.length, p->bytesize, nullptr};
  if (auto error = convert(p->poolProps, hips.poolProps)) return error;
  for (size_t at = 0; at < access.length; at++) {
    if (auto error = convert(p->accessDescs[at], access.data[at])) return error;
  }
  const hipError_t status = hipGraphAddMemAllocNode((hipGraphNode_t*)node, (hipGraph_t)graph,
                                                    (const hipGraphNode_t*)after, count, &hips);
  p->dptr = hips.dptr;
  return result(status);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* p) {
  // The array is the node's own, and lives as long, so it must serve as it is.
  static_assert(sizeof(cudaMemAccessDesc) == sizeof(hipMemAccessDesc) &&
                +cudaMemLocationTypeDevice == +hipMemLocationTypeDevice &&
                +cudaMemAccessFlagsProtRead == +hipMemAccessFlagsProtRead &&
                +cudaMemAccessFlagsProtReadWrite == +hipMemAccessFlagsProtReadWrite);
  hipMemAllocNodeParams hips;
  if (!p) return invalid();
  if (auto error = result(hipGraphMemAllocNodeGetParams((hipGraphNode_t)node, &hips))) return error;
  *p = {{},
        (const cudaMemAccessDesc*)hips.accessDescs,
        hips.accessDescCount,
        hips.bytesize,
        hips.dptr};
  return convert(hips.poolProps, p->poolProps);
}

// Each V2 struct in cudaGraphNodeParams has the fields of the one that the older calls take.
template <class T>
static untyped older(const T& parameters) {
  return untyped((void*)&parameters);
}

static Status refuse_node(const char* call, const cudaGraphNodeParams* p) {
  if (!p || p->type != cudaGraphNodeTypeConditional) return invalid();
  return unsupported(call, "changing a conditional node", "change the nodes in its bodies");
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned initial, unsigned flags) {
  return result(cw_mends::create_condition(handle, (hipGraph_t)graph, initial, flags));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  hipGraphNodeType hips;
  if (!type) return invalid();
  if (auto error = result(hipGraphNodeGetType((hipGraphNode_t)node, &hips))) return error;
  if (!cw_mends::condition_number((hipGraphNode_t)node)) return convert(hips, *type);
  return *type = cudaGraphNodeTypeConditional, cudaSuccess;
}

// clang-format off
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count, cudaGraphNodeParams* p) {
  switch (p ? (int)p->type : -1) {
    case cudaGraphNodeTypeKernel: return cudaGraphAddKernelNode(node, graph, after, count, older(p->kernel));
    case cudaGraphNodeTypeMemcpy: return cudaGraphAddMemcpyNode(node, graph, after, count, &p->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return cudaGraphAddMemsetNode(node, graph, after, count, older(p->memset));
    case cudaGraphNodeTypeHost: return cudaGraphAddHostNode(node, graph, after, count, older(p->host));
    case cudaGraphNodeTypeEmpty: return cudaGraphAddEmptyNode(node, graph, after, count);
    case cudaGraphNodeTypeWaitEvent: return cudaGraphAddEventWaitNode(node, graph, after, count, p->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return cudaGraphAddEventRecordNode(node, graph, after, count, p->eventRecord.event);
    case cudaGraphNodeTypeExtSemaphoreSignal: return cudaGraphAddExternalSemaphoresSignalNode(node, graph, after, count, older(p->extSemSignal));
    case cudaGraphNodeTypeExtSemaphoreWait: return cudaGraphAddExternalSemaphoresWaitNode(node, graph, after, count, older(p->extSemWait));
    case cudaGraphNodeTypeMemAlloc: return cudaGraphAddMemAllocNode(node, graph, after, count, older(p->alloc));
    case cudaGraphNodeTypeMemFree: return cudaGraphAddMemFreeNode(node, graph, after, count, p->free.dptr);
    case cudaGraphNodeTypeGraph:
      if (p->graph.ownership) return unsupported("cudaGraphAddNode", "moving a child graph", "have it cloned");
      return cudaGraphAddChildGraphNode(node, graph, after, count, p->graph.graph);
    case cudaGraphNodeTypeConditional:
      return result(cw_mends::add_conditional_node((hipGraphNode_t*)node, (hipGraph_t)graph, (const hipGraphNode_t*)after, count, p->conditional));
    default: return invalid();
  }
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* p) {
  switch (p ? (int)p->type : -1) {
    case cudaGraphNodeTypeKernel: return cudaGraphKernelNodeSetParams(node, older(p->kernel));
    case cudaGraphNodeTypeMemcpy: return cudaGraphMemcpyNodeSetParams(node, &p->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return cudaGraphMemsetNodeSetParams(node, older(p->memset));
    case cudaGraphNodeTypeHost: return cudaGraphHostNodeSetParams(node, older(p->host));
    case cudaGraphNodeTypeWaitEvent: return cudaGraphEventWaitNodeSetEvent(node, p->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return cudaGraphEventRecordNodeSetEvent(node, p->eventRecord.event);
    case cudaGraphNodeTypeGraph: return unsupported("cudaGraphNodeSetParams", "replacing a child graph", "destroy the node and add another");
    default: return refuse_node("cudaGraphNodeSetParams", p);
  }
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraphNodeParams* p) {
  switch (p ? (int)p->type : -1) {
    case cudaGraphNodeTypeKernel: return cudaGraphExecKernelNodeSetParams(exec, node, older(p->kernel));
    case cudaGraphNodeTypeMemcpy: return cudaGraphExecMemcpyNodeSetParams(exec, node, &p->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return cudaGraphExecMemsetNodeSetParams(exec, node, older(p->memset));
    case cudaGraphNodeTypeHost: return cudaGraphExecHostNodeSetParams(exec, node, older(p->host));
    case cudaGraphNodeTypeWaitEvent: return cudaGraphExecEventWaitNodeSetEvent(exec, node, p->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return cudaGraphExecEventRecordNodeSetEvent(exec, node, p->eventRecord.event);
    case cudaGraphNodeTypeGraph: return cudaGraphExecChildGraphNodeSetParams(exec, node, p->graph.graph);
    default: return refuse_node("cudaGraphExecNodeSetParams", p);
  }
}
// clang-format on

}  // namespace nv
