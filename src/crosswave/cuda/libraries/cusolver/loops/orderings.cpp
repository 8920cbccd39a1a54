// Orders of elimination that keep a factor sparse.
#include "loops.h"

namespace cw_sparse {

Indices in_order(size_t size) {
  Indices order(size);
  for (size_t at = 0; at < size; at++) order[at] = int(at);
  return order;
}

// Appends all that `root` reaches, breadth first, and among siblings by their degrees.
static void search(const Graph& graph, int root, Vector<char>& is_seen, Indices& order) {
  size_t next = order.size();
  order.push(root), is_seen[root] = true;
  while (next < order.size()) {
    const size_t first = order.size();
    for (const int vertex : graph[order[next++]]) {
      if (is_seen[vertex]) continue;
      order.push(vertex), is_seen[vertex] = true;
      size_t at = order.size() - 1;
      for (; at > first && graph[order[at - 1]].size() > graph[vertex].size(); at--)
        order[at] = order[at - 1];
      order[at] = vertex;
    }
  }
}

Indices reverse_cuthill_mckee(const Graph& graph) {
  Vector<char> is_seen(graph.size());
  Indices order, reversed(graph.size());
  for (int start = 0; start < int(graph.size()); start++) {
    if (is_seen[start]) continue;
    // Each search starts where the last one ended, and so at the rim of the component.
    const size_t first = order.size();
    search(graph, start, is_seen, order);
    for (int turn = 0; turn < 2; turn++) {
      const int farthest = order[order.size() - 1];
      for (size_t at = first; at < order.size(); at++) is_seen[order[at]] = false;
      order.resize(first);
      search(graph, farthest, is_seen, order);
    }
  }
  for (size_t at = 0; at < order.size(); at++) reversed[at] = order[order.size() - 1 - at];
  return reversed;
}

template <class Test>
static void keep(Indices& list, Test test) {
  size_t size = 0;
  for (const int each : list) {
    if (test(each)) list[size++] = each;
  }
  list.resize(size);
}

// A vertex stays in the lists of its earlier degrees, and is passed over there.
class DegreeQueue {
 public:
  explicit DegreeQueue(size_t size) : lists_(size + 1), degrees_(size, -1) {}
  void set(int vertex, size_t degree) {
    if (degrees_[vertex] != int(degree)) lists_[degree].push(vertex);
    degrees_[vertex] = int(degree);
    if (degree < least_) least_ = degree;
  }
  int take() {
    for (;;) {
      while (!lists_[least_].size()) least_++;
      Indices& list = lists_[least_];
      const int vertex = list[list.size() - 1];
      list.resize(list.size() - 1);
      if (degrees_[vertex] == int(least_)) return degrees_[vertex] = -1, vertex;
    }
  }

 private:
  Graph lists_;
  Indices degrees_;
  size_t least_ = 0;
};

// With the bounds on degrees of Amestoy, Davis and Duff (1996). An eliminated vertex stands for the
// clique of its neighbours, and takes in the cliques that it was part of.
Indices minimum_degree(Graph graph) {
  const int size = int(graph.size());
  Graph members(size), cliques(size);
  Indices order, joined(size, -1), counted(size, -1), outside(size);
  DegreeQueue queue(size);
  for (int vertex = size; vertex-- > 0;) queue.set(vertex, graph[vertex].size());
  while (int(order.size()) < size) {
    const int pivot = queue.take();
    Indices& clique = members[pivot];
    order.push(pivot), joined[pivot] = pivot;
    const auto join = [&](Indices& vertices) {
      for (const int vertex : vertices) {
        if (joined[vertex] != pivot) clique.push(vertex);
        joined[vertex] = pivot;
      }
      vertices = {};
    };
    join(graph[pivot]);
    for (const int other : cliques[pivot]) join(members[other]);
    for (const int vertex : clique) {
      for (const int other : cliques[vertex]) {
        if (counted[other] != pivot)
          counted[other] = pivot, outside[other] = int(members[other].size());
        outside[other]--;
      }
    }
    for (const int vertex : clique) {
      keep(graph[vertex], [&](int other) { return joined[other] != pivot; });
      keep(cliques[vertex], [&](int other) { return outside[other] > 0; });
      size_t degree = graph[vertex].size() + clique.size() - 1;
      for (const int other : cliques[vertex]) degree += outside[other];
      cliques[vertex].push(pivot);
      queue.set(vertex, degree < size - order.size() ? degree : size - order.size());
    }
  }
  return order;
}

}  // namespace cw_sparse
