// Stream-ordered memory. A pool gives a block out at once, and takes it back when the stream
// reaches the free.
#pragma once

#include <algorithm>
#include <cstdint>

#include "access.h"
#include "stream.h"

namespace crosswave {

// A number of bytes, and the most that it has been.
struct Gauge {
  void add(uint64_t bytes) { high = std::max(high, now += bytes); }
  // Programs may only set the high mark to zero, which starts it afresh.
  hipError_t reset_high(const void* value);

  uint64_t now = 0, high = 0;
};

hipError_t check_pool_properties(const hipMemPoolProps& properties);
// Of a request to change who may reach some memory.
hipError_t check_access(const hipMemAccessDesc* access, size_t count);
void grant(Grants& grants, const hipMemAccessDesc* access, size_t count);
bool takes_from_owner(const hipMemAccessDesc* access, size_t count, int owner);

// True for what a pool or a graph owns: the heap must not be told to release it.
bool is_stream_ordered(const void* pointer);
// With no stream, frees at once.
hipError_t free_in_order(Stream* stream, void* pointer);
void forget_pooled_memory(int device);

}  // namespace crosswave
