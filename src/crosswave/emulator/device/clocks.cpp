// The clocks that kernels read, and the number of their compute unit.

#include <atomic>

#include "block.h"
#include "settings.h"
#include "support.h"

using namespace crosswave;

static const Settings& gpu_of(const Wave* wave) { return wave->block->grid->gpu; }

extern "C" int64_t crosswave_clock(Wave* wave) { return ticks_at(gpu_of(wave).clock_mhz); }
extern "C" int64_t crosswave_wall_clock(Wave* wave) {
  return ticks_at(gpu_of(wave).wall_clock_mhz());
}

// Each of the host's threads stands for one.
extern "C" int64_t crosswave_unit(Wave* wave) {
  static std::atomic<int> threads;
  thread_local const int own = threads++;
  return own % gpu_of(wave).multiprocessors();
}
