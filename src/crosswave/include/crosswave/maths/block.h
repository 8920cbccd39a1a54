// Barriers that count, clocks, and the debugger's hooks.
#ifndef CROSSWAVE_MATHS_BLOCK_H
#define CROSSWAVE_MATHS_BLOCK_H

#include "../base.h"

// HIP's forms only reduce. CUDA's also order the block's memory accesses.
#define CW_COUNTING_BARRIER(name)                      \
  CW_DEVICE int cw_syncthreads_##name(int predicate) { \
    __syncthreads();                                   \
    return __syncthreads_##name(predicate);            \
  }

CW_COUNTING_BARRIER(count)
CW_COUNTING_BARRIER(and)
CW_COUNTING_BARRIER(or)

#undef CW_COUNTING_BARRIER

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
