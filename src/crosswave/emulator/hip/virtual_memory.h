// Addresses that a program reserves, and the memory that it maps to them.
#pragma once

#include <cstddef>

namespace crosswave {

// Whether any of the range is reserved but not open to the devices.
bool touches_closed_memory(const void* start, size_t size);

}  // namespace crosswave
