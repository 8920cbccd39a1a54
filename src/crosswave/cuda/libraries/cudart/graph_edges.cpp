// The graph calls that take data for each edge. An edge with a port or a type lets its second node
// start early, so a plain edge serves for it too, and is what the getters report.

namespace nv {

static Status plain_edges(Status status, cudaGraphEdgeData* edges, const size_t* count) {
  if (status == cudaSuccess && edges) memset(edges, 0, *count * sizeof *edges);
  return status;
}

cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                        size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}

cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                           const cudaGraphNode_t* to, const cudaGraphEdgeData*,
                                           size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, count);
}

cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t* node, cudaGraph_t graph,
                                const cudaGraphNode_t* after, const cudaGraphEdgeData*,
                                size_t count, cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, after, count, parameters);
}

cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t stream, cudaGraphNode_t* after,
                                                   const cudaGraphEdgeData*, size_t count,
                                                   unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, after, count, flags);
}

cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** after,
                                        const cudaGraphEdgeData** edges, size_t* count) {
  if (edges && !after) return invalid();
  size_t own_count = 0;
  if (!count) count = &own_count;
  if (auto error = cudaStreamGetCaptureInfo_v2(stream, status, id, graph, after, count))
    return error;
  if (!edges || *status != cudaStreamCaptureStatusActive) return cudaSuccess;
  *edges = lasting_zeros<cudaGraphEdgeData>(*count);
  return *edges ? cudaSuccess : result(cudaErrorMemoryAllocation);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after, const cudaGraphEdgeData*,
                                          size_t count, cudaStreamCaptureMode mode) {
  hipStreamCaptureMode hips;
  if (auto error = convert(mode, hips)) return error;
  return result(hipStreamBeginCaptureToGraph(hip_stream(stream), (hipGraph_t)graph,
                                             (const hipGraphNode_t*)after, nullptr, count, hips));
}

cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                 cudaGraphEdgeData* edges, size_t* count) {
  if (edges && !from) return invalid();
  return plain_edges(cudaGraphGetEdges(graph, from, to, count), edges, count);
}

cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                            cudaGraphEdgeData* edges, size_t* count) {
  if (edges && !nodes) return invalid();
  return plain_edges(cudaGraphNodeGetDependencies(node, nodes, count), edges, count);
}

cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                              cudaGraphEdgeData* edges, size_t* count) {
  if (edges && !nodes) return invalid();
  return plain_edges(cudaGraphNodeGetDependentNodes(node, nodes, count), edges, count);
}

}  // namespace nv
