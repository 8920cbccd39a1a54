// HIP's header stops at 64-lane waves on RDNA, which AMD does not support, though all its code
// allows for them. That check is its only use of this macro.
#define __GFX7__ 1
#include_next <hip/hip_runtime.h>
#undef __GFX7__
