// AMD's runtime refuses a free node for an allocation whose graph was captured, or is destroyed.
// Its general call for adding a node takes any pointer, even one that would crash the launch. So
// the allocations that outlive their graphs' launches are listed here.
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

// The list's lock must be held.
static inline Unfreed*& link_to_unfreed(void* pointer) {
  return *link_where(&cw_unfreed()->first,
                     [&](const Unfreed& each) { return each.pointer == pointer; });
}

static inline void set_unfreed(void* pointer, bool is_unfreed) {
  const Lock lock(cw_unfreed()->mutex);
  Unfreed *&link = link_to_unfreed(pointer), *const found = link;
  if (found && !is_unfreed) link = found->next, free(found);
  if (!found && is_unfreed) link = copy_on_heap(Unfreed{pointer, nullptr});
}

static inline bool is_unfreed(void* pointer) {
  const Lock lock(cw_unfreed()->mutex);
  return link_to_unfreed(pointer);
}

// Both are null for other nodes.
struct MemoryNode {
  explicit MemoryNode(hipGraphNode_t node) {
    const hipGraphNodeType type = type_of(node);
    hipMemAllocNodeParams parameters = {};
    if (type == hipGraphNodeTypeMemAlloc) (void)hipGraphMemAllocNodeGetParams(node, &parameters);
    if (type == hipGraphNodeTypeMemFree) (void)hipGraphMemFreeNodeGetParams(node, &frees);
    allocates = parameters.dptr;
  }

  void *allocates, *frees = nullptr;
};

static inline hipError_t mended_hipStreamEndCapture(hipStream_t stream, hipGraph_t* pGraph) {
  if (hipError_t error = end_capture(stream, pGraph)) return error;
  if (!pGraph) return hipSuccess;
  for (hipGraphNode_t node : Nodes(hipGraphGetNodes, *pGraph)) {  // Each after its dependencies.
    const MemoryNode memory(node);
    if (memory.allocates) set_unfreed(memory.allocates, true);
    if (memory.frees) set_unfreed(memory.frees, false);
  }
  return hipSuccess;
}

static inline hipError_t mended_hipGraphAddMemAllocNode(hipGraphNode_t* node, hipGraph_t graph,
                                                        const hipGraphNode_t* after, size_t count,
                                                        hipMemAllocNodeParams* p) {
  const hipError_t status = hipGraphAddMemAllocNode(node, graph, after, count, p);
  if (!status) set_unfreed(p->dptr, true);
  return status;
}

static inline hipError_t mended_hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                                       const hipGraphNode_t* after, size_t count,
                                                       void* pointer) {
  if (!graph || !is_unfreed(pointer)) return hipErrorInvalidValue;
  bool is_own = false;
  for (hipGraphNode_t other : Nodes(hipGraphGetNodes, graph)) {
    const MemoryNode memory(other);
    if (memory.frees == pointer) return hipErrorInvalidValue;
    is_own |= memory.allocates == pointer;
  }
  hipGraphNodeParams p = {};
  p.type = hipGraphNodeTypeMemFree, p.free.dptr = pointer;
  const hipError_t status = hipGraphAddNode(node, graph, after, count, &p);
  if (!status && is_own) set_unfreed(pointer, false);
  return status;
}

}  // namespace cw_mends
