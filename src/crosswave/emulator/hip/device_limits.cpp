#include "device_limits.h"

#include <algorithm>
#include <cstdlib>

#include "block.h"
#include "device.h"
#include "support.h"

namespace crosswave {
namespace {

constexpr size_t kHeapGranule = 16, kStackGranule = 16;

// It comes before each piece of the heap.
struct alignas(kHeapGranule) HeapHeader {
  size_t size;
};

Limits& limits_of(const Wave* wave) { return device_state(wave->block->grid->device).limits; }

}  // namespace

// CUDA's defaults. An interpreter has no call that could raise them.
void Limits::reset() {
  stack_bytes = is_hosted() ? kMostStackBytes : 1024;
  heap_bytes = is_hosted() ? SIZE_MAX : 8 << 20;
  heap_bytes_used = 0;
  is_heap_bounded = has_allocated = false;
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  const Limits& limits = device_state(current_device()).limits;
  if (limit == hipLimitStackSize) return answer(value, limits.stack_bytes);
  if (limit == hipLimitMallocHeapSize) return answer(value, limits.heap_bytes);
  return fail(hipErrorUnsupportedLimit);
}

hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  Limits& limits = device_state(current_device()).limits;
  if (limit == hipLimitStackSize) {
    if (value > kMostStackBytes) return fail(hipErrorInvalidValue);
    limits.stack_bytes = align_up(value, kStackGranule);
    return hipSuccess;
  }
  if (limit != hipLimitMallocHeapSize) return fail(hipErrorUnsupportedLimit);
  if (value >= gpu().memory_bytes) return fail(hipErrorInvalidValue);
  if (limits.has_allocated && value != limits.heap_bytes) {
    return refuse(hipErrorInvalidValue,
                  "a kernel has used the heap, so its limit is fixed\n"
                  "  hint: set the limit before the first launch");
  }
  limits.heap_bytes = value;
  limits.is_heap_bounded = true;
  return hipSuccess;
}

// These two only keep the count, as an observer finds the memory itself.
extern "C" bool crosswave_claim_heap(Wave* wave, size_t size) {
  Limits& limits = limits_of(wave);
  const Grid& grid = *wave->block->grid;
  const bool is_cuda = grid.code.traits.is_cuda;
  const size_t limit = is_cuda || limits.is_heap_bounded ? limits.heap_bytes.load() : SIZE_MAX;
  const size_t room = std::min(limit, grid.gpu.memory_bytes);
  const size_t rounded = align_up(std::min(size, room + 1), kHeapGranule);
  if (is_cuda) limits.has_allocated = true;
  for (size_t used = limits.heap_bytes_used; used + rounded <= room;) {
    if (limits.heap_bytes_used.compare_exchange_weak(used, used + rounded)) return true;
  }
  if (room == limit) {
    tell_once(
        format("malloc or new returned null in kernel %s: the heap has only %zu bytes\n"
               "  hint: raise cudaLimitMallocHeapSize before the first launch",
               demangle(grid.kernel).c_str(), room));
  }
  return false;
}

extern "C" void crosswave_return_heap(Wave* wave, size_t size) {
  limits_of(wave).heap_bytes_used -= align_up(size, kHeapGranule);
}

extern "C" void* crosswave_malloc(Wave* wave, size_t size) {
  if (!crosswave_claim_heap(wave, size)) return nullptr;
  auto* header = static_cast<HeapHeader*>(std::malloc(sizeof(HeapHeader) + size));
  if (!header) return crosswave_return_heap(wave, size), nullptr;
  header->size = size;
  return header + 1;
}

extern "C" void crosswave_free(Wave* wave, void* pointer) {
  if (!pointer) return;
  HeapHeader* header = static_cast<HeapHeader*>(pointer) - 1;
  crosswave_return_heap(wave, header->size);
  std::free(header);
}

// Around each recursive call. compiler/analysis/recursion.py gives the sizes.
extern "C" void crosswave_push_frame(Wave* wave, size_t bytes) {
  Block& block = *wave->block;
  const size_t limit = limits_of(wave).stack_bytes;
  // What the compiler could size comes on top, as a GPU's driver adds that itself.
  const size_t sized = static_cast<const DispatchPacket*>(wave->dispatch_packet)->private_bytes;
  if ((wave->frame_bytes += bytes) <= limit + sized) return;
  if (block.grid->fail()) {
    set_kernel_error(hipErrorIllegalAddress);
    tell(
        format("%s%s overflowed its stack: its recursion needs more than %zu bytes a thread\n"
               "  hint: %s",
               is_hosted() ? "" : "error: ", block.describe().c_str(), limit,
               limit < kMostStackBytes ? "raise cudaLimitStackSize"
                                       : "use a loop; AMD GPUs have no larger stack"));
  }
  block.abandon();
}

extern "C" void crosswave_pop_frame(Wave* wave, size_t bytes) { wave->frame_bytes -= bytes; }
