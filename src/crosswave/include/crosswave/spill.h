// What retarget/library/spill.hip and cuda/libraries/mends/spill_pools.h agree on.
#ifndef CROSSWAVE_SPILL_H
#define CROSSWAVE_SPILL_H

namespace crosswave {

// A pool is a flag for each slot, and then the slots. One holds a block's static and dynamic parts.
constexpr unsigned long kSpillSlotBytes = 228 << 10;
constexpr unsigned long spill_flag_bytes(unsigned long slots) { return (slots / 1024 + 1) * 4096; }

// A twin is launched with more than half of a compute unit's shared memory, so that it has the unit
// to itself. That amount, modulo the range, tells it the size that the program asked for, in units.
constexpr unsigned kSpilledRange = 32 << 10, kSpilledUnit = 8;

}  // namespace crosswave

#endif
