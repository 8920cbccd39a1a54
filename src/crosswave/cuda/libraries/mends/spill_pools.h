// The global memory that stands in for shared memory: on each device, one slot for each block that
// can run at once. retarget/library/spill.hip is the other side.
#pragma once

#include "crosswave/spill.h"
#include "shared_memory.h"

namespace cw_mends {

using crosswave::kSpilledRange;
using crosswave::kSpilledUnit;

struct SpillPool {
  int device;
  size_t slots;
  void* memory;
  SpillPool* next;
};

struct SpillPools {
  pthread_mutex_t mutex;
  SpillPool* first;
};
CW_PROCESS_STATE(SpillPools, cw_spill_pools)

// What a twin is launched with, in place of `dynamic` bytes.
static inline size_t spilled_launch_bytes(size_t dynamic) {
  return (most_shared_bytes() - 1) / kSpilledRange * kSpilledRange + dynamic / kSpilledUnit;
}

static inline hipError_t allocate_pool(SpillPool& pool) {
  const size_t flags = crosswave::spill_flag_bytes(pool.slots);
  if (hipError_t error = hipMalloc(&pool.memory, flags + pool.slots * crosswave::kSpillSlotBytes))
    return error;
  const hipError_t status = in_own_stream(
      [&](hipStream_t stream) { return hipMemsetAsync(pool.memory, 0, flags, stream); });
  if (status) (void)hipFree(pool.memory);
  return status;
}

static inline hipError_t set_variable(hipModule_t module, const char* symbol, uint64_t value) {
  void* variable;
  size_t size;
  if (hipError_t error = hipModuleGetGlobal(&variable, &size, module, symbol)) return error;
  return set_word(variable, value);
}

static inline hipError_t give_pool(hipModule_t twin, int device, const hipDeviceProp_t& gpu) {
  const Lock lock(cw_spill_pools()->mutex);
  SpillPool*& first = cw_spill_pools()->first;
  const SpillPool* pool = first;
  while (pool && pool->device != device) pool = pool->next;
  if (!pool) {
    // On RDNA, HIP counts pairs of compute units.
    const size_t slots = gpu.multiProcessorCount * (gpu.major >= 10 ? 2 : 1);
    SpillPool fresh = {device, slots, nullptr, first};
    if (hipError_t error = allocate_pool(fresh)) return error;
    pool = first = copy_on_heap(fresh);
  }
  if (hipError_t error = set_variable(twin, "__cw_spill_slots", pool->slots)) return error;
  return set_variable(twin, "__cw_spill_pool", uint64_t(pool->memory));
}

static inline void free_pool(int device) {
  const Lock lock(cw_spill_pools()->mutex);
  SpillPool** link = link_where(&cw_spill_pools()->first,
                                [&](const SpillPool& each) { return each.device == device; });
  if (SpillPool* pool = *link) {
    *link = pool->next;
    (void)waiting([&] { return hipFree(pool->memory); });
    free(pool);
  }
}

}  // namespace cw_mends
