// Conditional nodes, which AMD's runtime lacks. In its graph a host node stands for each, and never
// runs: graph_pieces.h cuts the graph there. A handle is the address of a word of pinned memory.
#pragma once

#include "modules.h"

namespace cw_mends {

// None is freed, as that would wait for the device. One without users serves the next handle.
struct Condition {
  enum Kind { kIf, kWhile, kSwitch };  // As CUDA numbers them.

  volatile unsigned* word;
  void* handle;    // Where kernels see it.
  int device;      // Or -1, once a reset has taken the word.
  unsigned users;  // Its graph, and each executable one.
  size_t number;   // The data of its host node.
  unsigned initial;
  bool is_reset;  // To `initial`, by each launch.
  hipGraph_t graph;
  Kind kind;
  unsigned body_count;  // Zero until it has a node.
  hipGraph_t* bodies;
  Condition* next;
};

struct Conditions {
  std::atomic<hipHostFn_t> marker;  // The function of those host nodes, if there has been a handle.
  pthread_mutex_t mutex;
  size_t last_number;
  Condition* first;
};
CW_PROCESS_STATE(Conditions, cw_conditions)

// Gives the first that is wanted to `change`, under the mutex.
template <class Wanted, class Change>
static Condition* with_condition(Wanted wanted, Change change) {
  const Lock lock(cw_conditions()->mutex);
  Condition* each = cw_conditions()->first;
  while (each && !wanted(*each)) each = each->next;
  if (each) change(*each);
  return each;
}

static inline void stand_for_condition(void*) {
  fputs("crosswave: error: a conditional node ran in a graph that HIP instantiated\n", stderr);
  abort();
}

// Registered and not allocated, so that no checker takes it for a leak of the program's.
static inline hipError_t make_word(Condition& condition) {
  constexpr size_t kPage = 4096;
  void* page = aligned_alloc(kPage, kPage);
  if (!page) return hipErrorOutOfMemory;
  if (hipError_t error = hipHostRegister(page, kPage, hipHostRegisterMapped)) {
    return free(page), error;
  }
  condition.word = static_cast<unsigned*>(page);
  return hipHostGetDevicePointer(&condition.handle, page, 0);
}

template <class Handle>
static hipError_t create_condition(Handle* handle, hipGraph_t graph, unsigned initial,
                                   unsigned flags) {
  Conditions& all = *cw_conditions();
  Condition fresh = {};
  if (!handle || !graph || flags > 1) return hipErrorInvalidValue;
  if (hipError_t error = hipGetDevice(&fresh.device)) return error;
  const Lock lock(all.mutex);
  Condition* spare = all.first;
  while (spare && (spare->users || spare->device != fresh.device)) spare = spare->next;
  if (!spare) {
    if (hipError_t error = beside_captures([&] { return make_word(fresh); })) return error;
    fresh.next = all.first;
    spare = all.first = copy_on_heap(fresh);
  }
  if (!all.marker) all.marker = stand_for_condition;
  spare->users = 1, spare->number = ++all.last_number, spare->graph = graph;
  spare->initial = initial, spare->is_reset = flags, spare->body_count = 0;
  *spare->word = 0;
  *handle = Handle(spare->handle);
  return hipSuccess;
}

// `p` is the runtime API's struct or the driver's.
template <class Parameters>
static hipError_t add_conditional_node(hipGraphNode_t* node, hipGraph_t graph,
                                       const hipGraphNode_t* after, size_t count, Parameters& p) {
  const unsigned kind = p.type, most_bodies[] = {2, 1, ~0u};
  Condition* condition = with_condition(
      [&](const Condition& each) { return each.graph && size_t(each.handle) == p.handle; },
      [](Condition&) {});
  if (!condition || condition->body_count || kind > Condition::kSwitch || !p.size ||
      p.size > most_bodies[kind]) {
    return hipErrorInvalidValue;
  }
  auto* bodies = static_cast<hipGraph_t*>(calloc(p.size, sizeof(hipGraph_t)));
  const hipHostNodeParams marker = {cw_conditions()->marker, (void*)condition->number};
  hipError_t status = bodies ? hipSuccess : hipErrorOutOfMemory;
  for (unsigned n = 0; n < p.size && !status; n++) status = hipGraphCreate(&bodies[n], 0);
  if (!status) status = hipGraphAddHostNode(node, graph, after, count, &marker);
  if (status) {
    for (unsigned n = 0; bodies && n < p.size && bodies[n]; n++) (void)hipGraphDestroy(bodies[n]);
    free(bodies);
    return status;
  }
  const Lock lock(cw_conditions()->mutex);
  condition->graph = graph, condition->kind = Condition::Kind(kind);
  condition->bodies = bodies, condition->body_count = p.size;
  p.phGraph_out = reinterpret_cast<decltype(p.phGraph_out)>(bodies);
  return hipSuccess;
}

// Zero unless the node is conditional.
static inline size_t condition_number(hipGraphNode_t node) {
  const hipHostFn_t marker = cw_conditions()->marker;
  hipHostNodeParams p;
  const bool is_host = marker && type_of(node) == hipGraphNodeTypeHost;
  return is_host && !hipGraphHostNodeGetParams(node, &p) && p.fn == marker ? size_t(p.userData) : 0;
}

static inline Condition* retain_condition(size_t number) {
  return with_condition([&](const Condition& each) { return each.graph && each.number == number; },
                        [](Condition& found) { found.users++; });
}

static inline void release_condition(Condition& condition) {
  const Lock lock(cw_conditions()->mutex);
  condition.users--;
}

static inline hipError_t mended_hipGraphDestroy(hipGraph_t graph) {
  if (!cw_conditions()->marker || !graph) return hipGraphDestroy(graph);
  if (hipError_t error = hipGraphDestroy(graph)) return error;
  while (Condition* own = with_condition([&](const Condition& each) { return each.graph == graph; },
                                         [](Condition& found) { found.graph = nullptr; })) {
    for (unsigned n = 0; n < own->body_count; n++) (void)mended_hipGraphDestroy(own->bodies[n]);
    if (own->body_count) free(own->bodies);
    release_condition(*own);
  }
  return hipSuccess;
}

static inline void forget_conditions_on(int device) {
  const Lock lock(cw_conditions()->mutex);
  for (Condition* each = cw_conditions()->first; each; each = each->next) {
    if (each->device == device) each->device = -1, each->graph = nullptr;
  }
}

}  // namespace cw_mends
