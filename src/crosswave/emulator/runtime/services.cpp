// The clocks and the heap that kernels use.
#include <malloc.h>

#include <atomic>
#include <cstdlib>

#include "block.h"
#include "settings.h"
#include "support.h"

using namespace crosswave;

static const Settings& gpu_of(const Wave* wave) { return wave->block->grid->launch.kernel->gpu; }

static int64_t ticks_at(int megahertz) {
  static const int64_t start = nanoseconds();
  return (nanoseconds() - start) * megahertz / 1000;
}

extern "C" int64_t crosswave_clock(Wave* wave) { return ticks_at(gpu_of(wave).clock_mhz); }
extern "C" int64_t crosswave_wall_clock(WaveContext*) { return ticks_at(kWallClockMhz); }

// AMD's device heap grows for as long as the GPU has memory.
static std::atomic<size_t> kernel_heap_bytes;

extern "C" void* crosswave_malloc(Wave* wave, size_t size) {
  const size_t room = gpu_of(wave).memory_bytes;
  if (size > room || kernel_heap_bytes + size > room) return nullptr;
  void* pointer = std::malloc(size);
  kernel_heap_bytes += malloc_usable_size(pointer);
  return pointer;
}

extern "C" void crosswave_free(WaveContext*, void* pointer) {
  kernel_heap_bytes -= malloc_usable_size(pointer);
  std::free(pointer);
}
