// Atomic sums of two 16-bit floats.
#ifndef CROSSWAVE_MATHS_PAIR_ATOMICS_H
#define CROSSWAVE_MATHS_PAIR_ATOMICS_H

#include "atomics.h"
#include "narrow.h"

namespace crosswave {

// `add` sums two pairs, for the loop that stands in for an instruction.
//
// The instructions reach only this GPU. CDNA2's does nothing at all to managed or host memory, so
// it waits for -munsafe-fp-atomics, as the compiler's own sums of floats do.
template <class Format, int scope, class Pair, class Add>
CW_DEVICE Pair atomic_add_pair(Pair* address, Pair value, Add add) {
  if (scope != __HIP_MEMORY_SCOPE_SYSTEM) {
#if CW_HAS_INSTRUCTION(flat_atomic_fadd_v2f16)
    typedef short Shorts __attribute__((ext_vector_type(2)));
    if (std::is_same<Format, Half>::value) {
      return reinterpret<Pair>(
          __builtin_amdgcn_flat_atomic_fadd_v2f16((Halves*)address, reinterpret<Halves>(value)));
    }
    return reinterpret<Pair>(
        __builtin_amdgcn_flat_atomic_fadd_v2bf16((Shorts*)address, reinterpret<Shorts>(value)));
#elif CW_HAS_INSTRUCTION(global_atomic_fadd_v2f16) && defined(__AMDGCN_UNSAFE_FP_ATOMICS__)
    typedef __attribute__((address_space(1))) Halves* Global;
    if (std::is_same<Format, Half>::value && !__builtin_amdgcn_is_shared(address)) {
      return reinterpret<Pair>(
          __builtin_amdgcn_global_atomic_fadd_v2f16((Global)address, reinterpret<Halves>(value)));
    }
#endif
  }
  return atomic_update<scope>(address, [=](Pair old) { return add(old, value); });
}

}  // namespace crosswave

#endif
