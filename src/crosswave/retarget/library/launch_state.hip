// What a thread knows of the device runtime. Shared memory is the only place that every function
// reaches and that is not another grid's too. ../launch_table.py has each kernel fill it in.
#define CW_WITHOUT_HIP
#include "export.h"

extern "C" {
__device__ __attribute__((const)) unsigned long __ockl_get_local_id(unsigned);
__device__ __attribute__((const)) unsigned long __ockl_get_local_size(unsigned);
}

using InGlobalMemory = __attribute__((address_space(1))) char*;

static __shared__ InGlobalMemory queue;
static __shared__ unsigned short last_errors[1024];

static CW_DEVICE unsigned rank() {
  const unsigned row = __ockl_get_local_id(2) * __ockl_get_local_size(1) + __ockl_get_local_id(1);
  return row * unsigned(__ockl_get_local_size(0)) + unsigned(__ockl_get_local_id(0));
}

CW_EXPORT void* cw_launch_queue() { return (char*)queue; }
CW_EXPORT int cw_last_error() { return last_errors[rank()]; }
CW_EXPORT void cw_set_last_error(int error) { last_errors[rank()] = error; }

CW_EXPORT void cw_set_launch_queue(InGlobalMemory given) {
  if (rank() == 0) queue = given;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
