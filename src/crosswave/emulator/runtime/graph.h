// Graphs of operations.
#pragma once

#include <vector>

#include "operation.h"

namespace crosswave {

struct Node {
  Operation operation;
  bool is_enabled = true;
};

struct Graph {
  // Each node after all that it depends on.
  std::vector<const Node*> in_order() const { unsupported("graphs"); }
};

}  // namespace crosswave
