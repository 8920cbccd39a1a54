// Conditional nodes of graphs, against the same loops and branches on the host.
#include <cuda.h>

#include "check.h"

struct State {
  int number, steps, by_remainder[2];
};
using Handle = cudaGraphConditionalHandle;

__global__ void test_parity(State* s, Handle is_odd, Handle remainder) {
  cudaGraphSetConditional(is_odd, s->number & 1 ? 6 : 0);
  cudaGraphSetConditional(remainder, s->number % 3);
}
__global__ void triple(State* s) { s->number = 3 * s->number + 1; }
__global__ void halve(State* s) { s->number /= 2; }
__global__ void add(int* total, int amount) { *total += amount; }
__global__ void end_at_one(State* s, Handle goes_on) {
  s->steps++;
  if (s->number == 1) cudaGraphSetConditional(goes_on, 0);
}

template <class Work>
void fill(cudaGraph_t graph, Work work) {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0,
                                   cudaStreamCaptureModeRelaxed));
  work(stream);
  OK(cudaStreamEndCapture(stream, nullptr));
}

cudaGraphNodeParams conditional(Handle handle, cudaGraphConditionalNodeType type, unsigned size) {
  cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
  p.conditional = {handle, type, size};
  return p;
}

// Adds the node to what the stream is capturing, and gives its bodies.
cudaGraph_t* branch(cudaStream_t stream, cudaGraphNodeParams p) {
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphNodeType type;
  const cudaGraphNode_t* after;
  size_t count;
  OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &after, &count));
  OK(cudaGraphAddNode(&node, graph, after, count, &p));
  OK(cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies));
  CHECK(!cudaGraphNodeGetType(node, &type) && type == cudaGraphNodeTypeConditional);
  return p.conditional.phGraph_out;
}

void check_collatz(cudaGraphExec_t exec, State* s, int start, int weight) {
  State wanted = *s = {start};
  for (int& n = wanted.number; n != 1; n = n & 1 ? 3 * n + 1 : n / 2, wanted.steps++) {
    if (n % 3 < 2) wanted.by_remainder[n % 3] += n % 3 ? weight : 1;
  }
  OK(cudaGraphLaunch(exec, nullptr));
  finish_kernels();
  CHECK(s->number == 1 && s->steps == wanted.steps + 1000);
  CHECK(s->by_remainder[0] == wanted.by_remainder[0]);
  CHECK(s->by_remainder[1] == wanted.by_remainder[1]);
}

void nested_nodes() {
  State* s = managed<State>(1);
  Handle goes_on, is_odd, remainder;
  cudaGraph_t graph, body, *sides, *cases;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&goes_on, graph, 1, cudaGraphCondAssignDefault));
  OK(cudaGraphConditionalHandleCreate(&is_odd, graph));
  fill(graph, [&](cudaStream_t stream) {
    body = *branch(stream, conditional(goes_on, cudaGraphCondTypeWhile, 1));
    add<<<1, 1, 0, stream>>>(&s->steps, 1000);
  });
  OK(cudaGraphConditionalHandleCreate(&remainder, body));
  fill(body, [&](cudaStream_t stream) {
    test_parity<<<1, 1, 0, stream>>>(s, is_odd, remainder);
    sides = branch(stream, conditional(is_odd, cudaGraphCondTypeIf, 2));
    cases = branch(stream, conditional(remainder, cudaGraphCondTypeSwitch, 2));
    end_at_one<<<1, 1, 0, stream>>>(s, goes_on);
  });
  fill(sides[0], [&](cudaStream_t stream) { triple<<<1, 1, 0, stream>>>(s); });
  fill(sides[1], [&](cudaStream_t stream) { halve<<<1, 1, 0, stream>>>(s); });
  fill(cases[0], [&](cudaStream_t stream) { add<<<1, 1, 0, stream>>>(s->by_remainder, 1); });

  int *total = s->by_remainder + 1, weight = 1;
  void* arguments[] = {&total, &weight};
  const cudaKernelNodeParams counting = {(void*)add, 1, 1, 0, arguments};
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  OK(cudaGraphAddKernelNode(&node, cases[1], nullptr, 0, &counting));
  OK(cudaGraphInstantiate(&exec, graph));
  check_collatz(exec, s, 27, 1);
  weight = 5;
  OK(cudaGraphExecKernelNodeSetParams(exec, node, &counting));
  OK(cudaGraphDestroy(graph));
  check_collatz(exec, s, 12, 5);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaFree(s));
}

// Through the driver API, and with the words of the handles above.
void a_branch_without_another_side(unsigned value) {
  int* total = managed<int>(1);
  CUgraph graph, outer;
  CUgraphNode node;
  CUgraphNodeType type;
  CUgraphExec exec;
  CUgraphNodeParams p = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  CHECK(!cuGraphCreate(&graph, 0) && !cuCtxGetCurrent(&p.conditional.ctx));
  CHECK(!cuGraphConditionalHandleCreate(&p.conditional.handle, graph, p.conditional.ctx, value,
                                        CU_GRAPH_COND_ASSIGN_DEFAULT));
  p.conditional.size = 3;
  CHECK(cuGraphAddNode(&node, graph, nullptr, 0, &p) == CUDA_ERROR_INVALID_VALUE);
  p.conditional.size = 1;
  CHECK(!cuGraphAddNode(&node, graph, nullptr, 0, &p));
  CHECK(!cuGraphNodeGetType(node, &type) && type == CU_GRAPH_NODE_TYPE_CONDITIONAL);
  CHECK(cuGraphAddNode(&node, graph, nullptr, 0, &p) == CUDA_ERROR_INVALID_VALUE);
  fill(*p.conditional.phGraph_out, [&](cudaStream_t s) { add<<<1, 1, 0, s>>>(total, 7); });
  CHECK(!cuGraphInstantiate(&exec, graph, 0) && !cuGraphLaunch(exec, nullptr));
  finish_kernels();
  CHECK(*total == (value ? 7 : 0));
  CHECK(!cuGraphExecDestroy(exec) && !cuGraphCreate(&outer, 0));
  CHECK(cuGraphAddChildGraphNode(&node, outer, nullptr, 0, graph) ||
        cuGraphInstantiate(&exec, outer, 0));
  (void)cudaGetLastError();
  CHECK(!cuGraphDestroy(outer) && !cuGraphDestroy(graph));
  OK(cudaFree(total));
}

int main() {
  nested_nodes();
  for (unsigned value : {2, 0}) a_branch_without_another_side(value);
  return verdict();
}
