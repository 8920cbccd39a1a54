// The threads of a block.
#ifndef CROSSWAVE_GROUPS_BLOCK_H
#define CROSSWAVE_GROUPS_BLOCK_H

#include "group.h"

namespace cooperative_groups {

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  CW_DEVICE thread_block()
      : thread_group({crosswave::GroupKind::block, size(), thread_rank(), 0}) {}

  static CW_DEVICE void sync() { __syncthreads(); }
  static CW_DEVICE unsigned size() { return crosswave::block_size(); }
  static CW_DEVICE unsigned num_threads() { return size(); }
  static CW_DEVICE unsigned thread_rank() { return crosswave::block_rank(); }
  static CW_DEVICE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static CW_DEVICE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static CW_DEVICE dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static CW_DEVICE dim3 group_dim() { return dim_threads(); }

  // Every thread must call both halves, so the whole barrier can stand in the second.
  CW_DEVICE arrival_token barrier_arrive() const { return {}; }
  CW_DEVICE void barrier_wait(arrival_token&&) const { sync(); }
};

// Large tiles bring their own shared memory, so this holds nothing.
template <unsigned = 8, unsigned = 1024>
struct block_tile_memory {};

CW_DEVICE thread_block this_thread_block() { return thread_block(); }

template <unsigned Bytes, unsigned Threads>
CW_DEVICE thread_block this_thread_block(block_tile_memory<Bytes, Threads>&) {
  return thread_block();
}

}  // namespace cooperative_groups

#endif
