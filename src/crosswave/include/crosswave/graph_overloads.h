// The C++ forms of the graph calls: those that take a variable or an object, and CUDA 12's.
#ifndef CROSSWAVE_GRAPH_OVERLOADS_H
#define CROSSWAVE_GRAPH_OVERLOADS_H

#include "graphs.h"

CW_HOST hipError_t cwGraphInstantiate(hipGraphExec_t* exec, hipGraph_t graph,
                                      unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(exec, graph, flags);
}

CW_HOST hipError_t cwGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph,
                                     cwGraphExecUpdateResultInfo* info) {
  if (!info) return cw_invalid();
  *info = cwGraphExecUpdateResultInfo();
  return hipGraphExecUpdate(exec, graph, &info->errorNode, &info->result);
}

CW_HOST hipError_t cwStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                          unsigned long long* id, hipGraph_t* graph,
                                          const hipGraphNode_t** after = 0, size_t* count = 0) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, graph, after, count);
}

#define CW_SYMBOL_CALLS(Direction, To, to_address, From, from_address)                             \
  template <class T>                                                                               \
  CW_HOST hipError_t cwGraphAddMemcpyNode##Direction(                                              \
      hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count, To to,    \
      From from, size_t bytes, size_t offset, hipMemcpyKind kind) {                                \
    return hipGraphAddMemcpyNode##Direction(node, graph, after, count, to_address, from_address,   \
                                            bytes, offset, kind);                                  \
  }                                                                                                \
  template <class T>                                                                               \
  CW_HOST hipError_t cwGraphMemcpyNodeSetParams##Direction(                                        \
      hipGraphNode_t node, To to, From from, size_t bytes, size_t offset, hipMemcpyKind kind) {    \
    return hipGraphMemcpyNodeSetParams##Direction(node, to_address, from_address, bytes, offset,   \
                                                  kind);                                           \
  }                                                                                                \
  template <class T>                                                                               \
  CW_HOST hipError_t cwGraphExecMemcpyNodeSetParams##Direction(                                    \
      hipGraphExec_t exec, hipGraphNode_t node, To to, From from, size_t bytes, size_t offset,     \
      hipMemcpyKind kind) {                                                                        \
    return hipGraphExecMemcpyNodeSetParams##Direction(exec, node, to_address, from_address, bytes, \
                                                      offset, kind);                               \
  }
CW_SYMBOL_CALLS(ToSymbol, const T&, (const void*)&to, const void*, from)
CW_SYMBOL_CALLS(FromSymbol, void*, to, const T&, (const void*)&from)
#undef CW_SYMBOL_CALLS

template <class T>
CW_HOST hipError_t cwUserObjectCreate(hipUserObject_t* object, T* owned, unsigned count,
                                      unsigned flags) {
  struct Owner {
    static void destroy(void* data) { delete static_cast<T*>(data); }
  };
  return hipUserObjectCreate(object, owned, Owner::destroy, count, flags);
}

#endif
