// AMD's runtime remembers that a node is cooperative, and launches it as any other. So such a graph
// is cut into pieces that run in order: each cooperative node, and the graphs between them. A
// conditional node is a piece too, whose bodies the host launches. No piece has kernels of two
// devices.
#pragma once

#include "conditions.h"
#include "graph_devices.h"

namespace cw_mends {

struct Piece {
  hipGraphExec_t whole;        // What the program holds, which is never launched.
  hipGraph_t graph;            // A clone that has lost the nodes of the other pieces.
  hipGraphExec_t exec;         // Of that graph.
  hipGraphNode_t cooperative;  // Or its only node, if that is to be launched by a call.
  Piece* next;
  Condition* condition;  // Of a conditional node, which has no graph of its own.
  hipGraphExec_t* bodies;
};

struct Pieces {
  pthread_mutex_t mutex;
  Piece* first;
};
CW_PROCESS_STATE(Pieces, cw_pieces)

static inline bool is_cooperative(hipGraphNode_t node) { return mark_of(node) & 1; }

static inline bool stands_alone(hipGraphNode_t node) {
  return is_cooperative(node) || condition_number(node);
}

static inline bool may_have_pieces() {
  return cw_graph_devices()->has_marked || cw_conditions()->marker;
}

enum { kLoneNode = 1, kNestedLoneNode = 2, kMemoryNode = 4 };

static inline unsigned contents_of(hipGraph_t graph) {
  unsigned found = are_several(devices_in(graph)) ? kLoneNode : 0;
  for (hipGraphNode_t node : Nodes(hipGraphGetNodes, graph)) {
    const hipGraphNodeType type = type_of(node);
    hipGraph_t child;
    if (stands_alone(node)) found |= kLoneNode;
    if (type == hipGraphNodeTypeMemAlloc || type == hipGraphNodeTypeMemFree) found |= kMemoryNode;
    if (type == hipGraphNodeTypeGraph && !hipGraphChildGraphNodeGetGraph(node, &child) &&
        contents_of(child) & ~kMemoryNode) {
      found |= kNestedLoneNode;
    }
  }
  return found;
}

// Puts each node after all that it depends on. The graph has been instantiated, so it has no cycle.
static inline void sort_by_dependence(Nodes& nodes) {
  for (size_t index = 0; index < nodes.count;) {
    size_t latest = index;
    for (hipGraphNode_t earlier : Nodes(hipGraphNodeGetDependencies, nodes.at[index])) {
      if (nodes.index_of(earlier) > latest) latest = nodes.index_of(earlier);
    }
    const hipGraphNode_t node = nodes.at[index];
    nodes.at[index] = nodes.at[latest];
    nodes.at[latest] = node;
    if (latest == index) index++;
  }
}

static inline hipError_t cut_into_pieces(hipGraphExec_t whole, hipGraph_t graph);

static inline hipError_t instantiate(hipGraphExec_t* exec, hipGraph_t graph,
                                     unsigned long long flags = 0) {
  return instantiate_at_home(exec, graph,
                             [&] { return hipGraphInstantiateWithFlags(exec, graph, flags); });
}

static inline hipError_t instantiate_bodies(Piece& piece, size_t condition_number) {
  if (!(piece.condition = retain_condition(condition_number))) {
    return cw_refuse("cudaGraphInstantiate", "a clone of a conditional node",
                     "instantiate the graph that the node was added to");
  }
  const unsigned count = piece.condition->body_count;
  if (!(piece.bodies = static_cast<hipGraphExec_t*>(calloc(count, sizeof *piece.bodies)))) abort();
  for (unsigned n = 0; n < count; n++) {
    const hipGraph_t body = piece.condition->bodies[n];
    if (hipError_t error = instantiate(&piece.bodies[n], body)) return error;
    if (hipError_t error = cut_into_pieces(piece.bodies[n], body)) return error;
  }
  return hipSuccess;
}

static inline hipError_t fill_piece(Piece& piece, hipGraph_t graph, const Nodes& nodes,
                                    size_t first, size_t end) {
  if (const size_t number = condition_number(nodes.at[first])) {
    return instantiate_bodies(piece, number);
  }
  if (hipError_t error = hipGraphClone(&piece.graph, graph)) return error;
  for (size_t index = 0; index < nodes.count; index++) {
    hipGraphNode_t twin;
    hipError_t status = hipGraphNodeFindInClone(&twin, nodes.at[index], piece.graph);
    if (!status && (index < first || index >= end)) status = hipGraphDestroyNode(twin);
    if (status) return status;
    if (index == first && is_cooperative(twin)) piece.cooperative = twin;
  }
  return piece.cooperative ? hipSuccess : instantiate(&piece.exec, piece.graph);
}

// The piece of that graph after `earlier`, or its first. It may also be taken out of the list.
static inline Piece* next_piece(hipGraphExec_t whole, Piece* earlier, bool takes = false) {
  if (!may_have_pieces()) return nullptr;
  const Lock lock(cw_pieces()->mutex);
  Piece** link = link_where(earlier ? &earlier->next : &cw_pieces()->first,
                            [&](const Piece& each) { return each.whole == whole; });
  Piece* found = *link;
  if (found && takes) *link = found->next;
  return found;
}

static inline unsigned body_count(const Piece& piece) {
  return piece.condition ? piece.condition->body_count : 0;
}

static inline void forget_pieces(hipGraphExec_t whole) {
  while (Piece* piece = next_piece(whole, nullptr, true)) {
    for (unsigned n = 0; n < body_count(*piece) && piece->bodies[n]; n++) {
      forget_pieces(piece->bodies[n]);
      (void)destroy_with_home(piece->bodies[n]);
    }
    if (piece->condition) release_condition(*piece->condition);
    if (piece->exec) (void)destroy_with_home(piece->exec);
    if (piece->graph) (void)hipGraphDestroy(piece->graph);
    free(piece->bodies);
    free(piece);
  }
}

static inline hipError_t cut_into_pieces(hipGraphExec_t whole, hipGraph_t graph) {
  forget_pieces(whole);
  const unsigned contents = may_have_pieces() ? contents_of(graph) : 0;
  if (!(contents & ~kMemoryNode)) return hipSuccess;
  if (contents != kLoneNode) {
    return cw_refuse("cudaGraphInstantiate",
                     "a cooperative or conditional node, or kernels of several devices, in a child "
                     "graph or beside a memory node,",
                     "put it in the outer graph, and allocate before the launch");
  }
  Nodes nodes(hipGraphGetNodes, graph);
  sort_by_dependence(nodes);
  // From the last, as each goes in front.
  for (size_t end = nodes.count, first; end; end = first) {
    first = end - 1;
    for (uint64_t devices = devices_of(nodes.at[first]); first; first--) {
      if (stands_alone(nodes.at[first]) || stands_alone(nodes.at[first - 1])) break;
      if (are_several(devices |= devices_of(nodes.at[first - 1]))) break;
    }
    Piece piece = {};
    const hipError_t status = fill_piece(piece, graph, nodes, first, end);
    const Lock lock(cw_pieces()->mutex);
    piece.whole = whole, piece.next = cw_pieces()->first;
    cw_pieces()->first = copy_on_heap(piece);
    if (status) return status;
  }
  return hipSuccess;
}

// Calls `visit` with each piece in turn until one fails, or `uncut` if the graph has none.
template <class Uncut, class Visit>
static hipError_t each_piece(hipGraphExec_t whole, Uncut uncut, Visit visit) {
  Piece* piece = next_piece(whole, nullptr);
  if (!piece) return uncut();
  for (; piece; piece = next_piece(whole, piece)) {
    if (hipError_t error = visit(*piece)) return error;
  }
  return hipSuccess;
}

static inline hipError_t launch_pieces(hipGraphExec_t whole, hipStream_t stream);

static inline hipError_t wait_for(hipStream_t stream) {
  return waiting([&] { return hipStreamSynchronize(stream); });
}

static inline hipError_t launch_bodies(const Piece& piece, hipStream_t stream) {
  const Condition& condition = *piece.condition;
  do {
    if (hipError_t error = wait_for(stream)) return error;
    const unsigned value = *condition.word;
    const unsigned chosen = condition.kind == Condition::kSwitch ? value : !value;
    if (chosen >= condition.body_count) break;
    if (hipError_t error = launch_pieces(piece.bodies[chosen], stream)) return error;
  } while (condition.kind == Condition::kWhile);
  return hipSuccess;
}

static inline hipError_t launch_node(hipGraphNode_t node, hipStream_t stream) {
  hipKernelNodeParams p;
  const Name* name;
  if (hipError_t error = hipGraphKernelNodeGetParams(node, &p)) return error;
  if (hipError_t error = prepare(p.func, &name)) return error;
  const dim3 grid = p.gridDim, block = p.blockDim;
  if (name) {
    return hipLaunchCooperativeKernel(const_cast<const void*>(p.func), grid, block, p.kernelParams,
                                      p.sharedMemBytes, stream);
  }
  return hipModuleLaunchCooperativeKernel(hipFunction_t(p.func), grid.x, grid.y, grid.z, block.x,
                                          block.y, block.z, p.sharedMemBytes, stream,
                                          p.kernelParams);
}

static inline hipError_t launch_piece(const Piece& piece, hipStream_t stream) {
  if (piece.condition) return launch_bodies(piece, stream);
  if (!piece.cooperative) return launch_at_home(piece.exec, stream);
  return launch_on(mark_of(piece.cooperative) / 2 - 1, stream,
                   [&](hipStream_t own) { return launch_node(piece.cooperative, own); });
}

static inline hipError_t launch_pieces(hipGraphExec_t whole, hipStream_t stream) {
  return each_piece(
      whole, [&] { return launch_at_home(whole, stream); },
      [&](const Piece& piece) { return launch_piece(piece, stream); });
}

// Gives the conditions their default values, and says whether the graph has any.
static inline bool reset_conditions(hipGraphExec_t whole) {
  bool has_any = false;
  for (Piece* piece = nullptr; (piece = next_piece(whole, piece));) {
    if (!piece->condition) continue;
    has_any = true;
    if (piece->condition->is_reset) *piece->condition->word = piece->condition->initial;
    for (unsigned n = 0; n < body_count(*piece); n++) reset_conditions(piece->bodies[n]);
  }
  return has_any;
}

}  // namespace cw_mends
