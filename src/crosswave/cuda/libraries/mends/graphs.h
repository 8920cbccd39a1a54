// Executable graphs, which may be in pieces.
#pragma once

#include "captures.h"
#include "graph_pieces.h"
#include "launches.h"

namespace cw_mends {

// These only tune a launch, and AMD's runtime refuses them together with another flag.
constexpr unsigned long long kTuningFlags =
    hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagUseNodePriority;

static inline hipError_t mended_hipGraphExecDestroy(hipGraphExec_t graphExec) {
  forget_pieces(graphExec);
  return destroy_with_home(graphExec);
}

static inline hipError_t after_instantiating(hipError_t status, hipGraphExec_t* exec,
                                             hipGraph_t graph) {
  if (status) return status;
  if ((status = cut_into_pieces(*exec, graph))) (void)mended_hipGraphExecDestroy(*exec);
  return status;
}

static inline hipError_t mended_hipGraphInstantiate(hipGraphExec_t* exec, hipGraph_t graph,
                                                    hipGraphNode_t* culprit, char* log,
                                                    size_t size) {
  const auto call = [&] { return hipGraphInstantiate(exec, graph, culprit, log, size); };
  return after_instantiating(instantiate_at_home(exec, graph, call), exec, graph);
}

static inline hipError_t mended_hipGraphInstantiateWithFlags(hipGraphExec_t* exec, hipGraph_t graph,
                                                             unsigned long long flags) {
  if (flags & hipGraphInstantiateFlagAutoFreeOnLaunch) flags &= ~kTuningFlags;
  return after_instantiating(instantiate(exec, graph, flags), exec, graph);
}

static inline hipError_t mended_hipGraphInstantiateWithParams(hipGraphExec_t* exec,
                                                              hipGraph_t graph,
                                                              hipGraphInstantiateParams* params) {
  if (!params) return hipErrorInvalidValue;
  const auto flags = params->flags & ~hipGraphInstantiateFlagUpload;
  const hipError_t status = mended_hipGraphInstantiateWithFlags(exec, graph, flags);
  params->errNode_out = nullptr;
  params->result_out = status ? hipGraphInstantiateError : hipGraphInstantiateSuccess;
  return status;
}

static inline hipError_t mended_hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph,
                                                   hipGraphNode_t* culprit,
                                                   hipGraphExecUpdateResult* result) {
  const hipError_t status = hipGraphExecUpdate(exec, graph, culprit, result);
  return status ? status : cut_into_pieces(exec, graph);
}

static inline hipError_t mended_hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream) {
  if (hipError_t error = cw_sticky_error()) return error;
  if (capture_status(stream)) {
    return refuse_to_capture(stream, "the launch of a graph", "add it as a child graph node");
  }
  const bool has_conditions = reset_conditions(graphExec);
  const hipError_t status = launch_pieces(graphExec, stream);
  // A late kernel could set a condition after the next launch has reset it.
  return has_conditions && !status ? wait_for(stream) : status;
}

// Calls `change` with the executable graph that holds the node, and the node's name there. For a
// cooperative node that graph is null.
template <class Change>
static hipError_t in_its_piece(hipGraphExec_t exec, hipGraphNode_t node, Change change) {
  hipError_t status = hipErrorInvalidValue;
  (void)each_piece(
      exec, [&] { return status = change(exec, node); },
      [&](const Piece& piece) {
        hipGraphNode_t twin;
        for (unsigned n = 0; n < body_count(piece) && status; n++) {
          status = in_its_piece(piece.bodies[n], node, change);
        }
        if (piece.graph && !hipGraphNodeFindInClone(&twin, node, piece.graph)) {
          status = change(piece.exec, twin);
        }
        return hipSuccess;
      });
  return status;
}

static inline hipError_t mended_hipGraphExecKernelNodeSetParams(hipGraphExec_t exec,
                                                                hipGraphNode_t node,
                                                                const hipKernelNodeParams* given) {
  return with_node_mended(given, [&](const hipKernelNodeParams* p) {
    return in_its_piece(exec, node, [&](hipGraphExec_t holder, hipGraphNode_t twin) {
      return holder || !exec ? hipGraphExecKernelNodeSetParams(holder, twin, p)
                             : hipGraphKernelNodeSetParams(twin, p);
    });
  });
}

static inline hipError_t mended_hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                                          hipGraphNodeParams* p) {
  if (is_kernel_node(p)) return mended_hipGraphExecKernelNodeSetParams(exec, node, &p->kernel);
  return in_its_piece(exec, node, [&](hipGraphExec_t holder, hipGraphNode_t twin) {
    return hipGraphExecNodeSetParams(holder, twin, p);
  });
}

#define CW_LIST(...) __VA_ARGS__
#define CW_IN_ITS_PIECE(name, parameters, ...)                                        \
  static inline hipError_t mended_##name(hipGraphExec_t exec, hipGraphNode_t node,    \
                                         CW_LIST parameters) {                        \
    return in_its_piece(exec, node, [&](hipGraphExec_t holder, hipGraphNode_t twin) { \
      return name(holder, twin, __VA_ARGS__);                                         \
    });                                                                               \
  }
CW_IN_ITS_PIECE(hipGraphExecMemcpyNodeSetParams, (hipMemcpy3DParms * p), p)
CW_IN_ITS_PIECE(hipGraphExecMemcpyNodeSetParams1D,
                (void* dst, const void* src, size_t count, hipMemcpyKind kind), dst, src, count,
                kind)
CW_IN_ITS_PIECE(hipGraphExecMemsetNodeSetParams, (const hipMemsetParams* p), p)
CW_IN_ITS_PIECE(hipGraphExecHostNodeSetParams, (const hipHostNodeParams* p), p)
CW_IN_ITS_PIECE(hipGraphExecChildGraphNodeSetParams, (hipGraph_t childGraph), childGraph)
CW_IN_ITS_PIECE(hipGraphExecEventRecordNodeSetEvent, (hipEvent_t event), event)
CW_IN_ITS_PIECE(hipGraphExecEventWaitNodeSetEvent, (hipEvent_t event), event)
CW_IN_ITS_PIECE(hipGraphNodeSetEnabled, (unsigned isEnabled), isEnabled)
CW_IN_ITS_PIECE(hipGraphNodeGetEnabled, (unsigned* isEnabled), isEnabled)
#undef CW_IN_ITS_PIECE
#undef CW_LIST

}  // namespace cw_mends
