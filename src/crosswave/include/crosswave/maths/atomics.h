// CUDA's atomic functions, with CUDA's overloads and no others.
//
// HIP has more, such as atomicMax for float, which clash with those that programs write themselves.
#ifndef CROSSWAVE_MATHS_ATOMICS_H
#define CROSSWAVE_MATHS_ATOMICS_H

#include "convert.h"

namespace crosswave {

// For operations that the hardware lacks. Gives the value that was replaced.
template <int scope, class T, class Change>
CW_DEVICE T atomic_update(T* address, Change change) {
  BitsOf<T>* word = (BitsOf<T>*)address;
  BitsOf<T> seen = __hip_atomic_load(word, __ATOMIC_RELAXED, scope);
  while (!__hip_atomic_compare_exchange_weak(word, &seen,
                                             reinterpret<BitsOf<T>>(change(reinterpret<T>(seen))),
                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope)) {
  }
  return reinterpret<T>(seen);
}

}  // namespace crosswave

#define CW_ATOMIC(name, builtin, scope, T)                                  \
  CW_DEVICE T name(T* address, T value) {                                   \
    return __hip_atomic_##builtin(address, value, __ATOMIC_RELAXED, scope); \
  }

#define CW_NARROW_ATOMICS(name, builtin, scope) \
  CW_ATOMIC(name, builtin, scope, int) CW_ATOMIC(name, builtin, scope, unsigned)

#define CW_INTEGER_ATOMICS(name, builtin, scope) \
  CW_NARROW_ATOMICS(name, builtin, scope)        \
  CW_ATOMIC(name, builtin, scope, long long) CW_ATOMIC(name, builtin, scope, unsigned long long)

#define CW_NUMBER_ATOMICS(name, builtin, scope) \
  CW_NARROW_ATOMICS(name, builtin, scope)       \
  CW_ATOMIC(name, builtin, scope, float) CW_ATOMIC(name, builtin, scope, unsigned long long)

#define CW_ATOMIC_SWAP(name, scope, T)                                                \
  CW_DEVICE T name(T* address, T expected, T value) {                                 \
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, \
                                         __ATOMIC_RELAXED, scope);                    \
    return expected;                                                                  \
  }

#define CW_ATOMIC_COUNT(name, builtin, scope_name)                                          \
  CW_DEVICE unsigned name(unsigned* address, unsigned limit) {                              \
    return __builtin_amdgcn_atomic_##builtin(address, limit, __ATOMIC_RELAXED, scope_name); \
  }

// Programs for GPUs that had no atomicAdd for double bring their own.
#define CW_ATOMICS(suffix, scope, scope_name)                                                     \
  CW_NUMBER_ATOMICS(cw_atomicAdd##suffix, fetch_add, scope)                                       \
  CW_REPLACEABLE CW_ATOMIC(cw_atomicAdd##suffix, fetch_add, scope, double)                        \
      CW_NUMBER_ATOMICS(cw_atomicExch##suffix, exchange, scope)                                   \
          CW_NARROW_ATOMICS(cw_atomicSub##suffix, fetch_sub, scope)                               \
              CW_INTEGER_ATOMICS(cw_atomicMin##suffix, fetch_min, scope)                          \
                  CW_INTEGER_ATOMICS(cw_atomicMax##suffix, fetch_max, scope) CW_INTEGER_ATOMICS(  \
                      cw_atomicAnd##suffix, fetch_and, scope)                                     \
                      CW_INTEGER_ATOMICS(cw_atomicOr##suffix, fetch_or, scope)                    \
                          CW_INTEGER_ATOMICS(cw_atomicXor##suffix, fetch_xor, scope)              \
                              CW_ATOMIC_SWAP(cw_atomicCAS##suffix, scope, int) CW_ATOMIC_SWAP(    \
                                  cw_atomicCAS##suffix, scope, unsigned)                          \
                                  CW_ATOMIC_SWAP(cw_atomicCAS##suffix, scope, unsigned long long) \
                                      CW_ATOMIC_COUNT(cw_atomicInc##suffix, inc32, scope_name)    \
                                          CW_ATOMIC_COUNT(cw_atomicDec##suffix, dec32, scope_name)

CW_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT, "agent")
CW_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP, "workgroup")
CW_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM, "")
CW_ATOMIC_SWAP(cw_atomicCAS, __HIP_MEMORY_SCOPE_AGENT, unsigned short)

#undef CW_ATOMICS
#undef CW_ATOMIC_COUNT
#undef CW_ATOMIC_SWAP
#undef CW_NUMBER_ATOMICS
#undef CW_INTEGER_ATOMICS
#undef CW_NARROW_ATOMICS
#undef CW_ATOMIC

#endif
