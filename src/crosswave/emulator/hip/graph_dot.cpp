// Writes a graph in Graphviz's language.
#include <cstdio>

#include "graph.h"
#include "kernel.h"
#include "support.h"

namespace crosswave {
namespace {

std::string dot_label(const Node& node, bool is_verbose) {
  constexpr const char* kKinds[] = {"kernel",   "copy",  "fill",        "host call",
                                    "graph",    "empty", "event wait",  "event record",
                                    "allocate", "free",  "library call"};
  static_assert(std::size(kKinds) == std::variant_size_v<Operation>);
  const auto* launch = std::get_if<Launch>(&node.operation);
  if (!launch) return kKinds[node.operation.index()];
  const dim3 g = launch->grid, b = launch->block;
  const auto shape = format("\\n(%u, %u, %u) blocks of (%u, %u, %u)", g.x, g.y, g.z, b.x, b.y, b.z);
  return demangle(launch->kernel->name) + (is_verbose ? shape : "");
}

void write_dot(FILE* file, const Graph& graph, bool is_verbose) {
  for (const auto& node : graph.nodes) {
    std::fprintf(file, "  n%lu [label=\"%s\"];\n", node->id, dot_label(*node, is_verbose).c_str());
    for (const Node* earlier : node->dependencies) {
      std::fprintf(file, "  n%lu -> n%lu;\n", earlier->id, node->id);
    }
    if (const auto* child = std::get_if<RunGraph>(&node->operation)) {
      std::fprintf(file, "  subgraph cluster_%lu {\n", node->id);
      write_dot(file, *child->graph, is_verbose);
      std::fputs("  }\n", file);
    }
  }
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

hipError_t hipGraphDebugDotPrint(hipGraph_t handle, const char* path, unsigned flags) {
  const auto lock = lock_graphs();
  const auto graph = handles<Graph>().find(handle);
  if (!graph || !path) return fail(hipErrorInvalidValue);
  FILE* file = std::fopen(path, "w");
  if (!file) return fail(hipErrorOperatingSystem);
  std::fputs("digraph {\n", file);
  write_dot(file, *graph, flags);
  std::fputs("}\n", file);
  return fail(std::fclose(file) ? hipErrorOperatingSystem : hipSuccess);
}
