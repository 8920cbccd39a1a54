// Under CUDA 13, the forms that CUDA 12 gave to calls of the runtime.
#pragma once

#include <type_traits>

#include "overloading.h"

namespace crosswave {

__host__ inline cudaMemLocation location_of(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

}  // namespace crosswave

// These are templates, so that a call which fits both forms, as with {}, is CUDA 13's.
template <class Device,
          class = typename std::enable_if<std::is_convertible<Device, int>::value>::type>
CW_OVERLOAD cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          Device device) {
  return ::cudaMemAdvise_v2(pointer, bytes, advice, crosswave::location_of(device));
}

template <class Device,
          class = typename std::enable_if<std::is_convertible<Device, int>::value>::type>
CW_OVERLOAD cudaMemPrefetchAsync(const void* pointer, size_t bytes, Device device,
                                 cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync_v2(pointer, bytes, crosswave::location_of(device), 0, stream);
}

CW_OVERLOAD cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             size_t count, cudaGraphNodeParams* parameters) {
  return ::cudaGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

CW_OVERLOAD cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}

CW_OVERLOAD cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

CW_OVERLOAD cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              size_t* count) {
  return ::cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}

CW_OVERLOAD cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         size_t* count) {
  return ::cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

CW_OVERLOAD cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           size_t* count) {
  return ::cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

template <class Count>
CW_OVERLOAD cudaStreamGetCaptureInfo(
    cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
    cudaGraph_t* graph, const cudaGraphNode_t** after, Count* count,
    typename std::enable_if<std::is_same<Count, size_t>::value>::type** = 0) {
  return ::cudaStreamGetCaptureInfo_v2(stream, status, id, graph, after, count);
}

CW_OVERLOAD cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                size_t count) {
  return ::cudaStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, 0);
}

// Four arguments are CUDA 12's only if the last is a flag by name. Else a 0 would stand for edges.
template <class Count, class = typename std::enable_if<std::is_integral<Count>::value>::type>
CW_OVERLOAD cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                Count count,
                                                cudaStreamUpdateCaptureDependenciesFlags flags) {
  return ::cudaStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, flags);
}
