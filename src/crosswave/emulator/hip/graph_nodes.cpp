// What each kind of node does: adding one, reading it, and changing it.
#include "copy.h"
#include "device.h"
#include "event.h"
#include "graph.h"
#include "graph_memory.h"
#include "kernel.h"
#include "launch.h"
#include "module.h"
#include "support.h"

namespace crosswave {
namespace {

// An operation that has been checked, or why there is none.
struct Checked {
  Checked(hipError_t error) : error(fail(error)) {}
  Checked(Operation operation, hipError_t error = hipSuccess)
      : operation(std::move(operation)), error(error) {}

  Operation operation = Nothing{};
  hipError_t error;
};

Checked checked(const hipKernelNodeParams* p) {
  if (!p) return hipErrorInvalidValue;
  if (p->extra) {
    return refuse(hipErrorNotSupported,
                  "the emulator takes a kernel node's arguments in kernelParams, not in extra");
  }
  Launch launch;
  const hipError_t error =
      make_launch(&launch, p->func, p->gridDim, p->blockDim, p->kernelParams, p->sharedMemBytes);
  return {launch, error};
}

Checked checked(const Copy& copy) { return {copy, check(copy)}; }
Checked checked(const Copy* copy) { return copy ? checked(*copy) : hipErrorInvalidValue; }
Checked checked(const Fill* fill) {
  return fill ? Checked(*fill, check(*fill)) : hipErrorInvalidValue;
}
Checked checked(const HostCall* call) {
  return call && call->fn ? Checked(*call) : hipErrorInvalidValue;
}

Checked checked(hipGraph_t handle) {
  const auto graph = handles<Graph>().find(handle);
  return graph ? Checked(RunGraph{graph}) : hipErrorInvalidValue;
}

template <class Use>
Checked checked_event(hipEvent_t handle) {
  const auto event = handles<Event>().find(handle);
  return event ? Checked(Use{event}) : hipErrorInvalidValue;
}

Checked checked_to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                          hipMemcpyKind kind) {
  void* to;
  if (hipError_t error = symbol_part(&to, symbol, offset, size)) return error;
  return checked(linear_copy(to, from, size, kind));
}

Checked checked_from_symbol(void* to, const void* symbol, size_t size, size_t offset,
                            hipMemcpyKind kind) {
  void* from;
  if (hipError_t error = symbol_part(&from, symbol, offset, size)) return error;
  return checked(linear_copy(to, from, size, kind));
}

Checked checked_allocation(hipMemAllocNodeParams* parameters) {
  UseMemory use;
  if (!parameters) return hipErrorInvalidValue;
  if (hipError_t error = reserve_graph_memory(&use, parameters)) return error;
  return Checked(use);
}

Checked checked_free(void* pointer) {
  return is_graph_memory(pointer) ? Checked(FreeMemory{pointer}) : hipErrorInvalidValue;
}

Checked checked(hipGraphNodeParams* p) {
  switch (p ? p->type : hipGraphNodeTypeCount) {
      // clang-format off
    case hipGraphNodeTypeKernel: return checked(&p->kernel);
    case hipGraphNodeTypeMemcpy: return checked(p->memcpy.copyParams);
    case hipGraphNodeTypeMemset: return checked(&p->memset);
    case hipGraphNodeTypeHost: return checked(&p->host);
    case hipGraphNodeTypeGraph: return checked(p->graph.graph);
    case hipGraphNodeTypeEmpty: return Checked(Nothing{});
    case hipGraphNodeTypeWaitEvent: return checked_event<WaitForEvent>(p->eventWait.event);
    case hipGraphNodeTypeEventRecord: return checked_event<RecordEvent>(p->eventRecord.event);
    case hipGraphNodeTypeMemAlloc: return checked_allocation(&p->alloc);
    case hipGraphNodeTypeMemFree: return checked_free(p->free.dptr);
    default: return hipErrorInvalidValue;
      // clang-format on
  }
}

hipError_t add_node(hipGraphNode_t* node, hipGraph_t handle, const hipGraphNode_t* after,
                    size_t count, const Checked& what) {
  if (what.error) return what.error;
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  std::vector<Node*> dependencies;
  if (!node || !graph || !find_nodes(&dependencies, *graph, after, count)) {
    return fail(hipErrorInvalidValue);
  }
  return answer(node, handle_of(graph->add(what.operation, dependencies)));
}

hipError_t change_node(Node* node, Checked what) {
  if (what.error) return what.error;
  const auto lock = lock_graphs();
  const hipGraphNodeType type = type_of(what.operation);
  if (!node || type_of(node->operation) != type || type == hipGraphNodeTypeMemAlloc ||
      type == hipGraphNodeTypeMemFree) {
    return fail(hipErrorInvalidValue);
  }
  if (auto* child = std::get_if<RunGraph>(&what.operation)) {
    Graph& old = *std::get<RunGraph>(node->operation).graph;
    return fail(update_graph(old, *child->graph).result ? hipErrorInvalidValue : hipSuccess);
  }
  node->operation = std::move(what.operation);
  return hipSuccess;
}

// Calls `use` with the node and its operation, if that is of the kind asked for.
template <class Kind>
hipError_t with_node(hipGraphNode_t handle, auto use) {
  const auto lock = lock_graphs();
  const auto node = handles<Node>().find(handle);
  Kind* operation = node ? std::get_if<Kind>(&node->operation) : nullptr;
  return operation ? use(*node, *operation) : fail(hipErrorInvalidValue);
}

template <class Kind>
hipError_t read_node(hipGraphNode_t node, Kind* value) {
  return with_node<Kind>(node, [&](Node&, Kind& operation) { return answer(value, operation); });
}

template <class Use>
hipError_t read_event(hipGraphNode_t node, hipEvent_t* event) {
  return with_node<Use>(node, [&](Node&, Use& use) {
    return answer(event, reinterpret_cast<hipEvent_t>(use.event.get()));
  });
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

#define ADD_NODE(name, operation, ...)                                                 \
  hipError_t name(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, \
                  size_t count __VA_OPT__(, ) __VA_ARGS__) {                           \
    return add_node(node, graph, after, count, operation);                             \
  }
#define SET_NODE(name, operation, ...)                               \
  hipError_t name(hipGraphNode_t node, __VA_ARGS__) {                \
    return change_node(handles<Node>().find(node).get(), operation); \
  }
#define SET_EXECUTABLE_NODE(name, operation, ...)                                \
  hipError_t name(hipGraphExec_t executable, hipGraphNode_t node, __VA_ARGS__) { \
    return change_node(find_executable_node(executable, node), operation);       \
  }
#define NODE_CALLS(add, set, ...)         \
  ADD_NODE(hipGraphAdd##add, __VA_ARGS__) \
  SET_NODE(hipGraph##set, __VA_ARGS__)    \
  SET_EXECUTABLE_NODE(hipGraphExec##set, __VA_ARGS__)

// clang-format off
NODE_CALLS(KernelNode, KernelNodeSetParams, checked(p), const hipKernelNodeParams* p)
NODE_CALLS(MemsetNode, MemsetNodeSetParams, checked(p), const hipMemsetParams* p)
NODE_CALLS(HostNode, HostNodeSetParams, checked(p), const hipHostNodeParams* p)
NODE_CALLS(EventRecordNode, EventRecordNodeSetEvent, checked_event<RecordEvent>(e), hipEvent_t e)
NODE_CALLS(EventWaitNode, EventWaitNodeSetEvent, checked_event<WaitForEvent>(e), hipEvent_t e)
NODE_CALLS(MemcpyNode1D, MemcpyNodeSetParams1D, checked(linear_copy(to, from, size, kind)),
           void* to, const void* from, size_t size, hipMemcpyKind kind)
NODE_CALLS(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
           checked_to_symbol(symbol, from, size, offset, kind),
           const void* symbol, const void* from, size_t size, size_t offset, hipMemcpyKind kind)
NODE_CALLS(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
           checked_from_symbol(to, symbol, size, offset, kind),
           void* to, const void* symbol, size_t size, size_t offset, hipMemcpyKind kind)
NODE_CALLS(Node, NodeSetParams, checked(p), hipGraphNodeParams* p)
ADD_NODE(hipGraphAddMemcpyNode, checked(p), const hipMemcpy3DParms* p)
SET_NODE(hipGraphMemcpyNodeSetParams, checked(p), const hipMemcpy3DParms* p)
SET_EXECUTABLE_NODE(hipGraphExecMemcpyNodeSetParams, checked(p), hipMemcpy3DParms* p)
ADD_NODE(hipGraphAddChildGraphNode, checked(child), hipGraph_t child)
SET_EXECUTABLE_NODE(hipGraphExecChildGraphNodeSetParams, checked(child), hipGraph_t child)
ADD_NODE(hipGraphAddEmptyNode, Checked(Nothing{}))
ADD_NODE(hipGraphAddMemAllocNode, checked_allocation(p), hipMemAllocNodeParams* p)
ADD_NODE(hipGraphAddMemFreeNode, checked_free(pointer), void* pointer)

#undef NODE_CALLS
#undef SET_EXECUTABLE_NODE
#undef SET_NODE
#undef ADD_NODE

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, Copy* p) { return read_node(node, p); }
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, Fill* p) { return read_node(node, p); }
// clang-format on

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, HostCall* p) {
  return read_node(node, p);
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return read_event<RecordEvent>(node, event);
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return read_event<WaitForEvent>(node, event);
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* graph) {
  return with_node<RunGraph>(node, [&](Node&, RunGraph& child) {
    return answer(graph, handle_of(handles<Graph>().add(child.graph)));
  });
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams* parameters) {
  return with_node<UseMemory>(
      node, [&](Node&, UseMemory& use) { return answer(parameters, use.memory->parameters); });
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* pointer) {
  return with_node<FreeMemory>(node, [&](Node&, FreeMemory& free) {
    return answer(static_cast<void**>(pointer), free.pointer);
  });
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t handle, hipKernelNodeParams* parameters) {
  return with_node<Launch>(handle, [&](Node& node, Launch& launch) {
    node.argument_addresses.clear();
    for (const Kernel::Argument& argument : launch.kernel->arguments) {
      node.argument_addresses.push_back(launch.arguments.data() + argument.offset);
    }
    hipKernelNodeParams result = {};
    result.func = const_cast<void*>(launch.host_function);
    result.gridDim = launch.grid;
    result.blockDim = launch.block;
    result.sharedMemBytes = launch.shared_bytes;
    result.kernelParams = node.argument_addresses.data();
    return answer(parameters, result);
  });
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t handle, hipKernelNodeAttrID id,
                                          hipKernelNodeAttrValue* value) {
  return with_node<Launch>(handle, [&](Node& node, Launch&) {
    if (id == hipKernelNodeAttributeAccessPolicyWindow) return answer(value, node.window);
    if (!value) return fail(hipErrorInvalidValue);
    if (id == hipKernelNodeAttributePriority) return answer(&value->priority, 0);
    if (id != hipKernelNodeAttributeCooperative) return fail(hipErrorInvalidValue);
    return answer(&value->cooperative, node.cooperative);
  });
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t handle, hipKernelNodeAttrID id,
                                          const hipKernelNodeAttrValue* value) {
  return with_node<Launch>(handle, [&](Node& node, Launch&) {
    if (!value) return fail(hipErrorInvalidValue);
    if (id == hipKernelNodeAttributeAccessPolicyWindow) return answer(&node.window, *value);
    // AMD's test of a priority's range lets none through.
    if (id != hipKernelNodeAttributeCooperative) return fail(hipErrorInvalidValue);
    return answer(&node.cooperative, value->cooperative);
  });
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
  for (const auto id :
       {hipKernelNodeAttributeAccessPolicyWindow, hipKernelNodeAttributeCooperative}) {
    hipKernelNodeAttrValue value;
    if (hipError_t error = hipGraphKernelNodeGetAttribute(from, id, &value)) return error;
    if (hipError_t error = hipGraphKernelNodeSetAttribute(to, id, &value)) return error;
  }
  return hipSuccess;
}
