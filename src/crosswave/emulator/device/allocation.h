// A piece of memory that a program has been given.
#pragma once

#include <cstddef>
#include <cstdint>

namespace crosswave {

enum class Memory { kDevice, kVariables, kManaged, kPinned, kRegistered, kImported };

struct Allocation {
  char* start;
  size_t size;
  Memory kind;
  int device;
  unsigned flags = 0;
  uint32_t id = 0;

  bool holds(const void* address, size_t bytes) const {
    const size_t offset = static_cast<const char*>(address) - start;
    return offset <= size && bytes <= size - offset;
  }

  // Negative for an address inside it.
  ptrdiff_t distance_to(const void* address) const {
    const ptrdiff_t offset = static_cast<const char*>(address) - start;
    return offset < 0 ? -offset : offset - ptrdiff_t(size);
  }
};

}  // namespace crosswave
