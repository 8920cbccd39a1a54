// Shared memory in a slot of global memory, which a block holds while it runs. See
// ../twins/spilling.py.
#define CW_WITHOUT_HIP
#include "export.h"

#include <crosswave/ordering.h>
#include <crosswave/spill.h>
#include <crosswave/wave.h>

using namespace crosswave;

typedef __attribute__((address_space(1))) char Global;

struct Lease {
  unsigned slot, running_threads;
};

extern "C" {
__device__ __attribute__((const)) unsigned long __ockl_get_local_id(unsigned);
__device__ __attribute__((const)) unsigned long __ockl_get_local_size(unsigned);
__device__ __attribute__((const)) unsigned long __ockl_get_group_id(unsigned);

__device__ __attribute__((weak)) unsigned long __cw_spill_pool, __cw_spill_slots;

// Being dynamic, it also keeps the back end from moving local arrays to shared memory.
extern __shared__ Lease __cw_spill_lease[];
}

static CW_DEVICE unsigned* flag_of(unsigned slot) {
  return (unsigned*)(char*)(Global*)__cw_spill_pool + slot;
}

CW_EXPORT void __cw_spill_enter() {
  if (!(__ockl_get_local_id(0) | __ockl_get_local_id(1) | __ockl_get_local_id(2))) {
    const unsigned slots = __cw_spill_slots;
    unsigned slot = unsigned(__ockl_get_group_id(0) + __ockl_get_group_id(1) * 17) % slots;
    while (relaxed_exchange(flag_of(slot), 1u, device_scope)) slot = (slot + 1) % slots;
    __cw_fence(__ATOMIC_ACQUIRE, device_scope);
    const unsigned threads =
        __ockl_get_local_size(0) * __ockl_get_local_size(1) * __ockl_get_local_size(2);
    *__cw_spill_lease = {slot, threads};
  }
  __cw_block_sync(0);
}

// The next holder may have another cache, which what is still in ours must not overwrite later.
CW_EXPORT void __cw_spill_leave() {
  const unsigned slot = __cw_spill_lease->slot;
  __cw_fence(__ATOMIC_RELEASE, block_scope);
  if (relaxed_fetch_sub(&__cw_spill_lease->running_threads, 1u, block_scope) != 1) return;
  __cw_fence(__ATOMIC_ACQ_REL, device_scope);
  relaxed_store(flag_of(slot), 0u, device_scope);
}

CW_EXPORT Global* __cw_spill_start() {
  const unsigned long slot = __cw_spill_lease->slot;
  return (Global*)__cw_spill_pool + spill_flag_bytes(__cw_spill_slots) + slot * kSpillSlotBytes;
}

// A shared null pointer is all ones.
CW_EXPORT void* __cw_spill_to_generic(Global* start, int offset) {
  return offset == -1 ? nullptr : (char*)(start + offset);
}

CW_EXPORT int __cw_spill_to_offset(Global* start, const char* address) {
  return address ? int((unsigned long)address - (unsigned long)start) : -1;
}

CW_EXPORT bool __cw_spill_holds(Global* start, const char* address) {
  return (unsigned long)address - (unsigned long)start < kSpillSlotBytes;
}

// The eighth word of an HSA dispatch packet is its group_segment_size.
CW_EXPORT unsigned __cw_spill_total_bytes(unsigned known) {
  const unsigned launched = ((const unsigned*)__builtin_amdgcn_dispatch_ptr())[7];
  return known + (launched - __builtin_amdgcn_groupstaticsize()) % kSpilledRange * kSpilledUnit;
}
