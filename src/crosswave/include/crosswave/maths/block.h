// Barriers that count, clocks, and the debugger's hooks.
#ifndef CROSSWAVE_MATHS_BLOCK_H
#define CROSSWAVE_MATHS_BLOCK_H

#include "../wave.h"

// HIP's form does not order memory accesses, and does not compile for RDNA without optimisation.
CW_DEVICE int cw_syncthreads_count(int predicate) {
  __shared__ int total;
  __syncthreads();  // Threads may still be reading the last total.
  __hip_atomic_store(&total, 0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  const crosswave::Lanes lanes = crosswave::wave_ballot(predicate);
  if (predicate && crosswave::wave_lane() == unsigned(__builtin_ctzll(lanes))) {
    __hip_atomic_fetch_add(&total, __builtin_popcountll(lanes), __ATOMIC_RELAXED,
                           __HIP_MEMORY_SCOPE_WORKGROUP);
  }
  __syncthreads();
  return total;
}

CW_DEVICE int cw_syncthreads_and(int predicate) { return cw_syncthreads_count(!predicate) == 0; }
CW_DEVICE int cw_syncthreads_or(int predicate) { return cw_syncthreads_count(predicate) != 0; }

// Every thread of the block takes part, so one barrier serves for all sixteen.
CW_DEVICE void cw_barrier_sync(unsigned) { __syncthreads(); }

#ifdef __GFX11__
// RDNA3's cycle counter has 20 bits, so a wait for more cycles than that would never end. The
// constant 100 MHz clock stands in for it, scaled to a typical 2.5 GHz.
CW_DEVICE long long cw_clock64() { return wall_clock64() * 25; }
CW_DEVICE clock_t clock() __attribute__((enable_if(true, "preferred to HIP's"))) {
  return cw_clock64();
}
#else
CW_DEVICE long long cw_clock64() { return clock64(); }
#endif

CW_DEVICE void cw_brkpt() { __builtin_debugtrap(); }

// Only NVIDIA's profiler can see these events.
CW_DEVICE void cw_prof_trigger(int) {}

#endif
