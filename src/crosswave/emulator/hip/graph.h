// Graphs of operations.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "operation.h"

namespace crosswave {

struct UserObject;

struct Node {
  Node(Graph* graph, Operation operation);
  ~Node();

  Graph* const graph;
  const uint64_t id;
  uint64_t origin = 0;  // The id of the node that this one is a clone of.
  Operation operation;
  std::vector<Node*> dependencies;
  bool is_enabled = true;
  hipKernelNodeAttrValue window = {};
  int cooperative = 0;  // AMD's runtime remembers it, and launches the kernel as any other.
  std::vector<void*> argument_addresses;  // What hipGraphKernelNodeGetParams last gave out.
};

struct Graph {
  ~Graph();

  Node* add(Operation operation, std::vector<Node*> dependencies);
  bool holds(const void* handle) const;
  // Each node after all that it depends on. Those in a cycle, or after one, are left out.
  std::vector<const Node*> in_order() const;
  std::shared_ptr<Graph> clone() const;
  Node* clone_of(const Node& original) const;

  std::vector<std::shared_ptr<Node>> nodes;
  std::map<std::shared_ptr<UserObject>, size_t> references;
  bool is_child = false, is_capturing = false;  // Either way, the program may not destroy it.
};

struct GraphUpdate {
  hipGraphExecUpdateResult result;
  const Node* culprit = nullptr;
};

// Gives `old` the operations of `fresh`, if the two have one shape.
GraphUpdate update_graph(Graph& old, const Graph& fresh);

// Guards every graph and capture. It is never held while work runs.
std::unique_lock<std::recursive_mutex> lock_graphs();

// False unless the handles name distinct nodes of the graph.
bool find_nodes(std::vector<Node*>* nodes, const Graph& graph, const hipGraphNode_t* handles,
                size_t count);
hipGraphNodeType type_of(const Operation& operation);
// The node of an executable graph that was made from `node`. Null if there is none.
Node* find_executable_node(hipGraphExec_t executable, hipGraphNode_t node);

void retain(UserObject& object, size_t count);
void release(UserObject& object, size_t count);

inline hipGraphNode_t handle_of(const Node* node) {
  return reinterpret_cast<hipGraphNode_t>(const_cast<Node*>(node));
}
inline hipGraph_t handle_of(Graph* graph) { return reinterpret_cast<hipGraph_t>(graph); }

}  // namespace crosswave
