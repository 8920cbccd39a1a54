// The sizes that a program may choose for its kernels' stacks and their heap.
#pragma once

#include <atomic>
#include <cstddef>

namespace crosswave {

// Of a thread. Source: Device::UpdateStackSize in ROCm's clr.
constexpr size_t kMostStackBytes = (128 << 10) - 16;

struct Limits {
  Limits() { reset(); }
  void reset();

  std::atomic<size_t> stack_bytes, heap_bytes;
  std::atomic<size_t> heap_bytes_used;
  std::atomic<bool>
      is_heap_bounded;  // Until a program chooses a size, HIP's heap grows, as AMD's does.
  std::atomic<bool> has_allocated;  // Once a CUDA kernel has used the heap, its size is fixed.
};

}  // namespace crosswave
