// A graph's structure: its nodes and edges.
#include "graph.h"

#include <algorithm>
#include <atomic>
#include <queue>
#include <set>

#include "support.h"

namespace crosswave {
namespace {

std::atomic<uint64_t> last_node_id = 0;

// Without a buffer, tells how many there are. With one, fills it, and pads it with nulls.
hipError_t list_nodes(const std::vector<Node*>& nodes, hipGraphNode_t* buffer, size_t* count) {
  if (!count) return fail(hipErrorInvalidValue);
  for (size_t index = 0; buffer && index < *count; index++) {
    buffer[index] = index < nodes.size() ? handle_of(nodes[index]) : nullptr;
  }
  *count = buffer ? std::min(*count, nodes.size()) : nodes.size();
  return hipSuccess;
}

bool depends_on(const Node& node, const Node* other) {
  return std::ranges::count(node.dependencies, other);
}

hipError_t list_nodes_if(const Graph* graph, hipGraphNode_t* buffer, size_t* count, auto wanted) {
  const auto lock = lock_graphs();
  if (!graph) return fail(hipErrorInvalidValue);
  std::vector<Node*> nodes;
  for (const auto& node : graph->nodes) {
    if (wanted(*node)) nodes.push_back(node.get());
  }
  return list_nodes(nodes, buffer, count);
}

hipError_t change_edges(hipGraph_t handle, const hipGraphNode_t* from, const hipGraphNode_t* to,
                        size_t count, bool adds) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  if (!graph || (count && (!from || !to))) return fail(hipErrorInvalidValue);
  std::set<std::pair<Node*, Node*>> seen;
  std::vector<std::pair<Node*, Node*>> edges;
  for (size_t index = 0; index < count; index++) {
    const hipGraphNode_t ends[] = {from[index], to[index]};
    std::vector<Node*> edge;
    if (!find_nodes(&edge, *graph, ends, 2) || depends_on(*edge[1], edge[0]) == adds ||
        !seen.insert(edges.emplace_back(edge[0], edge[1])).second) {
      return fail(hipErrorInvalidValue);
    }
  }
  for (const auto [earlier, later] : edges) {
    if (adds) later->dependencies.push_back(earlier);
    if (!adds) std::erase(later->dependencies, earlier);
  }
  return hipSuccess;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_graphs() {
  struct GraphMutex : std::recursive_mutex {};
  return std::unique_lock<std::recursive_mutex>(lasting<GraphMutex>());
}

Node::Node(Graph* graph, Operation operation)
    : graph(graph), id(++last_node_id), operation(std::move(operation)) {}

Node::~Node() {
  if (auto* child = std::get_if<RunGraph>(&operation)) handles<Graph>().remove(child->graph.get());
}

Graph::~Graph() {
  for (const auto& node : nodes) handles<Node>().remove(node.get());
  for (const auto& [object, count] : references) release(*object, count);
}

Node* Graph::add(Operation operation, std::vector<Node*> dependencies) {
  if (auto* child = std::get_if<RunGraph>(&operation)) {
    child->graph = child->graph->clone();
    child->graph->is_child = true;
  }
  nodes.push_back(std::make_shared<Node>(this, std::move(operation)));
  nodes.back()->dependencies = std::move(dependencies);
  return handles<Node>().add(nodes.back());
}

bool Graph::holds(const void* handle) const {
  const auto node = handles<Node>().find(handle);
  return node && node->graph == this;
}

// Of the nodes that are ready, the oldest goes first, so a captured graph runs as it was written.
std::vector<const Node*> Graph::in_order() const {
  std::unordered_map<const Node*, std::vector<size_t>> dependents;
  std::vector<size_t> awaited;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t index = 0; index < nodes.size(); index++) {
    for (const Node* earlier : nodes[index]->dependencies) dependents[earlier].push_back(index);
    if (!awaited.emplace_back(nodes[index]->dependencies.size())) ready.push(index);
  }
  std::vector<const Node*> order;
  while (!ready.empty()) {
    order.push_back(nodes[ready.top()].get());
    ready.pop();
    for (size_t later : dependents[order.back()]) {
      if (!--awaited[later]) ready.push(later);
    }
  }
  return order;
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> twins;
  for (const auto& node : nodes) {
    Node* twin = twins[node.get()] = copy->add(node->operation, node->dependencies);
    twin->origin = node->id;
    twin->is_enabled = node->is_enabled;
    twin->window = node->window;
    twin->cooperative = node->cooperative;
  }
  for (const auto& twin : copy->nodes) {
    for (Node*& earlier : twin->dependencies) earlier = twins[earlier];
  }
  copy->references = references;
  for (const auto& [object, count] : references) retain(*object, count);
  return copy;
}

Node* Graph::clone_of(const Node& original) const {
  for (const auto& node : nodes) {
    if (node->origin == original.id) return node.get();
    const auto* child = std::get_if<RunGraph>(&node->operation);
    if (Node* nested = child ? child->graph->clone_of(original) : nullptr) return nested;
  }
  return nullptr;
}

bool find_nodes(std::vector<Node*>* nodes, const Graph& graph, const hipGraphNode_t* handles,
                size_t count) {
  if (count && !handles) return false;
  for (size_t index = 0; index < count; index++) {
    if (!graph.holds(handles[index])) return false;
    nodes->push_back(reinterpret_cast<Node*>(handles[index]));
  }
  return std::set(handles, handles + count).size() == count;
}

hipGraphNodeType type_of(const Operation& operation) {
  constexpr hipGraphNodeType kTypes[] = {
      hipGraphNodeTypeKernel,    hipGraphNodeTypeMemcpy,      hipGraphNodeTypeMemset,
      hipGraphNodeTypeHost,      hipGraphNodeTypeGraph,       hipGraphNodeTypeEmpty,
      hipGraphNodeTypeWaitEvent, hipGraphNodeTypeEventRecord, hipGraphNodeTypeMemAlloc,
      hipGraphNodeTypeMemFree,   hipGraphNodeTypeKernel};
  static_assert(std::size(kTypes) == std::variant_size_v<Operation>);
  return kTypes[operation.index()];
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  if (!graph || flags) return fail(hipErrorInvalidValue);
  return answer(graph, handle_of(handles<Graph>().add(std::make_shared<Graph>())));
}

hipError_t hipGraphDestroy(hipGraph_t handle) {
  const auto graph = handles<Graph>().find(handle);
  if (!graph) return fail(hipErrorInvalidValue);
  if (graph->is_child || graph->is_capturing) return fail(hipErrorIllegalState);
  handles<Graph>().remove(handle);
  return hipSuccess;
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t handle) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  if (!clone || !graph) return fail(hipErrorInvalidValue);
  return answer(clone, handle_of(handles<Graph>().add(graph->clone())));
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t* found, hipGraphNode_t handle, hipGraph_t clone) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(clone);
  const auto node = handles<Node>().find(handle);
  const Node* twin = graph && node ? graph->clone_of(*node) : nullptr;
  return twin ? answer(found, handle_of(twin)) : fail(hipErrorInvalidValue);
}

