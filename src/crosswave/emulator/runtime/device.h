// The state that each emulated device keeps.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "errors.h"

namespace crosswave {

struct Device {
  std::atomic<unsigned> flags = 0;
  std::atomic<uint64_t> peers = 0;  // One bit for each device that this one may reach.
  std::atomic<hipFuncCache_t> cache_config = hipFuncCachePreferNone;
  std::atomic<size_t> limits[hipLimitRange] = {1024, 1 << 20, 8 << 20};
};

bool is_device(int ordinal);
int current_device();
Device& device_state(int ordinal);

}  // namespace crosswave
