// AMD's runtime refuses a free node for what a captured graph allocates. Its general call for
// adding a node takes any pointer, even one that would crash the launch, so such allocations are
// listed.
#pragma once

#include "graph_devices.h"

namespace cw_mends {

struct Unfreed {
  void* pointer;
  Unfreed* next;
};

struct UnfreedList {
  pthread_mutex_t mutex;
  Unfreed* first;
};
CW_PROCESS_STATE(UnfreedList, cw_unfreed)

// Whether it was listed before.
static inline bool set_unfreed(void* pointer, bool is_unfreed) {
  const Lock lock(cw_unfreed()->mutex);
  Unfreed** link = &cw_unfreed()->first;
  while (*link && (*link)->pointer != pointer) link = &(*link)->next;
  Unfreed* const found = *link;
  if (found && !is_unfreed) *link = found->next, free(found);
  if (!found && is_unfreed) *link = copy_on_heap(Unfreed{pointer, nullptr});
  return found;
}

static inline hipError_t mended_hipStreamEndCapture(hipStream_t stream, hipGraph_t* pGraph) {
  if (hipError_t error = end_capture(stream, pGraph)) return error;
  if (!pGraph) return hipSuccess;
  for (hipGraphNode_t node : Nodes(hipGraphGetNodes, *pGraph)) {  // In the order of their capture.
    hipGraphNodeType type = hipGraphNodeTypeEmpty;
    hipMemAllocNodeParams allocation;
    void* freed;
    (void)hipGraphNodeGetType(node, &type);
    if (type == hipGraphNodeTypeMemAlloc && !hipGraphMemAllocNodeGetParams(node, &allocation)) {
      set_unfreed(allocation.dptr, true);
    } else if (type == hipGraphNodeTypeMemFree && !hipGraphMemFreeNodeGetParams(node, &freed)) {
      set_unfreed(freed, false);
    }
  }
  return hipSuccess;
}

static inline hipError_t mended_hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                                       const hipGraphNode_t* after, size_t count,
                                                       void* pointer) {
  if (!set_unfreed(pointer, false))
    return hipGraphAddMemFreeNode(node, graph, after, count, pointer);
  hipGraphNodeParams parameters = {};
  parameters.type = hipGraphNodeTypeMemFree, parameters.free.dptr = pointer;
  const hipError_t status = hipGraphAddNode(node, graph, after, count, &parameters);
  if (status) set_unfreed(pointer, true);
  return status;
}

}  // namespace cw_mends
