// The state that each emulated device keeps.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "access.h"
#include "device_limits.h"
#include "errors.h"

namespace crosswave {

struct Device {
  std::atomic<unsigned> flags = 0;
  std::atomic<hipFuncCache_t> cache_config = hipFuncCachePreferNone;
  std::shared_ptr<Grants> access;  // To its variables, and to what hipMalloc gives.
  Limits limits;
};

bool is_device(int ordinal);
int current_device();
inline const Settings& gpu() { return gpu(current_device()); }
Device& device_state(int ordinal);

}  // namespace crosswave
