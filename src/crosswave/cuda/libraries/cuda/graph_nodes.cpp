// The graph calls that take any kind of node, and the attributes of nodes and streams.
namespace nv {

// Each struct in CUgraphNodeParams starts with the fields of the one that the older calls take.
template <class T>
static untyped older(const T& parameters) {
  return untyped((void*)&parameters);
}

static CUresult refuse_node(const char* call, const CUgraphNodeParams* p) {
  switch (p ? int(p->type) : -1) {
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return unsupported(call, "changing a conditional node", "change the nodes in its bodies");
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return unsupported(call, "a node that signals or waits",
                         "do that in the stream, between launches of graphs");
    default:
      return invalid();
  }
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext context, unsigned initial, unsigned flags) {
  if (auto error = check_context(context_of(context))) return error;
  return on_device(context_of(context)->device, [&] {
    return cw_mends::create_condition(handle, hip_handle(graph), initial, flags);
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  hipGraphNodeType hips;
  if (!type) return invalid();
  if (auto error = result(hipGraphNodeGetType(hip_handle(node), &hips))) return error;
  if (!cw_mends::condition_number(hip_handle(node))) return convert(hips, *type);
  return give(type, CU_GRAPH_NODE_TYPE_CONDITIONAL);
}

// clang-format off
CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, CUgraphNodeParams* p) {
  switch (p ? int(p->type) : -1) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return cuGraphAddKernelNode_v2(node, graph, after, count, older(p->kernel));
    case CU_GRAPH_NODE_TYPE_MEMCPY: return cuGraphAddMemcpyNode(node, graph, after, count, &p->memcpy.copyParams, nullptr);
    case CU_GRAPH_NODE_TYPE_MEMSET: return cuGraphAddMemsetNode(node, graph, after, count, older(p->memset), nullptr);
    case CU_GRAPH_NODE_TYPE_HOST: return cuGraphAddHostNode(node, graph, after, count, older(p->host));
    case CU_GRAPH_NODE_TYPE_EMPTY: return cuGraphAddEmptyNode(node, graph, after, count);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return cuGraphAddEventWaitNode(node, graph, after, count, p->eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return cuGraphAddEventRecordNode(node, graph, after, count, p->eventRecord.event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return cuGraphAddMemAllocNode(node, graph, after, count, older(p->alloc));
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return cuGraphAddMemFreeNode(node, graph, after, count, p->free.dptr);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      if (p->graph.ownership) return unsupported("cuGraphAddNode", "moving a child graph", "have it cloned");
      return cuGraphAddChildGraphNode(node, graph, after, count, p->graph.graph);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return result(cw_mends::add_conditional_node((hipGraphNode_t*)node, hip_handle(graph), (const hipGraphNode_t*)after, count, p->conditional));
    default: return refuse_node("cuGraphAddNode", p);
  }
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* p) {
  switch (p ? int(p->type) : -1) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return cuGraphKernelNodeSetParams_v2(node, older(p->kernel));
    case CU_GRAPH_NODE_TYPE_MEMCPY: return cuGraphMemcpyNodeSetParams(node, &p->memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET: return cuGraphMemsetNodeSetParams(node, older(p->memset));
    case CU_GRAPH_NODE_TYPE_HOST: return cuGraphHostNodeSetParams(node, older(p->host));
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return cuGraphEventWaitNodeSetEvent(node, p->eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return cuGraphEventRecordNodeSetEvent(node, p->eventRecord.event);
    case CU_GRAPH_NODE_TYPE_GRAPH: return unsupported("cuGraphNodeSetParams", "replacing a child graph", "destroy the node and add another");
    default: return refuse_node("cuGraphNodeSetParams", p);
  }
}

CUresult cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraphNodeParams* p) {
  switch (p ? int(p->type) : -1) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return cuGraphExecKernelNodeSetParams_v2(exec, node, older(p->kernel));
    case CU_GRAPH_NODE_TYPE_MEMCPY: return cuGraphExecMemcpyNodeSetParams(exec, node, &p->memcpy.copyParams, nullptr);
    case CU_GRAPH_NODE_TYPE_MEMSET: return cuGraphExecMemsetNodeSetParams(exec, node, older(p->memset), nullptr);
    case CU_GRAPH_NODE_TYPE_HOST: return cuGraphExecHostNodeSetParams(exec, node, older(p->host));
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return cuGraphExecEventWaitNodeSetEvent(exec, node, p->eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return cuGraphExecEventRecordNodeSetEvent(exec, node, p->eventRecord.event);
    case CU_GRAPH_NODE_TYPE_GRAPH: return cuGraphExecChildGraphNodeSetParams(exec, node, p->graph.graph);
    default: return refuse_node("cuGraphExecNodeSetParams", p);
  }
}
// clang-format on

// A copy that names an array reads back as one between pointers.
CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  hipMemcpy3DParms hip;
  if (!copy) return invalid();
  if (auto error = result(hipGraphMemcpyNodeGetParams(hip_handle(node), &hip))) return error;
  *copy = {};
#define CW_SIDE(side)                                                                        \
  copy->side##XInBytes = hip.side##Pos.x, copy->side##Y = hip.side##Pos.y,                   \
  copy->side##Z = hip.side##Pos.z;                                                           \
  copy->side##MemoryType = CU_MEMORYTYPE_UNIFIED;                                            \
  copy->side##Host = hip.side##Ptr.ptr, copy->side##Device = CUdeviceptr(hip.side##Ptr.ptr); \
  copy->side##Pitch = hip.side##Ptr.pitch, copy->side##Height = hip.side##Ptr.ysize
  CW_SIDE(src);
  CW_SIDE(dst);
#undef CW_SIDE
  copy->WidthInBytes = hip.extent.width;
  copy->Height = hip.extent.height;
  copy->Depth = hip.extent.depth;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* exec, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* p) {
  if (!p) return invalid();
  const auto upload = p->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
  CUresult outcome = cuGraphInstantiateWithFlags(exec, graph, p->flags ^ upload);
  if (!outcome && upload) outcome = cuGraphUpload(*exec, p->hUploadStream);
  p->hErrNode_out = nullptr;
  p->result_out = outcome ? CUDA_GRAPH_INSTANTIATE_ERROR : CUDA_GRAPH_INSTANTIATE_SUCCESS;
  return outcome;
}

CW_API CUresult cuGraphInstantiateWithParams_ptsz(CUgraphExec* exec, CUgraph graph,
                                                  CUDA_GRAPH_INSTANTIATE_PARAMS* p) {
  if (!p) return invalid();
  const CUstream given = p->hUploadStream;
  p->hUploadStream = or_per_thread(given);
  const CUresult outcome = cuGraphInstantiateWithParams(exec, graph, p);
  p->hUploadStream = given;
  return outcome;
}

// Ours have the numbers and the layout of the runtime API's, which are the driver's too.
static_assert(sizeof(CUlaunchAttributeValue) == sizeof(cwLaunchAttributeValue));
static_assert(+CU_LAUNCH_ATTRIBUTE_PRIORITY == +cwLaunchAttributePriority);

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID id,
                                       CUkernelNodeAttrValue* value) {
  return result(
      cwGraphKernelNodeGetAttribute(hip_handle(node), cwLaunchAttributeID(id), untyped(value)));
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID id,
                                       const CUkernelNodeAttrValue* value) {
  return result(cwGraphKernelNodeSetAttribute(hip_handle(node), cwLaunchAttributeID(id),
                                              untyped((void*)value)));
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return result(cwGraphKernelNodeCopyAttributes(hip_handle(to), hip_handle(from)));
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID id, CUstreamAttrValue* value) {
  if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY && value)
    return cuStreamGetPriority(stream, &value->priority);
  return result(cwStreamGetAttribute(hip_stream(stream), cwLaunchAttributeID(id), untyped(value)));
}

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID id, const CUstreamAttrValue* value) {
  return result(
      cwStreamSetAttribute(hip_stream(stream), cwLaunchAttributeID(id), untyped((void*)value)));
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return result(cwStreamCopyAttributes(hip_stream(to), hip_stream(from)));
}

}  // namespace nv
