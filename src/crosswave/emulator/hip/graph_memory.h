// Memory that a graph allocates and frees. Its address is fixed when its node is made.
#pragma once

#include <memory>
#include <vector>

#include "operation.h"
#include "stream.h"

namespace crosswave {

struct GraphMemory {
  ~GraphMemory();
  bool is_in_use() const;

  hipMemAllocNodeParams parameters;
  std::vector<hipMemAccessDesc> access;
  bool is_reserved = false;  // It has been used since the last trim.
  Marker last_use = {};
};

// Also stores the address in the parameters.
hipError_t reserve_graph_memory(UseMemory* use, hipMemAllocNodeParams* parameters);
bool is_graph_memory(const void* pointer);

// These count as the program submits its work, not as streams reach it.
hipError_t use_graph_memory(const std::shared_ptr<GraphMemory>& memory);
hipError_t free_graph_memory(const void* pointer, Stream* stream = nullptr);

void forget_graph_memory(int device);

}  // namespace crosswave