hipError_t hipGraphDestroyNode(hipGraphNode_t handle) {
  const auto lock = lock_graphs();
  const auto node = handles<Node>().find(handle);
  if (!node) return fail(hipErrorInvalidValue);
  // A capture may be about to make this node a dependency.
  if (node->graph->is_capturing) return fail(hipErrorIllegalState);
  handles<Node>().remove(handle);
  std::erase(node->graph->nodes, node);
  for (const auto& other : node->graph->nodes) std::erase(other->dependencies, node.get());
  return hipSuccess;
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                   const hipGraphNode_t* to, size_t count) {
  return change_edges(graph, from, to, count, true);
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                      const hipGraphNode_t* to, size_t count) {
  return change_edges(graph, from, to, count, false);
}

hipError_t hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t* from, hipGraphNode_t* to,
                            size_t* count) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  if (!graph || !count || !from != !to) return fail(hipErrorInvalidValue);
  std::vector<Node*> earlier, later;
  for (const auto& node : graph->nodes) {
    earlier.insert(earlier.end(), node->dependencies.begin(), node->dependencies.end());
    later.resize(earlier.size(), node.get());
  }
  size_t room = *count;
  if (hipError_t error = list_nodes(earlier, from, &room)) return error;
  return list_nodes(later, to, count);
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return list_nodes_if(handles<Graph>().find(graph).get(), nodes, count,
                       [](const Node&) { return true; });
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return list_nodes_if(handles<Graph>().find(graph).get(), nodes, count,
                       [](const Node& node) { return node.dependencies.empty(); });
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t handle, hipGraphNode_t* nodes,
                                       size_t* count) {
  const auto lock = lock_graphs();
  const auto node = handles<Node>().find(handle);
  return node ? list_nodes(node->dependencies, nodes, count) : fail(hipErrorInvalidValue);
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t handle, hipGraphNode_t* nodes,
                                         size_t* count) {
  const auto node = handles<Node>().find(handle);
  return list_nodes_if(node ? node->graph : nullptr, nodes, count,
                       [&](const Node& other) { return depends_on(other, node.get()); });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t handle, hipGraphNodeType* type) {
  const auto node = handles<Node>().find(handle);
  return node ? answer(type, type_of(node->operation)) : fail(hipErrorInvalidValue);
}
