// Executable graphs. Each is a private clone, whose nodes a launch gives to one stream in order.
#include <algorithm>

#include "graph.h"
#include "graph_memory.h"
#include "stream.h"
#include "support.h"

namespace crosswave {
namespace {

struct Executable {
  std::shared_ptr<Graph> graph;
  unsigned long long flags;
  std::recursive_mutex launching = {};
  Marker last_launch = {};
};

bool has_cycle(const Graph& graph) {
  for (const auto& node : graph.nodes) {
    const auto* child = std::get_if<RunGraph>(&node->operation);
    if (child && has_cycle(*child->graph)) return true;
  }
  return graph.in_order().size() != graph.nodes.size();
}

// Nodes pair up in the order in which they were added.
GraphUpdate compare_graphs(const Graph& old, const Graph& fresh) {
  if (old.nodes.size() != fresh.nodes.size()) return {hipGraphExecUpdateErrorTopologyChanged};
  std::unordered_map<const Node*, const Node*> partners;
  for (size_t i = 0; i < old.nodes.size(); i++) partners[fresh.nodes[i].get()] = old.nodes[i].get();
  for (const auto& node : fresh.nodes) {
    const Node& partner = *partners[node.get()];
    std::vector<const Node*> expected;
    for (const Node* earlier : node->dependencies) expected.push_back(partners[earlier]);
    if (!std::ranges::is_permutation(expected, partner.dependencies)) {
      return {hipGraphExecUpdateErrorTopologyChanged, node.get()};
    }
    if (type_of(node->operation) != type_of(partner.operation)) {
      return {hipGraphExecUpdateErrorNodeTypeChanged, node.get()};
    }
    if (const auto* child = std::get_if<RunGraph>(&node->operation)) {
      const auto nested =
          compare_graphs(*std::get<RunGraph>(partner.operation).graph, *child->graph);
      if (nested.result) return nested;
    }
  }
  return {hipGraphExecUpdateSuccess};
}

void take_operations(Graph& old, const Graph& fresh) {
  for (size_t index = 0; index < old.nodes.size(); index++) {
    const Operation& operation = fresh.nodes[index]->operation;
    if (auto* child = std::get_if<RunGraph>(&old.nodes[index]->operation)) {
      take_operations(*child->graph, *std::get<RunGraph>(operation).graph);
    } else {
      old.nodes[index]->operation = operation;
    }
  }
  // Launches under way may still need the old objects, so those are kept too.
  for (const auto& [object, count] : fresh.references) {
    if (old.references.emplace(object, count).second) retain(*object, count);
  }
}

// A graph may not allocate again what its last launch left allocated.
hipError_t check_allocations(const Graph& graph, bool frees_them) {
  for (const auto& node : graph.nodes) {
    if (const auto* child = std::get_if<RunGraph>(&node->operation)) {
      if (hipError_t error = check_allocations(*child->graph, frees_them)) return error;
    }
    const auto* use = std::get_if<UseMemory>(&node->operation);
    if (!use || !use->memory->is_in_use()) continue;
    if (!frees_them) {
      return refuse(hipErrorInvalidValue,
                    "cannot launch a graph while memory from its last launch is allocated\n  hint: "
                    "free it, or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch");
    }
    if (hipError_t error = free_graph_memory(use->memory->parameters.dptr)) return error;
  }
  return hipSuccess;
}

Node* find_switchable_node(hipGraphExec_t executable, hipGraphNode_t handle) {
  Node* node = find_executable_node(executable, handle);
  return node && type_of(node->operation) <= hipGraphNodeTypeMemset ? node : nullptr;
}

}  // namespace

GraphUpdate update_graph(Graph& old, const Graph& fresh) {
  const GraphUpdate update = compare_graphs(old, fresh);
  if (!update.result) take_operations(old, fresh);
  return update;
}

Node* find_executable_node(hipGraphExec_t executable_handle, hipGraphNode_t node_handle) {
  const auto lock = lock_graphs();
  const auto executable = handles<Executable>().find(executable_handle);
  const auto node = handles<Node>().find(node_handle);
  return executable && node ? executable->graph->clone_of(*node) : nullptr;
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t handle,
                                        unsigned long long flags) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  if (!executable || !graph) return fail(hipErrorInvalidValue);
  if (flags & hipGraphInstantiateFlagDeviceLaunch) {
    return refuse(hipErrorNotSupported, "AMD GPUs cannot launch a graph; launch it from the host");
  }
  if (flags && flags != hipGraphInstantiateFlagAutoFreeOnLaunch &&
      flags != hipGraphInstantiateFlagUseNodePriority) {
    return fail(hipErrorInvalidValue);
  }
  if (has_cycle(*graph))
    return refuse(hipErrorInvalidValue, "the graph's dependencies form a cycle");
  auto* made = handles<Executable>().add(std::make_shared<Executable>(graph->clone(), flags));
  return answer(executable, reinterpret_cast<hipGraphExec_t>(made));
}

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                               hipGraphNode_t* error_node, char* log, size_t log_size) {
  if (error_node) *error_node = nullptr;
  if (log && log_size) *log = '\0';
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* executable, hipGraph_t graph,
                                         hipGraphInstantiateParams* parameters) {
  if (!parameters) return fail(hipErrorInvalidValue);
  const auto flags = parameters->flags & ~hipGraphInstantiateFlagUpload;
  const hipError_t error = hipGraphInstantiateWithFlags(executable, graph, flags);
  parameters->errNode_out = nullptr;
  parameters->result_out = error ? hipGraphInstantiateError : hipGraphInstantiateSuccess;
  return error;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return fail(handles<Executable>().remove(executable) ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t handle, unsigned long long* flags) {
  const auto executable = handles<Executable>().find(handle);
  return executable ? answer(flags, executable->flags) : fail(hipErrorInvalidValue);
}

hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  if (!handles<Executable>().find(executable)) return fail(hipErrorInvalidValue);
  return fail(find_stream(stream) ? hipSuccess : hipErrorInvalidHandle);
}

hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream_handle) {
  const auto executable = handles<Executable>().find(handle);
  const auto stream = find_stream(stream_handle);
  if (!executable || !stream) return fail(stream ? hipErrorInvalidValue : hipErrorInvalidHandle);

  std::lock_guard lock(executable->launching);
  const bool frees = executable->flags & hipGraphInstantiateFlagAutoFreeOnLaunch;
  if (hipError_t error = check_allocations(*executable->graph, frees)) return error;
  // Launches of one graph never overlap, whichever streams they are in.
  stream->enqueue([] {}, Timing::kEndsAlone, executable->last_launch);
  const hipError_t error =
      submit_uncaptured(stream_handle, RunGraph{executable->graph}, "the launch of a graph");
  // The graph's memory and user objects must outlast the launch.
  executable->last_launch =
      stream->enqueue([graph = executable->graph]() mutable { graph.reset(); }, Timing::kEndsAlone);
  return error;
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable_handle, hipGraph_t graph_handle,
                              hipGraphNode_t* error_node, hipGraphExecUpdateResult* result) {
  const auto lock = lock_graphs();
  const auto executable = handles<Executable>().find(executable_handle);
  const auto graph = handles<Graph>().find(graph_handle);
  if (!executable || !graph || !error_node || !result) return fail(hipErrorInvalidValue);
  const GraphUpdate update = update_graph(*executable->graph, *graph);
  *result = update.result;
  *error_node = handle_of(update.culprit);
  return fail(update.result ? hipErrorGraphExecUpdateFailure : hipSuccess);
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t handle,
                                  unsigned is_on) {
  Node* node = find_switchable_node(executable, handle);
  return node ? answer(&node->is_enabled, is_on) : fail(hipErrorInvalidValue);
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t handle,
                                  unsigned* is_on) {
  const Node* node = find_switchable_node(executable, handle);
  return node ? answer(is_on, node->is_enabled) : fail(hipErrorInvalidValue);
}
