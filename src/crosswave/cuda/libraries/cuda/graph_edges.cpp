// The graph calls that take data for each edge. Such data only lets a node start early, so a plain
// edge serves in its place, and is what the getters report.
namespace nv {

static CUresult with_plain_edges(CUresult outcome, CUgraphEdgeData* edges, const size_t* count) {
  if (!outcome && edges) memset(edges, 0, *count * sizeof *edges);
  return outcome;
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData*, size_t count) {
  return cuGraphAddDependencies(graph, from, to, count);
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData*, size_t count) {
  return cuGraphRemoveDependencies(graph, from, to, count);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* edges, size_t* count) {
  if (edges && !from) return invalid();
  return with_plain_edges(cuGraphGetEdges(graph, from, to, count), edges, count);
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                       size_t* count) {
  if (edges && !nodes) return invalid();
  return with_plain_edges(cuGraphNodeGetDependencies(node, nodes, count), edges, count);
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* nodes,
                                         CUgraphEdgeData* edges, size_t* count) {
  if (edges && !nodes) return invalid();
  return with_plain_edges(cuGraphNodeGetDependentNodes(node, nodes, count), edges, count);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream, CUgraphNode* after,
                                              const CUgraphEdgeData*, size_t count,
                                              unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, after, count, flags);
}

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                           const CUgraphEdgeData*, size_t count, CUgraphNodeParams* parameters) {
  return cuGraphAddNode(node, graph, after, count, parameters);
}

CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** after,
                                   const CUgraphEdgeData** edges, size_t* count) {
  if (edges && !after) return invalid();
  size_t own_count = 0;
  if (!count) count = &own_count;
  if (auto error = cuStreamGetCaptureInfo_v2(stream, status, id, graph, after, count)) return error;
  if (!edges || *status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return CUDA_SUCCESS;
  *edges = lasting_zeros<CUgraphEdgeData>(*count);
  return *edges ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* after,
                                     const CUgraphEdgeData*, size_t count,
                                     CUstreamCaptureMode mode) {
  hipStreamCaptureMode hip_mode;
  if (auto error = convert(mode, hip_mode)) return error;
  return result(hipStreamBeginCaptureToGraph(hip_stream(stream), hip_handle(graph),
                                             bits<const hipGraphNode_t*>(after), nullptr, count,
                                             hip_mode));
}

}  // namespace nv
